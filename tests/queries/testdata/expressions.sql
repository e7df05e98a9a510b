SELECT 1, 'a', NULL, 1.5, true;
SELECT FROM people;
SELECT * FROM people WHERE pay > 80 AND name <> 'bo';
VALUES (1, 'a'), (2 + 3, upper('b')), (NULL, NULL), ((SELECT 7), 'c' || 1), (-4, CASE WHEN random() < 2 THEN 'd' END);

-- A branch sees only the rows that reach it.
SELECT i, CASE WHEN i % 3 = 0 THEN -1 WHEN 6 / (i % 3) = 3 THEN NULL ELSE k END FROM many;
SELECT i, CASE WHEN k < 100 THEN s WHEN k < 500 THEN 'mid' ELSE s || k END FROM many;
SELECT i, coalesce(k, 10 / (CASE WHEN k IS NULL THEN 1 ELSE 0 END)), coalesce(s, k::text, 'none') FROM many;
SELECT i % 4 = 0 OR 8 / (i % 4) > 3, i % 4 <> 0 AND 8 / (i % 4) > 3 FROM many;
SELECT i FROM many WHERE i % 4 <> 0 AND 8 / (i % 4) > 3;
SELECT a, b, a AND b, a OR b, a AND b AND a, b OR a OR b FROM unnest('{t,f,NULL}'::bool[]) a, unnest('{t,f,NULL}'::bool[]) b;
SELECT CASE i + (random() * 0)::int WHEN 1 THEN s WHEN 2 THEN 'two' ELSE k::text END FROM many;
SELECT count(DISTINCT random()) FROM many;
-- fails
SELECT 1 / (i - 4000) FROM many;

-- ANY and ALL, with few elements and many, the same for all rows and not.
SELECT k IN (1, 2, 3), k NOT IN (1, 2, 3), k IN (1, NULL), k NOT IN (1, NULL), s IN ('s1', 's2') FROM many;
SELECT k = ANY ('{}'), k <> ALL ('{}'), k = ANY (NULL::int[]), k < ALL ('{900,NULL}'), k > ANY ('{1000,NULL,3}') FROM many;
SELECT k = ANY (ARRAY[i, 7, NULL]), k <= ALL (ARRAY[i, 500]), s LIKE ANY ('{s1%,%7}'), k::bigint = ANY ('{4,6}'::int2[]) FROM many;
SELECT f IN (0, 'NaN'), n IN (1, 2), i IN ('1 day', '30 days'), j IN ('{"a": 1.00}', '1') FROM twins;
SELECT id, id * 1000 > ALL (SELECT i FROM many), id = ANY (SELECT k FROM many) FROM people;

-- LIMIT and OFFSET.
SELECT i FROM many ORDER BY i LIMIT 1500 OFFSET 1000;
SELECT i FROM many ORDER BY i LIMIT 0;
SELECT id FROM people ORDER BY id LIMIT NULL OFFSET NULL;
SELECT id FROM people ORDER BY id LIMIT 9223372036854775807 OFFSET (SELECT 2);
SELECT 10 / (5 - i) FROM generate_series(1, 10) i LIMIT 2;
-- fails
SELECT id FROM people LIMIT -1;
-- fails
SELECT id FROM people OFFSET -1;

-- Sorting.
SELECT * FROM many ORDER BY k, i;
SELECT * FROM many ORDER BY s DESC, x NULLS FIRST, i DESC;
SELECT * FROM many ORDER BY k DESC NULLS LAST, s NULLS FIRST, i LIMIT 30 OFFSET 3;
SELECT * FROM lots ORDER BY -i LIMIT 700;
SELECT i FROM many ORDER BY repeat('x', 100) || s, i;
SELECT n::float8, i FROM twins ORDER BY f DESC, i::text;

-- Set-returning functions.
SELECT id, generate_series(1, id), unnest(ARRAY[name, 'x']) FROM people;
SELECT * FROM unnest(ARRAY[1, 2, 3], ARRAY['a']) WITH ORDINALITY;
SELECT id, g.* FROM people, generate_series(2, team * 70) WITH ORDINALITY g;
SELECT i, generate_series(1, k % 3) FROM many;
SELECT generate_series(1, 1024), generate_series(1, 2049);
SELECT generate_series(1, 1e15::bigint) LIMIT 3;
