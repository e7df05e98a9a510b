CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
CREATE MATERIALIZED VIEW by_key AS SELECT k, sum(n), max(n) FROM s GROUP BY k;
CREATE MATERIALIZED VIEW overall AS SELECT count(*), sum(n) FROM s;

BEGIN;
INSERT INTO s VALUES ('a', '2026-03-01', 1);
SAVEPOINT first;
> SAVEPOINT
INSERT INTO s VALUES ('a', '2026-03-01', 2);
SAVEPOINT second;
INSERT INTO s SELECT 'a', '2026-03-01', 4 FROM generate_series(1, 10000);
SELECT * FROM by_key WHERE k = 'a';
> k | sum | max
> a | 40003 | 4
ROLLBACK TO second;
> ROLLBACK
SELECT * FROM by_key WHERE k = 'a';
> k | sum | max
> a | 3 | 2
-- A savepoint outlives a rollback to it, but not one to an earlier savepoint.
INSERT INTO s VALUES ('b', '2026-03-01', 8);
ROLLBACK TO SAVEPOINT second;
SELECT * FROM overall;
> count | sum
> 2 | 3
ROLLBACK TO first;
ROLLBACK TO second;
> ERROR 3B001: savepoint "second" does not exist
ROLLBACK TO first;
INSERT INTO s VALUES ('a', '2026-03-01', 16);
RELEASE first;
> RELEASE
COMMIT;
> COMMIT
SELECT * FROM by_key;
> k | sum | max
> a | 17 | 16

-- A savepoint recovers from a failed statement, whose good rows are gone.
BEGIN;
INSERT INTO s VALUES ('c', '2026-03-01', 32);
SAVEPOINT load;
COPY s FROM STDIN (FORMAT csv);
< c,2026-03-01,64
< ,2026-03-01,64
> ERROR 23502: null value in column "k" of relation "s" violates not-null constraint
>   DETAIL: Failing row contains (null, 2026-03-01 00:00:00+00, 64).
>   CONTEXT: COPY s, line 2
RELEASE load;
> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
ROLLBACK TO load;
COMMIT;
> COMMIT
SELECT * FROM overall;
> count | sum
> 3 | 49

-- Of two savepoints with one name, the later hides the earlier.
BEGIN;
SAVEPOINT p;
INSERT INTO s VALUES ('d', '2026-03-01', 128);
SAVEPOINT p;
INSERT INTO s VALUES ('d', '2026-03-01', 256);
ROLLBACK TO p;
SELECT * FROM by_key WHERE k = 'd';
> k | sum | max
> d | 128 | 128
RELEASE p;
ROLLBACK TO p;
COMMIT;
SELECT * FROM overall;
> count | sum
> 3 | 49

SAVEPOINT outside;
> ERROR 25P01: SAVEPOINT can only be used in transaction blocks
RELEASE outside;
> ERROR 25P01: RELEASE SAVEPOINT can only be used in transaction blocks
ROLLBACK TO outside;
> ERROR 25P01: ROLLBACK TO SAVEPOINT can only be used in transaction blocks
