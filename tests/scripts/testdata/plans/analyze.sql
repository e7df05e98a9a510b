-- EXPLAIN ANALYZE runs its statement, and counts the rows of each step.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, id int EVENT ID);
CREATE MATERIALIZED VIEW v AS SELECT k, count(*) AS n FROM s GROUP BY k;
INSERT INTO s VALUES ('k1', '2026-03-01', 1);
EXPLAIN (ANALYZE, TIMING off, SUMMARY off) INSERT INTO s SELECT 'k' || i % 3, '2026-03-01', i FROM generate_series(1, 10) i;
> QUERY PLAN
> Write to stream s  (rows=9 loops=1)
>   Keeps view: v
>   Project 'k'::text || (i % 3) AS "?column?", '2026-03-01 00:00:00+00'::timestamp with time zone AS "?column?"#2, i  (rows=10 loops=1)
>     Expand generate_series(1, 10) AS (i)  (rows=10 loops=1)
>       One row  (rows=1 loops=1)
SELECT count(*) FROM s;
> count
> 10
EXPLAIN (ANALYZE, TIMING off, SUMMARY off) SELECT n FROM v WHERE k IN ('k1', 'k2');
> QUERY PLAN
> Project n  (rows=2 loops=1)
>   Lookup in view v  (rows=2 loops=1)
>     Key: ANY ('{k1,k2}'::text[])
>     Running: count(*)
> Lookup Cache: hits=0 misses=2
EXPLAIN (ANALYZE, TIMING off, SUMMARY off) SELECT n FROM v WHERE k IN ('k0', 'k1', 'k2');
> QUERY PLAN
> Project n  (rows=3 loops=1)
>   Lookup in view v  (rows=3 loops=1)
>     Key: ANY ('{k0,k1,k2}'::text[])
>     Running: count(*)
> Lookup Cache: hits=2 misses=1
EXPLAIN (ANALYZE, TIMING off, SUMMARY off, COSTS off) SELECT id FROM s LIMIT 0;
> QUERY PLAN
> Limit '0'::bigint  (rows=0 loops=1)
>   Scan stream s  (never executed)
EXPLAIN (ANALYZE, TIMNG off) DELETE FROM s;
> ERROR 42601: unrecognized EXPLAIN option "timng"
>   AT: TIMNG off)
EXPLAIN (ANALYZE, TIMING never) DELETE FROM s;
> ERROR 42601: timing requires a Boolean value
>   AT: TIMING never)
SELECT count(*) FROM s;
> count
> 10
