-- Nothing waits. Where two transactions cannot both stand, the later to commit fails.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
INSERT INTO s VALUES ('a', '2026-03-01', 1);
CREATE MATERIALIZED VIEW overall AS SELECT sum(n) FROM s;

-- A view serves, and is kept, until its drop commits.
\session other
BEGIN;
DROP MATERIALIZED VIEW overall;
\session main
INSERT INTO s VALUES ('a', '2026-03-01', 2);
SELECT * FROM overall;
> sum
> 3
\session other
COMMIT;
\session main
SELECT * FROM overall;
> ERROR 42P01: relation "overall" does not exist
>   AT: overall;

-- Two transactions make different relations.
\session other
BEGIN;
CREATE MATERIALIZED VIEW theirs AS SELECT sum(n) FROM s;
\session main
CREATE MATERIALIZED VIEW ours AS SELECT sum(n) FROM s;
INSERT INTO s VALUES ('a', '2026-03-01', 4);
\session other
COMMIT;
INSERT INTO s VALUES ('a', '2026-03-01', 8);
SELECT * FROM ours, theirs;
> sum | sum
> 15 | 15

-- Two transactions want one name.
BEGIN;
CREATE STREAM contested (k text KEY, ts timestamptz EVENT TIME);
\session main
CREATE STREAM contested (id integer KEY, at timestamptz EVENT TIME);
\session other
COMMIT;
> ERROR 42P07: relation "contested" already exists
SELECT * FROM contested;
> id | at

-- Rows are not acknowledged into a stream that is gone.
BEGIN;
INSERT INTO contested VALUES (1, '2026-03-01');
INSERT INTO s VALUES ('a', '2026-03-01', 16);
\session main
DROP STREAM contested;
\session other
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction dropped or changed stream "contested"
>   HINT: Run the transaction again.
SELECT * FROM ours;
> sum
> 15

-- A view is not left without its input, whichever commits first.
DROP MATERIALIZED VIEW ours, theirs;
BEGIN;
DROP STREAM s;
\session main
CREATE MATERIALIZED VIEW ours AS SELECT sum(n) FROM s;
\session other
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction created a view on stream "s"
>   HINT: Run the transaction again.
BEGIN;
CREATE MATERIALIZED VIEW theirs AS SELECT max(n) FROM s;
\session main
DROP STREAM s CASCADE;
> NOTICE 00000: drop cascades to materialized view ours
> DROP STREAM
\session other
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction dropped or changed stream "s"
>   HINT: Run the transaction again.
SELECT * FROM theirs;
> ERROR 42P01: relation "theirs" does not exist
>   AT: theirs;
