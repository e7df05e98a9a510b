-- Each family of aggregates, on rows few enough to check by eye.
CREATE STREAM requests (
  host text KEY, ts timestamptz EVENT TIME,
  ms double precision, bytes_in integer, bytes_out integer, ok boolean, path text, sequence bigint);
INSERT INTO requests VALUES
  ('web', '2026-03-01 08:00Z', 900,  9,    9,    false, '/old', 0),
  ('web', '2026-03-01 11:10Z', 2,    1,    10,   true,  '/a',   4),
  ('web', '2026-03-01 11:20Z', 2,    3,    30,   true,  '/b',   1),
  ('web', '2026-03-01 11:30Z', NULL, 100,  NULL, NULL,  '/a',   NULL),
  ('web', '2026-03-01 11:40Z', 6,    NULL, 100,  true,  '/c',   3),
  ('web', '2026-03-01 11:40Z', 6,    NULL, NULL, true,  NULL,   2);

CREATE MATERIALIZED VIEW numbers AS
SELECT host, count(*) AS requests, count(ms) AS timed, sum(ms), mean(ms), min(ms), max(ms), sum(bytes_in + bytes_out) AS bytes,
       var_pop(ms), variance(ms, 0) AS ddof_0, variance(ms), var_samp(ms), stddev_pop(ms), stddev(ms, 3) AS ddof_3, stddev(ms, 4) AS ddof_4
FROM requests WHERE ts > now() - interval '1h' GROUP BY host;
SELECT * FROM numbers;
> host | requests | timed | sum | mean | min | max | bytes | var_pop | ddof_0 | variance | var_samp | stddev_pop | ddof_3 | ddof_4
> web | 5 | 4 | 16 | 4 | 2 | 6 | 44 | 4 | 4 | 5.333333333333333 | 5.333333333333333 | 2 | 4 | NULL

-- Sums and counts have PostgreSQL's types, and means are double precision.
CREATE MATERIALIZED VIEW typed AS
SELECT count(*) AS n, sum(bytes_in) AS ints, sum(sequence) AS bigints, sum(ms::real) AS reals, avg(sequence) AS mean, round(avg(bytes_in), 1)
FROM requests;
SELECT pg_typeof(n)::text AS n, pg_typeof(ints)::text AS ints, pg_typeof(bigints)::text AS bigints, pg_typeof(reals)::text AS reals, pg_typeof(mean)::text AS mean, round FROM typed;
> n | ints | bigints | reals | mean | round
> bigint | bigint | numeric | real | double precision | 28.3

-- The boolean ones skip NULLs, and take nothing but booleans.
CREATE MATERIALIZED VIEW health AS
SELECT host, all_true(ok) OVER LAST '1h' AS ok_now, bool_and(ok) AS ok_ever,
       any_true(ms > 100) OVER LAST '1h' AS slow_now, bool_or(CASE WHEN ms > 100 THEN true END) AS slow_ever
FROM requests GROUP BY host;
SELECT * FROM health;
> host | ok_now | ok_ever | slow_now | slow_ever
> web | t | f | f | t
CREATE MATERIALIZED VIEW wrong AS SELECT all_true(bytes_in) FROM requests;
> ERROR 42883: function all_true(integer) does not exist
>   AT: all_true(bytes_in) FROM
>   HINT: No function matches the given name and argument types. You might need to add explicit type casts.

-- Only whole pairs count: (1, 10) and (3, 30).
CREATE MATERIALIZED VIEW paired AS
SELECT covariance(bytes_in, bytes_out), covariance(bytes_in, bytes_out, 1) AS sample, covar_pop(bytes_in, bytes_out),
       covar_samp(bytes_in, bytes_out), corr(bytes_in, bytes_out), correlation(bytes_in, -bytes_out, 1)
FROM requests WHERE ts > now() - interval '1h';
SELECT * FROM paired;
> covariance | sample | covar_pop | covar_samp | corr | correlation
> 10 | 20 | 10 | 20 | 1 | -1

-- The picked row's value is returned even if NULL. On a tie, last and arg_max take the later event and then the later arrival.
-- last_k has the newest first.
CREATE MATERIALIZED VIEW picks AS
SELECT first(path), last(path), first(path, sequence) AS lowest, last(path, sequence) AS highest,
       arg_min(path, ms) AS fastest, arg_max(sequence, ms) AS slowest, first(sequence, -ms) AS tie, first_k(path, 2), last_k(path, 3)
FROM requests WHERE ts > now() - interval '1h';
SELECT * FROM picks;
> first | last | lowest | highest | fastest | slowest | tie | first_k | last_k
> /a | NULL | /b | /a | /a | 2 | 3 | {/a,/b} | {NULL,/c,/a}

-- A digest of few rows is exact.
CREATE MATERIALIZED VIEW quantiles AS
SELECT tdigest_median(ms), tdigest_median(ms, 500) AS finer, tdigest_quantile(ms, 0.25), tdigest_quantile(ms, 1, 50) AS top,
       tdigest_quantiles(ms, ARRAY[0.5, 0.99]), percentile_cont(0.5) WITHIN GROUP (ORDER BY ms)
FROM requests WHERE ts > now() - interval '1h';
SELECT * FROM quantiles;
> tdigest_median | finer | tdigest_quantile | top | tdigest_quantiles | percentile_cont
> 4 | 4 | 2 | 6 | {"0.5": 4, "0.99": 6} | 4

CREATE MATERIALIZED VIEW others AS
SELECT count(DISTINCT path) AS paths, approx_count_distinct(path) AS about, mode() WITHIN GROUP (ORDER BY path), top_k(path, 2),
       histogram(path), histogram(ms, ARRAY[2, 5]) AS buckets, skewness(ms), kurtosis(ms), decayed_sum(bytes_in, '10m')
FROM requests WHERE ts > now() - interval '1h';
-- The decayed sum is 1/8 + 3/4 + 100/2.
SELECT * FROM others AS OF TIMESTAMP '2026-03-01 11:40Z';
> paths | about | mode | top_k | histogram | buckets | skewness | kurtosis | decayed_sum
> 3 | 3 | /a | {/a,/b} | {"/a": 2, "/b": 1, "/c": 1} | {0,2,2} | 0 | -6 | 50.875

-- With no rows.
SELECT * FROM picks, quantiles AS OF TIMESTAMP '2026-03-02';
> first | last | lowest | highest | fastest | slowest | tie | first_k | last_k | tdigest_median | finer | tdigest_quantile | top | tdigest_quantiles | percentile_cont
> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT * FROM others AS OF TIMESTAMP '2026-03-02';
> paths | about | mode | top_k | histogram | buckets | skewness | kurtosis | decayed_sum
> 0 | 0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL

-- They work in ad hoc queries too.
SELECT ok, last(path), arg_min(path, ms), tdigest_median(ms), count(*) OVER LAST '30m' AS recent
FROM requests AS OF TIMESTAMP '2026-03-01 11:50Z' GROUP BY ok ORDER BY ok;
> ok | last | arg_min | tdigest_median | recent
> f | /old | /old | 900 | 0
> t | NULL | /a | 4 | 2
> NULL | /a | NULL | NULL | 1
