-- A definition that cannot be kept up to date is refused, with the reason.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer, seen timestamptz, tags text[]);
CREATE MATERIALIZED VIEW totals AS SELECT k, sum(n) AS total FROM s GROUP BY k;

-- The length of a window.
CREATE MATERIALIZED VIEW v AS SELECT sum(n) OVER LAST '1 month' FROM s;
> ERROR 22023: a rolling window needs a fixed length, and '1 month' has none
>   AT: '1 month'
>   HINT: Use '30d'.
CREATE MATERIALIZED VIEW v AS SELECT sum(n) OVER LAST interval '1 year' FROM s;
> ERROR 22023: a rolling window needs a fixed length, and '1 year' has none
>   AT: interval '1
>   HINT: Use '365d'.
CREATE MATERIALIZED VIEW v AS SELECT sum(n) FILTER (WHERE ts > now() - interval '1 month') FROM s;
> ERROR 22023: a rolling window needs a fixed length, and months and years have none
>   HINT: Use days, as in '30d'.
CREATE MATERIALIZED VIEW v AS SELECT sum(n) OVER LAST '0s' FROM s;
> ERROR 22023: a rolling window needs a positive length, and '0s' is not
>   AT: '0s' FROM
CREATE MATERIALIZED VIEW v AS SELECT sum(n) OVER LAST '-1h' FROM s;
> ERROR 22023: a rolling window needs a positive length, and '-1h' is not
>   AT: '-1h' FROM
CREATE MATERIALIZED VIEW v AS SELECT sum(n) OVER LAST 'a while' FROM s;
> ERROR 22007: invalid input syntax for type interval: "a while"
>   AT: 'a while'
CREATE MATERIALIZED VIEW v AS SELECT window_start, sum(n) FROM TUMBLE(s, ts, '1 month') GROUP BY 1;
> ERROR 22023: TUMBLE needs a fixed length, and '1 month' has none
>   AT: '1 month')
>   HINT: Use '30d'.
CREATE MATERIALIZED VIEW v AS SELECT window_start, sum(n) FROM HOP(s, ts, '0s', '1h') GROUP BY 1;
> ERROR 22023: the slide of HOP needs a positive length, and '0s' is not
>   AT: '0s', '1h')
CREATE MATERIALIZED VIEW v AS SELECT abs(n) OVER LAST '1h' FROM s;
> ERROR 42809: OVER LAST specified, but abs is not an aggregate function
>   AT: abs(n) OVER

-- Before aggregation, now() can only bound the event time.
CREATE MATERIALIZED VIEW v AS SELECT k, now() - ts AS age FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with now() in this place: a row's part in the result would change as time passes
>   HINT: Before aggregation, now() can only bound the event time in WHERE or FILTER, as in FILTER (WHERE ts > now() - interval '7 days'). After it, as in now() - max(ts), it can be used freely.
CREATE MATERIALIZED VIEW v AS SELECT * FROM s WHERE ts > now() - interval '1h';
> ERROR 0A000: a materialized view cannot be kept up to date with now() in this place: a row's part in the result would change as time passes
>   HINT: Before aggregation, now() can only bound the event time in WHERE or FILTER, as in FILTER (WHERE ts > now() - interval '7 days'). After it, as in now() - max(ts), it can be used freely.
CREATE MATERIALIZED VIEW v AS SELECT max(now() - ts) FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with now() in this place: a row's part in the result would change as time passes
>   HINT: Before aggregation, now() can only bound the event time in WHERE or FILTER, as in FILTER (WHERE ts > now() - interval '7 days'). After it, as in now() - max(ts), it can be used freely.
CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM s GROUP BY ts > now() - interval '1h';
> ERROR 0A000: a materialized view cannot be kept up to date with now() in this place: a row's part in the result would change as time passes
>   HINT: Before aggregation, now() can only bound the event time in WHERE or FILTER, as in FILTER (WHERE ts > now() - interval '7 days'). After it, as in now() - max(ts), it can be used freely.
CREATE MATERIALIZED VIEW v AS SELECT count(*) FILTER (WHERE seen > now() - interval '1h') FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with now() in this place: a row's part in the result would change as time passes
>   HINT: Before aggregation, now() can only bound the event time in WHERE or FILTER, as in FILTER (WHERE ts > now() - interval '7 days'). After it, as in now() - max(ts), it can be used freely.
CREATE MATERIALIZED VIEW v AS SELECT count(*) FILTER (WHERE ts > now() - interval '1h' OR n > 0) FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with now() in this place: a row's part in the result would change as time passes
>   HINT: Before aggregation, now() can only bound the event time in WHERE or FILTER, as in FILTER (WHERE ts > now() - interval '7 days'). After it, as in now() - max(ts), it can be used freely.
CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM s WHERE ts > date_trunc('day', now());
> ERROR 0A000: a materialized view cannot be kept up to date with now() in this place: a row's part in the result would change as time passes
>   HINT: Before aggregation, now() can only bound the event time in WHERE or FILTER, as in FILTER (WHERE ts > now() - interval '7 days'). After it, as in now() - max(ts), it can be used freely.
CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM s WHERE ts::date = current_date;
> ERROR 0A000: a materialized view cannot be kept up to date with now() in this place: a row's part in the result would change as time passes
>   HINT: Before aggregation, now() can only bound the event time in WHERE or FILTER, as in FILTER (WHERE ts > now() - interval '7 days'). After it, as in now() - max(ts), it can be used freely.

-- Functions whose results would differ in a rebuilt view.
CREATE MATERIALIZED VIEW v AS SELECT k, random() FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with random(), which is volatile: a rebuilt view would differ
CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM s WHERE random() < 0.5;
> ERROR 0A000: a materialized view cannot be kept up to date with random(), which is volatile: a rebuilt view would differ
CREATE MATERIALIZED VIEW v AS SELECT count(*), gen_random_uuid() FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with gen_random_uuid(), which is volatile: a rebuilt view would differ
CREATE MATERIALIZED VIEW v AS SELECT max(clock_timestamp()) FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with clock_timestamp(), which is volatile: a rebuilt view would differ
CREATE MATERIALIZED VIEW v AS SELECT k, current_setting('TimeZone') FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with current_setting(), which is volatile: a rebuilt view would differ
CREATE MATERIALIZED VIEW v AS SELECT k, current_user FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with current_user(), which is volatile: a rebuilt view would differ

-- Shapes.
CREATE MATERIALIZED VIEW v AS SELECT 1;
> ERROR 0A000: a materialized view cannot be kept up to date with rows that come from no stream
CREATE MATERIALIZED VIEW v AS SELECT * FROM s ORDER BY n LIMIT 10;
> ERROR 0A000: a materialized view cannot be kept up to date with LIMIT or OFFSET
>   HINT: Keep the features in a materialized view, and do this in a plain view or a query over it.
CREATE MATERIALIZED VIEW v AS SELECT DISTINCT k FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with DISTINCT or UNION
>   HINT: Use GROUP BY, or UNION ALL.
CREATE MATERIALIZED VIEW v AS SELECT k FROM s UNION SELECT k FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with DISTINCT or UNION
>   HINT: Use GROUP BY, or UNION ALL.
CREATE MATERIALIZED VIEW v AS SELECT k FROM s EXCEPT SELECT k FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with INTERSECT or EXCEPT
>   HINT: Keep the features in a materialized view, and do this in a plain view or a query over it.
CREATE MATERIALIZED VIEW v AS SELECT k, sum(n) OVER (PARTITION BY k ORDER BY ts) FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with a window function
>   HINT: For a rolling window, write OVER LAST '7d' and GROUP BY.
CREATE MATERIALIZED VIEW v AS SELECT k, unnest(tags) FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with a set-returning function
>   HINT: Keep the features in a materialized view, and do this in a plain view or a query over it.
CREATE MATERIALIZED VIEW v AS SELECT * FROM s WHERE n > (SELECT avg(n) FROM s);
> ERROR 0A000: a materialized view cannot be kept up to date with a subquery in an expression
>   HINT: Keep the features in a materialized view, and do this in a plain view or a query over it.
CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM s UNION ALL SELECT count(n) FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with UNION ALL over aggregates
>   HINT: Keep the features in a materialized view, and do this in a plain view or a query over it.
CREATE MATERIALIZED VIEW v AS SELECT max(total) FROM (SELECT sum(n) AS total FROM s GROUP BY k) sums;
> ERROR 0A000: a materialized view cannot be kept up to date with one aggregation inside another
>   HINT: Make a fixed-window view of the inner one, and a second view over it.
CREATE MATERIALIZED VIEW v AS SELECT max(total) FROM totals;
> ERROR 0A000: a materialized view cannot be kept up to date with view "totals" as a plain input: its rows change as time passes
>   HINT: Join it to a stream: JOIN totals AS OF TIMESTAMP e.ts.
CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM s AS OF TIMESTAMP '2026-03-01';
> ERROR 0A000: a materialized view cannot be kept up to date with AS OF on its input
>   HINT: Give AS OF when you read the view. To join the latest row of a stream, use ASOF JOIN.
CREATE MATERIALIZED VIEW v AS SELECT array_agg(k ORDER BY n) FROM s;
> ERROR 0A000: a materialized view cannot be kept up to date with an aggregate ordered by anything but the event time
>   HINT: Use first(x, by), last(x, by), first_k or last_k.

-- Fixed windows.
CREATE MATERIALIZED VIEW v AS SELECT window_start, count(*) FROM TUMBLE(s, seen, '1h') GROUP BY 1;
> ERROR 42P10: TUMBLE needs the event time of "s", and "seen" is not that
>   AT: seen, '1h')
>   HINT: Use "ts".
CREATE MATERIALIZED VIEW v AS SELECT * FROM TUMBLE(s, ts, '1h');
> ERROR 0A000: a materialized view cannot be kept up to date with fixed windows and no GROUP BY
>   HINT: Group by window_start and window_end, or use a plain view.
CREATE MATERIALIZED VIEW v AS SELECT k, count(*) FROM HOP(s, ts, '1h', '2h') GROUP BY k;
> ERROR 0A000: a materialized view cannot be kept up to date with fixed windows that are not in its GROUP BY
>   HINT: Group by window_start and window_end.
CREATE MATERIALIZED VIEW v AS SELECT window_start, max(ts - window_start) FROM TUMBLE(s, ts, '1h') GROUP BY 1;
> ERROR 0A000: a materialized view cannot be kept up to date with window_start inside an aggregate, a grouping expression or a condition on other columns
>   HINT: Group by it as it is. The select list and HAVING can use it freely.

-- The options of an aggregate.
CREATE MATERIALIZED VIEW v AS SELECT tdigest_quantile(n, 1.5) FROM s;
> ERROR 22003: percentile value 1.5 is not between 0 and 1
CREATE MATERIALIZED VIEW v AS SELECT tdigest_median(n, 0) FROM s;
> ERROR 22023: compression of tdigest_median must be at least 10
CREATE MATERIALIZED VIEW v AS SELECT variance(n, -1) FROM s;
> ERROR 22023: ddof of variance must not be negative
>   HINT: Use 0 for a population and 1 for a sample.
CREATE MATERIALIZED VIEW v AS SELECT last_k(n, 0) FROM s;
> ERROR 22023: k of last_k must be at least 1
CREATE MATERIALIZED VIEW v AS SELECT last_k(k, n) FROM s;
> ERROR 0A000: this argument of last_k must be the same for every row
>   AT: n) FROM
CREATE MATERIALIZED VIEW v AS SELECT decayed_sum(n, '1 month') FROM s;
> ERROR 22023: the half-life of decayed_sum must have a fixed length
>   HINT: Use days, as in '30d', rather than months or years.

-- What any query is refused for.
CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM nowhere;
> ERROR 42P01: relation "nowhere" does not exist
>   AT: nowhere;
CREATE MATERIALIZED VIEW v AS SELECT sum(amount) FROM s;
> ERROR 42703: column "amount" does not exist
>   AT: amount) FROM
CREATE MATERIALIZED VIEW v AS SELECT k, n, count(*) FROM s GROUP BY k;
> ERROR 42803: column "s.n" must appear in the GROUP BY clause or be used in an aggregate function
>   AT: n, count(*)
CREATE MATERIALIZED VIEW v AS SELECT sum(count(*)) FROM s;
> ERROR 42803: aggregate function calls cannot be nested
>   AT: count(*)) FROM
CREATE MATERIALIZED VIEW v AS SELECT sum(k) FROM s;
> ERROR 42883: function sum(text) does not exist
>   AT: sum(k) FROM
>   HINT: No function matches the given name and argument types. You might need to add explicit type casts.
CREATE MATERIALIZED VIEW v AS SELECT sum(n), sum(n) OVER LAST '1h' FROM s;
> ERROR 42701: column "sum" specified more than once
>   HINT: Give each column its own name.

SELECT * FROM v;
> ERROR 42P01: relation "v" does not exist
>   AT: v;
