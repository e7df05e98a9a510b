CREATE STREAM sales (user_id text KEY, ts timestamptz EVENT TIME, category text, region text, bytes_in integer, bytes_out integer, price numeric);

-- With no GROUP BY there is one row, even before any event.
CREATE MATERIALIZED VIEW overall AS SELECT count(*), sum(bytes_in + bytes_out) AS bytes, count(*) OVER LAST '1h' AS recent FROM sales;
SELECT * FROM overall;
> count | bytes | recent
> 0 | NULL | 0

CREATE MATERIALIZED VIEW by_region AS SELECT region, sum(bytes_in + bytes_out) AS bytes FROM sales GROUP BY region;
CREATE MATERIALIZED VIEW by_category AS
SELECT user_id, category, count(user_id) OVER LAST '30d' AS purchases, avg(price) OVER LAST '7d' FROM sales GROUP BY user_id, category;
INSERT INTO sales VALUES
  ('ann', '2026-02-10 23:30Z', 'Books', 'eu', 1,  2,  1.0),
  ('ann', '2026-02-28 23:30Z', 'Books', 'eu', 10, 20, 1.00),
  ('ann', '2026-03-01 11:30Z', 'toys',  NULL, 5,  5,  4),
  ('bob', '2026-03-01 11:45Z', 'books', 'us', 7,  NULL, 2.50),
  ('bob', '2026-03-01 11:50Z', NULL,    NULL, 1,  1,  NULL);
SELECT * FROM overall;
> count | bytes | recent
> 5 | 45 | 3
SELECT * FROM overall AS OF TIMESTAMP '2026-01-01';
> count | bytes | recent
> 0 | NULL | 0

-- NULL is a group.
SELECT * FROM by_region ORDER BY region;
> region | bytes
> eu | 33
> us | NULL
> NULL | 12
SELECT bytes FROM by_region WHERE region = $1;
$ eu
> bytes
> 33
SELECT bytes FROM by_region WHERE region IS NOT DISTINCT FROM $1;
$ NULL
> bytes
> 12
SELECT * FROM by_category ORDER BY user_id, category;
> user_id | category | purchases | avg
> ann | Books | 2 | 1
> ann | toys | 1 | 4
> bob | books | 1 | 2.5
> bob | NULL | 1 | NULL

-- Expressions as keys, and in and around aggregates.
CREATE MATERIALIZED VIEW shelves AS
SELECT lower(category) AS shelf, coalesce(sum(price) OVER LAST '1h', 0) * 100 / sum(price) > 50 AS trending, max(length(user_id)) + 1 AS width
FROM sales WHERE category IS NOT NULL GROUP BY lower(category);
SELECT * FROM shelves ORDER BY shelf;
> shelf | trending | width
> books | t | 4
> toys | t | 4
SELECT trending FROM shelves AS OF TIMESTAMP '2026-03-01 12:45Z' WHERE shelf = 'books';
> trending
> f

-- Equal values are one group, however they are written.
CREATE MATERIALIZED VIEW by_price AS SELECT price, count(*) FROM sales GROUP BY price;
SELECT * FROM by_price WHERE price = 1;
> price | count
> 1.0 | 2

-- A key that is not shown, and a grouping with no aggregate.
CREATE MATERIALIZED VIEW sizes AS SELECT count(*) FROM sales GROUP BY user_id;
CREATE MATERIALIZED VIEW regions AS SELECT region FROM sales GROUP BY region;
SELECT * FROM sizes ORDER BY 1;
> count
> 2
> 3
SELECT * FROM regions AS OF TIMESTAMP '2026-03-01 11:30Z' ORDER BY 1;
> region
> eu
> NULL

-- Rows come and go with HAVING.
CREATE MATERIALIZED VIEW bursts AS SELECT user_id FROM sales GROUP BY user_id HAVING count(*) OVER LAST '1h' >= 2;
CREATE MATERIALIZED VIEW alarm AS SELECT count(*) FROM sales HAVING count(*) OVER LAST '1h' >= 3;
SELECT * FROM bursts, alarm;
> user_id | count
> bob | 5
SELECT * FROM bursts AS OF TIMESTAMP '2026-03-01 12:45Z' WHERE user_id = 'bob';
> user_id
SELECT * FROM alarm AS OF TIMESTAMP '2026-03-01 12:45Z';
> count

-- A materialized view is evaluated in UTC, whoever creates it, writes to it or reads it.
SET TimeZone = 'Asia/Tokyo';
CREATE MATERIALIZED VIEW days AS
SELECT ts::date AS day, count(*), extract(hour FROM max(ts)) AS last_hour, max(ts)::text AS latest FROM sales GROUP BY 1;
INSERT INTO sales VALUES ('cy', '2026-03-01 08:45');
SELECT * FROM days ORDER BY day;
> day | count | last_hour | latest
> 2026-02-10 | 1 | 23 | 2026-02-10 23:30:00+00
> 2026-02-28 | 2 | 23 | 2026-02-28 23:45:00+00
> 2026-03-01 | 3 | 11 | 2026-03-01 11:50:00+00
