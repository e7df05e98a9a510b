CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer DEFAULT 7 CHECK (n <> 13), note text);
CREATE MATERIALIZED VIEW totals AS SELECT count(*) AS events, count(note) AS notes, sum(n) FROM s;

COPY s FROM STDIN;
< t1→2026-03-01 10:00Z→1→plain
< t2→2026-03-01 10:00+01→\N→\N
< t3→2026-03-01→3→back\\slash \x41\102 café
< t4→2026-03-01→4→
> COPY 4
COPY s (note, ts, k) FROM STDIN (DELIMITER '|', NULL 'NA', HEADER);
< note|ts|k
< NA|2026-03-01|t5
< a\|b|2026-03-01|t6
< \.
> COPY 2
COPY s FROM STDIN (FORMAT csv, HEADER match);
< k,ts,n,note
< c1,2026-03-01,1,"a, ""quoted"" comma"
< c2,2026-03-01,,
< c3,2026-03-01,3,""
< c4,2026-03-01,"4","two
< lines"
> COPY 4
COPY s FROM STDIN WITH CSV DELIMITER ';' NULL 'NA' QUOTE '''';
< c5;2026-03-01;NA;'NA'
< c6;2026-03-01;6;'a;b'
> COPY 2
COPY s FROM STDIN (FORMAT csv, FORCE_NULL (n), FORCE_NOT_NULL (note));
< c7,2026-03-01,"",
> COPY 1
-- Lines that end in CR LF, and a last one that does not end.
COPY s (k, ts) FROM STDIN (FORMAT csv);
<x 63382c 323032362d30332d3031 0d0a 63392c 323032362d30332d3031
> COPY 2
-- The rows (b1, a second into 2000, 5, hi) and (b2, the start of 2000, NULL, NULL).
COPY s FROM STDIN (FORMAT binary);
<x 5047434f50590aff0d0a00 00000000 00000000
<x 0004 00000002 6231 00000008 00000000000f4240 00000004 00000005 00000002 6869
<x 0004 00000002 6232 00000008 0000000000000000 ffffffff ffffffff
<x ffff
> COPY 2
-- WHERE comes before the constraints, and sees defaults.
COPY s (k, ts) FROM STDIN (FORMAT csv) WHERE k IS NOT NULL AND n = 7 AND ts < '2026-03-02';
< w1,2026-03-01
< ,2026-03-01
< w2,2026-03-02
> COPY 1
COPY s FROM STDIN;
> COPY 0
SELECT k, ts, n, to_json(note) AS note FROM s ORDER BY k;
> k | ts | n | note
> b1 | 2000-01-01 00:00:01+00 | 5 | "hi"
> b2 | 2000-01-01 00:00:00+00 | NULL | NULL
> c1 | 2026-03-01 00:00:00+00 | 1 | "a, \"quoted\" comma"
> c2 | 2026-03-01 00:00:00+00 | NULL | NULL
> c3 | 2026-03-01 00:00:00+00 | 3 | ""
> c4 | 2026-03-01 00:00:00+00 | 4 | "two\nlines"
> c5 | 2026-03-01 00:00:00+00 | NULL | "NA"
> c6 | 2026-03-01 00:00:00+00 | 6 | "a;b"
> c7 | 2026-03-01 00:00:00+00 | NULL | ""
> c8 | 2026-03-01 00:00:00+00 | 7 | NULL
> c9 | 2026-03-01 00:00:00+00 | 7 | NULL
> t1 | 2026-03-01 10:00:00+00 | 1 | "plain"
> t2 | 2026-03-01 09:00:00+00 | NULL | NULL
> t3 | 2026-03-01 00:00:00+00 | 3 | "back\\slash AB café"
> t4 | 2026-03-01 00:00:00+00 | 4 | ""
> t5 | 2026-03-01 00:00:00+00 | 7 | NULL
> t6 | 2026-03-01 00:00:00+00 | 7 | "a|b"
> w1 | 2026-03-01 00:00:00+00 | 7 | NULL
SELECT * FROM totals;
> events | notes | sum
> 18 | 11 | 62

-- A bad row fails the whole statement.
COPY s FROM STDIN;
< bad→2026-03-01→1→fine
< bad→2026-03-01→twelve→x
> ERROR 22P02: invalid input syntax for type integer: "twelve"
>   CONTEXT: COPY s, line 2, column n: "twelve"
COPY s FROM STDIN (FORMAT csv, HEADER);
< k,ts,n,note
< bad,2026-03-01,1,fine
< bad,yesteryear,1,x
> ERROR 22007: invalid input syntax for type timestamp with time zone: "yesteryear"
>   CONTEXT: COPY s, line 3, column ts: "yesteryear"
COPY s FROM STDIN (FORMAT csv);
< bad,2026-03-01,99999999999,x
> ERROR 22003: value "99999999999" is out of range for type integer
>   CONTEXT: COPY s, line 1, column n: "99999999999"
COPY s FROM STDIN (FORMAT csv);
< bad,2026-03-01,1,fine
< ,2026-03-01,1,no key
> ERROR 23502: null value in column "k" of relation "s" violates not-null constraint
>   DETAIL: Failing row contains (null, 2026-03-01 00:00:00+00, 1, no key).
>   CONTEXT: COPY s, line 2
COPY s FROM STDIN (FORMAT csv) WHERE n > 1;
< bad,2026-03-01,1,left out
< bad,2026-03-01,2,fine
< bad,2026-03-01,13,unlucky
> ERROR 23514: new row for relation "s" violates check constraint "s_n_check"
>   DETAIL: Failing row contains (bad, 2026-03-01 00:00:00+00, 13, unlucky).
>   CONTEXT: COPY s, line 3
COPY s FROM STDIN;
< bad→2026-03-01→1
> ERROR 22P04: missing data for column "note"
>   CONTEXT: COPY s, line 1: "bad→2026-03-01→1"
COPY s FROM STDIN;
< bad→2026-03-01→1→x→extra
> ERROR 22P04: extra data after last expected column
>   CONTEXT: COPY s, line 1: "bad→2026-03-01→1→x→extra"
COPY s FROM STDIN (FORMAT csv);
< bad,2026-03-01,1,"never closed
> ERROR 22P04: unterminated CSV quoted field
>   CONTEXT: COPY s, line 1: "bad,2026-03-01,1,"never closed
>     "
COPY s (ts, k) FROM STDIN (FORMAT csv);
<x 323032362d30332d3031 2c ff 0a
> ERROR 22021: invalid byte sequence for encoding "UTF8": 0xff
>   CONTEXT: COPY s, line 1
COPY s FROM STDIN (FORMAT csv, HEADER match);
< k,ts,note,n
> ERROR 22P04: column name mismatch in header line field 3: got "note", expected "n"
>   CONTEXT: COPY s, line 1: "k,ts,note,n"
COPY s FROM STDIN (FORMAT binary);
< this is not the signature
> ERROR 22P04: COPY file signature not recognized
-- The second row's integer has five bytes.
COPY s (k, ts, n) FROM STDIN (FORMAT binary);
<x 5047434f50590aff0d0a00 00000000 00000000
<x 0003 00000001 78 00000008 0000000000000000 00000004 00000001
<x 0003 00000001 78 00000008 0000000000000000 00000005 0000000001
<x ffff
> ERROR 22P03: incorrect binary data format
>   CONTEXT: COPY s, line 2, column n
COPY s (k, ts, n) FROM STDIN (FORMAT binary);
<x 5047434f50590aff0d0a00 00000000 00000000
<x 0003 00000001 78 00000008 00000000
> ERROR 22P04: unexpected EOF in COPY data
>   CONTEXT: COPY s, line 1, column ts
COPY s (k, ts) FROM STDIN (FORMAT binary);
<x 5047434f50590aff0d0a00 00000000 00000000
<x 0001 00000001 78 ffff
> ERROR 22P04: row field count is 1, expected 2
>   CONTEXT: COPY s, line 1

COPY nowhere FROM STDIN;
> ERROR 42P01: relation "nowhere" does not exist
>   AT: nowhere FROM
COPY s (k, colour) FROM STDIN;
> ERROR 42703: column "colour" of relation "s" does not exist
>   AT: colour) FROM
COPY s (k, k) FROM STDIN;
> ERROR 42701: column "k" specified more than once
>   AT: k) FROM
COPY s FROM STDIN (FORMAT xml);
> ERROR 22023: COPY format "xml" not recognized
COPY s FROM STDIN (FORMAT csv, DELIMITER 'ab');
> ERROR 0A000: COPY delimiter must be a single one-byte character
COPY s FROM STDIN WHERE count(*) > 1;
> ERROR 42803: aggregate functions are not allowed in COPY FROM WHERE conditions
>   AT: count(*) >
COPY totals FROM STDIN;
> ERROR 42809: cannot copy to materialized view "totals"
>   HINT: Write to a stream that it reads.
SELECT count(*) FROM s WHERE k = 'bad';
> count
> 0
SELECT * FROM totals;
> events | notes | sum
> 18 | 11 | 62
