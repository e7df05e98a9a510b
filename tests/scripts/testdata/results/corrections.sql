CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer CHECK (n > 0));
CREATE MATERIALIZED VIEW v AS SELECT k, min(n), max(n), count(*) OVER LAST '3h' FROM s GROUP BY k;
\clock 2026-03-01T12:01:00Z
INSERT INTO s VALUES ('a', '2026-03-01 10:00Z', 1), ('a', '2026-03-01 10:00Z', 5), ('a', '2026-03-01 11:00Z', 9), ('b', '2026-03-01 11:00Z', 2);

-- min and max recover, and an UPDATE may move an event to another key and time.
\clock 2026-03-01T12:02:00Z
DELETE FROM s WHERE n = 9 RETURNING *;
> k | ts | n
> a | 2026-03-01 11:00:00+00 | 9
UPDATE s SET k = 'b', ts = ts - interval '2h' WHERE n = 1 RETURNING *;
> k | ts | n
> b | 2026-03-01 08:00:00+00 | 1
SELECT * FROM v;
> k | min | max | count
> a | 5 | 5 | 1
> b | 1 | 2 | 1
UPDATE s SET n = n - 2;
> ERROR 23514: new row for relation "s" violates check constraint "s_n_check"
>   DETAIL: Failing row contains (b, 2026-03-01 08:00:00+00, -1).
UPDATE s SET ts = NULL;
> ERROR 23502: null value in column "ts" of relation "s" violates not-null constraint
>   DETAIL: Failing row contains (a, null, 5).
DELETE FROM v;
> ERROR 42809: cannot delete from materialized view "v"
>   HINT: Write to a stream that it reads.

-- KNOWN AT hides later commits, deletes included.
SELECT * FROM v AS OF TIMESTAMP now() KNOWN AT '2026-03-01 12:01:30Z';
> k | min | max | count
> a | 1 | 9 | 3
> b | 2 | 2 | 1
SELECT sum(n) FROM s AS OF TIMESTAMP '2026-03-01 10:00Z' KNOWN AT '2026-03-01 12:01:30Z';
> sum
> 6
SELECT * FROM v AS OF TIMESTAMP now() KNOWN AT '2026-03-01 12:00:59Z';
> ERROR 55000: "v" cannot be read KNOWN AT 2026-03-01 12:00:59+00, which is before its first commit on record, at 2026-03-01 12:01:00.000001+00
>   HINT: Loaded history became known when it was loaded, and a join when its view was created or ERASE last rewrote it. For earlier times, leave out KNOWN AT.

-- Of two transactions that change one row, the later to commit fails. Other rows are free.
BEGIN;
UPDATE s SET n = 6 WHERE n = 5;
\session other
DELETE FROM s WHERE n = 5;
\session main
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction updated or deleted the same row of "s"
>   HINT: Run the transaction again.
BEGIN;
UPDATE s SET n = 3 WHERE n = 2;
UPDATE s SET n = 4 WHERE n = 3;
\session other
UPDATE s SET n = 7 WHERE n = 1;
\session main
COMMIT;
SELECT * FROM v;
> k | min | max | count
> b | 4 | 7 | 1

-- A change that a savepoint undid conflicts with nothing.
BEGIN;
SAVEPOINT p;
DELETE FROM s WHERE n = 7;
ROLLBACK TO p;
INSERT INTO s VALUES ('c', '2026-03-01 11:00Z', 3), ('d', '2026-03-01 11:00Z', 3);
\session other
DELETE FROM s WHERE n = 7;
\session main
COMMIT;

-- ERASE takes an entity out of the past too, and counts the rows that were visible.
ERASE FROM s WHERE k IN ('a', 'b');
SELECT * FROM s AS OF TIMESTAMP now() KNOWN AT '2026-03-01 12:01:30Z';
> k | ts | n
ERASE FROM s WHERE k = 'b';
ERASE FROM s WHERE n = 3;
> ERROR 0A000: ERASE removes whole entities, so its condition can only give the KEY
>   AT: n =
>   HINT: Write WHERE k = ... or WHERE k IN (...). To remove some events, use DELETE.
ERASE FROM v WHERE k = 'c';
> ERROR 42809: cannot erase from materialized view "v"
>   HINT: Write to a stream that it reads.

-- It fails a concurrent change of that entity only.
BEGIN;
UPDATE s SET n = 4 WHERE k = 'c';
\session third
BEGIN;
UPDATE s SET n = 4 WHERE k = 'd';
\session other
ERASE FROM s WHERE k = 'c';
\session main
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction updated or deleted the same row of "s"
>   HINT: Run the transaction again.
\session third
COMMIT;

-- It reaches what others commit before it does, but not what its own transaction writes afterwards.
BEGIN;
ERASE FROM s WHERE k = 'd';
INSERT INTO s VALUES ('d', '2026-03-01 11:30Z', 8);
\session other
UPDATE s SET n = 5 WHERE k = 'd';
\session third
COMMIT;
SELECT * FROM v;
> k | min | max | count
> d | 8 | 8 | 1
