CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n int, tag text);
INSERT INTO s VALUES ('a', '2026-02-26 12:00Z', 1, 'z'), ('a', '2026-02-27 13:00Z', 2, 'y'), ('a', '2026-03-01 11:00Z', 4, 'z'), ('a', '2026-03-01 11:30Z', 4, 'z');

-- The length of a rolling window may be a cast, a call of make_interval, or any constant in brackets.
CREATE MATERIALIZED VIEW lengths AS
SELECT k, sum(n) OVER LAST '1 day'::interval AS by_cast, sum(n) FILTER (WHERE n < 4) OVER LAST make_interval(days => 2) AS by_call,
       sum(n) OVER LAST (2 * interval '2d') + 100 AS in_brackets, avg(n) OVER LAST '2d'::int AS rounded
FROM s GROUP BY k;
SELECT * FROM lengths;
> k | by_cast | by_call | in_brackets | rounded
> a | 8 | 2 | 111 | 3
SELECT sum(n) OVER LAST make_interval(days => 1) FROM s;
> sum
> 8
SELECT sum(n) OVER LAST make_interval(days => 2) FROM s;
> sum
> 10
SELECT sum(n) OVER LAST (n * interval '1h') FROM s;
> ERROR 22023: a rolling window needs a constant length
>   AT: n *
>   HINT: Write an interval, such as '1h'.

CREATE MATERIALIZED VIEW kinds AS
SELECT k, count(DISTINCT (n, tag)) OVER LAST '2d' AS pairs, array_agg(DISTINCT tag ORDER BY tag) AS tags, string_agg(DISTINCT tag, '+' ORDER BY tag) AS joined
FROM s GROUP BY k;
SELECT * FROM kinds;
> k | pairs | tags | joined
> a | 2 | {y,z} | y+z

SELECT count(*) FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), interval '1h'));
> ERROR 42601: syntax error at or near "TABLE"
>   AT: TABLE(TUMBLE(TABLE s,
>   HINT: Leave out TABLE and DESCRIPTOR, as in FROM TUMBLE(events, ts, '1h').
SELECT count(*) FROM s a JOIN s FOR SYSTEM_TIME AS OF a.ts b ON true;
> ERROR 42601: syntax error at or near "FOR"
>   AT: FOR SYSTEM_TIME
>   HINT: Use ASOF JOIN for a stream's latest row, or JOIN v AS OF TIMESTAMP e.ts for a view.
SELECT count(*) FROM TUMBLE((SELECT * FROM s), ts, '1h');
> ERROR 42601: syntax error at or near "("
>   AT: (SELECT *
>   HINT: Give the name of a stream, a view or a WITH query, as in TUMBLE(events, ts, '1h').
