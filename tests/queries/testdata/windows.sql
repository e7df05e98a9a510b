SELECT id, row_number() OVER w, rank() OVER p, dense_rank() OVER p, percent_rank() OVER p, cume_dist() OVER p, ntile(4) OVER w
FROM people WINDOW w AS (ORDER BY id), p AS (ORDER BY pay DESC);
SELECT id, lag(name) OVER w, lead(name, 2, 'none') OVER w, lag(id, -1) OVER w, lag(id, NULL) OVER w FROM people WINDOW w AS (ORDER BY id);
SELECT id, count(*) OVER (), sum(pay) OVER (PARTITION BY team), array_agg(name) OVER (ORDER BY id DESC ROWS 2 PRECEDING) FROM people;
SELECT team, sum(count(*)) OVER (ORDER BY team) FROM people GROUP BY team;
SELECT rank() OVER (ORDER BY id) FROM people WHERE id > 9;
SELECT rank() OVER (ORDER BY f), count(*) OVER (PARTITION BY n, i) FROM twins;

-- Partitions within a batch, and across several.
SELECT i, sum(i) OVER w, first_value(s) OVER w, nth_value(s, 3) OVER w, ntile(3) OVER w FROM many WINDOW w AS (PARTITION BY k ORDER BY i);
SELECT i, sum(x) OVER w, count(*) OVER w, lead(s, 1100) OVER (ORDER BY i) FROM many WINDOW w AS (PARTITION BY i % 2 ORDER BY k);

-- Frames that slide: by removing rows, and where the extreme leaves, from merged states.
SELECT i, sum(k) OVER w, min(i) OVER w, max(x) OVER w, min(s) OVER w FROM many WINDOW w AS (ORDER BY i ROWS BETWEEN 300 PRECEDING AND 7 FOLLOWING);
SELECT i, min(i) OVER (ORDER BY i ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM many WHERE i < 1500;
SELECT i, sum(10 / (i % 3)) FILTER (WHERE i % 3 <> 0) OVER w, min(i) FILTER (WHERE k < 500) OVER w FROM many WINDOW w AS (ORDER BY i ROWS 200 PRECEDING);
SELECT i, count(*) OVER (ORDER BY k DESC RANGE BETWEEN 3 PRECEDING AND 1 FOLLOWING), sum(i) OVER (ORDER BY x RANGE 0.5 PRECEDING) FROM many;
SELECT i, sum(i) OVER (ORDER BY s GROUPS BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM many;
SELECT ts, count(*) OVER (PARTITION BY who ORDER BY ts RANGE '1 hour' PRECEDING) FROM clicks;
SELECT id, count(*) OVER (ORDER BY joined RANGE BETWEEN '1 month' PRECEDING AND CURRENT ROW), sum(id) OVER (ORDER BY pay RANGE 20 PRECEDING) FROM people;
SELECT id, count(*) OVER (ORDER BY id ROWS 9223372036854775807 PRECEDING) FROM people;
SELECT count(*) OVER (ORDER BY i RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM (VALUES (2147483647), (2147483646), (-2147483648)) v(i);
-- fails
SELECT sum(id) OVER (ORDER BY id ROWS -1 PRECEDING) FROM people;
-- fails
SELECT sum(id) OVER (ORDER BY id ROWS NULL PRECEDING) FROM people;
-- fails
SELECT sum(id) OVER (ORDER BY pay RANGE -0.5 PRECEDING) FROM people;
-- fails
SELECT sum(id) OVER (ORDER BY joined RANGE '-1 day' PRECEDING) FROM people;
-- fails
SELECT ntile(0) OVER () FROM people;
-- fails
SELECT nth_value(id, 0) OVER () FROM people;

-- Fixed windows, on both sides of the epoch.
SELECT * FROM TUMBLE(clicks, ts, '25 minutes')
-- in PostgreSQL:
SELECT c.*, s window_start, s + '25 minutes' window_end FROM clicks c, date_bin('25 minutes', ts, timestamptz 'epoch') s;
SELECT * FROM HOP(clicks, ts, '20 minutes', '1 hour')
-- in PostgreSQL:
SELECT c.*, s window_start, s + '1 hour' window_end FROM clicks c
JOIN generate_series(timestamptz '1969-12-31Z', '1970-01-02Z', '20 minutes') s ON ts >= s AND ts < s + '1 hour';
SELECT who, window_start, window_end, count(*) FROM SESSION(clicks, ts, '3 minutes') GROUP BY 1, 2, 3
-- in PostgreSQL:
SELECT who, min(ts) window_start, max(ts) + '3 minutes' window_end, count(*) FROM (
  SELECT *, count(*) FILTER (WHERE gap >= '3 minutes') OVER (PARTITION BY who ORDER BY ts) n
  FROM (SELECT *, ts - lag(ts) OVER (PARTITION BY who ORDER BY ts) gap FROM clicks) g) s GROUP BY who, n;
