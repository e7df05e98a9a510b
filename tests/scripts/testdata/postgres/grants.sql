CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
CREATE MATERIALIZED VIEW totals AS SELECT k, sum(n) FROM s GROUP BY k;
CREATE VIEW large AS SELECT k, n FROM s WHERE n > 1;
INSERT INTO s VALUES ('a', '2026-03-01', 1), ('a', '2026-03-01', 2);
CREATE USER serving;
CREATE ROLE writer LOGIN;
CREATE ROLE readers;
CREATE ROLE readers;
> ERROR 42710: role "readers" already exists
CREATE ROLE pg_mine;
> ERROR 42939: role name "pg_mine" is reserved
CREATE ROLE twice LOGIN NOLOGIN;
> ERROR 42601: conflicting or redundant options
>   DETAIL: It is at character 25. The query is not quoted, since it may hold a password or a secret.
GRANT SELECT ON totals TO nobody;
> ERROR 42704: role "nobody" does not exist
GRANT SELECT ON nothing TO serving;
> ERROR 42P01: relation "nothing" does not exist
>   AT: nothing TO
GRANT SELECT ON totals TO serving;
GRANT USAGE ON SCHEMA public TO serving;
GRANT CONNECT ON DATABASE postgres TO PUBLIC;
GRANT INSERT ON TABLE s TO writer;

-- A grant on a view neither needs nor gives its inputs.
\login serving
SELECT current_user, * FROM totals WHERE k = 'a';
> current_user | k | sum
> serving | a | 3
SHOW is_superuser;
> is_superuser
> off
SELECT * FROM s;
> ERROR 42501: permission denied for stream s
>   AT: s;
SELECT * FROM large;
> ERROR 42501: permission denied for view large
>   AT: large;
SELECT k FROM totals WHERE EXISTS (SELECT FROM s);
> ERROR 42501: permission denied for stream s
>   AT: s);
WITH s AS (SELECT 1 AS own) SELECT * FROM s;
> own
> 1
EXPLAIN SELECT * FROM s;
> ERROR 42501: permission denied for stream s
>   AT: s;
COPY s TO STDOUT;
> ERROR 42501: permission denied for stream s
>   AT: s TO
COPY (SELECT k FROM totals) TO STDOUT;
> a
> COPY 1
CREATE TEMP TABLE copied AS SELECT * FROM s;
> ERROR 42501: permission denied for stream s
>   AT: s;
DECLARE c CURSOR WITH HOLD FOR SELECT * FROM s;
> ERROR 42501: permission denied for stream s
>   AT: s;
INSERT INTO s VALUES ('b', '2026-03-01', 1);
> ERROR 42501: permission denied for stream s
COPY s FROM STDIN;
> ERROR 42501: permission denied for stream s
DROP STREAM s CASCADE;
> ERROR 42501: permission denied: only a superuser can run this statement
CREATE TABLE mine (n integer);
> ERROR 42501: permission denied: only a superuser can run this statement
CREATE VIEW mine AS SELECT 1;
> ERROR 42501: permission denied: only a superuser can run this statement
CREATE ROLE friend;
> ERROR 42501: permission denied: only a superuser can run this statement
ALTER ROLE serving SUPERUSER;
> ERROR 42501: permission denied: only a superuser can run this statement
ALTER ROLE writer PASSWORD NULL;
> ERROR 42501: permission denied: only a superuser can run this statement
DROP ROLE writer;
> ERROR 42501: permission denied: only a superuser can run this statement
GRANT writer TO serving;
> ERROR 42501: permission denied: only a superuser can run this statement
GRANT SELECT ON s TO serving;
> ERROR 42501: permission denied: only a superuser can run this statement
CHECKPOINT;
> ERROR 42501: permission denied: only a superuser can run this statement
BEGIN;
CREATE TEMP TABLE mine AS SELECT k FROM totals;
UPDATE mine SET k = k || '!' RETURNING k;
> k
> a!
TRUNCATE mine;
DROP TABLE mine;
COMMIT;

-- A write reads its target only where it names a column.
\login writer
INSERT INTO s VALUES ('b', '2026-03-01', 1) RETURNING 1 AS one;
> one
> 1
INSERT INTO s VALUES ('b', '2026-03-01', 1) RETURNING n;
> ERROR 42501: permission denied for stream s
INSERT INTO s SELECT * FROM s;
> ERROR 42501: permission denied for stream s
>   AT: s;
COPY s FROM STDIN;
< c→2026-03-01→1
UPDATE s SET n = 5;
> ERROR 42501: permission denied for stream s
DELETE FROM s;
> ERROR 42501: permission denied for stream s
\session main
GRANT UPDATE, DELETE ON s TO writer;
\login writer
UPDATE s SET n = 5;
UPDATE s SET n = n + 1;
> ERROR 42501: permission denied for stream s
UPDATE s SET n = 5 WHERE k = 'a';
> ERROR 42501: permission denied for stream s
UPDATE s SET n = (SELECT max(n) FROM s);
> ERROR 42501: permission denied for stream s
>   AT: s);
UPDATE s SET n = 5 FROM s other;
> ERROR 42501: permission denied for stream s
>   AT: s other;
DELETE FROM s WHERE EXISTS (SELECT s.*);
> ERROR 42501: permission denied for stream s
DELETE FROM s RETURNING *;
> ERROR 42501: permission denied for stream s
DELETE FROM s WHERE false;

-- Membership and PUBLIC.
\session main
CREATE ROLE staff;
GRANT SELECT ON large TO staff;
GRANT staff TO readers;
GRANT readers TO serving;
GRANT serving TO staff;
> ERROR 0LP01: role "serving" is a member of role "staff"
GRANT ALL PRIVILEGES ON s TO PUBLIC;
\login serving
SELECT count(*) FROM large;
> count
> 4
SELECT count(*) FROM s;
> count
> 4
\session main
REVOKE SELECT ON s FROM PUBLIC;
DROP ROLE readers;
DROP ROLE IF EXISTS readers;
> NOTICE 00000: role "readers" does not exist, skipping
> DROP ROLE
\login serving
SELECT count(*) FROM large;
> ERROR 42501: permission denied for view large
>   AT: large;
SELECT count(*) FROM s;
> ERROR 42501: permission denied for stream s
>   AT: s;

-- A REVOKE holds once it commits, even in an open transaction whose snapshot is older.
BEGIN ISOLATION LEVEL REPEATABLE READ;
PREPARE lookup AS SELECT * FROM totals WHERE k = 'a';
\session main
BEGIN;
REVOKE ALL ON totals FROM serving;
\login serving
SELECT * FROM totals WHERE k = 'a';
> k | sum
> a | 10
\session main
COMMIT;
\login serving
SAVEPOINT p;
SELECT * FROM totals WHERE k = 'a';
> ERROR 42501: permission denied for materialized view totals
>   AT: totals WHERE
ROLLBACK TO p;
EXECUTE lookup;
> ERROR 42501: permission denied for materialized view totals
ROLLBACK;

-- Grants are undone by a rollback, and go with their relation.
\session main
BEGIN;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO serving;
ROLLBACK;
GRANT SELECT ON large TO serving;
DROP VIEW large;
CREATE VIEW large AS SELECT 1;
\login serving
SELECT * FROM totals;
> ERROR 42501: permission denied for materialized view totals
>   AT: totals;
SELECT * FROM large;
> ERROR 42501: permission denied for view large
>   AT: large;
