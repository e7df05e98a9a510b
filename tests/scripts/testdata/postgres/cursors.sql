CREATE TABLE t (n integer);
INSERT INTO t SELECT generate_series(1, 5000);

DECLARE c CURSOR FOR SELECT n FROM t;
> ERROR 25P01: DECLARE CURSOR can only be used in transaction blocks
FETCH c;
> ERROR 34000: cursor "c" does not exist
CLOSE c;
> ERROR 34000: cursor "c" does not exist

-- A cursor moves across batches, and stays at its end.
BEGIN;
DECLARE c NO SCROLL CURSOR FOR SELECT n FROM t WHERE n > $1 ORDER BY n;
$ 10
FETCH c;
> n
> 11
FETCH FORWARD 2 FROM c;
> n
> 12
> 13
MOVE 4984 IN c;
> MOVE 4984
FETCH ALL c;
> n
> 4998
> 4999
> 5000
FETCH NEXT c;
> n
MOVE ALL c;
> MOVE 0
CLOSE c;
FETCH c;
> ERROR 34000: cursor "c" does not exist
ROLLBACK;

-- It reads what its DECLARE saw, the transaction's own rows included, and ends with the transaction.
BEGIN;
INSERT INTO t VALUES (-1);
DECLARE c CURSOR FOR SELECT min(n), count(*) FROM t;
INSERT INTO t VALUES (-2);
\session other
DELETE FROM t WHERE n > 3000;
\session main
FETCH c;
> min | count
> -1 | 5001
COMMIT;
FETCH c;
> ERROR 34000: cursor "c" does not exist

BEGIN;
DECLARE c CURSOR FOR SELECT 1 AS one;
DECLARE c CURSOR FOR SELECT 2 AS two;
> ERROR 42P03: cursor "c" already exists
FETCH c;
> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
ROLLBACK;

-- Going back to a savepoint closes later cursors, and does not move earlier ones back.
BEGIN;
DECLARE early CURSOR FOR SELECT n FROM t ORDER BY n;
SAVEPOINT p;
DECLARE late CURSOR WITH HOLD FOR SELECT n FROM t ORDER BY n;
FETCH early;
> n
> -2
ROLLBACK TO p;
FETCH early;
> n
> -1
FETCH late;
> ERROR 34000: cursor "late" does not exist
ROLLBACK TO p;
FETCH early;
> n
> 1
CLOSE ALL;
FETCH early;
> ERROR 34000: cursor "early" does not exist
ROLLBACK;

-- WITH HOLD outlives a commit, later rollbacks and its table.
BEGIN;
DECLARE held CURSOR WITH HOLD FOR SELECT n, 'row ' || n AS label FROM t ORDER BY n;
FETCH 2 held;
> n | label
> -2 | row -2
> -1 | row -1
COMMIT;
DROP TABLE t;
BEGIN;
FETCH held;
> n | label
> 1 | row 1
SELECT nothing;
> ERROR 42703: column "nothing" does not exist
>   AT: nothing;
ROLLBACK;
MOVE 2997 held;
> MOVE 2997
FETCH 5 held;
> n | label
> 2999 | row 2999
> 3000 | row 3000
DISCARD ALL;
FETCH held;
> ERROR 34000: cursor "held" does not exist

-- It does not outlive the rollback of its own transaction, or a failure to finish at the commit.
BEGIN;
DECLARE held CURSOR WITH HOLD FOR SELECT 1 AS one;
ROLLBACK;
FETCH held;
> ERROR 34000: cursor "held" does not exist
BEGIN;
CREATE TABLE undone (n integer);
DECLARE held CURSOR WITH HOLD FOR SELECT 1 / (3 - i) AS q FROM generate_series(1, 5) i;
COMMIT;
> ERROR 22012: division by zero
FETCH held;
> ERROR 34000: cursor "held" does not exist
SELECT * FROM undone;
> ERROR 42P01: relation "undone" does not exist
>   AT: undone;

-- Only what is fetched is computed.
BEGIN;
DECLARE endless CURSOR FOR SELECT generate_series(1, 1000000000000) AS i;
FETCH 2 endless;
> i
> 1
> 2
SET LOCAL statement_timeout = 50;
MOVE ALL endless;
> ERROR 57014: canceling statement due to statement timeout
ROLLBACK;
