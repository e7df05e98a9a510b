CREATE STREAM e (k text KEY, ts timestamptz EVENT TIME, x integer);
CREATE STREAM p (k text KEY, ts timestamptz EVENT TIME, price integer);
INSERT INTO p VALUES ('a', '2026-03-01 09:00Z', 10);
INSERT INTO e VALUES ('a', '2026-03-01 10:00Z', 1), ('b', '2026-03-01 10:00Z', 2);
\clock 2026-03-01T12:01:00Z
CREATE MATERIALIZED VIEW priced AS SELECT e.k, e.ts, x, price FROM e ASOF LEFT JOIN p ON e.k = p.k AND e.ts >= p.ts;
CREATE MATERIALIZED VIEW followed AS SELECT e.k, x, price FROM e, p WHERE e.k = p.k AND p.ts BETWEEN e.ts AND e.ts + interval '1h';
CREATE MATERIALIZED VIEW prices AS SELECT k, count(*) OVER LAST '2h' AS n FROM p GROUP BY k;
CREATE MATERIALIZED VIEW featured AS SELECT k, x, n FROM e JOIN prices AS OF TIMESTAMP e.ts USING (k);

-- A late row on the right corrects the rows already made, and the past stays as it was known.
\clock 2026-03-01T12:02:00Z
INSERT INTO p VALUES ('a', '2026-03-01 10:00Z', 11), ('b', '2026-03-01 10:30Z', 20);
SELECT k, x, price FROM priced;
> k | x | price
> a | 1 | 11
> b | 2 | NULL
SELECT * FROM featured;
> k | x | n
> a | 1 | 2
SELECT k, x, price FROM priced AS OF TIMESTAMP now() KNOWN AT '2026-03-01 12:01:30Z';
> k | x | price
> a | 1 | 10
> b | 2 | NULL

-- A join is known from its creation on, even if it had no row then.
SELECT * FROM followed AS OF TIMESTAMP now() KNOWN AT '2026-03-01 12:01:30Z';
> k | x | price
SELECT * FROM followed AS OF TIMESTAMP now() KNOWN AT '2026-03-01 12:00:30Z';
> ERROR 55000: "followed" cannot be read KNOWN AT 2026-03-01 12:00:30+00, which is before its first commit on record, at 2026-03-01 12:01:00.000002+00
>   HINT: Loaded history became known when it was loaded, and a join when its view was created or ERASE last rewrote it. For earlier times, leave out KNOWN AT.

-- A joined row has the later of its inputs' times.
SELECT * FROM followed AS OF TIMESTAMP '2026-03-01 10:29Z';
> k | x | price
> a | 1 | 11
SELECT * FROM followed AS OF TIMESTAMP '2026-03-01 10:30Z';
> k | x | price
> a | 1 | 11
> b | 2 | 20

-- Two open transactions, one on each side, do not miss each other.
BEGIN;
INSERT INTO e VALUES ('c', '2026-03-01 11:00Z', 3);
SELECT k, x, price FROM priced WHERE k = 'c';
> k | x | price
> c | 3 | NULL
\session other
BEGIN;
INSERT INTO p VALUES ('c', '2026-03-01 11:00Z', 30);
\session main
COMMIT;
\session other
COMMIT;
SELECT priced.price, followed.price, n FROM priced JOIN followed USING (k) JOIN featured USING (k) WHERE k = 'c';
> price | price | n
> 30 | 30 | 1

-- Erasing an entity from the left, and then from the right, leaves the others' history.
\clock 2026-03-01T12:03:00Z
ERASE FROM e WHERE k = 'c';
ERASE FROM p WHERE k = 'c';
SELECT k, x, price FROM priced AS OF TIMESTAMP now() KNOWN AT '2026-03-01 12:02:30Z';
> k | x | price
> a | 1 | 11
> b | 2 | NULL

-- Erasing what surviving rows were joined to ends it. A writer that was open meanwhile follows.
BEGIN;
INSERT INTO e VALUES ('a', '2026-03-01 11:00Z', 4);
\session main
\clock 2026-03-01T12:04:00Z
ERASE FROM p WHERE k = 'a';
\session other
COMMIT;
SELECT k, x, price FROM priced;
> k | x | price
> a | 1 | NULL
> a | 4 | NULL
> b | 2 | NULL
SELECT k, x, price FROM priced AS OF TIMESTAMP now() KNOWN AT '2026-03-01 12:02:30Z';
> ERROR 55000: "priced" cannot be read KNOWN AT 2026-03-01 12:02:30+00, which is before its first commit on record, at 2026-03-01 12:04:00.000001+00
>   HINT: Loaded history became known when it was loaded, and a join when its view was created or ERASE last rewrote it. For earlier times, leave out KNOWN AT.

-- A grouping is not mistaken for the join's key because both are expressions.
CREATE MATERIALIZED VIEW parities AS SELECT x % 2 AS odd, count(*) FROM e ASOF LEFT JOIN p ON upper(e.k) = upper(p.k) AND e.ts >= p.ts GROUP BY 1;
SELECT * FROM parities;
> odd | count
> 0 | 2
> 1 | 1

-- A joined row on which the view fails fails the write, on either side.
CREATE MATERIALIZED VIEW ratios AS SELECT x / price AS ratio FROM e ASOF JOIN p USING (k, ts);
INSERT INTO p VALUES ('a', '2026-03-01 08:00Z', 0);
> ERROR 22012: division by zero in materialized view "ratios"

CREATE MATERIALIZED VIEW refused AS SELECT x FROM e JOIN p USING (k);
> ERROR 0A000: a materialized view cannot be kept up to date with a join with no bound in time: every row could change with any new one
>   HINT: Use ASOF JOIN, a time bound such as c.ts BETWEEN t.ts - interval '1h' AND t.ts, or JOIN v AS OF TIMESTAMP t.ts.
CREATE MATERIALIZED VIEW refused AS SELECT x FROM e LEFT JOIN p ON e.k = p.k AND p.ts BETWEEN e.ts AND e.ts + interval '1h';
> ERROR 0A000: a materialized view cannot be kept up to date with an outer join that looks ahead: a row could be unmatched now and matched later
>   HINT: Use an inner join, or put the later stream on the left.
CREATE MATERIALIZED VIEW refused AS SELECT x FROM e FULL JOIN p ON e.k = p.k AND p.ts = e.ts;
> ERROR 0A000: a materialized view cannot be kept up to date with a RIGHT or FULL join
>   HINT: Put the stream whose rows must all be kept on the left of a LEFT JOIN.
CREATE MATERIALIZED VIEW refused AS SELECT x FROM e ASOF JOIN p ON e.k = p.k AND e.ts <= p.ts;
> ERROR 0A000: a materialized view cannot be kept up to date with this ASOF JOIN
>   HINT: It may have equalities, conditions on one side, and a look back in event time, as in e.ts >= p.ts.
CREATE MATERIALIZED VIEW refused AS SELECT n FROM e JOIN prices USING (k);
> ERROR 0A000: a materialized view cannot be kept up to date with view "prices" as a plain input: its rows change as time passes
>   HINT: Join it to a stream: JOIN prices AS OF TIMESTAMP e.ts.
CREATE MATERIALIZED VIEW refused AS SELECT n FROM e JOIN prices AS OF TIMESTAMP e.ts + interval '1h' USING (k);
> ERROR 0A000: a materialized view cannot be kept up to date with a view joined at any time but the left row's, or a fixed length before it
>   HINT: Write JOIN prices AS OF TIMESTAMP e.ts.
CREATE MATERIALIZED VIEW refused AS SELECT n FROM e JOIN prices AS OF TIMESTAMP e.ts ON n = x;
> ERROR 0A000: a materialized view cannot be kept up to date with a join to view "prices" that is not on all of its grouping columns
