CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, id integer EVENT ID, x double precision) WITH (max_lateness = '2h');
CREATE MATERIALIZED VIEW v AS SELECT count(*), sum(id) FROM s;

-- A retry is skipped, within a statement and after it. An id is one event only with its key and time.
INSERT INTO s VALUES ('a', '2026-03-01 08:00Z', 1, NULL), ('a', '2026-03-01 08:00Z', 1, NULL), ('a', '2026-03-01 08:00Z', 2, 'NaN');
INSERT INTO s VALUES ('a', '2026-03-01 08:00Z', 2, 'NaN'), ('b', '2026-03-01 08:00Z', 2, 0) RETURNING k;
> k
> b
INSERT INTO s VALUES ('a', '2026-03-01 08:00Z', 1, 5);
> ERROR 23505: duplicate EVENT ID in stream "s" with other contents
>   DETAIL: Event (k, ts, id)=(a, 2026-03-01 08:00:00+00, 1) already exists.
>   HINT: A retry must repeat every column. To correct an event, use UPDATE.
INSERT INTO s VALUES ('c', '2026-03-01 08:00Z', 1, 5), ('c', '2026-03-01 08:00Z', 1, 6);
> ERROR 23505: duplicate EVENT ID in stream "s" with other contents
>   DETAIL: Event (k, ts, id)=(c, 2026-03-01 08:00:00+00, 1) already exists.
>   HINT: A retry must repeat every column. To correct an event, use UPDATE.
INSERT INTO s VALUES ('c', '2026-03-01 08:00Z', NULL, 5);
> ERROR 23502: null value in column "id" of relation "s" violates not-null constraint
>   DETAIL: Failing row contains (c, 2026-03-01 08:00:00+00, null, 5).
UPDATE s SET id = 1 WHERE k = 'a' AND id = 2;
> ERROR 23505: duplicate EVENT ID in stream "s" with other contents
>   DETAIL: Event (k, ts, id)=(a, 2026-03-01 08:00:00+00, 1) already exists.
>   HINT: A retry must repeat every column. To correct an event, use UPDATE.

-- Concurrent retries both succeed, and one is stored. Other contents fail the later commit.
BEGIN;
INSERT INTO s VALUES ('a', '2026-03-01 09:00Z', 4, 0);
\session other
INSERT INTO s VALUES ('a', '2026-03-01 09:00Z', 4, 0);
\session main
COMMIT;
BEGIN;
INSERT INTO s VALUES ('a', '2026-03-01 11:00Z', 8, 0);
\session other
INSERT INTO s VALUES ('a', '2026-03-01 11:00Z', 8, 1);
\session main
COMMIT;
> ERROR 23505: duplicate EVENT ID in stream "s" with other contents
>   DETAIL: Event (k, ts, id)=(a, 2026-03-01 11:00:00+00, 8) already exists.
>   HINT: A retry must repeat every column. To correct an event, use UPDATE.
SELECT * FROM v;
> count | sum
> 5 | 17

-- The retry of a stored event is not late. A deleted event can be sent again.
INSERT INTO s VALUES ('a', '2026-03-01 08:00Z', 1, NULL);
DELETE FROM s WHERE id = 8;
INSERT INTO s VALUES ('a', '2026-03-01 11:00Z', 8, 2);
SELECT * FROM v;
> count | sum
> 5 | 17
