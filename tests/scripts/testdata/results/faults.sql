-- Mistakes that streaming aggregates are prone to.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, x double precision);
CREATE MATERIALIZED VIEW hour AS
SELECT k, count(*) OVER LAST '1h' AS events, count(x) OVER LAST '1h' AS n, sum(x) OVER LAST '1h', avg(x) OVER LAST '1h',
       min(x) OVER LAST '1h', stddev_pop(x) OVER LAST '1h' AS deviation, last(x) OVER LAST '1h'
FROM s GROUP BY k;

-- After an hour of silence nothing is stale, and nothing but a count is 0.
INSERT INTO s VALUES ('silent', '2026-03-01 12:00Z', 5);
SELECT * FROM hour WHERE k = 'silent';
> k | events | n | sum | avg | min | deviation | last
> silent | 1 | 1 | 5 | 5 | 5 | 0 | 5
\clock 2026-03-01T13:00:00Z
SELECT * FROM hour WHERE k = 'silent';
> k | events | n | sum | avg | min | deviation | last
> silent | 0 | 0 | NULL | NULL | NULL | NULL | NULL

-- When the window fills again, nothing old returns.
INSERT INTO s VALUES ('silent', '2026-03-01 13:00Z', 7);
SELECT * FROM hour WHERE k = 'silent';
> k | events | n | sum | avg | min | deviation | last
> silent | 1 | 1 | 7 | 7 | 7 | 0 | 7

-- An event at T is in and one at T - w is out: live, AS OF and backfilled.
INSERT INTO s VALUES
  ('edge', '2026-03-01 13:00Z', 1), ('edge', '2026-03-01 13:00:00.000001Z', 2),
  ('edge', '2026-03-01 14:00Z', 4), ('edge', '2026-03-01 14:00:00.000001Z', 8);
CREATE MATERIALIZED VIEW backfilled AS SELECT upper(k) AS k, sum(x) OVER LAST '1h' FROM s GROUP BY 1;
\clock 2026-03-01T13:59:59.999999Z
SELECT sum FROM hour WHERE k = 'edge';
> sum
> 3
\clock 2026-03-01T14:00:00Z
SELECT sum FROM hour WHERE k = 'edge' UNION ALL SELECT sum FROM backfilled WHERE k = 'EDGE';
> sum
> 6
> 6
\clock 2026-03-01T14:00:00.000001Z
SELECT sum FROM hour WHERE k = 'edge';
> sum
> 12
SELECT sum FROM hour WHERE k = 'edge' UNION ALL SELECT sum FROM backfilled WHERE k = 'EDGE' AS OF TIMESTAMP '2026-03-01 14:00Z';
> sum
> 6
> 6

-- A value that has left the window leaves no trace, however large.
INSERT INTO s VALUES
  ('large', '2026-03-01 13:10Z', 4e9), ('large', '2026-03-01 13:50Z', 0.25), ('large', '2026-03-01 13:55Z', 0.75),
  ('wild', '2026-03-01 13:10Z', 1e300), ('wild', '2026-03-01 13:10Z', 'NaN'), ('wild', '2026-03-01 13:10Z', '-Infinity'),
  ('wild', '2026-03-01 13:50Z', 0.1);
SELECT * FROM hour WHERE k = 'wild';
> k | events | n | sum | avg | min | deviation | last
> wild | 4 | 4 | NaN | NaN | -Infinity | NaN | 0.1
SELECT sum, min FROM hour WHERE k = 'large';
> sum | min
> 4000000001 | 0.25
\clock 2026-03-01T14:10:00Z
SELECT * FROM hour WHERE k IN ('large', 'wild') ORDER BY k;
> k | events | n | sum | avg | min | deviation | last
> large | 2 | 2 | 1 | 0.5 | 0.25 | 0.25 | 0.75
> wild | 1 | 1 | 0.1 | 0.1 | 0.1 | 0 | 0.1

-- A sum is the true sum, rounded once.
INSERT INTO s VALUES ('tiny', '2026-03-01 14:01Z', 5e37);
INSERT INTO s VALUES ('tiny', '2026-03-01 14:02Z', 4e-41);
INSERT INTO s VALUES ('tiny', '2026-03-01 14:03Z', -5e37);
SELECT sum FROM hour WHERE k = 'tiny';
> sum
> 4e-41

-- Only NULLs in the window.
INSERT INTO s VALUES ('nulls', '2026-03-01 12:00Z', 1), ('nulls', '2026-03-01 14:01Z', NULL), ('nulls', '2026-03-01 14:02Z', NULL);
SELECT * FROM hour WHERE k = 'nulls';
> k | events | n | sum | avg | min | deviation | last
> nulls | 2 | 0 | NULL | NULL | NULL | NULL | NULL

-- A batch in reverse order of time.
INSERT INTO s VALUES ('reverse', '2026-03-01 14:03Z', 3), ('reverse', '2026-03-01 14:02Z', 2), ('reverse', '2026-03-01 14:01Z', 1);
SELECT last FROM hour WHERE k = 'reverse';
> last
> 3

-- The parts of a key do not run together.
CREATE STREAM parts (a text KEY, ts timestamptz EVENT TIME, b text);
CREATE MATERIALIZED VIEW pairs AS SELECT a, b, count(*) FROM parts GROUP BY a, b;
INSERT INTO parts VALUES
  ('a:b', '2026-03-01', 'c'), ('a', '2026-03-01', 'b:c'), ('ab', '2026-03-01', ''), ('ab', '2026-03-01', NULL), ('a', '2026-03-01', 'b');
SELECT * FROM pairs ORDER BY a, b;
> a | b | count
> a | b | 1
> a | b:c | 1
> a:b | c | 1
> ab |  | 1
> ab | NULL | 1

-- Seven days are 168 hours in every zone. New York's clocks change on 8 March, and London's on the 29th.
INSERT INTO s SELECT 'hourly', t, 1 FROM generate_series(timestamptz '2026-03-01Z', '2026-04-01Z', '1 hour') t;
SET TimeZone = 'America/New_York';
CREATE MATERIALIZED VIEW week AS
SELECT count(*) OVER LAST '7d' AS short, count(*) FILTER (WHERE ts > now() - interval '7 days') AS long FROM s WHERE k = 'hourly';
SELECT * FROM week AS OF TIMESTAMP '2026-03-10 00:00Z';
> short | long
> 168 | 168
SELECT count(*) OVER LAST '7d' FROM s AS OF TIMESTAMP '2026-03-10 00:00Z' WHERE k = 'hourly';
> count
> 168
SET TimeZone = 'Europe/London';
SELECT * FROM week AS OF TIMESTAMP '2026-03-31 00:00Z';
> short | long
> 168 | 168
SET TimeZone = 'UTC';
SELECT * FROM week AS OF TIMESTAMP '2026-03-10 00:00Z';
> short | long
> 168 | 168

-- A window that reaches past the range of timestamps clamps.
CREATE STREAM ages (k text KEY, ts timestamptz EVENT TIME);
INSERT INTO ages VALUES ('a', '4713-01-01 00:00Z BC'), ('a', '1969-12-31 23:59:59.999999Z'), ('a', '200000-01-01 00:00Z');
CREATE MATERIALIZED VIEW eons AS SELECT k, count(*) OVER LAST '50000000d' AS long, count(*) OVER LAST '1h' AS short FROM ages GROUP BY k;
SELECT * FROM eons;
> k | long | short
> a | 2 | 0
SELECT * FROM eons AS OF TIMESTAMP '4713-01-01 00:00Z BC';
> k | long | short
> a | 1 | 1
SELECT * FROM eons AS OF TIMESTAMP '200000-01-01 00:00Z';
> k | long | short
> a | 1 | 1
SELECT * FROM eons AS OF TIMESTAMP '-infinity';
> k | long | short
SELECT * FROM eons AS OF TIMESTAMP 'infinity';
> k | long | short
> a | 0 | 0
SELECT count(*) OVER LAST '50000000d' FROM ages AS OF TIMESTAMP '2026-03-01';
> count
> 2

-- A late event between two sessions merges them, but not at a time before it.
CREATE MATERIALIZED VIEW visits AS
SELECT k, window_start, window_end, count(*) FROM SESSION(s, ts, '30m') WHERE k = 'visitor' GROUP BY k, window_start, window_end;
INSERT INTO s VALUES ('visitor', '2026-03-01 10:00Z'), ('visitor', '2026-03-01 10:50Z');
SELECT * FROM visits ORDER BY window_start;
> k | window_start | window_end | count
> visitor | 2026-03-01 10:00:00+00 | 2026-03-01 10:30:00+00 | 1
> visitor | 2026-03-01 10:50:00+00 | 2026-03-01 11:20:00+00 | 1
INSERT INTO s VALUES ('visitor', '2026-03-01 10:25Z');
SELECT * FROM visits;
> k | window_start | window_end | count
> visitor | 2026-03-01 10:00:00+00 | 2026-03-01 11:20:00+00 | 3
SELECT * FROM visits AS OF TIMESTAMP '2026-03-01 10:24Z';
> k | window_start | window_end | count
> visitor | 2026-03-01 10:00:00+00 | 2026-03-01 10:30:00+00 | 1
