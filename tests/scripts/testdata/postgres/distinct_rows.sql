CREATE TABLE t (k int, a text, b numeric, j json);
INSERT INTO t VALUES (1, 'x', 1.0), (1, 'x', 1.00), (1, 'x', 2), (1, NULL, 2), (1, NULL, 2), (2, NULL, NULL), (2, 'x', NULL);

-- A row counts even if its fields are NULL.
SELECT k, count(DISTINCT (a, b)) AS pairs, count(DISTINCT ROW(b, a, k)) FILTER (WHERE b > 1) AS triples, count(DISTINCT a) AS singles
FROM t GROUP BY k ORDER BY k;
> k | pairs | triples | singles
> 1 | 3 | 2 | 1
> 2 | 2 | 0 | 1
SELECT count(DISTINCT (a, b)) FROM t WHERE k = 3;
> count
> 0
SELECT count(DISTINCT (a, j)) FROM t;
> ERROR 42883: could not identify a comparison function for type json
>   AT: count(DISTINCT (a,
