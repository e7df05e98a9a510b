-- A grant on lookback.rejected reaches only the rows of streams that the role may read.
CREATE STREAM open (k text KEY, ts timestamptz EVENT TIME);
CREATE STREAM closed (k text KEY, ts timestamptz EVENT TIME);
COPY open FROM STDIN (FORMAT csv, ON_ERROR reject);
< 1,never
> WARNING 01000: stream "open" rejected 1 row(s)
>   HINT: They are in lookback.rejected.
> COPY 0
COPY closed FROM STDIN (FORMAT csv, ON_ERROR reject);
< private,never
> WARNING 01000: stream "closed" rejected 1 row(s)
>   HINT: They are in lookback.rejected.
> COPY 0
CREATE VIEW rejections AS SELECT stream, count(*) FROM lookback.rejected GROUP BY stream;
CREATE USER keeper;
GRANT SELECT, DELETE ON lookback.rejected TO keeper;
GRANT SELECT ON rejections TO keeper;
GRANT INSERT ON closed TO keeper;

\login keeper
SELECT stream, payload FROM lookback.rejected;
> stream | payload
\session main
GRANT SELECT ON open TO keeper;
\login keeper
SELECT stream, payload FROM lookback.rejected;
> stream | payload
> open | 1,never
SELECT payload FROM lookback.rejected WHERE stream = 'closed';
> payload
SELECT payload FROM lookback.rejected WHERE key::integer > 0;
> payload
> 1,never
SELECT r.key FROM (VALUES ('open', now()), ('closed', now())) l (stream, ts) JOIN lookback.rejected r AS OF TIMESTAMP l.ts + interval '1h' USING (stream);
> key
> 1
SELECT key FROM TUMBLE(lookback.rejected, rejected_at, '1h');
> key
> 1
COPY lookback.rejected (key) TO STDOUT;
> 1
> COPY 1
DELETE FROM lookback.rejected RETURNING key;
> key
> 1

-- A view gives what its author put in it.
SELECT * FROM rejections;
> stream | count
> closed | 1
