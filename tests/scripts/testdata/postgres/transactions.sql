CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
CREATE MATERIALIZED VIEW by_key AS SELECT k, sum(n) FROM s GROUP BY k;
CREATE MATERIALIZED VIEW overall AS SELECT count(*), sum(n) FROM s;

-- A transaction reads its own writes, in streams and in views.
BEGIN;
> BEGIN
INSERT INTO s VALUES ('a', '2026-03-01', 1);
COPY s FROM STDIN (FORMAT csv);
< a,2026-02-01,2
SELECT * FROM by_key WHERE k = 'a';
> k | sum
> a | 3
SELECT * FROM overall;
> count | sum
> 2 | 3
ROLLBACK;
> ROLLBACK
SELECT * FROM by_key WHERE k = 'a';
> k | sum
SELECT * FROM overall;
> count | sum
> 0 | NULL

START TRANSACTION ISOLATION LEVEL READ COMMITTED;
> START TRANSACTION
INSERT INTO s VALUES ('a', '2026-03-01', 4);
INSERT INTO s SELECT 'b', '2026-03-01', sum FROM by_key WHERE k = 'a';
END;
> COMMIT
SELECT * FROM by_key ORDER BY k;
> k | sum
> a | 4
> b | 4

-- After an error nothing runs, and COMMIT rolls back.
BEGIN;
INSERT INTO s VALUES ('a', '2026-03-01', 8);
SELECT 1 / 0;
> ERROR 22012: division by zero
SELECT * FROM overall;
> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
INSERT INTO s VALUES ('a', '2026-03-01', 8);
> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
COMMIT;
> ROLLBACK
BEGIN;
INSERT INTO s VALUES ('a', '2026-03-01', 8);
SELEC 1;
> ERROR 42601: syntax error at or near "SELEC"
>   AT: SELEC 1;
COMMIT;
> ROLLBACK
SELECT * FROM overall;
> count | sum
> 2 | 8

-- Statements sent together are one transaction, unless they say otherwise.
INSERT INTO s VALUES ('a', '2026-03-01', 8)\;
SELECT 1 / (n - n) FROM s;
> INSERT 0 1
> ERROR 22012: division by zero
SELECT * FROM overall;
> count | sum
> 2 | 8
BEGIN\;
INSERT INTO s VALUES ('c', '2026-03-01', 16)\;
COMMIT\;
INSERT INTO s VALUES ('c', '2026-03-01', 32)\;
SELECT 1 / (n - n) FROM s;
> BEGIN
> INSERT 0 1
> COMMIT
> INSERT 0 1
> ERROR 22012: division by zero
SELECT * FROM overall;
> count | sum
> 3 | 24

COMMIT;
> WARNING 25P01: there is no transaction in progress
> COMMIT
ROLLBACK;
> WARNING 25P01: there is no transaction in progress
> ROLLBACK
BEGIN;
BEGIN;
> WARNING 25001: there is already a transaction in progress
> BEGIN
VACUUM;
> ERROR 25001: VACUUM cannot run inside a transaction block
ROLLBACK;

BEGIN READ ONLY;
INSERT INTO s VALUES ('a', '2026-03-01', 64);
> ERROR 25006: cannot execute INSERT in a read-only transaction
ROLLBACK;
BEGIN READ ONLY;
DROP STREAM s CASCADE;
> ERROR 25006: cannot execute DROP STREAM in a read-only transaction
ROLLBACK;

-- A setting is rolled back too.
BEGIN;
SET TimeZone = 'Asia/Tokyo';
SELECT max(ts) FROM s;
> max
> 2026-03-01 09:00:00+09
ROLLBACK;
SELECT max(ts) FROM s;
> max
> 2026-03-01 00:00:00+00
