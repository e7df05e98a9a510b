-- COPY with ON_ERROR reject stores the good rows, and leaves no trace of the others but in lookback.rejected.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, id int EVENT ID, n int CHECK (n < 100), note text DEFAULT 'none') WITH (max_lateness = '1d');
CREATE STREAM p (k text KEY, ts timestamptz EVENT TIME, base int);
CREATE MATERIALIZED VIEW by_id AS SELECT id, count(*) AS n FROM s GROUP BY id;
CREATE MATERIALIZED VIEW inverse AS SELECT k, ts, 60 / n AS part FROM s;
INSERT INTO s VALUES ('z', '2026-02-20Z', 0, 1);
INSERT INTO p VALUES ('a', '2026-02-01Z', 5);

COPY s (k, ts, id, n) FROM STDIN (FORMAT csv, HEADER match, ON_ERROR reject) WHERE id <> 99;
< k,ts,id,n
< a,2026-02-21Z,1,1
< a,2026-02-21Z,1,2
< a,2026-02-21Z,1,1
< b,2026-02-21Z,2,0
< b,2026-02-21Z,3,100
< b,yesteryear,4,1
< ,2026-02-21Z,5,1
< c,2026-01-01Z,6,1
< c,2026-02-21Z
< c,2026-02-21Z,99,0
< c,2026-02-21Z,7,3
> WARNING 01000: stream "s" rejected 7 row(s)
>   HINT: They are in lookback.rejected.
> COPY 2
SELECT origin, key, payload, reason FROM lookback.rejected ORDER BY length(origin), origin;
> origin | key | payload | reason
> COPY, line 3 | a | a,2026-02-21Z,1,2 | duplicate EVENT ID in stream "s" with other contents
> COPY, line 5 | b | b,2026-02-21Z,2,0 | division by zero in materialized view "inverse"
> COPY, line 6 | b | b,2026-02-21Z,3,100 | new row for relation "s" violates check constraint "s_n_check"
> COPY, line 7 | b | b,yesteryear,4,1 | column ts: invalid input syntax for type timestamp with time zone: "yesteryear"
> COPY, line 8 | NULL | ,2026-02-21Z,5,1 | null value in column "k" of relation "s" violates not-null constraint
> COPY, line 9 | c | c,2026-01-01Z,6,1 | late: before 2026-02-19 00:00:00+00, the watermark less max_lateness
> COPY, line 10 | c | c,2026-02-21Z | the line has 2 fields, not 4
SELECT k, id, n, note FROM s ORDER BY id;
> k | id | n | note
> z | 0 | 1 | none
> a | 1 | 1 | none
> c | 7 | 3 | none
SELECT * FROM by_id ORDER BY id;
> id | n
> 0 | 1
> 1 | 1
> 7 | 1
SELECT k, part FROM inverse ORDER BY k;
> k | part
> a | 60
> c | 20
> z | 60

-- A join's expression.
CREATE MATERIALIZED VIEW joined AS SELECT s.k, s.ts, 60 / (s.n - p.base) AS part FROM s ASOF JOIN p ON s.k = p.k AND s.ts >= p.ts;
COPY s (k, ts, id, n) FROM STDIN (FORMAT csv, ON_ERROR reject);
< a,2026-02-22Z,10,6
< a,2026-02-23Z,11,5
< a,2026-02-24Z,12,7
< a,2026-02-22Z,10,8
< a,2026-02-23Z,11,8
> WARNING 01000: stream "s" rejected 2 row(s)
>   HINT: They are in lookback.rejected.
> COPY 3
SELECT part FROM joined ORDER BY ts;
> part
> -15
> 60
> 20
> 30
SELECT * FROM by_id WHERE id >= 10 ORDER BY id;
> id | n
> 10 | 1
> 11 | 1
> 12 | 1
SELECT origin, payload, reason FROM lookback.rejected WHERE payload ~ ',1[01],' ORDER BY origin;
> origin | payload | reason
> COPY, line 2 | a,2026-02-23Z,11,5 | division by zero in materialized view "joined"
> COPY, line 4 | a,2026-02-22Z,10,8 | duplicate EVENT ID in stream "s" with other contents
COPY p FROM STDIN (FORMAT csv, ON_ERROR reject);
< a,2026-02-23Z,7
< a,2026-02-24Z,1
> COPY 2
SELECT part FROM joined ORDER BY ts;
> part
> -15
> 60
> 60
> 10

-- Rejections belong to the transaction, and ERASE finds them.
BEGIN;
COPY p FROM STDIN (ON_ERROR reject);
< q→never→1
> WARNING 01000: stream "p" rejected 1 row(s)
>   HINT: They are in lookback.rejected.
> COPY 0
ROLLBACK;
ERASE FROM s WHERE k IN ('a', 'b', '');
SELECT stream, key, count(*) FROM lookback.rejected GROUP BY 1, 2 ORDER BY 1, 2;
> stream | key | count
> s | c | 2
> s | NULL | 1

CREATE TABLE t (n int);
COPY t FROM STDIN (ON_ERROR reject);
> ERROR 0A000: ON_ERROR reject for a table is not supported
>   HINT: lookback.rejected holds the rows of streams.
COPY s TO STDOUT (ON_ERROR reject);
> ERROR 22023: COPY ON_ERROR cannot be used with COPY TO
COPY s FROM STDIN (FORMAT binary, ON_ERROR reject);
> ERROR 42601: in BINARY mode ON_ERROR reject needs ANNOTATED, which has no other use
COPY s FROM STDIN (ANNOTATED);
> ERROR 42601: in BINARY mode ON_ERROR reject needs ANNOTATED, which has no other use

-- Without the option, a conflict between a statement's first rows fails it.
CREATE STREAM fresh (k text KEY, ts timestamptz EVENT TIME, id int EVENT ID, n int);
INSERT INTO fresh VALUES ('a', '2026-02-21Z', 1, 1), ('a', '2026-02-21Z', 1, 2);
> ERROR 23505: duplicate EVENT ID in stream "fresh" with other contents
>   DETAIL: Event (k, ts, id)=(a, 2026-02-21 00:00:00+00, 1) already exists.
>   HINT: A retry must repeat every column. To correct an event, use UPDATE.
