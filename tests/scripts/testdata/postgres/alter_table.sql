CREATE TABLE t (a integer, b text);
INSERT INTO t VALUES (1, 'x'), (2, NULL);
CREATE VIEW whole AS SELECT * FROM t;

ALTER TABLE t ADD COLUMN c integer NOT NULL DEFAULT 7, ADD d text;
ALTER TABLE ONLY t RENAME COLUMN a TO n;
ALTER TABLE t ALTER c TYPE bigint, ALTER c SET DEFAULT 3000000000, ALTER d SET DEFAULT 'new';
INSERT INTO t (n) VALUES (3);
ALTER TABLE t ALTER d DROP DEFAULT;
INSERT INTO t (n) VALUES (4);
SELECT * FROM t ORDER BY n;
> n | b | c | d
> 1 | x | 7 | NULL
> 2 | NULL | 7 | NULL
> 3 | NULL | 3000000000 | new
> 4 | NULL | 3000000000 | NULL
SELECT * FROM whole ORDER BY a;
> a | b
> 1 | x
> 2 | NULL
> 3 | NULL
> 4 | NULL
ALTER TABLE t DROP COLUMN b;
> ERROR 2BP01: dropping column b would break view "whole"
>   AT: b;
>   HINT: Replace or drop that view first, in the same transaction if it must not be missed.
ALTER TABLE t ALTER c SET DEFAULT 'seven';
> ERROR 22P02: invalid input syntax for type bigint: "seven"
>   AT: 'seven';
ALTER TABLE IF EXISTS absent ADD x integer;
> NOTICE 00000: table "absent" does not exist, skipping
> ALTER TABLE

-- A new constraint is checked on the stored rows, and then holds.
ALTER TABLE t ALTER b SET NOT NULL;
> ERROR 23502: column "b" of relation "t" contains null values
UPDATE t SET b = 'y' WHERE b IS NULL;
ALTER TABLE t ALTER b SET NOT NULL;
INSERT INTO t (n) VALUES (5);
> ERROR 23502: null value in column "b" of relation "t" violates not-null constraint
>   DETAIL: Failing row contains (5, null, 3000000000, null).
ALTER TABLE t ALTER b DROP NOT NULL;
INSERT INTO t (n) VALUES (5);
ALTER TABLE t ADD CONSTRAINT small CHECK (n < 5);
> ERROR 23514: check constraint "small" of relation "t" is violated by some row
ALTER TABLE t ADD CONSTRAINT small CHECK (n < 6);
ALTER TABLE t ADD CONSTRAINT small CHECK (n < 7);
> ERROR 42710: constraint "small" for relation "t" already exists
>   AT: CONSTRAINT small
INSERT INTO t (n) VALUES (6);
> ERROR 23514: new row for relation "t" violates check constraint "small"
>   DETAIL: Failing row contains (6, null, 3000000000, null).
ALTER TABLE t DROP CONSTRAINT small;
ALTER TABLE t DROP CONSTRAINT small;
> ERROR 42704: constraint "small" of relation "t" does not exist
>   AT: small;
ALTER TABLE t DROP CONSTRAINT IF EXISTS small;
> NOTICE 00000: constraint "small" of relation "t" does not exist, skipping
> ALTER TABLE
INSERT INTO t (n) VALUES (6);
ALTER TABLE t DROP d;
DELETE FROM t WHERE n = 2;
SELECT * FROM t ORDER BY n;
> n | b | c
> 1 | x | 7
> 3 | y | 3000000000
> 4 | y | 3000000000
> 5 | NULL | 3000000000
> 6 | NULL | 3000000000
SELECT count(*), count(b) FROM whole;
> count | count
> 5 | 3

TRUNCATE t;
INSERT INTO t VALUES (1, 'z');
SELECT * FROM t;
> n | b | c
> 1 | z | 3000000000

-- A table may have no columns, and keeps its rows through that.
CREATE TABLE bare (a integer);
INSERT INTO bare VALUES (1), (2);
ALTER TABLE bare DROP a;
ALTER TABLE bare ADD b integer DEFAULT 5;
SELECT * FROM bare;
> b
> 5
> 5
