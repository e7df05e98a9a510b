-- NULL is one group, also in the types whose equal values can be written differently.
CREATE TABLE t (n numeric, i interval, j jsonb, a float8[], f float8);
INSERT INTO t VALUES ('1', '1 day', '1', '{0}', 0), (NULL, NULL, NULL, NULL, NULL), ('1', '1 day', '1', '{0}', 0), (NULL, NULL, NULL, NULL, NULL);

SELECT n, count(*) FROM t GROUP BY n ORDER BY n;
> n | count
> 1 | 2
> NULL | 2
SELECT i, j, a, f, count(*) FROM t GROUP BY i, j, a, f ORDER BY i;
> i | j | a | f | count
> 1 day | 1 | {0} | 0 | 2
> NULL | NULL | NULL | NULL | 2
SELECT DISTINCT i * 2 AS twice FROM t ORDER BY 1;
> twice
> 2 days
> NULL
SELECT j FROM t UNION SELECT NULL ORDER BY 1;
> j
> 1
> NULL
SELECT n FROM t EXCEPT SELECT NULL;
> n
> 1
SELECT a FROM t INTERSECT SELECT NULL;
> a
> NULL
SELECT count(*) FROM t JOIN t AS u ON t.n IS NOT DISTINCT FROM u.n;
> count
> 8
