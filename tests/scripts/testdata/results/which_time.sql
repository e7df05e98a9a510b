CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
CREATE MATERIALIZED VIEW v AS SELECT k, sum(n) AS total, sum(n) OVER LAST '1h' AS recent, now() AS t FROM s GROUP BY k;
INSERT INTO s VALUES ('a', '2026-03-01 11:30Z', 1);

-- T is the start of the statement, not of the transaction.
BEGIN;
\clock 2026-03-01T12:10:00Z
SELECT * FROM v;
> k | total | recent | t
> a | 1 | 1 | 2026-03-01 12:10:00+00
\clock 2026-03-01T12:30:00Z
SELECT * FROM v;
> k | total | recent | t
> a | 1 | NULL | 2026-03-01 12:30:00+00
COMMIT;

-- The clock never runs back.
\clock 2026-03-01T12:10:00Z
SELECT recent, t >= '2026-03-01 12:30Z' AS held FROM v;
> recent | held
> NULL | t

-- It moves up to an event at most a second ahead, so that a fast writer reads its own.
\clock 2026-03-01T13:00:00Z
INSERT INTO s VALUES ('a', '2026-03-01 13:00:01Z', 2);
SELECT total FROM v;
> total
> 3

-- An event further ahead is stored, and counts when T reaches it. A stream shows it at once.
\clock 2026-03-01T14:00:00Z
INSERT INTO s VALUES ('a', '2026-03-01 14:00:01.000001Z', 4), ('b', '2026-03-02 00:00Z', 8);
SELECT k, total FROM v;
> k | total
> a | 3
SELECT sum(n) FROM s;
> sum
> 15
SELECT sum(n) FROM s AS OF TIMESTAMP now();
> sum
> 3
\clock 2026-03-01T14:00:01.000001Z
SELECT k, total FROM v;
> k | total
> a | 7

-- The second is counted from the wall clock, so events cannot walk the clock forward.
\clock 2026-03-01T15:00:00Z
INSERT INTO s VALUES ('c', '2026-03-01 15:00:00.9Z', 1);
INSERT INTO s VALUES ('c', '2026-03-01 15:00:01.8Z', 2);
SELECT total FROM v WHERE k = 'c';
> total
> 1

-- An event that is rolled back does not move it.
\clock 2026-03-01T16:00:00Z
BEGIN;
INSERT INTO s VALUES ('d', '2026-03-01 16:00:00.5Z', 1);
ROLLBACK;
SELECT now() < '2026-03-01 16:00:00.1Z' AS held;
> held
> t

-- A fast writer reads its own event before it commits, too.
BEGIN;
INSERT INTO s VALUES ('d', '2026-03-01 16:00:00.5Z', 1), ('d', '2026-03-01 16:00:01.5Z', 2);
SELECT total, t FROM v WHERE k = 'd';
> total | t
> 1 | 2026-03-01 16:00:00.5+00
ROLLBACK;

-- AS OF takes any expression, past or future, and follows the alias.
SELECT f.total, f.t FROM v AS f AS OF TIMESTAMP timestamptz '2026-03-01 00:00Z' + interval '1 day' WHERE f.k = 'b';
> total | t
> 8 | 2026-03-02 00:00:00+00
SELECT k, total FROM v AS OF TIMESTAMP (SELECT min(ts) FROM s WHERE k = 'c') WHERE k = 'c';
> k | total
> c | 1
SELECT k FROM v AS OF TIMESTAMP '1970-01-01';
> k
SELECT k FROM v AS OF TIMESTAMP $1;
$ NULL
> k
SELECT k FROM v AS OF TIMESTAMP 'teatime';
> ERROR 22007: invalid input syntax for type timestamp with time zone: "teatime"
>   AT: 'teatime';
SELECT k FROM v AS OF TIMESTAMP 17;
> ERROR 42804: argument of AS OF must be type timestamp with time zone, not type integer
>   AT: 17;

-- A time with no zone means UTC.
SET TimeZone = 'Asia/Tokyo';
SELECT total, t FROM v AS OF TIMESTAMP '2026-03-01 11:30';
> total | t
> 1 | 2026-03-01 20:30:00+09
SELECT total, t FROM v AS OF TIMESTAMP $1;
$ 2026-03-01 11:30
> total | t
> 1 | 2026-03-01 20:30:00+09
SELECT total, t FROM v AS OF TIMESTAMP timestamp '2026-03-01 11:30';
> total | t
> 1 | 2026-03-01 20:30:00+09
SELECT total, t FROM v AS OF TIMESTAMP '2026-03-01 12:30+01';
> total | t
> 1 | 2026-03-01 20:30:00+09
SET TimeZone = 'UTC';

-- An AS OF that ends the statement covers every relation with none of its own.
CREATE MATERIALIZED VIEW overall AS SELECT sum(n) AS everyone FROM s;
SELECT k, total, everyone FROM v, overall WHERE k = 'a' AS OF TIMESTAMP '2026-03-01 13:30Z';
> k | total | everyone
> a | 3 | 3
SELECT k, total, everyone FROM v AS OF TIMESTAMP '2026-03-01 12:00Z', overall ORDER BY k AS OF TIMESTAMP '2026-03-01 13:30Z';
> k | total | everyone
> a | 1 | 3
SELECT k, total, everyone FROM v AS OF TIMESTAMP '2026-03-01 12:00Z', overall;
> WARNING 01000: "overall" is read live, but "v" is read AS OF a time
>   HINT: Give each view an AS OF, or end the statement with one that covers them all.
> k | total | everyone
> a | 1 | 10

-- With a column to its left it is a point-in-time join: one row for each on the left, repeats included.
SELECT l.k, l.at, f.total, f.recent
FROM (VALUES ('a', timestamptz '2026-03-01 11:30Z'), ('a', '2026-03-01 11:30Z'), ('a', '2026-03-01 11:29Z'),
             ('a', '2026-03-01 13:30Z'), ('z', '2026-03-01 13:30Z'), ('a', NULL)) l (k, at)
LEFT JOIN v f AS OF TIMESTAMP l.at USING (k) ORDER BY 1, 2;
> k | at | total | recent
> a | 2026-03-01 11:29:00+00 | NULL | NULL
> a | 2026-03-01 11:30:00+00 | 1 | 1
> a | 2026-03-01 11:30:00+00 | 1 | 1
> a | 2026-03-01 13:30:00+00 | 3 | 2
> a | NULL | NULL | NULL
> z | 2026-03-01 13:30:00+00 | NULL | NULL
SELECT e.n, coalesce(f.total, 0) AS before
FROM s e LEFT JOIN v f AS OF TIMESTAMP e.ts - interval '1 microsecond' USING (k) WHERE k = 'a' ORDER BY e.ts;
> n | before
> 1 | 0
> 2 | 1
> 4 | 3
