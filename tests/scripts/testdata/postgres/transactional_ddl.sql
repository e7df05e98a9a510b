BEGIN;
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
INSERT INTO s VALUES ('a', '2026-03-01', 1);
CREATE MATERIALIZED VIEW overall AS SELECT count(*), sum(n) FROM s;
SELECT * FROM overall;
> count | sum
> 1 | 1
\session other
SELECT * FROM s;
> ERROR 42P01: relation "s" does not exist
>   AT: s;
\session main
ROLLBACK;
SELECT * FROM s;
> ERROR 42P01: relation "s" does not exist
>   AT: s;
SELECT * FROM overall;
> ERROR 42P01: relation "overall" does not exist
>   AT: overall;

-- A view made inside a transaction has the rows committed before it, and the transaction's own on both sides of it.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
INSERT INTO s VALUES ('a', '2026-03-01', 1);
BEGIN;
INSERT INTO s VALUES ('a', '2026-03-01', 2);
CREATE MATERIALIZED VIEW by_parity AS SELECT n % 2 AS odd, sum(n) FROM s GROUP BY 1;
INSERT INTO s VALUES ('b', '2026-03-01', 4);
SELECT * FROM by_parity ORDER BY odd;
> odd | sum
> 0 | 6
> 1 | 1
COMMIT;
SELECT * FROM by_parity ORDER BY odd;
> odd | sum
> 0 | 6
> 1 | 1

-- A view whose drop is rolled back misses nothing.
BEGIN;
INSERT INTO s VALUES ('b', '2026-03-01', 8);
SAVEPOINT p;
DROP MATERIALIZED VIEW by_parity;
INSERT INTO s VALUES ('b', '2026-03-01', 16);
CREATE MATERIALIZED VIEW by_parity AS SELECT max(n) FROM s;
SELECT * FROM by_parity;
> max
> 16
ROLLBACK TO p;
INSERT INTO s VALUES ('b', '2026-03-01', 33);
COMMIT;
SELECT * FROM by_parity ORDER BY odd;
> odd | sum
> 0 | 14
> 1 | 34

BEGIN;
DROP STREAM s CASCADE;
> NOTICE 00000: drop cascades to materialized view by_parity
> DROP STREAM
CREATE STREAM s (id integer KEY, at timestamp EVENT TIME);
INSERT INTO s VALUES (1, '2026-03-01');
SELECT * FROM s;
> id | at
> 1 | 2026-03-01 00:00:00
ROLLBACK;
SELECT * FROM s ORDER BY n;
> k | ts | n
> a | 2026-03-01 00:00:00+00 | 1
> a | 2026-03-01 00:00:00+00 | 2
> b | 2026-03-01 00:00:00+00 | 4
> b | 2026-03-01 00:00:00+00 | 8
> b | 2026-03-01 00:00:00+00 | 33
SELECT * FROM by_parity ORDER BY odd;
> odd | sum
> 0 | 14
> 1 | 34

-- Rows written to a stream that is then dropped go with it.
BEGIN;
INSERT INTO s VALUES ('b', '2026-03-01', 64);
DROP STREAM s CASCADE;
> NOTICE 00000: drop cascades to materialized view by_parity
> DROP STREAM
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
INSERT INTO s VALUES ('new', '2026-03-01', 0);
COMMIT;
SELECT * FROM s ORDER BY n;
> k | ts | n
> new | 2026-03-01 00:00:00+00 | 0
