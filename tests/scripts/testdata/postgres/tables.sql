CREATE TABLE t (a integer NOT NULL, b text DEFAULT 'none', CHECK (a > 0));
INSERT INTO t (a) VALUES (3), (1), (1);
UPDATE t SET b = 'odd' WHERE a = 1;
UPDATE t SET a = 0;
> ERROR 23514: new row for relation "t" violates check constraint "t_check"
>   DETAIL: Failing row contains (0, none).
DELETE FROM t WHERE a = 3 RETURNING *;
> a | b
> 3 | none
CREATE TABLE u (n) AS SELECT a * 2, b, NULL AS nothing FROM t;
CREATE TABLE IF NOT EXISTS u AS SELECT 1;
> NOTICE 42P07: relation "u" already exists, skipping
> CREATE TABLE AS
CREATE TABLE empty AS SELECT * FROM t WITH NO DATA;
SELECT *, (SELECT count(*) FROM empty) FROM u;
> n | b | nothing | count
> 2 | odd | NULL | 0
> 2 | odd | NULL | 0
UPDATE u SET n = n + t.a FROM t WHERE t.b = u.b;
DELETE FROM t USING u WHERE u.n = 3;
SELECT n, (SELECT count(*) FROM t) FROM u;
> n | count
> 3 | 0
> 3 | 0

-- TRUNCATE is undone by a rollback.
BEGIN;
INSERT INTO u VALUES (4);
TRUNCATE t, u;
INSERT INTO u VALUES (5);
SELECT n FROM u;
> n
> 5
ROLLBACK;
SELECT n FROM u;
> n
> 3
> 3
TRUNCATE u;
SELECT count(*) FROM u;
> count
> 0

-- A temporary table hides a plain one from its own session only.
BEGIN;
CREATE TEMPORARY TABLE u AS SELECT 'mine' AS n;
SELECT * FROM u;
> n
> mine
\session other
SELECT count(*) FROM u;
> count
> 0
\session main
-- A schema picks one of the two.
INSERT INTO public.u DEFAULT VALUES;
UPDATE u SET n = 'changed';
SELECT (SELECT count(*) FROM public.u) AS plain, (SELECT string_agg(n, ',') FROM pg_temp.u) AS own;
> plain | own
> 1 | changed
DELETE FROM public.u;
SELECT * FROM u;
> n
> changed
DROP TABLE u;
DROP TABLE IF EXISTS pg_temp.u;
> NOTICE 00000: table "u" does not exist, skipping
> DROP TABLE
SELECT count(*) FROM u;
> count
> 0
COMMIT;
