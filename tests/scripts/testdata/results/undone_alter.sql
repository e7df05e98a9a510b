-- What a view worked out under an ALTER that was rolled back does not serve the column that takes its place.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, a integer);
INSERT INTO s SELECT 'a', '2026-03-01', 2 FROM generate_series(1, 1000);

BEGIN;
ALTER STREAM s ADD COLUMN b bigint DEFAULT 5;
CREATE MATERIALIZED VIEW v AS SELECT k, sum(b) FROM s GROUP BY k;
SELECT * FROM v;
> k | sum
> a | 5000
ROLLBACK;

BEGIN;
ALTER STREAM s ALTER COLUMN a TYPE bigint;
CREATE MATERIALIZED VIEW v AS SELECT k, sum(a) FROM s GROUP BY k;
SELECT * FROM v;
> k | sum
> a | 2000
ROLLBACK;

BEGIN;
ALTER STREAM s ADD COLUMN b bigint;
CREATE MATERIALIZED VIEW v AS SELECT k, sum(b) FROM s GROUP BY k;
SELECT * FROM v;
> k | sum
> a | NULL
ROLLBACK;

ALTER STREAM s ADD COLUMN b bigint DEFAULT 7;
CREATE MATERIALIZED VIEW v AS SELECT k, sum(b) FROM s GROUP BY k;
SELECT * FROM v;
> k | sum
> a | 7000
