CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n int);
INSERT INTO s VALUES ('busy', '2026-03-01 11:30Z', 10), ('busy', '2026-03-01 11:40Z', 20), ('quiet', '2026-02-01 20:00Z', 7);
CREATE MATERIALIZED VIEW v AS
SELECT k, count(*) OVER LAST '1h' AS recent, sum(n) / count(*) OVER LAST '1h' AS ratio, max(ts)::date AS day, now() - max(ts) > '1h' AS idle
FROM s GROUP BY k;

-- The WHERE of a read comes before the expressions around the aggregates, so it guards them.
SELECT * FROM v;
> ERROR 22012: division by zero
SELECT * FROM v WHERE recent > 0;
> k | recent | ratio | day | idle
> busy | 2 | 15 | 2026-03-01 | f
SELECT k FROM v WHERE recent > 0 AND ratio > 10;
> k
> busy
SELECT k, ratio FROM v WHERE k < 'c';
> k | ratio
> busy | 15
SELECT k, ratio FROM v WHERE k = 'quiet' AND NOT idle;
> k | ratio
SELECT a.ratio, b.ratio FROM v a, v b AS OF TIMESTAMP '2026-02-01 20:00Z' WHERE a.recent > 0 AND b.recent > 0;
> WARNING 01000: "v" is read live, but "v" is read AS OF a time
>   HINT: Give each view an AS OF, or end the statement with one that covers them all.
> ratio | ratio
> 15 | 7
SELECT k FROM v WHERE recent > 0 AND EXISTS (SELECT FROM s WHERE n < ratio);
> k
> busy

-- The same holds above a point-in-time join, in its ON, and for a condition on both of its sides.
CREATE TABLE labels (k text, ts timestamptz, least int);
INSERT INTO labels VALUES ('busy', '2026-03-01 12:00Z', 1), ('quiet', '2026-03-01 12:00Z', 1), ('none', '2026-03-01 12:00Z', 1);
SELECT k, ratio FROM labels l JOIN v AS OF TIMESTAMP l.ts USING (k);
> ERROR 22012: division by zero
SELECT k, ratio FROM labels l JOIN v AS OF TIMESTAMP l.ts USING (k) WHERE recent > 0;
> k | ratio
> busy | 15
SELECT k, ratio FROM labels l LEFT JOIN v AS OF TIMESTAMP l.ts USING (k) WHERE recent > 0 AND ratio > 10;
> k | ratio
> busy | 15
SELECT k, ratio FROM labels l JOIN v AS OF TIMESTAMP l.ts USING (k) WHERE recent >= l.least;
> k | ratio
> busy | 15
SELECT k, ratio FROM labels l LEFT JOIN v AS OF TIMESTAMP l.ts USING (k) WHERE coalesce(recent, 1) > 0 ORDER BY k;
> k | ratio
> busy | 15
> none | NULL
SELECT l.k, ratio FROM labels l LEFT JOIN v AS OF TIMESTAMP l.ts ON v.k = l.k AND recent > 0 ORDER BY 1;
> k | ratio
> busy | 15
> none | NULL
> quiet | NULL
SELECT l.k, a.ratio, b.ratio FROM labels l LEFT JOIN v a AS OF TIMESTAMP l.ts USING (k) LEFT JOIN v b AS OF TIMESTAMP l.ts USING (k)
WHERE a.recent > 0;
> k | ratio | ratio
> busy | 15 | 15

-- They are still evaluated in UTC, and the condition in the session's zone.
SET TIME ZONE 'Asia/Tokyo';
SELECT k, day FROM v WHERE day::timestamptz = '2026-01-31 15:00Z';
> k | day
> quiet | 2026-02-01
