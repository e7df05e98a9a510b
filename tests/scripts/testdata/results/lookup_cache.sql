-- Views that read one column alike share cached lookups, but not if a cast gives them other results.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, i int, r real);
INSERT INTO s VALUES ('a', '2026-03-01', 1, 0.1), ('a', '2026-03-01', 2, 0.2);
CREATE MATERIALIZED VIEW narrow AS SELECT k, sum(i) AS ints, sum(r) AS floats, histogram(r) FROM s GROUP BY k;
CREATE MATERIALIZED VIEW wide AS SELECT k, sum(i::bigint) AS ints, sum(r::float8) AS floats, histogram(r::float8) FROM s GROUP BY k;

SELECT ints FROM narrow WHERE k = 'a';
> ints
> 3
SELECT ints FROM wide WHERE k = 'a';
> ints
> 3
SELECT floats FROM narrow WHERE k = 'a';
> floats
> 0.3
SELECT floats FROM wide WHERE k = 'a';
> floats
> 0.30000000447034836
SELECT histogram FROM narrow WHERE k = 'a';
> histogram
> {"0.1": 1, "0.2": 1}
SELECT histogram FROM wide WHERE k = 'a';
> histogram
> {"0.10000000149011612": 1, "0.20000000298023224": 1}
