CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME, n integer, tag text);
INSERT INTO s VALUES
  (1, '2026-03-01 01:00Z', 10, 'x'), (1, '2026-03-01 02:00Z', NULL, 'y'), (1, '2026-03-01 03:00Z', 30, NULL),
  (2, '2026-03-01 02:00Z', 5, 'x'), (-3, '2026-03-01 04:00Z', 7, 'Y');
CREATE MATERIALIZED VIEW v AS SELECT k, count(*) AS events, sum(n) AS total FROM s GROUP BY k;
CREATE MATERIALIZED VIEW pairs (tag, id, events) AS SELECT tag, k, count(*) FROM s GROUP BY tag, k;

-- By key.
SELECT n FROM s WHERE k = $1 ORDER BY ts;
$ 1
> n
> 10
> NULL
> 30
SELECT * FROM v WHERE k = $1;
$ -3
> k | events | total
> -3 | 1 | 7
SELECT * FROM v WHERE k = $1;
$ 99
> k | events | total
SELECT * FROM v WHERE k = $1;
$ NULL
> k | events | total
SELECT * FROM v WHERE k = 'one';
> ERROR 22P02: invalid input syntax for type integer: "one"
>   AT: 'one';
SELECT * FROM v WHERE 2 = k;
> k | events | total
> 2 | 1 | 5
SELECT * FROM v WHERE k = 2.0;
> k | events | total
> 2 | 1 | 5
SELECT * FROM v WHERE k = 2.5;
> k | events | total
SELECT * FROM v WHERE k = 4294967297;
> k | events | total
SELECT * FROM v WHERE k = 1 AND k = 2;
> k | events | total
SELECT * FROM v WHERE k = 1 AND total > 100;
> k | events | total
SELECT 'here' AS found FROM v WHERE k = 1;
> found
> here

-- By several keys: repeats give one row, and NULL gives none.
SELECT * FROM v WHERE k = ANY($1) ORDER BY k;
$ {2,1,2,NULL,99}
> k | events | total
> 1 | 3 | 40
> 2 | 1 | 5
SELECT * FROM v WHERE k = ANY($1);
$ {}
> k | events | total
SELECT * FROM v WHERE k = ANY($1);
$ NULL
> k | events | total
SELECT k, n FROM s WHERE k IN (2, -3, 2) ORDER BY k;
> k | n
> -3 | 7
> 2 | 5
SELECT k FROM v WHERE k = 1 OR k = -3 ORDER BY k;
> k
> -3
> 1
SELECT k FROM v WHERE k <> ALL('{1}') ORDER BY k;
> k
> -3
> 2

-- By part of a composite key.
SELECT * FROM pairs WHERE tag = 'x' ORDER BY id;
> tag | id | events
> x | 1 | 1
> x | 2 | 1
SELECT * FROM pairs WHERE id = 1 ORDER BY tag NULLS FIRST;
> tag | id | events
> NULL | 1 | 1
> x | 1 | 1
> y | 1 | 1
SELECT * FROM pairs WHERE tag = ANY('{x,y}') AND id = ANY('{1,2}') ORDER BY tag, id;
> tag | id | events
> x | 1 | 1
> x | 2 | 1
> y | 1 | 1
SELECT * FROM pairs WHERE tag IS NULL AND id = 1;
> tag | id | events
> NULL | 1 | 1
SELECT * FROM pairs WHERE tag = NULL AND id = 1;
> tag | id | events

-- By time.
SELECT n FROM s WHERE k = 1 AND ts > '2026-03-01 01:00Z' AND ts <= '2026-03-01 03:00Z' ORDER BY ts;
> n
> NULL
> 30
SELECT k FROM s WHERE ts = '2026-03-01 02:00Z' ORDER BY k;
> k
> 1
> 2
SELECT count(*) FROM s WHERE ts < 'infinity' AND ts >= '-infinity';
> count
> 5
SELECT count(*) FROM s WHERE ts > NULL;
> count
> 0
SELECT n FROM s WHERE k = 1 ORDER BY ts DESC LIMIT 1;
> n
> 30

-- In full.
SELECT k, total * 2 AS twice, CASE WHEN events > 1 THEN 'busy' ELSE 'quiet' END AS kind FROM v ORDER BY total DESC LIMIT $1 OFFSET $2;
$ 2 | 1
> k | twice | kind
> -3 | 14 | quiet
> 2 | 10 | quiet
SELECT count(*), sum(total) FROM v;
> count | sum
> 3 | 52
SELECT count(*) FROM pairs;
> count
> 5
SELECT DISTINCT ON (k) k, tag FROM s ORDER BY k, ts DESC;
> k | tag
> -3 | Y
> 1 | NULL
> 2 | x
SELECT s.k, n, total FROM s JOIN v USING (k) WHERE n * 2 > total ORDER BY 1;
> k | n | total
> -3 | 7 | 7
> 1 | 30 | 40
> 2 | 5 | 5
SELECT wanted, total FROM unnest(ARRAY[2, 9, 2]) wanted LEFT JOIN v ON k = wanted ORDER BY 1;
> wanted | total
> 2 | 5
> 2 | 5
> 9 | NULL
SELECT k, (SELECT max(n) FROM s WHERE s.k = v.k) AS peak, rank() OVER (ORDER BY total) FROM v ORDER BY k;
> k | peak | rank
> -3 | 7 | 2
> 1 | 30 | 3
> 2 | 5 | 1
SELECT k FROM v EXCEPT SELECT k FROM s WHERE tag = 'x';
> k
> -3

SELECT colour FROM v;
> ERROR 42703: column "colour" does not exist
>   AT: colour FROM
SELECT k FROM s, v;
> ERROR 42702: column reference "k" is ambiguous
>   AT: k FROM
SELECT k, n FROM s GROUP BY k;
> ERROR 42803: column "s.n" must appear in the GROUP BY clause or be used in an aggregate function
>   AT: n FROM
SELECT * FROM v WHERE total;
> ERROR 42804: argument of WHERE must be type boolean, not type bigint
>   AT: total;
SELECT 'é', * FROM v WHERE k = = 1;
> ERROR 42601: syntax error at or near "="
>   AT: = 1;
SELECT * FROM v LIMIT -1;
> ERROR 2201W: LIMIT must not be negative
