CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, x double precision, region text);
CREATE MATERIALIZED VIEW v AS SELECT k, avg(x) OVER LAST '7d', sum(x) FROM s GROUP BY k;
CREATE MATERIALIZED VIEW pairs AS SELECT region, k, count(*) FROM s GROUP BY region, k;
CREATE VIEW features AS SELECT k, avg / sum AS ratio FROM v;

-- A key is looked up, and only the aggregates that are read are computed.
EXPLAIN SELECT * FROM v WHERE k = 'a';
> QUERY PLAN
> Lookup in view v
>   Key: 'a'::text
>   Rolling 7d: avg(x)
>   Running: sum(x)
EXPLAIN SELECT sum FROM v AS OF TIMESTAMP '2026-03-01 00:00Z' WHERE k = ANY('{a,b}');
> QUERY PLAN
> Project sum
>   Lookup in view v
>     Key: ANY ('{a,b}'::text[])
>     As of: '2026-03-01 00:00:00+00'::timestamp with time zone
>     Running: sum(x)
EXPLAIN SELECT ratio FROM features WHERE k = 'a';
> QUERY PLAN
> Project avg / sum AS ratio
>   Lookup in view v
>     Key: 'a'::text
>     Rolling 7d: avg(x)
>     Running: sum(x)
EXPLAIN SELECT * FROM pairs WHERE k = 'a' AND region = 'eu';
> QUERY PLAN
> Lookup in view pairs
>   Key: 'eu'::text, 'a'::text
>   Running: count(*)
EXPLAIN SELECT * FROM pairs WHERE region = 'eu';
> QUERY PLAN
> Prefix scan of view pairs
>   Key: 'eu'::text
>   Running: count(*)
EXPLAIN SELECT x FROM s WHERE k = 'a' AND ts >= '2026-03-01 00:00Z';
> QUERY PLAN
> Project x
>   Filter ts >= '2026-03-01 00:00:00+00'::timestamp with time zone
>     Lookup in stream s
>       Key: 'a'::text
>       From: '2026-03-01 00:00:00+00'::timestamp with time zone
EXPLAIN SELECT k FROM v WHERE sum > 1 ORDER BY avg LIMIT 3;
> QUERY PLAN
> Project k
>   Limit '3'::bigint
>     Sort avg
>       Project k, avg
>         Filter sum > '1'::double precision
>           Scan view v
>             Rolling 7d: avg(x)
>             Running: sum(x)

EXPLAIN INSERT INTO s VALUES ('a', '2026-03-01 00:00Z', 1, 'eu');
> QUERY PLAN
> Write to stream s
>   Keeps view: v
>   Keeps view: pairs
>   Values ('a'::text, '2026-03-01 00:00:00+00'::timestamp with time zone, '1'::double precision, 'eu'::text) AS (k, ts, x, region)
SELECT count(*) FROM s;
> count
> 0

-- A range of keys, and one end of a key's rows, reach storage.
CREATE STREAM ranged (k text KEY, ts timestamptz EVENT TIME, n integer);
EXPLAIN SELECT n FROM ranged WHERE k BETWEEN 'a' AND 'c';
> QUERY PLAN
> Project n
>   Filter k >= 'a'::text AND k <= 'c'::text
>     Scan stream ranged
>       Keys from: 'a'::text
>       Keys until: 'c'::text
EXPLAIN SELECT n FROM ranged WHERE k = 'a' ORDER BY ts DESC LIMIT 3;
> QUERY PLAN
> Project n
>   Limit '3'::bigint
>     Sort ts DESC
>       Project n, ts
>         Lookup in stream ranged
>           Key: 'a'::text
>           Latest: '3'::bigint
EXPLAIN SELECT n FROM ranged WHERE n > 0 ORDER BY ts LIMIT 3;
> QUERY PLAN
> Project n
>   Limit '3'::bigint
>     Sort ts
>       Project n, ts
>         Filter n > 0
>           Scan stream ranged
>             Earliest: '3'::bigint
EXPLAIN SELECT min(ts), max(ts) FROM ranged WHERE k = 'a';
> QUERY PLAN
> Aggregate min(ts) AS min, max(ts) AS max
>   Append (k, ts)
>     Limit '1'::bigint
>       Lookup in stream ranged
>         Key: 'a'::text
>     Limit '1'::bigint
>       Sort ts DESC
>         Lookup in stream ranged
>           Key: 'a'::text
>           Latest: '1'::bigint

-- The order of a timeline needs no sort.
EXPLAIN SELECT n FROM ranged ORDER BY k, ts;
> QUERY PLAN
> Project n
>   Scan stream ranged
EXPLAIN SELECT lag(n) OVER (PARTITION BY k ORDER BY ts) FROM ranged;
> QUERY PLAN
> Project lag
>   Window lag(n) AS lag partition by k order by ts, with no sort
>     Scan stream ranged
EXPLAIN SELECT * FROM pairs WHERE region = 'eu' ORDER BY k;
> QUERY PLAN
> Prefix scan of view pairs
>   Key: 'eu'::text
>   Running: count(*)
EXPLAIN SELECT * FROM pairs ORDER BY k;
> QUERY PLAN
> Sort k
>   Scan view pairs
>     Running: count(*)
