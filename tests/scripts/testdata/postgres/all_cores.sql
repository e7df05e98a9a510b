-- A large read runs on all cores, a range of keys at a time. The answers must not show it.
CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME, tag text, n integer, price numeric);
INSERT INTO s SELECT CASE WHEN i % 4 = 0 THEN 700 ELSE i * 7 % 1501 END, timestamptz '2026-01-01Z' + i / 3 * interval '1s',
  nullif('t' || i % 11, 't3'), i, i % 97 / 4.0 FROM generate_series(1, 72000) i;
INSERT INTO s SELECT i * 3 - 100, timestamptz '2026-01-01 03:00Z', 'late', -i, NULL FROM generate_series(1, 600) i;
DELETE FROM s WHERE n % 1000 = 1;
CREATE STREAM other (k integer KEY, ts timestamptz EVENT TIME, m integer);
INSERT INTO other SELECT i % 900 * 2 - 50, timestamptz '2026-01-01Z' + i * interval '1s', i FROM generate_series(1, 1800) i;
CREATE TABLE tags AS SELECT 't' || i AS tag, i % 2 AS side FROM generate_series(2, 12) i;
CREATE MATERIALIZED VIEW by_key AS SELECT k, count(*) AS c, sum(n) AS total FROM s GROUP BY k;
CREATE MATERIALIZED VIEW by_pair AS SELECT tag, k, count(*) AS c FROM s GROUP BY tag, k;

-- Groups that span the ranges are merged, unless they are too many.
SELECT count(*), count(tag), sum(n), min(tag), max(price), round(sum(price), 2) AS price, round(stddev(n)::numeric, 4) AS spread FROM s;
> count | count | sum | min | max | price | spread
> 72528 | 65988 | 2589299628 | late | 24.0000000000000000 | 862920.75 | 20958.1457
SELECT tag, count(*), sum(n) FILTER (WHERE k > 700), min(k) FROM s WHERE n % 7 > 0 GROUP BY tag ORDER BY tag;
> tag | count | sum | min
> t0 | 5604 | 80584966 | 0
> t1 | 5605 | 80430474 | 0
> t10 | 5604 | 80693587 | 0
> t2 | 5606 | 80796450 | 0
> t4 | 5606 | 80619907 | 0
> t5 | 5606 | 80463718 | 0
> t6 | 5605 | 80591347 | 0
> t7 | 5604 | 80583479 | 0
> t8 | 5604 | 80645426 | 0
> t9 | 5604 | 80717869 | 0
> NULL | 5606 | 80838771 | 0
SELECT count(*), sum(c * c), sum(most) FROM (SELECT n / 2, count(*) AS c, max(k) AS most FROM s GROUP BY 1) g;
> count | sum | sum
> 36301 | 144982 | 30279252
SELECT count(*), sum(c * c) FROM (SELECT CASE WHEN k > 800 THEN n END, count(*) AS c FROM s GROUP BY 1) g;
> count | sum
> 25427 | 2218623830
SELECT count(*), sum(n) FROM s WHERE n > 1000000;
> count | sum
> 0 | NULL
SELECT count(DISTINCT k), count(DISTINCT tag), percentile_disc(0.5) WITHIN GROUP (ORDER BY k) FROM s;
> count | count | percentile_disc
> 1601 | 11 | 700
SELECT count(*), min(k), max(k) FROM s WHERE k > 3 AND k <= 1499 AND n <> 5;
> count | min | max
> 72246 | 4 | 1499

-- What keeps keys apart runs whole in each range.
SELECT count(*), sum(c * k), sum(tags) FROM (SELECT k, count(*) AS c, count(DISTINCT tag) AS tags FROM s GROUP BY k) g;
> count | sum | sum
> 1601 | 53500789 | 15610
SELECT count(*), sum(c * k) FROM (SELECT tag, k, count(*) AS c FROM s GROUP BY tag, k HAVING count(*) > 3) g;
> count | sum
> 4453 | 25867444
SELECT count(*), sum(n) FROM (SELECT DISTINCT ON (k) k, n FROM s ORDER BY k, ts DESC, n) d;
> count | sum
> 1601 | 106341675
SELECT count(*), sum(k) FROM (SELECT DISTINCT tag, k FROM s) d;
> count | sum
> 17111 | 12864150
SELECT sum(place * n) FROM (SELECT n, rank() OVER (PARTITION BY k ORDER BY ts DESC) AS place FROM s) w;
> sum
> 3928608941304
SELECT sum(running), sum(place) FROM (SELECT sum(n) OVER w AS running, dense_rank() OVER w AS place FROM s WINDOW w AS (PARTITION BY k ORDER BY ts)) w;
> sum | sum
> 3928610675256 | 163455666
SELECT sum(place * n) FROM (SELECT n, rank() OVER (PARTITION BY tag, k ORDER BY price) AS place FROM s) w;
> sum
> 531742975755
SELECT sum(place * n) FROM (SELECT n, row_number() OVER () AS place FROM (SELECT n FROM s ORDER BY k, n DESC OFFSET 0) o) w;
> sum
> 91923813678134
SELECT k, n FROM s ORDER BY k, n DESC LIMIT 3 OFFSET 50000;
> k | n
> 880 | 2270
> 880 | 769
> 881 | 71745

-- What does not must see every range.
SELECT sum(place * n) FROM (SELECT n, rank() OVER (PARTITION BY k / 2 ORDER BY ts) AS place FROM s) w;
> sum
> 7934059295800
SELECT k, n FROM s ORDER BY k DESC, n LIMIT 2;
> k | n
> 1700 | -600
> 1697 | -599
SELECT count(*), sum(c * c) FROM (SELECT tag, sum(c) AS c FROM by_pair GROUP BY tag) g;
> count | sum
> 12 | 470690662
SELECT count(*), sum(c * total) FROM by_key WHERE k >= 2;
> count | sum
> 1566 | 11781692662880

-- Joins on the key, and to a table.
SELECT count(*), count(n), count(m), sum(n::bigint * m) FROM s FULL JOIN other USING (k);
> count | count | count | sum
> 117999 | 117785 | 90728 | 2720251403298
SELECT count(*), sum(c * c) FROM (SELECT other.k, count(*) AS c FROM s LEFT JOIN other ON s.k = other.k GROUP BY other.k) g;
> count | sum
> 794 | 2048837629
SELECT count(*), sum(c * c) FROM (SELECT s.k, count(*) AS c FROM s RIGHT JOIN other ON s.k = other.k AND n % 5 = 0 GROUP BY s.k) g;
> count | sum
> 761 | 52279652
SELECT count(*), sum(n) FROM s WHERE NOT EXISTS (SELECT FROM other WHERE other.k = s.k);
> count | sum
> 27271 | 969895343
SELECT count(*), sum(m) FROM s JOIN other ON s.n = other.k;
> count | sum
> 1798 | 1619950
SELECT count(*), sum(a.n - b.n / 2) FROM s a JOIN s b USING (k, ts) WHERE a.k > 5;
> count | sum
> 72325 | 1291645520
SELECT side, count(*), sum(n) FROM s LEFT JOIN tags USING (tag) GROUP BY side ORDER BY side;
> side | count | sum
> 0 | 32695 | 1177035514
> 1 | 19616 | 706187345
> NULL | 20217 | 706076769
SELECT side, count(*), count(n) FROM tags LEFT JOIN s USING (tag) GROUP BY side ORDER BY side;
> side | count | count
> 0 | 32696 | 32695
> 1 | 19618 | 19616
SELECT count(*), count(n), count(side) FROM s FULL JOIN tags USING (tag);
> count | count | count
> 72531 | 72528 | 52314
SELECT count(*) FROM tags WHERE EXISTS (SELECT FROM s WHERE s.tag = tags.tag);
> count
> 8

-- A failure in any range fails the query, but not one in a row past the limit.
SELECT sum(1 / (k - 1400)) FROM s;
> ERROR 22012: division by zero
SELECT count(*) FROM (SELECT 1 / (k - 1400) FROM s WHERE k < 1400 OR n > 0 ORDER BY k LIMIT 60000) l;
> count
> 60000

-- The ends of time are read without the rest.
SELECT min(ts), max(ts) FROM s;
> min | max
> 2026-01-01 00:00:00+00 | 2026-01-01 06:40:00+00
SELECT min(ts), max(ts), max(ts) - min(ts) AS span FROM s WHERE tag = 'late' OR n = 31;
> min | max | span
> 2026-01-01 00:00:10+00 | 2026-01-01 03:00:00+00 | 02:59:50
SELECT min(ts), max(ts) FROM s WHERE k = 700 AND n BETWEEN 5000 AND 9000;
> min | max
> 2026-01-01 00:27:46+00 | 2026-01-01 00:50:00+00
SELECT max(ts) FROM s WHERE n = 0;
> max
> NULL
SELECT max(ts), count(*) FROM s WHERE k IN (7, 700);
> max | count
> 2026-01-01 06:40:00+00 | 18071
SELECT n FROM s ORDER BY ts DESC, n LIMIT 4;
> n
> 72000
> 71997
> 71998
> 71999
SELECT n FROM s ORDER BY ts, n DESC LIMIT 2 OFFSET 300;
> n
> 300
> 305
SELECT n FROM s WHERE n % 9973 = 0 ORDER BY ts DESC LIMIT 5;
> n
> 69811
> 59838
> 49865
> 39892
> 29919
SELECT n FROM s WHERE ts < '2026-01-01 03:00Z' ORDER BY ts DESC, n LIMIT 4;
> n
> 32397
> 32398
> 32399
> 32394
SELECT n FROM s WHERE k = 700 AND ts < '2026-01-01 03:00Z' AND n % 500 = 0 ORDER BY ts DESC LIMIT 3;
> n
> 32000
> 31500
> 31000
SELECT n FROM s WHERE k IN (3, 700, 1200) AND tag = 't5' ORDER BY ts DESC, n LIMIT 3 OFFSET 40;
> n
> 70284
> 70240
> 70196
SELECT count(*), sum(n) FROM s WHERE ts BETWEEN '2026-01-01 06:39Z' AND '2026-01-01 06:39:10Z';
> count | sum
> 33 | 2370588
SELECT sum(l.n) FROM tags, LATERAL (SELECT n FROM s WHERE s.tag = tags.tag ORDER BY ts DESC, n LIMIT 2) l;
> sum
> 1151824
SELECT sum(l.n) FROM other, LATERAL (SELECT n FROM s WHERE s.k = other.k AND s.ts <= other.ts ORDER BY ts DESC, n LIMIT 1) l WHERE m % 125 = 0;
> sum
> 23774
DELETE FROM s WHERE n > 71900;
SELECT max(ts) FROM s;
> max
> 2026-01-01 06:39:26+00
SELECT n FROM s ORDER BY ts DESC, n LIMIT 2;
> n
> 71898
> 71899

-- Rows that come in order are not sorted.
SELECT k, ts FROM s WHERE k > 699 ORDER BY k, ts LIMIT 2 OFFSET 18030;
> k | ts
> 701 | 2026-01-01 03:23:04+00
> 701 | 2026-01-01 03:31:24+00
SELECT k, ts FROM s WHERE k IN (1200, 2) AND n < 900 ORDER BY k, ts;
> k | ts
> 2 | 2026-01-01 00:04:46+00
> 2 | 2026-01-01 03:00:00+00
SELECT k, ts FROM s WHERE k IN (1200, 2) AND n < 3000 ORDER BY ts;
> k | ts
> 2 | 2026-01-01 00:04:46+00
> 1200 | 2026-01-01 00:08:06+00
> 2 | 2026-01-01 00:13:06+00
> 1200 | 2026-01-01 00:16:26+00
> 2 | 2026-01-01 03:00:00+00
SELECT tag, k FROM by_pair WHERE k = 700 AND c < 1637 ORDER BY tag;
> tag | k
SELECT tag, k FROM by_pair ORDER BY tag NULLS FIRST, k LIMIT 2;
> tag | k
> NULL | 0
> NULL | 1
SELECT k FROM by_pair WHERE tag = 'late' ORDER BY k LIMIT 2;
> k
> -97
> -94
SELECT k FROM by_key WHERE k IN (1200, 2, 700, 5) ORDER BY k;
> k
> 2
> 5
> 700
> 1200
