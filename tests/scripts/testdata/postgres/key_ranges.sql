-- Ranges of keys, and the first or last rows of a key, are read without the rest. The answers must not show it.
CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME, tag text, n integer);
INSERT INTO s SELECT i % 600 - 300, timestamptz '2026-01-01Z' + i / 1200 * interval '1s', nullif(chr(97 + i % 3), 'c'), i FROM generate_series(0, 5999) i;
INSERT INTO s SELECT 255, timestamptz '2026-01-01Z' + i * interval '1s', 'a', 6000 + i FROM generate_series(-2, 6) i;
CREATE MATERIALIZED VIEW v AS SELECT k, tag, sum(n) FROM s GROUP BY k, tag;
CREATE MATERIALIZED VIEW w AS SELECT tag, k, count(*) FROM s GROUP BY tag, k;
SELECT count(*), min(k), max(k) FROM s WHERE k BETWEEN -1 AND 255;
> count | min | max
> 2579 | -1 | 255
SELECT count(*), min(k), max(k) FROM s WHERE k > 254 AND 257 > k AND k <= 290 AND k >= 0;
> count | min | max
> 29 | 255 | 256
SELECT count(*), min(k), max(k) FROM s WHERE k < -298;
> count | min | max
> 20 | -300 | -299
SELECT count(*) FROM s WHERE k >= 5 AND k <= 4;
> count
> 0
SELECT count(*) FROM s WHERE k <= (SELECT NULL::integer);
> count
> 0
SELECT count(*) FROM s WHERE k < 5000000000 AND k > -5000000000;
> count
> 6009
SELECT * FROM v WHERE k > 253 AND k <= 255 ORDER BY k, tag;
> k | tag | sum
> 254 | NULL | 32540
> 255 | a | 86568
SELECT * FROM v WHERE k >= 299 ORDER BY k, tag;
> k | tag | sum
> 299 | NULL | 32990
SELECT tag, sum(count) FROM w WHERE tag <= 'a' GROUP BY tag;
> tag | sum
> a | 2009
SELECT tag, sum(count) FROM w WHERE tag > 'a' GROUP BY tag;
> tag | sum
> b | 2000
SELECT n FROM s WHERE k = 255 ORDER BY ts DESC, n LIMIT 4;
> n
> 6006
> 6005
> 5355
> 5955
SELECT n FROM s WHERE k IN (255, 7) ORDER BY ts, n DESC LIMIT 4;
> n
> 5998
> 5999
> 6000
> 1155
SELECT n FROM s WHERE k = 255 AND n < 6000 ORDER BY ts DESC, n LIMIT 1;
> n
> 5355
DELETE FROM s WHERE k = 255 AND n > 6003;
SELECT n FROM s WHERE k = 255 ORDER BY ts DESC, n LIMIT 3;
> n
> 5355
> 5955
> 4155
SELECT count(*) FROM (SELECT n FROM s WHERE k = 255 ORDER BY ts DESC LIMIT NULL) t;
> count
> 16
