SELECT count(*), count(pay), sum(pay), min(name), max(joined) FROM people;
SELECT count(*), sum(id), max(name) FROM people WHERE id > 100;
SELECT team, count(*) FROM people WHERE id > 100 GROUP BY team;
SELECT FROM people HAVING count(*) > 1;
SELECT k, count(*), sum(i), min(s), max(x), sum(x), count(DISTINCT s) FROM many GROUP BY k;
SELECT s, i % 3, count(k), bool_or(k > 1000) FROM many GROUP BY 1, 2 HAVING sum(i) > 10000;
SELECT i, sum(k) FROM lots GROUP BY i ORDER BY 2 DESC, 1 LIMIT 10;
SELECT k % 5, sum(100 / (i % 4)) FILTER (WHERE i % 4 <> 0), count(*) FILTER (WHERE i % 4 <> 0), max(s) FILTER (WHERE k < 9) FROM many GROUP BY 1;
SELECT s, avg(x), sum(x), stddev(x), var_pop(x), corr(x, i) FROM many GROUP BY s;
SELECT s, avg(i) FROM many GROUP BY s
-- in PostgreSQL:
SELECT s, avg(i::float8) FROM many GROUP BY s;
SELECT s, percentile_cont(0.25) WITHIN GROUP (ORDER BY x), percentile_cont(0.5) WITHIN GROUP (ORDER BY x) FROM many GROUP BY s;

-- Calls with orders of their own.
SELECT k % 7, array_agg(i), array_agg(i ORDER BY x DESC, i), string_agg(s, ',' ORDER BY s) FROM many GROUP BY 1
-- in PostgreSQL:
SELECT k % 7, array_agg(i ORDER BY i), array_agg(i ORDER BY x DESC, i), string_agg(s, ',' ORDER BY s) FROM many GROUP BY 1;
SELECT array_agg(DISTINCT team ORDER BY team DESC), array_agg(DISTINCT name) FROM people;

-- Equal values make one group, whatever their bits.
SELECT count(*) FROM twins GROUP BY f;
SELECT count(*) FROM twins GROUP BY n, i, j;
SELECT count(*) FROM (SELECT DISTINCT f, n, i, j FROM twins) d;
SELECT ARRAY[k % 3, i % 2], count(*) FROM many GROUP BY 1;

SELECT DISTINCT k FROM many;
SELECT DISTINCT s, k % 11 FROM many ORDER BY 1, 2;
SELECT DISTINCT ON (k) k, i FROM lots ORDER BY k DESC, i DESC;
SELECT DISTINCT 1 FROM many;

SELECT k FROM many UNION SELECT i FROM many WHERE i % 9 = 0;
SELECT team FROM people UNION ALL SELECT team FROM teams UNION ALL SELECT 1.5;
SELECT i FROM (SELECT i FROM many UNION ALL SELECT id FROM people) u ORDER BY i LIMIT 9;
SELECT k FROM many INTERSECT SELECT k FROM lots WHERE i < 900;
SELECT k, s FROM many INTERSECT ALL SELECT k, s FROM many WHERE i % 2 = 0;
SELECT k FROM many EXCEPT SELECT k FROM lots WHERE i < 300;
SELECT i % 2 FROM many EXCEPT ALL SELECT id % 2 FROM people;
SELECT FROM people INTERSECT ALL SELECT FROM teams;
SELECT FROM people UNION SELECT FROM teams;
