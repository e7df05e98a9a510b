-- Defaults and checks are written as PostgreSQL prints them, since Lookback keeps the text that it was given.
CREATE STREAM events (
  id      bigint NOT NULL DEFAULT 7,
  user_id integer KEY,
  kind    text DEFAULT 'view'::text,
  amount  numeric(10,2) CONSTRAINT positive CHECK (amount > 0.0),
  ts      timestamptz EVENT TIME,
  tags    text[],
  doc     jsonb
);
CREATE VIEW v AS SELECT user_id, count(*) AS n FROM events GROUP BY user_id;
CREATE MATERIALIZED VIEW mv AS SELECT user_id, max(ts) AS latest FROM events GROUP BY user_id;
CREATE TABLE df (
  a boolean, b smallint, c real, d double precision, e numeric, f varchar(5), g varchar, h uuid, i bytea, j date,
  k timestamp(3), l interval, m json, "Mixed Case" bigint[], o oid, p name, q "char", r interval(2)
);
CREATE TABLE pgbench_accounts (aid integer NOT NULL);
CREATE TABLE "Odd name" (x integer);
COMMENT ON TABLE events IS 'what users did';
COMMENT ON COLUMN events.kind IS 'view or click';
COMMENT ON MATERIALIZED VIEW mv IS 'last seen';
