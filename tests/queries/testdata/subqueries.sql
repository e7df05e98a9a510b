SELECT id, (SELECT title FROM teams WHERE team = p.team), (SELECT max(id) FROM people) FROM people p;
SELECT id, ARRAY(SELECT name FROM people WHERE team = p.team ORDER BY id DESC), EXISTS (SELECT FROM teams WHERE team > p.team) FROM people p;
SELECT id, (SELECT (SELECT p.id + t.team) FROM teams t WHERE t.team = p.team) FROM people p;
SELECT id, (SELECT sum(t.team + (SELECT p.id)) FROM teams t) FROM people p;
SELECT id, (SELECT count(*) FROM (SELECT FROM many LIMIT p.id OFFSET 4996) l) FROM people p;
SELECT id, CASE WHEN id > 9 THEN (SELECT team FROM teams) END FROM people;
SELECT count(DISTINCT (SELECT random())) FROM many;
SELECT i FROM many WHERE i IN (SELECT k FROM lots WHERE i < 700);
SELECT i FROM many WHERE i NOT IN (SELECT k FROM lots WHERE k > 100);
SELECT i FROM many WHERE i NOT IN (SELECT k FROM lots);
SELECT k IN (SELECT id FROM people WHERE id > 9), k IN (SELECT team FROM people) FROM many;
SELECT id, (SELECT count(*) FILTER (WHERE k IN (SELECT p.id + team FROM teams WHERE team < 30)) FROM many) FROM people p;
-- fails
SELECT (SELECT team FROM teams);
-- fails
SELECT (SELECT name FROM people WHERE team = t.team) FROM teams t;

-- A WITH query runs once, or once for each outer row, and only as far as it is read.
WITH r AS (SELECT i, random() x FROM generate_series(1, 3000) i) SELECT count(*) FROM r a JOIN r b USING (i, x);
WITH w AS MATERIALIZED (SELECT * FROM many) SELECT i, (SELECT s FROM w WHERE i = a.k) FROM w a WHERE i % 100 = 0;
SELECT id, (WITH w AS MATERIALIZED (SELECT team + id x FROM teams) SELECT sum(a.x * b.x) FROM w a, w b) FROM people;
WITH w AS MATERIALIZED (SELECT generate_series(1, 1e15::bigint) i) SELECT * FROM (SELECT * FROM w LIMIT 2) a, (SELECT * FROM w LIMIT 1500) b;

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) SELECT sum(i) FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n LIMIT 5;
WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT (i * d) % 1013 FROM n, (VALUES (2), (3)) f(d)) SELECT * FROM n;
WITH RECURSIVE walk(i, path) AS (
  SELECT i, s FROM many WHERE i > 2000 UNION ALL SELECT m.i, path || m.s FROM walk w JOIN many m ON m.i = w.i / 8)
SELECT * FROM walk;
SELECT id, (WITH RECURSIVE f(n, x) AS (SELECT 1, 1 UNION ALL SELECT n + 1, x * (n + 1) FROM f WHERE n < id) SELECT max(x) FROM f) FROM people;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL (WITH last AS MATERIALIZED (SELECT * FROM n) SELECT i * 2 FROM last WHERE i < 99))
SELECT * FROM n;

-- What does not depend on the outer row or the round is computed once.
SELECT id, (SELECT max(n) FROM (SELECT k, sum(i) n FROM many GROUP BY k) g WHERE k < team + id) FROM people;
SELECT id, (SELECT sum(i) + count(*) FROM generate_series(1, id) g RIGHT JOIN many ON k = g AND i > id * 500) FROM people;
SELECT id, (SELECT sum(i) + count(*) FROM many FULL JOIN generate_series(-1, id) g ON k = g AND i > id * 500) FROM people;
SELECT id, (SELECT sum(i) FROM teams JOIN many ON k + id = team) FROM people;
SELECT id, (SELECT array_agg(i + id ORDER BY i * id % 7, i) FROM many WHERE i < id * 2) FROM people;
WITH RECURSIVE chain(i) AS (SELECT 5000 UNION ALL SELECT m.i FROM chain c JOIN many m ON m.i + 100 = c.i) SELECT * FROM chain;
SELECT i, (SELECT max(l.i) FROM lots l WHERE l.k = m.k AND l.i > m.i * 900) FROM many m WHERE i < 40;
SELECT m.i, l.i FROM many m LEFT JOIN LATERAL (SELECT i FROM many WHERE m.s = s ORDER BY x, i LIMIT 2) l ON true WHERE m.i < 200;
