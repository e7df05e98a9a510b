-- Makes the fixture. Statements end at a blank line, and each is a transaction of its own.
-- What comes before the restart ends up in one run for each timeline, what comes before the last
-- CHECKPOINT in a second, and the rest in the log. The needles let tests find particular bytes.

CREATE STREAM typed (
  k text KEY, ts timestamptz EVENT TIME, b boolean, i2 smallint, i4 integer, i8 bigint, f4 real, f8 double precision,
  n numeric, n2 numeric(12, 2), t text, v varchar(20), u uuid, y bytea, d date, tn timestamp, iv interval, j json, jb jsonb,
  ab boolean[], ai2 smallint[], ai4 integer[], ai8 bigint[], af4 real[], af8 double precision[], an numeric[], at text[], av varchar(5)[], au uuid[],
  ay bytea[], ad date[], atn timestamp[], atz timestamptz[], aiv interval[], aj json[], ajb jsonb[]);

INSERT INTO typed SELECT 'k' || g % 2, timestamptz '2025-01-01Z' + g * interval '1.5 seconds', g % 3 = 0, -g, g * 1000, g * 9007199254740993 / 7,
  g / 4.0, sqrt(g::float8), g * 1.000000000000000000001, g / 3.0, 'a long and repetitive text, número ' || g, 'v' || g % 4,
  ('00000000-0000-4000-8000-' || lpad(g::text, 12, '0'))::uuid, ('\x00ff' || lpad(g::text, 4, '0'))::bytea, date '2000-02-28' + g,
  timestamp '1969-12-31 23:59:59.999999' + g * interval '1 day', g * interval '1 month 2 days 3 microseconds',
  ('{"b":  ' || g || ', "a": null}')::json, ('{"b": [' || g || '.50], "a": "é"}')::jsonb,
  ARRAY[true, NULL], ARRAY[g::smallint], ARRAY[g, NULL, -g], ARRAY[g::bigint], ARRAY[0.5::real], ARRAY['NaN'::float8, g], ARRAY[1.50, g], ARRAY['', 'a"b'], '{x}',
  '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}', ARRAY['\x01'::bytea], '{2024-02-29}', '{"2024-02-29 12:00"}', '{"2024-02-29 12:00Z"}', '{"1 day"}', ARRAY['[1]'::json], ARRAY['{"a": 1}'::jsonb]
FROM generate_series(1, 200) g;

INSERT INTO typed (k, ts, i8, f4, f8, n, t, d, tn, at) VALUES
  ('edge', '2025-01-01Z', -9223372036854775808, '-0', 'Infinity', 'NaN', '', 'infinity', '-infinity', '{}'),
  ('edge', '2025-01-01Z', 9223372036854775807, 'NaN', 5e-324, -1e-30, repeat('wide ', 20000), '0001-01-01', NULL, NULL);

-- Every type that can be a key, in the form that keys are stored in.
CREATE MATERIALIZED VIEW by_every_type AS SELECT b, i2, i4, i8, f4, f8, n, n2, v, u, y, d, tn, iv, jb, ai4, at, count(*) AS n_rows
FROM typed WHERE k = 'edge' OR i4 < 9000 GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17;

CREATE MATERIALIZED VIEW typed_states AS SELECT k, min(n) AS n, max(u) AS u, min(d) AS d, max(iv) AS iv, max(ai4) AS ai4, min(f4) AS f4, sum(n2) AS n2, sum(i8) AS i8,
  last(j) AS j, first(jb) AS jb, last(y) AS y, last(f8) AS f8, first_k(tn, 2) AS tn FROM typed GROUP BY k;

CREATE STREAM busy (k bigint KEY, ts timestamptz EVENT TIME, x double precision, i integer, tag text, mark text);

CREATE MATERIALIZED VIEW tiled AS SELECT k,
  count(*) AS n, count(mark) AS marks, count(*) FILTER (WHERE i > 50) AS filtered, sum(x) AS sum_x, sum(i) AS sum_i, sum(i / 8.0) AS sum_numeric,
  sum(i * interval '1 day 1 second') AS sum_interval, avg(i), min(x), max(x), min(tag) AS least_tag, max('tile-' || mark) AS marked, bool_or(i = 7), bool_and(i >= 0),
  var_pop(x), stddev_samp(i), skewness(x), kurtosis(i), covar_samp(x, i), corr(x, i), regr_slope(x, i), regr_count(x, i),
  md5(first(repeat(tag, 1500))) AS wide, first(tag), last(x), arg_min(tag, x), arg_max(i, x), any_value(tag), first_k(i, 3), last_k(tag, 3), decayed_sum(x, '1h')::real,
  histogram(x, ARRAY[10, 20]::float8[]), approx_count_distinct(i) AS few_distinct, approx_count_distinct(ts) AS many_distinct, tdigest_quantile(x, 0.9)::real
FROM busy GROUP BY k;

INSERT INTO busy SELECT CASE WHEN g <= 4200 THEN 1 ELSE g % 7 + 2 END, timestamptz '2025-01-01Z' + g * interval '1 second', g * 37 % 101 / 4.0, g * g % 97, 't' || g * 31 % 53,
  CASE g WHEN 2500 THEN 'page-needle' END
FROM generate_series(1, 4300) g;

CREATE STREAM payments (card text KEY, ts timestamptz EVENT TIME, id bigint EVENT ID, amount integer NOT NULL CHECK (amount > 0), shop text DEFAULT 'cafe', old text)
WITH (max_lateness = '30d');

CREATE STREAM limits (card text KEY, ts timestamptz EVENT TIME, most integer);

CREATE MATERIALIZED VIEW spend AS SELECT card, sum(amount) AS total FROM payments GROUP BY card;

CREATE OR REPLACE MATERIALIZED VIEW spend AS SELECT card, sum(amount) OVER LAST '1h' AS last_hour, sum(amount) AS total, count(DISTINCT shop) AS shops, median(amount) FROM payments GROUP BY card;

CREATE MATERIALIZED VIEW by_shop AS SELECT shop, count(*) AS n FROM payments WHERE amount > 5 GROUP BY shop HAVING count(*) > 1;

CREATE MATERIALIZED VIEW overall AS SELECT count(*) AS n, max(amount) FROM payments;

CREATE MATERIALIZED VIEW hourly AS SELECT card, window_start, window_end, sum(amount) FROM TUMBLE(payments, ts, '1h') GROUP BY 1, 2, 3;

CREATE MATERIALIZED VIEW hopping AS SELECT card, window_start, window_end, count(*) FROM HOP(payments, ts, '1h', '2h') GROUP BY 1, 2, 3;

CREATE MATERIALIZED VIEW sessions AS SELECT card, window_start, window_end, count(*) FROM SESSION(payments, ts, '30m') GROUP BY 1, 2, 3;

CREATE MATERIALIZED VIEW peak AS SELECT card, max(sum) FROM hourly GROUP BY card;

CREATE MATERIALIZED VIEW merged AS SELECT card, ts, amount FROM payments WHERE amount > 30 UNION ALL SELECT card, ts, most FROM limits;

CREATE MATERIALIZED VIEW checked AS SELECT p.card, p.ts, p.amount, l.most FROM payments p ASOF LEFT JOIN limits l ON p.card = l.card AND p.ts >= l.ts;

CREATE MATERIALIZED VIEW nearby AS SELECT p.card, p.ts, l.most FROM payments p JOIN limits l ON p.card = l.card AND l.ts BETWEEN p.ts - interval '1h' AND p.ts;

CREATE MATERIALIZED VIEW enriched AS SELECT l.card, l.ts, s.total FROM limits l LEFT JOIN spend s AS OF TIMESTAMP l.ts USING (card);

CREATE VIEW features AS SELECT card, total, max AS busiest_hour FROM spend JOIN peak USING (card);

INSERT INTO payments SELECT 'c' || g % 4, timestamptz '2025-01-01Z' + g * interval '7 minutes', g, g, 's' || g % 3, 'gone' FROM generate_series(1, 40) g;

INSERT INTO limits VALUES ('c1', '2025-01-01 01:00Z', 20), ('c2', '2025-01-01 02:00Z', 25);

INSERT INTO payments VALUES ('c1', '2020-01-01Z', 99, 1);

CREATE TABLE moments AS SELECT 'loaded' AS name, now() AS at;

UPDATE payments SET amount = 500 WHERE card = 'c1' AND id = 5;

ERASE FROM payments WHERE card = 'c3';

ALTER STREAM payments ADD COLUMN fee integer DEFAULT 1;

ALTER STREAM payments DROP COLUMN old;

CREATE STREAM visits (who uuid KEY, ts timestamp EVENT TIME, pages integer) WITH (retention = '90d');

CREATE MATERIALIZED VIEW visit_counts AS SELECT who, count(*) AS ever, avg(pages), count(*) OVER LAST '7d' AS recent FROM visits GROUP BY who;

INSERT INTO visits SELECT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', timestamp '2024-01-01' + g * interval '6 days', g FROM generate_series(1, 60) g;

CREATE STREAM dropped (k int KEY, ts timestamptz EVENT TIME);

INSERT INTO dropped VALUES (1, '2025-01-01Z');

CREATE ROLE readers;

CREATE USER serving PASSWORD 'fixture' IN ROLE readers;

GRANT SELECT ON spend TO readers;

CREATE SECRET unused AS 'not a real secret';

COMMENT ON MATERIALIZED VIEW spend IS 'What each card has spent';

CREATE STREAM fed (k int KEY, ts timestamptz EVENT TIME);

CREATE SOURCE feed INTO fed FROM KAFKA ($SOURCE);

CREATE SINK outlet FROM fed INTO KAFKA ($SINK);

\await SELECT count(*) = 2 FROM fed

CREATE STREAM accounts (id int KEY, _postgres_ts timestamptz EVENT TIME, plan text, _postgres_op text);

CREATE SECRET upstream AS '$UPSTREAM';

CREATE SOURCE replica INTO accounts FROM POSTGRES (url = SECRET upstream, table = 'accounts');

\await SELECT count(*) = 2 FROM accounts

ALTER SOURCE replica PAUSE;

ALTER SOURCE feed PAUSE;

ALTER SINK outlet PAUSE;

VACUUM;

\restart

ALTER STREAM payments ALTER COLUMN fee TYPE numeric(12, 2);

INSERT INTO payments VALUES ('c0', '2025-01-01 00:01Z', 41, 41, 'checkpointed', 2.5);

DELETE FROM payments WHERE card = 'c2' AND id = 6;

INSERT INTO limits VALUES ('c1', '2025-01-01 00:30Z', 10);

INSERT INTO busy SELECT 9, timestamptz '2025-01-02Z' + g * interval '1 second', g, g, 'u' FROM generate_series(1, 150) g;

DROP STREAM dropped;

CHECKPOINT;

INSERT INTO moments VALUES ('checkpointed', now());

CREATE TABLE labels (card text, ts timestamptz);

INSERT INTO labels VALUES ('c1', '2025-01-01 02:00Z'), ('c3', '2025-01-01 02:00Z');

CREATE MATERIALIZED VIEW by_tag AS SELECT tag, count(*) FROM busy WHERE k > 1 AND i < 30 GROUP BY tag;

-- Its tiles are added to runs that are stored already.
CREATE MATERIALIZED VIEW tiled_later AS SELECT k, max('tiled-later-' || tag) FROM busy GROUP BY k;

DELETE FROM payments WHERE card = 'c0' AND id = 8;

INSERT INTO typed SELECT 'logged', ts, b, i2, i4, i8, f4, f8, n, n2, t, v, u, y, d, tn, iv, j, jb, ab, ai2, ai4, ai8, af4, af8, an, at, av, au, ay, ad, atn, atz, aiv, aj, ajb FROM typed WHERE i4 = 7000;

INSERT INTO payments VALUES ('c1', '2025-01-01 03:00Z', 42, 42, 'log-needle', 3);
