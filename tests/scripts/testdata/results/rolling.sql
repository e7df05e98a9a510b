CREATE STREAM payments (user_id text KEY, ts timestamptz EVENT TIME, amount double precision, declined boolean);
CREATE MATERIALIZED VIEW short AS
SELECT user_id,
       count(*) OVER LAST '30m' AS n_30m,
       sum(amount) OVER LAST '24h' AS sum_24h,
       avg(amount) OVER LAST interval '7 days' AS avg_7d,
       count(*) FILTER (WHERE declined) OVER LAST '24h' AS declined_24h,
       max(amount) AS peak
FROM payments GROUP BY user_id;
INSERT INTO payments VALUES
  ('ann', '2026-02-20 12:00Z', 100, false),
  ('ann', '2026-02-27 12:00Z', 10, true),
  ('ann', '2026-03-01 09:00Z', 20, true),
  ('ann', '2026-03-01 11:45Z', 30, NULL),
  ('bob', '2026-03-01 11:00Z', 5, false);
-- The same view in PostgreSQL's words, filled from the stored rows.
CREATE MATERIALIZED VIEW long AS
SELECT user_id,
       count(*) FILTER (WHERE ts > now() - interval '30 minutes') AS n_30m,
       sum(amount) FILTER (WHERE now() - interval '1 day' < ts) AS sum_24h,
       avg(amount) FILTER (WHERE ts + interval '168 hours' > current_timestamp) AS avg_7d,
       count(*) FILTER (WHERE declined AND now() - ts < interval '24 hours') AS declined_24h,
       max(amount) AS peak
FROM payments GROUP BY user_id;

SELECT * FROM short ORDER BY user_id;
> user_id | n_30m | sum_24h | avg_7d | declined_24h | peak
> ann | 1 | 50 | 20 | 1 | 100
> bob | 0 | 5 | 5 | 0 | 5
SELECT * FROM long ORDER BY user_id;
> user_id | n_30m | sum_24h | avg_7d | declined_24h | peak
> ann | 1 | 50 | 20 | 1 | 100
> bob | 0 | 5 | 5 | 0 | 5

-- A key has a row once it has an event.
SELECT * FROM short AS OF TIMESTAMP '2026-02-27 12:00Z';
> user_id | n_30m | sum_24h | avg_7d | declined_24h | peak
> ann | 1 | 10 | 10 | 1 | 100
SELECT * FROM short AS OF TIMESTAMP $1 WHERE user_id = $2;
$ 2026-03-01 10:59:59.999999Z | bob
> user_id | n_30m | sum_24h | avg_7d | declined_24h | peak
SELECT user_id, sum_24h FROM short AS OF TIMESTAMP $1 WHERE user_id = ANY($2) ORDER BY 1;
$ 2026-03-01 11:00Z | {bob,ann,nobody}
> user_id | sum_24h
> ann | 20
> bob | 5

-- A late event counts where its time puts it.
INSERT INTO payments VALUES ('ann', '2026-02-27 00:00Z', 40, false);
SELECT * FROM short AS OF TIMESTAMP '2026-02-27 12:00Z';
> user_id | n_30m | sum_24h | avg_7d | declined_24h | peak
> ann | 1 | 50 | 25 | 1 | 100
SELECT * FROM short WHERE user_id = 'ann';
> user_id | n_30m | sum_24h | avg_7d | declined_24h | peak
> ann | 1 | 50 | 25 | 1 | 100

-- Values decay with no new event.
\clock 2026-03-02T11:00:00Z
SELECT * FROM short ORDER BY user_id;
> user_id | n_30m | sum_24h | avg_7d | declined_24h | peak
> ann | 0 | 30 | 25 | 0 | 100
> bob | 0 | NULL | 5 | 0 | 5
\clock 2026-04-01T00:00:00Z
SELECT * FROM long WHERE user_id = 'ann';
> user_id | n_30m | sum_24h | avg_7d | declined_24h | peak
> ann | 0 | NULL | NULL | 0 | 100

-- Offset windows and their edges. Each amount is one bit, so a sum names its rows.
CREATE STREAM bits (k text KEY, ts timestamptz EVENT TIME, bit integer);
INSERT INTO bits VALUES
  ('a', '2026-03-01 00:00Z', 1), ('a', '2026-03-01 00:00:00.000001Z', 2),
  ('a', '2026-03-08 00:00Z', 4), ('a', '2026-03-08 00:00:00.000001Z', 8), ('a', '2026-03-15 00:00Z', 16),
  ('b', '2026-03-02 00:00Z', 32);
CREATE MATERIALIZED VIEW weeks AS
SELECT k,
       sum(bit) OVER LAST '7d' AS this_week,
       sum(bit) FILTER (WHERE ts > now() - interval '14d' AND ts <= now() - interval '7d') AS last_week,
       sum(bit) FILTER (WHERE ts >= now() - interval '14d' AND ts < now() - interval '7d') AS moved,
       sum(bit) FILTER (WHERE ts BETWEEN now() - interval '14d' AND now() - interval '7d') AS closed,
       sum(bit) FILTER (WHERE ts <= now() - interval '7d') AS older,
       sum(bit) FILTER (WHERE ts < now()) AS before_now,
       sum(bit) FILTER (WHERE ts > now()) AS never,
       now() - max(ts) AS idle
FROM bits GROUP BY k;
SELECT * FROM weeks AS OF TIMESTAMP '2026-03-15 00:00Z' ORDER BY k;
> k | this_week | last_week | moved | closed | older | before_now | never | idle
> a | 24 | 6 | 3 | 7 | 7 | 15 | NULL | 00:00:00
> b | NULL | 32 | 32 | 32 | 32 | 32 | NULL | 13 days

-- A bound in WHERE applies to every aggregate, and a key with no row inside it has no row.
CREATE MATERIALIZED VIEW active AS
SELECT k, sum(bit) AS week, sum(bit) OVER LAST '1d' AS day, sum(bit) OVER LAST '30d' AS month
FROM bits WHERE ts > now() - interval '7d' AND bit <> 2 GROUP BY k;
SELECT * FROM active AS OF TIMESTAMP '2026-03-15 00:00Z';
> k | week | day | month
> a | 24 | 16 | 24
SELECT * FROM active AS OF TIMESTAMP '2026-03-08 00:00Z' ORDER BY k;
> k | week | day | month
> a | 4 | 4 | 4
> b | 32 | NULL | 32
SELECT k FROM active WHERE k = 'a';
> k
SELECT count(*) FROM active;
> count
> 0
