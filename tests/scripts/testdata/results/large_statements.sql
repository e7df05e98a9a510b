-- Statements and transactions far larger than the server's memory for writes are still whole or absent.
CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME, n integer CHECK (n < 200000), padding text);
CREATE MATERIALIZED VIEW by_digit AS SELECT n % 10 AS digit, count(*), sum(n) FROM s GROUP BY 1;
CREATE VIEW feed AS
SELECT n % 1000 AS k, timestamptz '2026-03-01 00:00Z' - n * interval '1s' AS ts, n, repeat('.', 100) || n AS padding FROM generate_series(1, 50000) n;

INSERT INTO s SELECT k, ts, n * 4, padding FROM feed;
> ERROR 23514: new row for relation "s" violates check constraint "s_n_check"
>   DETAIL: Failing row contains (0, 2026-02-28 10:06:40+00, 200000, ...................................................................).
BEGIN;
INSERT INTO s SELECT * FROM feed;
> INSERT 0 50000
SAVEPOINT p;
INSERT INTO s SELECT * FROM s;
> INSERT 0 50000
SELECT * FROM by_digit WHERE digit = 0;
> digit | count | sum
> 0 | 10000 | 250050000
ROLLBACK TO p;
\session other
SELECT count(*) FROM s;
> count
> 0
\session main
COMMIT;
SELECT sum(count) AS events, sum(sum) AS total FROM by_digit;
> events | total
> 50000 | 1250025000
SELECT count(*), min(n), max(n) FROM s WHERE k = 7;
> count | min | max
> 50 | 7 | 49007
