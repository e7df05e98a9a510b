CREATE STREAM payments (
  user_id text KEY,
  ts      timestamptz EVENT TIME,
  amount  double precision DEFAULT 0 CHECK (amount >= 0)
);
CREATE MATERIALIZED VIEW spend AS
SELECT user_id, count(*) AS n, sum(amount) AS total, sum(amount) OVER LAST '1d' AS last_day FROM payments GROUP BY user_id;
CREATE VIEW mean_spend AS SELECT user_id, total / n AS mean FROM spend;
CREATE STREAM samples (
  flag boolean, small smallint, whole integer KEY, big bigint, single real, precise double precision, exact numeric(30,5),
  words text, short varchar(5), id uuid, raw bytea, day date, wall timestamp, instant timestamptz EVENT TIME, span interval,
  doc json, tree jsonb, numbers integer[], tags text[]
);
COMMENT ON STREAM payments IS 'card payments';
COMMENT ON COLUMN payments.amount IS 'in euros';
