-- An event time with no zone is read as UTC, so it can say when a view is joined.
CREATE STREAM spent (k text KEY, ts timestamptz EVENT TIME, n int);
CREATE STREAM asked (k text KEY, at timestamp EVENT TIME);
CREATE MATERIALIZED VIEW totals AS SELECT k, sum(n) AS total FROM spent GROUP BY k;
SET TIME ZONE 'Asia/Tokyo';
CREATE MATERIALIZED VIEW answers AS SELECT k, at, total FROM asked LEFT JOIN totals AS OF TIMESTAMP asked.at USING (k);
CREATE MATERIALIZED VIEW earlier AS SELECT k, at, total FROM asked LEFT JOIN totals AS OF TIMESTAMP asked.at - interval '1h' USING (k);
INSERT INTO asked VALUES ('a', '2026-03-01 09:30'), ('a', '2026-03-01 10:00');
> INSERT 0 2
INSERT INTO spent VALUES ('a', '2026-03-01 09:00Z', 1), ('a', '2026-03-01 10:00Z', 10), ('a', '2026-03-01 10:01Z', 100);
> INSERT 0 3
SELECT at, a.total, e.total FROM answers a JOIN earlier e USING (k, at) ORDER BY at;
> at | total | total
> 2026-03-01 09:30:00 | 1 | NULL
> 2026-03-01 10:00:00 | 11 | 1
CREATE MATERIALIZED VIEW refused AS SELECT total FROM asked JOIN totals AS OF TIMESTAMP asked.at AT TIME ZONE 'America/Lima' USING (k);
> ERROR 0A000: a materialized view cannot be kept up to date with a view joined at any time but the left row's, or a fixed length before it
>   HINT: Write JOIN totals AS OF TIMESTAMP e.ts.
