CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, m integer, x float8, price numeric, note text);

CREATE MATERIALIZED VIEW by_k AS SELECT k,
  count(*) OVER LAST '1h' AS n, sum(x) OVER LAST '1d' AS total, avg(x) OVER LAST '3d' AS mean,
  min(x) OVER LAST '6h' AS least, max(note) OVER LAST '1d' AS top_note, stddev(x) OVER LAST '3d' AS spread,
  sum(price) AS spent, last(m) AS last_m, count(DISTINCT m) OVER LAST '2h' AS places,
  sum(x) FILTER (WHERE m > 2 AND ts > now() - interval '2d' AND ts <= now() - interval '1d') AS yesterday,
  decayed_sum(x, interval '1h') OVER LAST '6h' AS heat, now() - max(ts) AS idle
FROM s GROUP BY k;
CREATE MATERIALIZED VIEW by_m AS SELECT m, count(*) OVER LAST '1d' AS visits, max(x) AS most FROM s GROUP BY m;
CREATE MATERIALIZED VIEW by_pair AS SELECT m, k, sum(x) OVER LAST '2d' AS pair_total FROM s GROUP BY m, k;
CREATE MATERIALIZED VIEW recent_pair AS SELECT k, m, count(*) AS pair_count FROM s WHERE ts > now() - interval '1d' GROUP BY k, m;
CREATE MATERIALIZED VIEW by_price AS SELECT price, count(*) AS sold FROM s GROUP BY price;
CREATE MATERIALIZED VIEW overall AS SELECT count(*) OVER LAST '1h' AS events, avg(x) AS usual FROM s;
CREATE MATERIALIZED VIEW busy AS SELECT k, count(*) AS recent FROM s WHERE ts > now() - interval '12h' GROUP BY k HAVING count(*) > 1;
CREATE MATERIALIZED VIEW large AS SELECT k, count(*) AS larges FROM s WHERE x > 40 AND ts > now() - interval '2d' GROUP BY k;
CREATE MATERIALIZED VIEW odd AS SELECT k, sum(m) AS odds FROM s WHERE m % 2 = 1 AND ts > now() - interval '1d' GROUP BY k;
CREATE MATERIALIZED VIEW daily AS SELECT k, window_start, count(*) AS per_day FROM TUMBLE(s, ts, interval '1 day') GROUP BY k, window_start;

CREATE VIEW derived AS SELECT k, 100 / n AS per_event, coalesce(total, 0) AS total, 1 AS one, now() - idle AS last_seen FROM by_k WHERE n > 0;
CREATE VIEW both_of AS SELECT k, recent, larges, recent * larges AS product FROM busy JOIN large USING (k);
CREATE VIEW left_of AS SELECT k, recent, larges, large.k AS large_k, coalesce(larges, -1) AS filled FROM busy LEFT JOIN large USING (k);
CREATE VIEW right_of AS SELECT k, recent, larges FROM busy RIGHT JOIN large USING (k);
CREATE VIEW picky AS SELECT busy.k, recent, larges FROM busy LEFT JOIN large ON busy.k = large.k AND larges < recent;
CREATE VIEW either_of AS SELECT k, recent, larges, busy.k AS busy_k FROM busy FULL JOIN large USING (k);
CREATE VIEW any_of AS SELECT * FROM busy FULL JOIN large USING (k) FULL JOIN odd USING (k);
CREATE VIEW either_pair AS SELECT * FROM by_pair FULL JOIN recent_pair USING (k, m);
CREATE VIEW nested AS SELECT * FROM derived FULL JOIN (SELECT k, filled, odds FROM left_of FULL JOIN odd USING (k) WHERE odds IS DISTINCT FROM 3) inside USING (k);
CREATE VIEW chained AS SELECT k, total, visits, total / usual AS share FROM by_k LEFT JOIN by_m ON m = last_m CROSS JOIN overall;
CREATE VIEW two_keys AS SELECT k, m, recent, visits FROM busy, by_m;
CREATE VIEW loosely AS SELECT coalesce(busy.k, large.k) AS k, recent, larges FROM busy FULL JOIN large ON busy.k = large.k AND recent > larges;
CREATE VIEW ranked AS SELECT k, rank() OVER (ORDER BY recent) FROM busy;
