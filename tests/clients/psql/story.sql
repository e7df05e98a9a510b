\i testdata/schema.sql
\i testdata/sample.sql
INSERT INTO payments VALUES ('ada', '2020-01-01', 1), ('ada', '2020-01-02', 2), ('ada', '2020-01-03', 3);
\copy payments FROM stdin CSV
ada,2020-01-04,4
bob,2020-01-01,10
\.
\set VERBOSITY sqlstate
\set ON_ERROR_ROLLBACK on
BEGIN;
INSERT INTO payments VALUES ('eve', now(), -1);
\set who ada
\set when 2020-01-02
SELECT * FROM spend WHERE user_id = :'who';
COMMIT;
\set FETCH_COUNT 1
SELECT * FROM spend AS OF TIMESTAMP :'when' WHERE user_id = :'who';
\unset FETCH_COUNT
\copy samples TO stdout
SELECT * FROM spend \gdesc
CREATE ROLE serving;
GRANT SELECT ON spend TO serving;
CREATE TEMPORARY TABLE labels (label boolean);
\d
\dt
\dm
\dv
\dn
\d payments
\d+ payments
\d samples
\d+ spend
\d+ mean_spend
\d lookback.versions
\dp spend
\df
\df tdigest_median
\dT
\sv mean_spend
\t
-- The watch ends when its third round divides by zero.
SET app.round = 0;
SELECT 6 / (3 - set_config('app.round', (current_setting('app.round')::int + 1)::text, false)::int) \watch 0.01
