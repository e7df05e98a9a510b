CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, card text, n integer CHECK (n > 0)) WITH (max_lateness = '1h');
CREATE STREAM shown (k text KEY, ts timestamptz EVENT TIME);
CREATE MATERIALIZED VIEW totals AS SELECT k, sum(n) FROM s GROUP BY k;
CREATE VIEW some_cards AS SELECT s.k, card FROM s JOIN shown USING (k);
INSERT INTO s VALUES ('hidden', '2026-03-01', 'private', 1), ('a', '2026-03-01', '42', 2);
INSERT INTO shown VALUES ('a', '2026-03-01');
CREATE USER serving;
CREATE USER writer;
GRANT SELECT ON MATERIALIZED VIEW totals TO serving;
GRANT INSERT, UPDATE ON STREAM s TO writer;
CREATE OR REPLACE MATERIALIZED VIEW totals AS SELECT k, sum(n), count(*) FROM s GROUP BY k;

-- A grant covers every version, and system views list only what the role holds a privilege on.
\login serving
SELECT * FROM totals WHERE k = 'a';
> k | sum | count
> a | 2 | 1
SELECT * FROM totals VERSION 1 WHERE k = 'a';
> k | sum
> a | 2
SELECT name, version FROM lookback.versions;
> name | version
> totals | 1
> totals | 2
SELECT name FROM lookback.streams UNION ALL SELECT input FROM lookback.dependencies;
> name
SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace;
> relname
> totals
SELECT pg_get_viewdef('some_cards') AS definition;
> ERROR 42P01: relation "some_cards" does not exist
SELECT pg_relation_size('s') AS size;
> ERROR 42P01: relation "s" does not exist
SELECT table_name FROM information_schema.columns WHERE table_schema = 'public' GROUP BY 1;
> table_name
> totals
SHOW CREATE totals;
> name | create_sql
> totals | CREATE MATERIALIZED VIEW totals WITH (version = 2) AS
> SELECT k, sum(n), count(*) FROM s GROUP BY k
SHOW CREATE s;
> ERROR 42501: permission denied for stream s
SELECT no_such_column FROM s;
> ERROR 42501: permission denied for stream s
>   AT: s;
SELECT * FROM s AS OF TIMESTAMP '2026-03-01';
> ERROR 42501: permission denied for stream s
>   AT: s AS
SELECT * FROM TUMBLE(s, ts, '1h');
> ERROR 42501: permission denied for stream s
>   AT: TUMBLE(s, ts,
SELECT * FROM lookback.rejected;
> ERROR 42501: permission denied for stream lookback.rejected
>   AT: lookback.rejected;
DELETE FROM lookback.rejected;
> ERROR 42501: permission denied for stream lookback.rejected

-- The rest is for superusers.
ERASE FROM s WHERE k = 'a';
> ERROR 42501: permission denied: only a superuser can run this statement
VACUUM;
> ERROR 42501: permission denied: only a superuser can run this statement
CREATE SECRET mine AS 'x';
> ERROR 42501: permission denied: only a superuser can run this statement
DROP SECRET mine;
> ERROR 42501: permission denied: only a superuser can run this statement
COMMENT ON MATERIALIZED VIEW totals IS 'mine';
> ERROR 42501: permission denied: only a superuser can run this statement
EXPLAIN CREATE MATERIALIZED VIEW mine AS SELECT * FROM s;
> ERROR 42501: permission denied: only a superuser can run this statement
DROP TABLE totals;
> ERROR 42501: permission denied: only a superuser can change materialized view totals
CREATE SINK leak FROM totals INTO KAFKA (topic = 't');
> ERROR 42501: permission denied: only a superuser can run this statement

-- No error quotes what the role may not read.
\login writer
SELECT * FROM totals VERSION 1;
> ERROR 42501: permission denied for materialized view totals
>   AT: totals VERSION
TRUNCATE s;
> ERROR 42501: permission denied: only a superuser can change stream s
UPDATE s SET n = 0;
> ERROR 23514: a row violates a constraint, or a materialized view cannot be computed from it
>   DETAIL: The cause is not shown, since it may quote rows that this role cannot read.
INSERT INTO s VALUES ('b', '2026-03-01', 'own', 0);
> ERROR 23514: new row for relation "s" violates check constraint "s_n_check"
>   DETAIL: Failing row contains (b, 2026-03-01 00:00:00+00, own, 0).
\session main
GRANT SELECT ON some_cards TO serving;
CREATE MATERIALIZED VIEW parsed AS SELECT shown.k, shown.ts, s.card::integer FROM shown JOIN s ON s.k = shown.k AND s.ts BETWEEN shown.ts - interval '1h' AND shown.ts;
GRANT INSERT ON shown TO writer;
\login writer
INSERT INTO shown VALUES ('hidden', '2026-03-01');
> ERROR 22P02: a row violates a constraint, or a materialized view cannot be computed from it
>   DETAIL: The cause is not shown, since it may quote rows that this role cannot read.
\login serving
SELECT * FROM some_cards WHERE card::integer > 0;
> k | card
> a | 42
SELECT * FROM some_cards WHERE k = 'a' AND card::integer > 0;
> k | card
> a | 42
\session main
CREATE VIEW same_cards AS SELECT * FROM some_cards;
GRANT SELECT ON same_cards TO serving;
\login serving
SELECT * FROM same_cards WHERE card::integer > 0;
> k | card
> a | 42

-- Dropping the latest version keeps the grant, and a cursor does not outlast it.
\session main
DROP MATERIALIZED VIEW totals VERSION 2;
\login serving
BEGIN;
DECLARE c CURSOR FOR SELECT * FROM totals ORDER BY k;
FETCH c;
> k | sum
> a | 2
\session main
REVOKE SELECT ON totals FROM serving;
\login serving
FETCH c;
> ERROR 42501: permission denied for materialized view totals
ROLLBACK;

-- The session of a dropped role can only end its transaction, even if another role takes the name.
BEGIN;
SELECT 1 AS one;
> one
> 1
\session main
DROP ROLE serving;
CREATE USER serving SUPERUSER;
\login serving
SELECT 1 AS one;
> ERROR 28000: role "serving" has been dropped
ROLLBACK;

-- Somebody must be left to run the server.
\session main
DROP ROLE serving;
DROP ROLE lookback;
> ERROR 55006: current user cannot be dropped
ALTER ROLE CURRENT_USER NOSUPERUSER;
> ERROR 55006: there must be a superuser that can log in
ALTER ROLE writer PASSWORD 'only a writer';
> WARNING 01000: no superuser has a password, so anyone on this machine can connect as one
>   HINT: Use ALTER ROLE ... PASSWORD on a superuser.
> ALTER ROLE
REVOKE USAGE ON SCHEMA public FROM writer;
> ERROR 0A000: the privilege USAGE is not supported
>   AT: USAGE ON
>   HINT: The privileges are SELECT, INSERT, UPDATE and DELETE, on relations. A role needs no other to use them.
GRANT SELECT (k) ON s TO writer;
> ERROR 0A000: a privilege on a column is not supported
>   AT: (k) ON
GRANT SELECT ON s TO writer WITH GRANT OPTION;
> ERROR 0A000: WITH GRANT OPTION is not supported
>   AT: WITH GRANT

-- Of two transactions that cannot both hold, the later fails.
BEGIN;
GRANT SELECT ON s TO writer;
\session other
DROP ROLE writer;
\session main
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction dropped role "writer"
>   HINT: Run the transaction again.

-- Secrets.
CREATE SECRET token AS 'one';
CREATE SECRET token AS 'two';
> ERROR 42710: secret "token" already exists
CREATE SECRET IF NOT EXISTS token AS 'two';
> NOTICE 42710: secret "token" already exists, skipping
> CREATE SECRET
CREATE OR REPLACE SECRET token AS 'two';
CREATE SECRET other 'three';
> ERROR 42601: syntax error
>   DETAIL: It is at character 21. The query is not quoted, since it may hold a password or a secret.
BEGIN;
DROP SECRET token;
ROLLBACK;
DROP SECRET token;
DROP SECRET token;
> ERROR 42704: secret "token" does not exist
DROP SECRET IF EXISTS token;
> NOTICE 00000: secret "token" does not exist, skipping
> DROP SECRET

-- No statement reaches the server's files.
COPY s TO 'rows.csv';
> ERROR 0A000: COPY with a file or a program on the server is not supported
>   AT: 'rows.csv';
>   HINT: Use STDIN or STDOUT, or psql's \copy, which reads and writes the client's files.
COPY s FROM 'rows.csv';
> ERROR 0A000: COPY with a file or a program on the server is not supported
>   AT: 'rows.csv';
>   HINT: Use STDIN or STDOUT, or psql's \copy, which reads and writes the client's files.
COPY s FROM PROGRAM 'true';
> ERROR 0A000: COPY with a file or a program on the server is not supported
>   AT: PROGRAM 'true';
>   HINT: Use STDIN or STDOUT, or psql's \copy, which reads and writes the client's files.
SELECT pg_read_file('rows.csv');
> ERROR 42883: function pg_read_file(unknown) does not exist
>   AT: pg_read_file('rows.csv');
>   HINT: No function matches the given name and argument types. You might need to add explicit type casts.
