-- A stream has exactly one key and one event time, and neither can be NULL.
CREATE STREAM s (ts timestamptz EVENT TIME, n integer);
> ERROR 42P16: a stream needs exactly one KEY column, and "s" has none
>   AT: s (ts
>   HINT: Mark one, as in user_id text KEY.
CREATE STREAM s (a text KEY, b text KEY, ts timestamptz EVENT TIME);
> ERROR 42P16: a stream needs exactly one KEY column, and both "a" and "b" are marked
>   AT: b text
>   HINT: Mark only one. A materialized view can group by any columns.
CREATE STREAM s (k text KEY, ts timestamptz);
> ERROR 42P16: a stream needs exactly one EVENT TIME column, and "s" has none
>   AT: s (k
>   HINT: Mark one, as in ts timestamptz EVENT TIME.
CREATE STREAM s (k text KEY, sent timestamptz EVENT TIME, seen timestamptz EVENT TIME);
> ERROR 42P16: a stream needs exactly one EVENT TIME column, and both "sent" and "seen" are marked
>   AT: seen timestamptz
>   HINT: Mark only one. A materialized view can group by any columns.
CREATE STREAM s (k text KEY NULL, ts timestamptz EVENT TIME);
> ERROR 42P16: the KEY column cannot be nullable, and "k" is declared NULL
>   AT: k text
CREATE STREAM s (k text KEY, ts timestamptz NULL EVENT TIME);
> ERROR 42P16: the EVENT TIME column cannot be nullable, and "ts" is declared NULL
>   AT: ts timestamptz
CREATE STREAM s (k text KEY, day date EVENT TIME);
> ERROR 42P16: the EVENT TIME column must be timestamptz or timestamp, and "day" is date
>   AT: day date
CREATE STREAM s (k text KEY, millis bigint EVENT TIME);
> ERROR 42P16: the EVENT TIME column must be timestamptz or timestamp, and "millis" is bigint
>   AT: millis bigint
CREATE STREAM s (ts timestamptz KEY EVENT TIME);
> ERROR 42P16: the KEY and the EVENT TIME must be different columns, and both are "ts"
>   AT: ts timestamptz
CREATE STREAM s (k json KEY, ts timestamptz EVENT TIME);
> ERROR 42P16: the KEY column must be of a type that can be compared, and "k" is json
>   AT: k json
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, k integer);
> ERROR 42701: column "k" specified more than once
>   HINT: Give each column its own name.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n nothing);
> ERROR 42704: type "nothing" does not exist
>   AT: nothing);
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer DEFAULT 'x');
> ERROR 22P02: invalid input syntax for type integer: "x"
>   AT: 'x');
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, CHECK (missing > 0));
> ERROR 42703: column "missing" does not exist
>   AT: missing >
SELECT * FROM s;
> ERROR 42P01: relation "s" does not exist
>   AT: s;

-- Events that share a key and a time are all kept, in the order of their arrival.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME DEFAULT now(), n integer);
INSERT INTO s VALUES ('a', '2026-03-01 10:00Z', 3), ('a', '2026-03-01 10:00Z', 1);
INSERT INTO s VALUES ('a', '2026-03-01 10:00Z', 3);
INSERT INTO s VALUES ('a', '2026-03-01 10:00Z', 2), ('a', '2026-03-01 09:00Z', 9);
SELECT n FROM s WHERE k = 'a';
> n
> 9
> 3
> 1
> 3
> 2

\clock 2026-03-01T13:00:00Z
INSERT INTO s (k) VALUES ('');
SELECT ts FROM s WHERE k = '';
> ts
> 2026-03-01 13:00:00+00
INSERT INTO s VALUES ('a', 'infinity');
> ERROR 22008: the event time in column "ts" of relation "s" must be finite
>   DETAIL: Failing row contains (a, infinity, null).

-- An event time with no zone is read as UTC, whatever the connection's zone.
CREATE STREAM "Plain Times" (id bigint KEY, "At" timestamp EVENT TIME);
CREATE MATERIALIZED VIEW recent AS SELECT id, count(*) OVER LAST '1h' AS n FROM "Plain Times" GROUP BY id;
SET TimeZone = 'America/New_York';
INSERT INTO "Plain Times" VALUES (1, '2026-03-01 12:30');
SELECT * FROM recent;
> id | n
> 1 | 1
SELECT * FROM "Plain Times" AS OF TIMESTAMP '2026-03-01 12:30Z';
> id | At
> 1 | 2026-03-01 12:30:00
SELECT * FROM "Plain Times" AS OF TIMESTAMP '2026-03-01 12:29Z';
> id | At
SELECT count(*) OVER LAST '1h' FROM "Plain Times";
> count
> 1

-- Only streams take rows.
INSERT INTO recent VALUES (1, 1);
> ERROR 42809: cannot insert into materialized view "recent"
>   HINT: Write to a stream that it reads.
