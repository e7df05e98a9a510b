CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
INSERT INTO s VALUES ('a', '2026-03-01 10:00Z', 1), ('a', '2026-03-01 11:00Z', 2);
CREATE MATERIALIZED VIEW v AS SELECT k, sum(n) AS x FROM s GROUP BY k;
CREATE VIEW by_name AS SELECT k, x FROM v;
CREATE VIEW pinned AS SELECT k, x FROM v VERSION 1;
COMMENT ON MATERIALIZED VIEW v IS 'totals';
COMMENT ON STREAM s IS 'events';
COMMENT ON COLUMN s.nothing IS 'x';
> ERROR 42703: column "nothing" of relation "s" does not exist

-- The old version serves until the swap, and stays live after it.
CREATE OR REPLACE MATERIALIZED VIEW v AS select k, SUM(n) as x from s group by k;
> NOTICE 00000: materialized view "v" is unchanged, skipping
> CREATE MATERIALIZED VIEW
BEGIN;
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT k, sum(10 * n) AS x FROM s WHERE n > 1 GROUP BY k;
\session other
INSERT INTO s VALUES ('a', '2026-03-01 11:30Z', 4);
SELECT x FROM by_name;
> x
> 7
\session main
COMMIT;
SELECT v.x, old.x, by_name.x, pinned.x FROM v, v VERSION 1 old, by_name, pinned;
> x | x | x | x
> 60 | 7 | 60 | 7
SELECT * FROM v VERSION 3;
> ERROR 42P01: materialized view "v" has no version 3
>   AT: v VERSION
>   HINT: lookback.versions lists those that it has.
SELECT name, version, is_current FROM lookback.versions;
> name | version | is_current
> v | 1 | f
> v | 2 | t
SELECT name, materialized, version, comment FROM lookback.views ORDER BY 1;
> name | materialized | version | comment
> by_name | f | 1 | NULL
> pinned | f | 1 | NULL
> v | t | 2 | totals
SELECT name, comment FROM lookback.streams;
> name | comment
> s | events
SELECT * FROM lookback.dependencies ORDER BY 1, 2;
> view | version | input | input_version
> by_name | 1 | v | 2
> pinned | 1 | v | 1
> v | 1 | s | 1
> v | 2 | s | 1
SHOW CREATE MATERIALIZED VIEW v VERSION 1;
> name | create_sql
> v | CREATE MATERIALIZED VIEW v AS
> SELECT k, sum(n) AS x FROM s GROUP BY k

CREATE OR REPLACE MATERIALIZED VIEW v WITH (version = 2) AS SELECT k, sum(-n) AS x FROM s GROUP BY k;
> ERROR 42P17: materialized view "v" is at version 2, and a changed definition needs a higher one
>   HINT: Write WITH (version = 3), or leave the version out.
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT k, sum(-n) AS y FROM s GROUP BY k;
> ERROR 2BP01: the new definition of v would break view "by_name"
>   DETAIL: It would fail with: column "x" does not exist.
>   HINT: Replace or drop that view first, in the same transaction if it must not be missed.
CREATE OR REPLACE MATERIALIZED VIEW v WITH (version = 7) AS SELECT k, sum(-n) AS x FROM s GROUP BY k;
SELECT x FROM by_name;
> x
> -7

-- Of two concurrent replacements the later fails.
BEGIN;
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT k, count(*) AS x FROM s GROUP BY k;
\session other
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT k, count(n) AS x FROM s GROUP BY k;
\session main
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction dropped or replaced view "v"
>   HINT: Run the transaction again.

-- Dropping the current version goes back to the one before.
DROP MATERIALIZED VIEW v VERSION 8;
SELECT x FROM by_name;
> x
> -7
DROP MATERIALIZED VIEW v VERSION 1;
> ERROR 2BP01: cannot drop materialized view v because other objects depend on it
>   DETAIL: view pinned depends on materialized view v
>   HINT: Use DROP ... CASCADE to drop the dependent objects too.
DROP MATERIALIZED VIEW v VERSION 1 CASCADE;
> NOTICE 00000: drop cascades to view pinned
> DROP MATERIALIZED VIEW
DROP STREAM s;
> ERROR 2BP01: cannot drop stream s because other objects depend on it
>   DETAIL: materialized view v depends on stream s
>     materialized view v depends on stream s
>     view by_name depends on materialized view v
>   HINT: Use DROP ... CASCADE to drop the dependent objects too.
DROP STREAM s CASCADE;
> NOTICE 00000: drop cascades to 3 other objects
>   DETAIL: drop cascades to materialized view v
>     drop cascades to materialized view v
>     drop cascades to view by_name
> DROP STREAM
SELECT count(*) FROM lookback.versions;
> count
> 0
