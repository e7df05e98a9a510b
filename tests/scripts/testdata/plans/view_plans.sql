CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, x double precision, region text);

-- Both spellings of a window plan alike. Grouped by the stream's key, a view stores no rows of its own.
EXPLAIN CREATE MATERIALIZED VIEW v AS
SELECT k, avg(x) OVER LAST '7d', count(*) FILTER (WHERE x > 0) OVER LAST '30m', sum(x) FROM s GROUP BY k;
> QUERY PLAN
> Aggregate over tiles and edge rows
>   Rolling 7d: avg(x)
>   Rolling 30m: count(*) FILTER (WHERE x > '0'::double precision)
>   Running: sum(x)
>   Timeline of s
EXPLAIN CREATE MATERIALIZED VIEW v AS
SELECT k, avg(x) FILTER (WHERE ts > now() - interval '168 hours'), count(*) FILTER (WHERE x > 0 AND ts > now() - interval '30m'), sum(x)
FROM s GROUP BY k;
> QUERY PLAN
> Aggregate over tiles and edge rows
>   Rolling 7d: avg(x)
>   Rolling 30m: count(*) FILTER (WHERE x > '0'::double precision)
>   Running: sum(x)
>   Timeline of s

EXPLAIN CREATE MATERIALIZED VIEW v AS
SELECT lower(region), sum(x) FILTER (WHERE ts > now() - interval '14d' AND ts <= now() - interval '7d')
FROM s WHERE x > 0 GROUP BY 1 HAVING count(*) > 1;
> QUERY PLAN
> Aggregate over tiles and edge rows
>   Rolling (now - 14d, now - 7d]: sum(x)
>   Running: count(*)
>   Having: count > 1
>   Timeline fed from s, keyed by lower(region)
>     Filter: x > '0'::double precision

-- The plan says which aggregates take time linear in the window.
EXPLAIN CREATE MATERIALIZED VIEW v AS
SELECT k, count(DISTINCT region), approx_count_distinct(region), mode() WITHIN GROUP (ORDER BY x),
       percentile_cont(0.5) WITHIN GROUP (ORDER BY x), tdigest_median(x)
FROM s WHERE ts > now() - interval '1h' GROUP BY k;
> QUERY PLAN
> Aggregate over tiles and edge rows
>   Rolling 1h: count(DISTINCT region) (time linear in the window)
>   Rolling 1h: approx_count_distinct(region)
>   Rolling 1h: mode(x) (time linear in the window)
>   Rolling 1h: percentile_cont(x, '0.5'::double precision) (time linear in the window)
>   Rolling 1h: tdigest_median(x)
>   Timeline of s

EXPLAIN CREATE MATERIALIZED VIEW v AS SELECT k, window_end, max(x) FROM HOP(s, ts, '1s', '30d') GROUP BY k, window_end;
> QUERY PLAN
> Aggregate over tiles and edge rows
>   Windows: hop 30d every 1s
>   Running: max(x)
>   Timeline of s
EXPLAIN CREATE MATERIALIZED VIEW v AS SELECT k, ts, x FROM s WHERE x > 0 UNION ALL SELECT k, ts, -x FROM s WHERE x < 0;
> QUERY PLAN
> Row by row
>   Timeline fed from s, keyed by k
>     Filter: x > '0'::double precision
>   Timeline fed from s, keyed by k
>     Filter: x < '0'::double precision

-- EXPLAIN creates nothing.
SELECT * FROM v;
> ERROR 42P01: relation "v" does not exist
>   AT: v;
