CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
INSERT INTO s VALUES ('a', '2026-03-01', 1), ('a', '2026-03-01', -2);
CREATE MATERIALIZED VIEW positive AS SELECT * FROM s WHERE n > 0;
CREATE MATERIALIZED VIEW totals AS SELECT k, sum(n) FROM positive GROUP BY k;
CREATE VIEW doubled AS SELECT k, 2 * sum AS twice FROM totals;

CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME);
> ERROR 42P07: relation "s" already exists
CREATE STREAM IF NOT EXISTS s (k text KEY, ts timestamptz EVENT TIME);
> NOTICE 42P07: relation "s" already exists, skipping
> CREATE STREAM
CREATE MATERIALIZED VIEW s AS SELECT count(*) FROM s;
> ERROR 42P07: relation "s" already exists
CREATE VIEW totals AS SELECT 1;
> ERROR 42P07: relation "totals" already exists

DROP STREAM s;
> ERROR 2BP01: cannot drop stream s because other objects depend on it
>   DETAIL: materialized view positive depends on stream s
>     materialized view totals depends on materialized view positive
>     view doubled depends on materialized view totals
>   HINT: Use DROP ... CASCADE to drop the dependent objects too.
DROP MATERIALIZED VIEW totals RESTRICT;
> ERROR 2BP01: cannot drop materialized view totals because other objects depend on it
>   DETAIL: view doubled depends on materialized view totals
>   HINT: Use DROP ... CASCADE to drop the dependent objects too.
DROP STREAM totals;
> ERROR 42809: "totals" is not a stream
>   HINT: Use DROP MATERIALIZED VIEW to remove a materialized view.
DROP VIEW s;
> ERROR 42809: "s" is not a view
>   HINT: Use DROP STREAM to remove a stream.
DROP STREAM nowhere;
> ERROR 42P01: stream "nowhere" does not exist
DROP STREAM IF EXISTS nowhere;
> NOTICE 00000: stream "nowhere" does not exist, skipping
> DROP STREAM
DROP VIEW doubled, nowhere;
> ERROR 42P01: view "nowhere" does not exist
SELECT * FROM doubled;
> k | twice
> a | 2

DROP MATERIALIZED VIEW totals CASCADE;
> NOTICE 00000: drop cascades to view doubled
> DROP MATERIALIZED VIEW
SELECT * FROM doubled;
> ERROR 42P01: relation "doubled" does not exist
>   AT: doubled;
SELECT * FROM totals;
> ERROR 42P01: relation "totals" does not exist
>   AT: totals;
SELECT n FROM positive;
> n
> 1

-- Views that are kept alike do not depend on each other.
CREATE MATERIALIZED VIEW sums AS SELECT n % 2 AS odd, sum(n) FROM s GROUP BY 1;
CREATE MATERIALIZED VIEW peaks AS SELECT n % 2 AS odd, max(n) FROM s GROUP BY 1;
INSERT INTO s VALUES ('b', '2026-03-01', 3);
SELECT * FROM sums ORDER BY odd;
> odd | sum
> 0 | -2
> 1 | 4
DROP MATERIALIZED VIEW sums;
> DROP MATERIALIZED VIEW
INSERT INTO s VALUES ('b', '2026-03-01', 4);
SELECT * FROM peaks ORDER BY odd;
> odd | max
> 0 | 4
> 1 | 3
CREATE MATERIALIZED VIEW sums AS SELECT n % 2 AS odd, sum(n) FROM s GROUP BY 1;
SELECT * FROM sums ORDER BY odd;
> odd | sum
> 0 | 2
> 1 | 4

-- A name that is used again has none of the old rows, columns or plans.
CREATE VIEW doubled AS SELECT odd, 2 * sum AS twice FROM sums;
DROP MATERIALIZED VIEW positive, peaks;
DROP STREAM s CASCADE;
> NOTICE 00000: drop cascades to 2 other objects
>   DETAIL: drop cascades to materialized view sums
>     drop cascades to view doubled
> DROP STREAM
CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME, n bigint);
CREATE MATERIALIZED VIEW sums AS SELECT n % 2 AS odd, count(*) FROM s GROUP BY 1;
INSERT INTO s VALUES (1, '2026-03-01', 5);
SELECT * FROM s;
> k | ts | n
> 1 | 2026-03-01 00:00:00+00 | 5
SELECT * FROM sums ORDER BY odd;
> odd | count
> 1 | 1
