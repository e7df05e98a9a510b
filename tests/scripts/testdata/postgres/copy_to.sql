CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, x double precision, note text);
INSERT INTO s VALUES
  ('a', '2026-03-01 10:00Z', 0.1, E'tab\there, "quote"\nback\\slash'),
  ('a', '2026-03-01 11:00Z', NULL, ''),
  ('a', '2026-03-01 12:00Z', '-Infinity', NULL);
CREATE MATERIALIZED VIEW totals AS SELECT k, count(*), max(x) FROM s GROUP BY k;

COPY s TO STDOUT;
> a→2026-03-01 10:00:00+00→0.1→tab\there, "quote"\nback\\slash
> a→2026-03-01 11:00:00+00→\N→
> a→2026-03-01 12:00:00+00→-Infinity→\N
> COPY 3
COPY s (note, k) TO STDOUT (HEADER, NULL 'NA', DELIMITER '|');
> note|k
> tab\there, "quote"\nback\\slash|a
> |a
> NA|a
> COPY 3
COPY s TO STDOUT (FORMAT csv, HEADER);
> k,ts,x,note
> a,2026-03-01 10:00:00+00,0.1,"tab→here, ""quote""
> back\slash"
> a,2026-03-01 11:00:00+00,,""
> a,2026-03-01 12:00:00+00,-Infinity,
> COPY 3
COPY s (k, x) TO STDOUT (FORMAT csv, FORCE_QUOTE *, NULL 'none');
> "a","0.1"
> "a",none
> "a","-Infinity"
> COPY 3
COPY s TO STDOUT (FORMAT binary);
> 5047434f50590aff0d0a00000000000000000000040000000161000000080002
> eef24d4fe800000000083fb999999999999a0000001c74616209686572652c20
> 2271756f7465220a6261636b5c736c61736800040000000161000000080002ee
> f323e38c00ffffffff0000000000040000000161000000080002eef3fa773000
> 00000008fff0000000000000ffffffffffff
> COPY 3
COPY (SELECT * FROM totals) TO STDOUT WITH CSV HEADER;
> k,count,max
> a,3,0.1
> COPY 1
COPY (SELECT k FROM s WHERE false) TO STDOUT (FORMAT csv, HEADER);
> k
> COPY 0
COPY (SELECT k FROM s WHERE false) TO STDOUT (FORMAT binary);
> 5047434f50590aff0d0a000000000000000000ffff
> COPY 0

SET TimeZone = 'Asia/Kolkata';
COPY (SELECT ts FROM s ORDER BY ts DESC LIMIT 1) TO STDOUT;
> 2026-03-01 17:30:00+05:30
> COPY 1

COPY (SELECT 1 / (x - x) FROM s) TO STDOUT;
> ERROR 22012: division by zero
COPY s (colour) TO STDOUT;
> ERROR 42703: column "colour" does not exist
>   AT: colour) TO
COPY s TO STDOUT WHERE x > 0;
> ERROR 42601: WHERE clause not allowed with COPY TO
>   AT: WHERE x
