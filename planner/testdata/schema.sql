CREATE STREAM txns (
  user_id  text KEY,
  ts       timestamptz EVENT TIME,
  amount   double precision,
  merchant varchar(20) DEFAULT 'none',
  tags     text[]
);
CREATE STREAM prices (merchant text KEY, at timestamp EVENT TIME, price numeric(10, 2));
CREATE TABLE labels (user_id text, ts timestamptz, day date, local timestamp, label boolean);
CREATE TABLE a (k integer, x integer, s text);
CREATE TABLE b (k bigint, y integer);
CREATE TABLE c (k integer, z integer DEFAULT 1 + 2, doc json, id uuid DEFAULT gen_random_uuid());

CREATE MATERIALIZED VIEW user_stats AS
SELECT user_id, count(*) OVER LAST '1h' AS n, sum(amount) AS total, max(ts) AS seen FROM txns GROUP BY user_id;
CREATE MATERIALIZED VIEW user_peaks AS SELECT user_id, max(amount) AS peak FROM txns GROUP BY user_id;
CREATE VIEW features AS
SELECT user_id, n, peak, now() - seen AS idle FROM user_stats LEFT JOIN user_peaks USING (user_id);
CREATE VIEW large AS SELECT user_id, ts, amount FROM txns WHERE amount > 100;
