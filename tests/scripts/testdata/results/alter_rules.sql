CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, a integer NOT NULL, b integer);
INSERT INTO s VALUES ('x', '2026-01-01Z', 1, 1), ('x', '2026-03-01 10:00Z', 2, NULL);
CREATE MATERIALIZED VIEW counts AS SELECT k, count(a) AS n FROM s GROUP BY k;

-- A view may count on a NOT NULL.
ALTER STREAM s ALTER a DROP NOT NULL;
> ERROR 2BP01: allowing NULL in column a would break materialized view "counts"
>   AT: a DROP
>   HINT: Replace or drop that view first, in the same transaction if it must not be missed.
ALTER STREAM s ALTER k DROP NOT NULL;
> ERROR 42P16: column "k" is the KEY, EVENT TIME or EVENT ID of stream "s", and cannot be nullable
>   AT: k DROP

-- One that came later says nothing of the past.
\clock 2026-03-01T13:00:00Z
UPDATE s SET b = 2 WHERE b IS NULL;
ALTER STREAM s ALTER b SET NOT NULL;
CREATE MATERIALIZED VIEW later AS SELECT k, count(b) AS n FROM s GROUP BY k;
SELECT n FROM later;
> n
> 2
SELECT count(b) FROM s AS OF TIMESTAMP now() KNOWN AT '2026-03-01 12:30Z';
> count
> 1
SELECT n FROM later AS OF TIMESTAMP now() KNOWN AT '2026-03-01 12:30Z';
> n
> 1
ALTER STREAM s ALTER b DROP NOT NULL;

-- Of a new NOT NULL and a NULL written meanwhile, the later to commit fails.
BEGIN;
INSERT INTO s VALUES ('y', '2026-03-01 10:00Z', 3, NULL);
\session other
ALTER STREAM s ALTER b SET NOT NULL;
\session main
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction dropped or changed stream "s"
>   HINT: Run the transaction again.
ALTER STREAM s ALTER b DROP NOT NULL;
BEGIN;
ALTER STREAM s ALTER b SET NOT NULL;
\session other
INSERT INTO s VALUES ('y', '2026-03-01 10:00Z', 3, NULL);
\session main
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction wrote rows that a new constraint has not been checked on
>   HINT: Run the transaction again.

ALTER STREAM s SET (max_lateness = '1h');
INSERT INTO s VALUES ('y', '2026-03-01 08:00Z', 4, 4);
> WARNING 01000: stream "s" rejected 1 late row(s)
>   DETAIL: It accepts event times from 2026-03-01 09:00:00+00 on, which is the watermark less max_lateness.
>   HINT: They are in lookback.rejected.
> INSERT 0 0
ALTER STREAM s RESET (max_lateness);
INSERT INTO s VALUES ('y', '2026-03-01 08:00Z', 4, 4);
ALTER STREAM s SET (version = 9);
> ERROR 22023: unrecognized parameter "version"
>   AT: version =
>   HINT: A stream has the options ["index" "max_lateness" "retention"].

-- A retention must suit the views.
ALTER STREAM s SET (retention = '30d');
> ERROR 2BP01: that retention would break materialized view "counts"
>   DETAIL: Its running aggregates are kept in one way with a retention, and in another without.
>   HINT: Replace or drop that view first, in the same transaction if it must not be missed.
DROP MATERIALIZED VIEW counts, later;
CREATE MATERIALIZED VIEW weekly AS SELECT k, count(*) OVER LAST '7d' AS n FROM s GROUP BY k;
ALTER STREAM s SET (retention = '1d');
> ERROR 2BP01: that retention would break materialized view "weekly"
>   DETAIL: a window is longer than stream "s" keeps its rows, which is 1d
>   HINT: Replace or drop that view first, in the same transaction if it must not be missed.
BEGIN;
ALTER STREAM s SET (retention = '30d');
CREATE MATERIALIZED VIEW ever AS SELECT k, sum(a) AS total FROM s GROUP BY k;
COMMIT;
VACUUM;
SELECT k, total, n, (SELECT count(*) FROM s) AS kept FROM ever JOIN weekly USING (k) ORDER BY k;
> k | total | n | kept
> x | 3 | 1 | 3
> y | 7 | 2 | 3

-- A longer one brings no rows back.
ALTER STREAM s RESET (retention);
> ERROR 55000: stream "s" has given up rows, and so must keep a retention
>   HINT: Set a very long one, such as '36500d'.
ALTER STREAM s SET (retention = '365d');
CREATE MATERIALIZED VIEW quarterly AS SELECT k, count(*) OVER LAST '90d' AS n FROM s GROUP BY k;
> ERROR 55000: the windows of "quarterly" need rows that retention has dropped
>   DETAIL: The rows before 2026-01-30 10:00:00+00 are gone.
>   HINT: The retention was shorter then. Use a shorter window until enough rows have been kept.
\clock 2026-06-01T12:00:00Z
CREATE MATERIALIZED VIEW quarterly AS SELECT k, count(*) OVER LAST '90d' AS n FROM s GROUP BY k;
SELECT * FROM ever ORDER BY k;
> k | total
> x | 3
> y | 7

-- Nor may a table be emptied and filled again behind a new constraint.
CREATE TABLE t (a integer);
BEGIN;
ALTER TABLE t ALTER a SET NOT NULL;
\session other
TRUNCATE t;
INSERT INTO t VALUES (NULL);
\session main
COMMIT;
> ERROR 40001: could not serialize access: a concurrent transaction dropped or changed table "t"
>   HINT: Run the transaction again.

-- Any role can alter its temporary tables, and only those.
CREATE USER analyst;
GRANT ALL ON t, s TO analyst;
\login analyst
ALTER TABLE t ADD b integer;
> ERROR 42501: permission denied: only a superuser can change table t
ALTER TABLE s ADD c integer;
> ERROR 42501: permission denied: only a superuser can change stream s
CREATE TEMP TABLE mine (a integer)\;
INSERT INTO mine VALUES (1)\;
ALTER TABLE mine ADD b integer DEFAULT 2, ALTER a SET NOT NULL\;
SELECT * FROM mine;
> CREATE TABLE
> INSERT 0 1
> ALTER TABLE
> a | b
> 1 | 2
