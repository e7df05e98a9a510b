CREATE STREAM purchases (user_id text KEY, ts timestamptz EVENT TIME, cents integer, meta jsonb);
CREATE STREAM clicks (at timestamptz EVENT TIME, visitor text KEY, page text);
INSERT INTO purchases VALUES
  ('ann', '2026-03-01 10:00Z', 250, '{"channel": "web"}'), ('ann', '2026-03-01 11:30Z', 0, '{}');

-- A row-by-row view filters and derives columns, and is a stream.
CREATE MATERIALIZED VIEW paid AS
SELECT user_id, ts, cents / 100.0::float8 AS euros, meta ->> 'channel' AS channel FROM purchases WHERE cents > 0;
CREATE MATERIALIZED VIEW activity AS
SELECT user_id, ts, 'purchase' AS kind, euros FROM paid
UNION ALL
SELECT visitor, at, page, NULL FROM clicks;
CREATE MATERIALIZED VIEW profile AS
SELECT user_id, count(*) OVER LAST '1h' AS actions, sum(euros) AS spent, last(kind) AS latest FROM activity GROUP BY user_id;
CREATE MATERIALIZED VIEW channels AS SELECT channel, sum(euros) OVER LAST '1h' FROM paid GROUP BY channel;

INSERT INTO purchases VALUES ('bob', '2026-03-01 11:40Z', 1000, '{"channel": "app"}'), ('bob', '2026-03-02 00:00Z', 100, NULL);
INSERT INTO clicks VALUES ('2026-03-01 11:20Z', 'ann', 'home'), ('2026-03-01 11:40Z', 'bob', 'receipt');
SELECT * FROM paid AS OF TIMESTAMP '2026-03-01 12:00Z' ORDER BY ts;
> user_id | ts | euros | channel
> ann | 2026-03-01 10:00:00+00 | 2.5 | web
> bob | 2026-03-01 11:40:00+00 | 10 | app
SELECT kind FROM activity WHERE user_id = 'ann' ORDER BY ts;
> kind
> purchase
> home
-- Bob's click and purchase share a time, and the click arrived later.
SELECT * FROM profile ORDER BY user_id;
> user_id | actions | spent | latest
> ann | 1 | 2.5 | home
> bob | 2 | 10 | receipt
SELECT * FROM channels ORDER BY channel;
> channel | sum
> app | 10
> web | NULL

-- Its rows keep their event time even if no column shows it.
CREATE MATERIALIZED VIEW amounts AS SELECT cents FROM purchases;
CREATE MATERIALIZED VIEW takings AS SELECT sum(cents) OVER LAST '1h' FROM amounts;
SELECT * FROM amounts AS OF TIMESTAMP '2026-03-01 10:00Z';
> cents
> 250
SELECT * FROM takings;
> sum
> 1000

-- Both arms of a union may yield the same row.
CREATE MATERIALIZED VIEW twice AS SELECT count(*) FROM (SELECT * FROM clicks UNION ALL SELECT * FROM clicks) both_arms;
INSERT INTO clicks VALUES ('2026-03-01 09:00Z', 'cy', 'home');
SELECT * FROM twice;
> count
> 6

-- A plain view joins views when it is read. AS OF passes through it, and now() inside it is T.
CREATE VIEW features AS
SELECT user_id, actions, spent * 100 / sum AS share, now() AS t FROM profile, takings;
CREATE VIEW spenders AS SELECT * FROM features WHERE share IS NOT NULL;
SELECT * FROM spenders AS OF TIMESTAMP '2026-03-01 10:30Z';
> user_id | actions | share | t
> ann | 1 | 1 | 2026-03-01 10:30:00+00
\clock 2026-03-01T12:10:00Z
SELECT * FROM features WHERE user_id = $1;
$ ann
> user_id | actions | share | t
> ann | 1 | 0.25 | 2026-03-01 12:10:00+00
SELECT c.page, f.actions, f.t FROM clicks c LEFT JOIN features f AS OF TIMESTAMP c.at ON f.user_id = c.visitor ORDER BY c.at;
> page | actions | t
> home | 1 | 2026-03-01 09:00:00+00
> home | 1 | 2026-03-01 11:20:00+00
> receipt | 2 | 2026-03-01 11:40:00+00

-- A materialized view can read a plain one that only filters.
CREATE VIEW home_clicks AS SELECT * FROM clicks WHERE page = 'home';
CREATE MATERIALIZED VIEW landings AS SELECT count(*) OVER LAST '1h' FROM home_clicks;
SELECT * FROM landings;
> count
> 1
