-- Each amount is one bit, so a sum names its rows.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, bit integer, page text);
CREATE MATERIALIZED VIEW hours AS
SELECT k, window_start, window_end, sum(bit) FROM TUMBLE(s, ts, '1h') GROUP BY k, window_start, window_end;
INSERT INTO s VALUES
  ('a', '2026-03-01 08:00Z', 1, 'home'), ('a', '2026-03-01 08:59:59.999999Z', 2, 'cart'), ('a', '2026-03-01 09:00Z', 4, 'home'),
  ('a', '2026-03-01 11:30Z', 8, 'home'), ('b', '2026-03-01 08:30Z', 16, 'home');

-- A window holds its start and not its end. An empty one has no row.
SELECT * FROM hours ORDER BY k, window_start;
> k | window_start | window_end | sum
> a | 2026-03-01 08:00:00+00 | 2026-03-01 09:00:00+00 | 3
> a | 2026-03-01 09:00:00+00 | 2026-03-01 10:00:00+00 | 4
> a | 2026-03-01 11:00:00+00 | 2026-03-01 12:00:00+00 | 8
> b | 2026-03-01 08:00:00+00 | 2026-03-01 09:00:00+00 | 16
SELECT k, sum FROM hours AS OF TIMESTAMP '2026-03-01 08:30Z' ORDER BY k;
> k | sum
> a | 1
> b | 16
SELECT sum FROM hours WHERE k = $1 AND window_start = $2;
$ a | 2026-03-01 08:00Z
> sum
> 3
SELECT sum FROM hours WHERE k = 'a' AND window_start = '2026-03-01 08:30Z';
> sum
SELECT sum FROM hours WHERE window_end > '2026-03-01 09:00Z' AND window_end <= '2026-03-01 12:00Z' ORDER BY 1;
> sum
> 4
> 8

-- Windows are aligned to the Unix epoch, which was a Thursday, before it too.
INSERT INTO s VALUES ('old', '1969-12-31 23:59Z', 32, NULL);
CREATE MATERIALIZED VIEW weeks AS SELECT window_start, sum(bit) FROM TUMBLE(s, ts, interval '7 days') GROUP BY window_start;
SELECT * FROM weeks ORDER BY 1;
> window_start | sum
> 1969-12-25 00:00:00+00 | 32
> 2026-02-26 00:00:00+00 | 31

CREATE MATERIALIZED VIEW hops AS
SELECT k, window_start, window_end, sum(bit) FROM HOP(s, ts, '1h', '2h') GROUP BY k, window_start, window_end;
SELECT * FROM hops WHERE k = 'a' ORDER BY window_start;
> k | window_start | window_end | sum
> a | 2026-03-01 07:00:00+00 | 2026-03-01 09:00:00+00 | 3
> a | 2026-03-01 08:00:00+00 | 2026-03-01 10:00:00+00 | 7
> a | 2026-03-01 09:00:00+00 | 2026-03-01 11:00:00+00 | 4
> a | 2026-03-01 10:00:00+00 | 2026-03-01 12:00:00+00 | 8
> a | 2026-03-01 11:00:00+00 | 2026-03-01 13:00:00+00 | 8

-- A slide longer than the size leaves gaps.
CREATE MATERIALIZED VIEW samples AS SELECT window_start, sum(bit) FROM HOP(s, ts, '1h', '30m') GROUP BY window_start;
SELECT * FROM samples ORDER BY 1;
> window_start | sum
> 2026-03-01 08:00:00+00 | 1
> 2026-03-01 09:00:00+00 | 4

-- Each event is in millions of these windows, and one of them is read without making the rest.
CREATE MATERIALIZED VIEW fine AS SELECT k, window_end, sum(bit) FROM HOP(s, ts, '1s', '30d') GROUP BY k, window_end;
SELECT sum FROM fine WHERE k = 'a' AND window_end = '2026-03-31 08:00:01Z';
> sum
> 14

-- A session ends one gap after its last event, so an event just then starts the next.
CREATE MATERIALIZED VIEW visits AS
SELECT k, window_start, window_end, sum(bit) FROM SESSION(s, ts, '150m') GROUP BY k, window_start, window_end;
SELECT * FROM visits WHERE k = 'a' ORDER BY window_start;
> k | window_start | window_end | sum
> a | 2026-03-01 08:00:00+00 | 2026-03-01 11:30:00+00 | 7
> a | 2026-03-01 11:30:00+00 | 2026-03-01 14:00:00+00 | 8
SELECT sum FROM visits WHERE k = 'a' AND window_start >= '2026-03-01 08:30Z';
> sum
> 8
SELECT sum FROM visits WHERE k = 'a' AND window_end <= '2026-03-01 11:00Z';
> sum

-- Sessions are those of each group.
CREATE MATERIALIZED VIEW page_visits AS
SELECT page, window_end - window_start AS length, sum(bit) FROM SESSION(s, ts, '45m')
GROUP BY page, window_start, window_end HAVING count(*) > 1;
SELECT * FROM page_visits;
> page | length | sum
> home | 01:45:00 | 21

-- A fixed-window view is a stream whose event time is window_end.
CREATE MATERIALIZED VIEW busiest AS SELECT k, count(*) AS hours, max(sum) OVER LAST '2h' AS peak FROM hours GROUP BY k;
SELECT * FROM busiest AS OF TIMESTAMP '2026-03-01 08:59Z' WHERE k = 'a';
> k | hours | peak
SELECT * FROM busiest AS OF TIMESTAMP '2026-03-01 09:00Z' WHERE k = 'a';
> k | hours | peak
> a | 1 | 3
SELECT * FROM busiest WHERE k = 'a';
> k | hours | peak
> a | 3 | 8
INSERT INTO s VALUES ('a', '2026-03-01 08:15Z', 64, 'home');
SELECT * FROM busiest AS OF TIMESTAMP '2026-03-01 10:00Z' WHERE k = 'a';
> k | hours | peak
> a | 2 | 67
CREATE MATERIALIZED VIEW days AS SELECT k, window_start, sum(sum) FROM TUMBLE(hours, window_end, '1d') GROUP BY k, window_start;
SELECT * FROM days WHERE k IN ('a', 'old') ORDER BY k;
> k | window_start | sum
> a | 2026-03-01 00:00:00+00 | 79
> old | 1970-01-01 00:00:00+00 | 32

-- In an ad hoc query they add two columns to each row.
SELECT bit, window_start FROM HOP(s, ts, '30m', '1h') WHERE k = 'b' ORDER BY 2;
> bit | window_start
> 16 | 2026-03-01 08:00:00+00
> 16 | 2026-03-01 08:30:00+00
