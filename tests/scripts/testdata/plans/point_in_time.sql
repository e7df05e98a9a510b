CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, x double precision, region text);
CREATE MATERIALIZED VIEW v AS SELECT k, avg(x) OVER LAST '7d', sum(x) FROM s GROUP BY k;
CREATE MATERIALIZED VIEW w AS SELECT k, count(*) FROM s WHERE x > 0 GROUP BY k;
CREATE MATERIALIZED VIEW pairs AS SELECT region, k, count(*) FROM s GROUP BY region, k;
CREATE MATERIALIZED VIEW overall AS SELECT max(x) FROM s;
CREATE VIEW features AS SELECT k, sum / count AS ratio FROM v FULL JOIN w USING (k);
CREATE TABLE labels (k text, region text, ts timestamptz);

-- Only the aggregates that are read are computed.
EXPLAIN SELECT l.ts, avg FROM labels l LEFT JOIN v AS OF TIMESTAMP l.ts KNOWN AT l.ts USING (k);
> QUERY PLAN
> Project ts, avg AS avg#2
>   Point-in-time join to view v
>     Key: k
>     As of: ts
>     Known at: ts
>     Rolling 7d: avg(x)
>     Scan table labels
-- An inner join drops the rows that found nothing, or fail its other conditions.
EXPLAIN SELECT l.ts FROM labels l JOIN pairs p AS OF TIMESTAMP l.ts ON p.k = l.k AND p.region = l.region AND count > length(l.k);
> QUERY PLAN
> Project ts
>   Filter found#2
>     Project ts, CASE WHEN found THEN count > length(k) ELSE NULL::boolean END AS found#2
>       Point-in-time join to view pairs, sets found
>         Key: region, k
>         As of: ts
>         Running: count(*)
>         Scan table labels
-- A global view has no key.
EXPLAIN SELECT max FROM labels l CROSS JOIN overall AS OF TIMESTAMP l.ts;
> QUERY PLAN
> Project max AS max#2
>   Filter found
>     Point-in-time join to view overall, sets found
>       As of: ts
>       Running: max(x)
>       Scan table labels
-- The views of a feature set share one sort, and derived columns are computed only where there is a row.
EXPLAIN SELECT ratio FROM labels l LEFT JOIN features AS OF TIMESTAMP l.ts USING (k);
> QUERY PLAN
> Project CASE WHEN CASE WHEN found OR found#2 THEN k = COALESCE(k#2, k#3) ELSE NULL::boolean END THEN sum / count::double precision ELSE NULL::double precision END AS ratio
>   Point-in-time join to view w, already in order, sets found#2
>     Key: k
>     As of: ts
>     Running: count(*)
>     Point-in-time join to view v, sets found
>       Key: k
>       As of: ts
>       Running: sum(x)
>       Scan table labels
-- Part of a key can give many rows, so the view is read once for each label.
EXPLAIN SELECT count FROM labels l JOIN pairs AS OF TIMESTAMP l.ts USING (region);
> QUERY PLAN
> Project count
>   Inner lateral join
>     Scan table labels
>     Prefix scan of view pairs
>       Key: region
>       As of: ts
>       Running: count(*)

-- A list of keys is looked up, on whichever side it is written.
EXPLAIN SELECT sum FROM unnest('{a,b}'::text[]) l(k) JOIN v USING (k);
> QUERY PLAN
> Project sum AS sum#2
>   Filter found
>     Point-in-time join to view v, sets found
>       Key: l
>       Running: sum(x)
>       Expand unnest('{a,b}'::text[]) AS (l)
>         One row
EXPLAIN SELECT sum FROM v JOIN unnest('{a,b}'::text[]) l(k) USING (k);
> QUERY PLAN
> Project sum AS sum#2
>   Filter found
>     Point-in-time join to view v, sets found
>       Key: l
>       Running: sum(x)
>       Expand unnest('{a,b}'::text[]) AS (l)
>         One row
EXPLAIN SELECT sum FROM v WHERE k = 'a' OR 'b' = k;
> QUERY PLAN
> Project sum
>   Lookup in view v
>     Key: ANY (ARRAY['a'::text, 'b'::text])
>     Running: sum(x)
EXPLAIN SELECT ratio FROM features WHERE k = 'a';
> QUERY PLAN
> Project sum / count::double precision AS ratio
>   Filter COALESCE(k, k#2) = 'a'::text
>     Full join on k = k#2
>       Lookup in view v
>         Key: 'a'::text
>         Running: sum(x)
>       Lookup in view w
>         Key: 'a'::text
>         Running: count(*)

-- Two views, or a stream, are joined by hash. A side that turns out small narrows the other.
EXPLAIN SELECT sum, count FROM v JOIN w USING (k);
> QUERY PLAN
> Project sum, count
>   Inner join on k#2 = k
>     Scan view v
>       Only the keys passed, if they are few: k
>       Running: sum(x)
>     Pass keys k
>       Scan view w
>         Running: count(*)
EXPLAIN SELECT x FROM labels l ASOF JOIN s ON s.k = l.k AND l.ts >= s.ts;
> QUERY PLAN
> Project x
>   Inner join on k = k#2 nearest ts >= ts#2
>     Pass keys k
>       Scan table labels
>     Scan stream s
>       Only the keys passed, if they are few: k
EXPLAIN SELECT x FROM s WHERE k IN (SELECT k FROM labels);
> QUERY PLAN
> Project x
>   Semi join on k#2 = k
>     Scan stream s
>       Only the keys passed, if they are few: k
>     Pass keys k
>       Scan table labels
