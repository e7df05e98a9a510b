CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
CREATE MATERIALIZED VIEW by_key AS SELECT k, sum(n) FROM s GROUP BY k;
CREATE MATERIALIZED VIEW overall AS SELECT count(*), sum(n) FROM s;

-- Writers of one key neither wait for each other nor see each other's rows.
\session one
BEGIN;
INSERT INTO s VALUES ('a', '2026-03-01', 1);
\session two
BEGIN;
INSERT INTO s VALUES ('a', '2026-03-01', 2);
SELECT * FROM by_key WHERE k = 'a';
> k | sum
> a | 2
\session main
SELECT * FROM by_key WHERE k = 'a';
> k | sum
SELECT * FROM overall;
> count | sum
> 0 | NULL

-- Each statement sees what was committed before it, inside a transaction too.
\session two
COMMIT;
\session one
SELECT * FROM by_key WHERE k = 'a';
> k | sum
> a | 3
\session main
SELECT * FROM by_key WHERE k = 'a';
> k | sum
> a | 2
\session one
COMMIT;
\session main
SELECT * FROM by_key WHERE k = 'a';
> k | sum
> a | 3

-- A view made while a writer's transaction is open gets its rows when it commits.
\session one
BEGIN;
INSERT INTO s VALUES ('b', '2026-03-01', 4);
\session main
CREATE MATERIALIZED VIEW by_parity AS SELECT n % 2 AS odd, sum(n) FROM s GROUP BY 1;
SELECT * FROM by_parity ORDER BY odd;
> odd | sum
> 0 | 2
> 1 | 1
\session one
SELECT * FROM by_parity ORDER BY odd;
> odd | sum
> 0 | 6
> 1 | 1
INSERT INTO s VALUES ('b', '2026-03-01', 8);
COMMIT;
\session main
SELECT * FROM by_parity ORDER BY odd;
> odd | sum
> 0 | 14
> 1 | 1

-- The same when the writer commits with no statement in between.
\session one
BEGIN;
INSERT INTO s VALUES ('b', '2026-03-01', 16);
\session main
CREATE MATERIALIZED VIEW large AS SELECT k, ts, n FROM s WHERE n > 4;
\session one
COMMIT;
\session main
SELECT n FROM large ORDER BY n;
> n
> 8
> 16

-- A writer that goes back to a savepoint from before a new view keeps its earlier rows in that view.
\session one
BEGIN;
INSERT INTO s VALUES ('c', '2026-03-01', 32);
SAVEPOINT p;
\session main
CREATE MATERIALIZED VIEW by_size AS SELECT n > 10 AS large, sum(n) FROM s GROUP BY 1;
\session one
INSERT INTO s VALUES ('c', '2026-03-01', 1000);
ROLLBACK TO p;
COMMIT;
\session main
SELECT * FROM by_size ORDER BY large;
> large | sum
> f | 15
> t | 48

-- A view gets the rows that others commit between its CREATE and its COMMIT.
\session one
BEGIN;
CREATE MATERIALIZED VIEW largest AS SELECT count(*), max(n) FROM s WHERE n > 1;
\session main
INSERT INTO s VALUES ('c', '2026-03-01', 64);
\session one
SELECT * FROM largest;
> count | max
> 6 | 64
\session main
INSERT INTO s VALUES ('c', '2026-03-01', 128);
\session one
COMMIT;
\session main
SELECT * FROM largest;
> count | max
> 7 | 128

-- A connection that closes takes its transaction with it.
\session two
BEGIN;
INSERT INTO s VALUES ('gone', '2026-03-01', 256);
\disconnect
\session main
SELECT * FROM overall;
> count | sum
> 8 | 255
