-- Lineage follows the rows, and a table has a size.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n int);
CREATE TABLE t (k text);
INSERT INTO t VALUES ('a'), ('b');
CREATE MATERIALIZED VIEW m AS SELECT k, sum(n) FROM s GROUP BY k;
CREATE VIEW v AS SELECT * FROM m JOIN t USING (k);
CREATE SINK out FROM m INTO KAFKA (brokers = '127.0.0.1:1', topic = 'a') \;
ALTER SINK out PAUSE;
SELECT upstream, upstream_kind, upstream_version, downstream, downstream_kind FROM lookback.lineage ORDER BY 1, 4;
> upstream | upstream_kind | upstream_version | downstream | downstream_kind
> m | materialized view | 1 | out | sink
> m | materialized view | 1 | v | view
> s | stream | 1 | m | materialized view
> t | table | 1 | v | view
SELECT name, temporary, stored_rows, bytes > 0 AS sized, pg_table_size('t') > 0 AS sized_too FROM lookback.tables;
> name | temporary | stored_rows | sized | sized_too
> t | f | 2 | t | t
