-- lookback.columns gives each column's role, and lookback.origins leads from a key to its events.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, gone int, shop text, n int);
CREATE STREAM other (who text KEY, at timestamp EVENT TIME, most int);
CREATE MATERIALIZED VIEW rolling AS SELECT count(*) OVER LAST '1h' AS c, last(shop) AS shop, k AS id FROM s GROUP BY k;
CREATE MATERIALIZED VIEW composite AS SELECT shop, n > 1 AS large, extract(hour FROM ts) AS h, count(*) FROM s GROUP BY 1, 2, 3;
CREATE MATERIALIZED VIEW global AS SELECT count(*) FROM s;
CREATE MATERIALIZED VIEW hourly AS SELECT k, window_start AS a, window_end AS b, sum(n) FROM TUMBLE(s, ts, '1h') GROUP BY 1, 2, 3;
CREATE MATERIALIZED VIEW peak AS SELECT k, max(sum) FROM hourly GROUP BY k;
CREATE MATERIALIZED VIEW joined AS SELECT k, ts, most FROM s ASOF JOIN other ON k = who AND ts >= at;
CREATE MATERIALIZED VIEW united AS SELECT id, count(*) FROM (SELECT k AS id, ts FROM s UNION ALL SELECT lower(who), at FROM other) u GROUP BY id;
CREATE VIEW full_set AS SELECT k, c, max FROM (SELECT id AS k, c FROM rolling) r FULL JOIN peak USING (k);
-- The shop follows from the id, so it is no key here.
CREATE VIEW enriched AS SELECT id, c.shop, c.count FROM rolling r JOIN composite c ON c.shop = r.shop AND large AND h = 0;
ALTER STREAM s DROP COLUMN gone;
ALTER STREAM s RENAME COLUMN shop TO "order";
SELECT relation, position, name, type, role FROM lookback.columns WHERE role IS NOT NULL;
> relation | position | name | type | role
> s | 1 | k | text | key
> s | 2 | ts | timestamp with time zone | event time
> other | 1 | who | text | key
> other | 2 | at | timestamp without time zone | event time
> rolling | 3 | id | text | key
> composite | 1 | shop | text | key
> composite | 2 | large | boolean | key
> composite | 3 | h | numeric | key
> hourly | 1 | k | text | key
> hourly | 2 | a | timestamp with time zone | window start
> hourly | 3 | b | timestamp with time zone | window end
> peak | 1 | k | text | key
> joined | 1 | k | text | key
> joined | 2 | ts | timestamp with time zone | event time
> united | 1 | id | text | key
> full_set | 1 | k | text | key
> enriched | 1 | id | text | key
SELECT * FROM lookback.origins;
> relation | events | key | expression
> rolling | s | id | k
> composite | s | shop | "order"
> composite | s | large | n > 1
> composite | s | h | "extract"('hour'::text, ts)
> global | s | NULL | NULL
> hourly | s | k | k
> peak | hourly | k | k
> joined | s | k | k
> joined | other | k | who
> united | s | id | k
> united | other | id | lower(who)
> full_set | s | k | k
> full_set | hourly | k | k
> enriched | s | id | k
-- A table takes the key of the first view that is joined to it.
CREATE TABLE people (id text, favourite text);
CREATE VIEW profiles AS SELECT id, favourite, c, count FROM people LEFT JOIN rolling USING (id) LEFT JOIN composite ON composite.shop = favourite AND large AND h = 0;
SELECT name, role FROM lookback.columns WHERE relation = 'profiles' AND role IS NOT NULL;
> name | role
> id | key
SELECT * FROM lookback.origins WHERE relation = 'profiles';
> relation | events | key | expression
> profiles | s | id | k
-- A role is not shown a stream that it may not see, nor what a view that it may not see computes.
CREATE USER reader;
GRANT SELECT ON united, enriched, s TO reader;
\login reader
SELECT * FROM lookback.origins;
> relation | events | key | expression
> united | s | id | k
SELECT DISTINCT relation FROM lookback.columns ORDER BY 1;
> relation
> enriched
> s
> united
