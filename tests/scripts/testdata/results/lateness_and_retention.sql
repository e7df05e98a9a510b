CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer) WITH (max_lateness = '1h', index = false);

-- An unsorted load rejects none of its own rows, and an event years ahead makes no other late.
INSERT INTO s VALUES ('a', '2026-03-01 11:00Z', 1), ('a', '2020-01-01 00:00Z', 2), ('a', '2040-01-01 00:00Z', 4);
INSERT INTO s VALUES ('a', '2026-03-01 10:00Z', 8), ('b', '2026-03-01 09:59:59Z', NULL);
> WARNING 01000: stream "s" rejected 1 late row(s)
>   DETAIL: It accepts event times from 2026-03-01 10:00:00+00 on, which is the watermark less max_lateness.
>   HINT: They are in lookback.rejected.
> INSERT 0 1
SELECT stream, reason, origin, key, payload FROM lookback.rejected;
> stream | reason | origin | key | payload
> s | late: before 2026-03-01 10:00:00+00, the watermark less max_lateness | INSERT | b | {"k":"b","n":null,"ts":"2026-03-01 09:59:59+00"}
SELECT indexed, max_lateness, watermark, stored_rows FROM lookback.streams;
> indexed | max_lateness | watermark | stored_rows
> f | 01:00:00 | 2026-03-01 11:00:00+00 | 4

-- The watermark is that of the transaction's start.
BEGIN;
SELECT sum(n) FROM s WHERE k = 'a';
> sum
> 15
\session other
INSERT INTO s VALUES ('c', '2026-03-01 12:00Z', 16);
\session main
INSERT INTO s VALUES ('c', '2026-03-01 10:30Z', 32);
COMMIT;
DELETE FROM lookback.rejected WHERE key = 'b';
DROP STREAM s;

CREATE STREAM r (k text KEY, ts timestamptz EVENT TIME, id integer EVENT ID) WITH (retention = '1d');
CREATE MATERIALIZED VIEW v AS SELECT k, sum(id) AS total, count(*) OVER LAST '12h' AS recent FROM r GROUP BY k;
CREATE MATERIALIZED VIEW days AS SELECT window_start, count(*) FROM TUMBLE(r, ts, '1d') GROUP BY window_start;
CREATE MATERIALIZED VIEW refused AS SELECT k, count(*) OVER LAST '25h' FROM r GROUP BY k;
> ERROR 22023: a window is longer than stream "r" keeps its rows, which is 1d
CREATE MATERIALIZED VIEW refused AS SELECT count(*) FROM r;
> ERROR 22023: stream "r" keeps its rows for 1d, so a running aggregate must read it alone and group by its KEY
>   HINT: Group by the KEY, or give the aggregate a window.
CREATE MATERIALIZED VIEW refused AS SELECT a.id FROM r a ASOF JOIN r b ON a.k = b.k AND a.ts > b.ts;
> ERROR 22023: the join looks back further than stream "r" keeps its rows
>   HINT: Bound the join in time to less than the stream's retention.
INSERT INTO r VALUES ('a', '2026-02-01 00:00Z', 1), ('b', '2026-02-28 06:00Z', 2), ('b', '2026-02-28 18:00Z', 4), ('b', '2026-03-01 11:00Z', 8);
VACUUM;

-- Running aggregates keep the share of dropped rows. A window that has lost rows is not shown.
SELECT * FROM r;
> k | ts | id
> b | 2026-02-28 18:00:00+00 | 4
> b | 2026-03-01 11:00:00+00 | 8
SELECT * FROM v;
> k | total | recent
> a | 1 | 0
> b | 14 | 1
SELECT * FROM days;
> window_start | count
> 2026-03-01 00:00:00+00 | 1
SELECT * FROM v AS OF TIMESTAMP '2026-02-28 22:00Z';
> ERROR 55000: "v" cannot be read AS OF 2026-02-28 22:00:00+00: its retention has dropped rows that the answer needs
>   DETAIL: The earliest time that it can answer is 2026-02-28 22:59:59.999999+00.
-- A point-in-time join counts the share of the dropped rows, and one label that is too old fails it.
SELECT k, total FROM (VALUES ('a', timestamptz '2026-03-01 12:00Z'), ('b', NULL)) l(k, ts) LEFT JOIN v AS OF TIMESTAMP l.ts USING (k);
> k | total
> a | 1
> b | NULL
SELECT * FROM (VALUES ('a', timestamptz '2026-03-01 12:00Z'), ('b', '2026-02-28 22:00Z')) l(k, ts) LEFT JOIN v AS OF TIMESTAMP l.ts USING (k);
> ERROR 55000: "v" cannot be read AS OF 2026-02-28 22:00:00+00: its retention has dropped rows that the answer needs
>   DETAIL: The earliest time that it can answer is 2026-02-28 22:59:59.999999+00.
SELECT * FROM r AS OF TIMESTAMP '2026-02-28 10:00Z';
> ERROR 55000: "r" cannot be read AS OF 2026-02-28 10:00:00+00: its retention has dropped rows that the answer needs
>   DETAIL: The earliest time that it can answer is 2026-02-28 11:00:00+00.
SELECT retention, retained_from, stored_rows FROM lookback.streams;
> retention | retained_from | stored_rows
> 1 day | 2026-02-28 11:00:00+00 | 2

-- A retry of a dropped event would count twice.
INSERT INTO r VALUES ('a', '2026-02-01 00:00Z', 1);
> WARNING 01000: stream "r" rejected 1 late row(s)
>   DETAIL: It accepts event times from 2026-02-28 11:00:00+00 on, which is the oldest time at which retention lets an EVENT ID be checked.
>   HINT: They are in lookback.rejected.
> INSERT 0 0
SELECT total FROM v WHERE k = 'a';
> total
> 1

-- A view made now could not have that share.
CREATE MATERIALIZED VIEW later AS SELECT k, sum(id) FROM r GROUP BY k;
> ERROR 55000: the running aggregates of "later" need rows that retention has dropped
>   DETAIL: The rows before 2026-02-28 11:00:00+00 are gone.
>   HINT: Give each aggregate a window. Create running aggregates before loading history that is older than the retention.
ERASE FROM r WHERE k = 'a';
SELECT k FROM v;
> k
> b

-- The floor waits for a view that is being made.
CREATE STREAM fresh (k text KEY, ts timestamptz EVENT TIME, id int) WITH (retention = '1d');
> CREATE STREAM
INSERT INTO fresh VALUES ('b', '2026-03-01 11:00Z', 12);
> INSERT 0 1
BEGIN;
CREATE MATERIALIZED VIEW pending AS SELECT k, sum(id) FROM fresh GROUP BY k;
\session other
\clock 2026-03-05T12:00:00Z
INSERT INTO fresh VALUES ('b', '2026-03-05 11:00Z', 16);
VACUUM;
\session main
COMMIT;
VACUUM;
SELECT (SELECT count(*) FROM fresh), * FROM pending;
> count | k | sum
> 1 | b | 28

-- A join keeps only rows that it can still correct, even if it looks ahead.
CREATE STREAM asks (k text KEY, ts timestamptz EVENT TIME) WITH (retention = '1d');
CREATE STREAM replies (k text KEY, ts timestamptz EVENT TIME, n integer);
CREATE MATERIALIZED VIEW answered AS SELECT n FROM asks a JOIN replies r ON a.k = r.k AND r.ts BETWEEN a.ts AND a.ts + interval '2h';
INSERT INTO replies VALUES ('a', '2026-03-01 01:00Z', 1), ('b', '2026-03-01 02:30Z', 2), ('b', '2026-03-01 02:40Z', 3);
INSERT INTO asks VALUES ('a', '2026-02-28 23:30Z'), ('b', '2026-03-01 01:00Z'), ('c', '2026-03-02 00:00Z');
VACUUM;
DELETE FROM replies WHERE n < 3;
SELECT * FROM answered;
> n
> 3
