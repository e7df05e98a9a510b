CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME, a integer, b real, c varchar(2), d bigint CHECK (d > 0));
INSERT INTO s VALUES (1, '2026-03-01 10:00Z', 2147483647, 0.1, 'ab', 5), (2, '2026-03-01 10:00Z', NULL, NULL, NULL, NULL);
CREATE MATERIALIZED VIEW v AS SELECT k, sum(d) FROM s GROUP BY k;

-- Old rows read the default or NULL.
ALTER STREAM s ADD COLUMN e smallint NOT NULL DEFAULT 7, ADD COLUMN f text;
ALTER STREAM s ADD COLUMN g text NOT NULL;
> ERROR 23502: column "g" of relation "s" contains null values
ALTER STREAM s ADD COLUMN g integer DEFAULT 0 CHECK (g > 0);
> ERROR 23514: check constraint "s_g_check" of relation "s" is violated by some row
ALTER STREAM s ADD COLUMN g double precision DEFAULT random();
> ERROR 0A000: adding a column with a volatile default is not supported
>   AT: g double
>   HINT: The rows already stored all read one value.
ALTER STREAM s ADD COLUMN f text;
> ERROR 42701: column "f" of relation "s" already exists
>   AT: f text;

-- Types widen, step after step, and old and new rows mix.
ALTER STREAM s ALTER COLUMN a TYPE double precision, ALTER COLUMN b TYPE double precision, ALTER COLUMN c TYPE text, ALTER COLUMN e TYPE integer;
INSERT INTO s VALUES (1, '2026-03-01 11:00Z', 0.5, 0.1, 'abc', 6, 100000, 'x');
ALTER STREAM s ALTER COLUMN e TYPE numeric(12, 2);
UPDATE s SET f = 'y' WHERE k = 2;
SELECT * FROM s;
> k | ts | a | b | c | d | e | f
> 1 | 2026-03-01 10:00:00+00 | 2147483647 | 0.10000000149011612 | ab | 5 | 7.00 | NULL
> 1 | 2026-03-01 11:00:00+00 | 0.5 | 0.1 | abc | 6 | 100000.00 | x
> 2 | 2026-03-01 10:00:00+00 | NULL | NULL | NULL | NULL | 7.00 | y
CREATE MATERIALIZED VIEW widened AS SELECT sum(a) AS a, sum(e) AS e FROM s;
SELECT * FROM widened;
> a | e
> 2147483647.5 | 100014.00
DROP MATERIALIZED VIEW widened;
ALTER STREAM s ALTER COLUMN a TYPE integer;
> ERROR 0A000: column "a" cannot change from double precision to integer: stored values would have to change
>   AT: a TYPE
>   HINT: A type can only widen, as integer to bigint, numeric or double precision, or varchar(10) to text. Otherwise add a new column.
ALTER STREAM s ALTER COLUMN d TYPE double precision;
> ERROR 0A000: column "d" cannot change from bigint to double precision: stored values would have to change
>   AT: d TYPE
>   HINT: A type can only widen, as integer to bigint, numeric or double precision, or varchar(10) to text. Otherwise add a new column.
ALTER STREAM s ALTER COLUMN d TYPE numeric(18);
> ERROR 0A000: column "d" cannot change from bigint to numeric(18,0): stored values would have to change
>   AT: d TYPE
>   HINT: A type can only widen, as integer to bigint, numeric or double precision, or varchar(10) to text. Otherwise add a new column.
ALTER STREAM s ALTER COLUMN k TYPE numeric;
> ERROR 0A000: column "k" cannot change from integer to numeric: stored values would have to change
>   AT: k TYPE
>   HINT: A type can only widen, as integer to bigint, numeric or double precision, or varchar(10) to text. Otherwise add a new column.

-- A change that would break a view names it. A rename breaks none.
ALTER STREAM s ALTER COLUMN d TYPE numeric;
> ERROR 2BP01: changing the type of column d would break materialized view "v"
>   AT: d TYPE
>   HINT: Replace or drop that view first, in the same transaction if it must not be missed.
ALTER STREAM s DROP COLUMN d;
> ERROR 2BP01: dropping column d would break materialized view "v"
>   AT: d;
>   HINT: Replace or drop that view first, in the same transaction if it must not be missed.
ALTER STREAM s DROP COLUMN ts;
> ERROR 42P16: column "ts" is the KEY, EVENT TIME or EVENT ID of stream "s", and cannot be dropped
>   AT: ts;
ALTER STREAM s RENAME COLUMN d TO amount;
ALTER STREAM s DROP COLUMN a, DROP COLUMN b, DROP COLUMN c;
ALTER STREAM s ADD COLUMN d text;
INSERT INTO s (k, ts, amount, d) VALUES (2, '2026-03-01 11:00Z', 1, 'new');
INSERT INTO s (k, ts, amount) VALUES (2, '2026-03-01 11:00Z', 0);
> ERROR 23514: new row for relation "s" violates check constraint "s_d_check"
>   DETAIL: Failing row contains (2, 2026-03-01 11:00:00+00, 0, 7.00, null, null).
SELECT * FROM v;
> k | sum
> 1 | 11
> 2 | 1
ALTER STREAM s DROP COLUMN amount CASCADE;
> NOTICE 00000: drop cascades to materialized view v
> ALTER STREAM
ALTER STREAM s ALTER COLUMN k TYPE bigint;
SHOW CREATE STREAM s;
> name | create_sql
> s | CREATE STREAM s (
>   k bigint KEY,
>   ts timestamp with time zone EVENT TIME,
>   e numeric(12,2) NOT NULL DEFAULT 7,
>   f text,
>   d text
> ) WITH (version = 9)

-- The rows of an open transaction read as old rows do, unless there is a new constraint.
BEGIN;
INSERT INTO s (k, ts, e) VALUES (5000000000, '2026-03-01 11:00Z', 1);
\session other
ALTER STREAM s ADD COLUMN g integer NOT NULL DEFAULT 3, DROP COLUMN f, ALTER COLUMN e TYPE numeric;
\session main
COMMIT;
> COMMIT
SELECT * FROM s WHERE k >= 2;
> k | ts | e | d | g
> 2 | 2026-03-01 10:00:00+00 | 7.00 | NULL | 3
> 2 | 2026-03-01 11:00:00+00 | 7.00 | new | 3
> 5000000000 | 2026-03-01 11:00:00+00 | 1.00 | NULL | 3
BEGIN;
INSERT INTO s (k, ts, g) VALUES (3, '2026-03-01 11:00Z', -1);
\session other
ALTER STREAM s ADD COLUMN h integer CHECK (g > 0);
\session main
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction dropped or changed stream "s"
>   HINT: Run the transaction again.

-- Nor can rows slip in between the proof of a constraint and its commit.
BEGIN;
ALTER STREAM s ADD COLUMN i integer CHECK (g < 9);
\session other
INSERT INTO s (k, ts, g) VALUES (3, '2026-03-01 11:00Z', 9);
\session main
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction wrote rows that a new constraint has not been checked on
>   HINT: Run the transaction again.
