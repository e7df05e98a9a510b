-- A row on which a view's expression fails never gets in, so a view can always be read.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer, raw text);
CREATE MATERIALIZED VIEW inverses AS SELECT k, sum(100 / n) FROM s GROUP BY k;
CREATE MATERIALIZED VIEW parsed AS SELECT k, ts, raw::integer AS value FROM s WHERE raw <> 'skip';
CREATE MATERIALIZED VIEW squares AS SELECT sum(value * value) FROM parsed;
INSERT INTO s VALUES ('a', '2026-03-01', 1, '3'), ('a', '2026-03-01', 2, 'skip');

INSERT INTO s VALUES ('a', '2026-03-01', 4, '1'), ('a', '2026-03-01', 0, '1');
> ERROR 22012: division by zero in materialized view "inverses"
>   DETAIL: Failing row contains (a, 2026-03-01 00:00:00+00, 0, 1).
INSERT INTO s VALUES ('a', '2026-03-01', 4, 'three');
> ERROR 22P02: invalid input syntax for type integer: "three" in materialized view "parsed"
>   DETAIL: Failing row contains (a, 2026-03-01 00:00:00+00, 4, three).
COPY s FROM STDIN (FORMAT csv);
< a,2026-03-01,4,1
< a,2026-03-01,4,50000
> ERROR 22003: integer out of range in materialized view "squares"
>   DETAIL: Failing row contains (a, 2026-03-01 00:00:00+00, 4, 50000).
>   CONTEXT: COPY s, line 2
SELECT (SELECT count(*) FROM s) AS events, inverses.sum, squares.sum FROM inverses, squares;
> events | sum | sum
> 2 | 150 | 9

-- FILTER and CASE guard an expression.
DROP MATERIALIZED VIEW inverses;
CREATE MATERIALIZED VIEW guarded AS
SELECT k, sum(100 / n) FILTER (WHERE n <> 0) AS filtered, sum(CASE WHEN n <> 0 THEN 100 / n END) AS chosen FROM s GROUP BY k;
INSERT INTO s VALUES ('a', '2026-03-01', 0, NULL);
SELECT * FROM guarded;
> k | filtered | chosen
> a | 150 | 150

-- A view that fails on a stored row is not created.
CREATE MATERIALIZED VIEW inverses AS SELECT k, sum(100 / n) FROM s GROUP BY k;
> ERROR 22012: division by zero in materialized view "inverses"
CREATE MATERIALIZED VIEW inverses AS SELECT 100 / n AS inverse, count(*) FROM s GROUP BY 1;
> ERROR 22012: division by zero in materialized view "inverses"
SELECT * FROM inverses;
> ERROR 42P01: relation "inverses" does not exist
>   AT: inverses;

-- Nor does such a row get in through a transaction that was open when the view was made.
\session writer
BEGIN;
INSERT INTO s VALUES ('a', '2026-03-01', 7, NULL);
\session main
CREATE MATERIALIZED VIEW sevens AS SELECT k, sum(100 / (n - 7)) FROM s GROUP BY k;
\session writer
COMMIT;
> ERROR 22012: division by zero in materialized view "sevens"
SELECT count(*) FROM s WHERE n = 7;
> count
> 0
