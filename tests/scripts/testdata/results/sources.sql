-- Defining sources. Each is paused before it commits, so nothing connects.
CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n int);
CREATE TABLE t (n int);
CREATE SECRET pw AS 'hidden';
CREATE SOURCE feed INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', group = 'it''s', tls = true,
  sasl_mechanism = 'SCRAM-SHA-512', sasl_username = me, sasl_password = SECRET pw) \;
ALTER SOURCE feed PAUSE;
COMMENT ON SOURCE feed IS 'From the till';
SHOW CREATE SOURCE feed;
> name | create_sql
> feed | CREATE SOURCE feed INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', group = 'it''s', tls = 'true', sasl_mechanism = 'SCRAM-SHA-512', sasl_username = 'me', sasl_password = SECRET pw)
SELECT * FROM lookback.sources;
> name | stream | type | state | lag | lag_unit | rows | rows_rejected | last_error | last_error_at | comment
> feed | s | kafka | paused | NULL | records | 0 | 0 | NULL | NULL | From the till
SELECT view, input FROM lookback.dependencies;
> view | input
> feed | s
SELECT upstream, upstream_kind, downstream, downstream_kind FROM lookback.lineage;
> upstream | upstream_kind | downstream | downstream_kind
> feed | source | s | stream
CREATE SOURCE IF NOT EXISTS feed INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'b');
> NOTICE 42P07: relation "feed" already exists, skipping
> CREATE SOURCE

-- A source is a relation with no rows.
SELECT * FROM feed;
> ERROR 42809: cannot read source "feed"
>   AT: feed;
>   HINT: lookback.sources shows its state.
INSERT INTO feed VALUES (1);
> ERROR 42809: cannot insert into source "feed"
>   HINT: Write to a stream that it reads.
CREATE TABLE feed (n int);
> ERROR 42P07: relation "feed" already exists
DROP SINK feed;
> ERROR 42809: "feed" is not a sink
>   HINT: Use DROP SOURCE to remove a source.
ALTER SINK feed PAUSE;
> ERROR 42809: "feed" is not a sink
>   DETAIL: It is a source.
ALTER SOURCE s PAUSE;
> ERROR 42809: "s" is not a source
>   DETAIL: It is a stream.
ALTER SOURCE IF EXISTS other PAUSE;
> NOTICE 00000: source "other" does not exist, skipping
> ALTER SOURCE

BEGIN;
ALTER SOURCE feed RESUME SKIP LOST;
DROP SOURCE feed;
CREATE SOURCE other INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'b');
SELECT name, state FROM lookback.sources;
> name | state
> other | starting
ROLLBACK;
SELECT name, state FROM lookback.sources;
> name | state
> feed | paused

-- What cannot be defined.
CREATE SOURCE bad INTO t FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a');
> ERROR 42809: "t" is not a stream
>   DETAIL: It is a table.
CREATE SOURCE bad INTO lookback.rejected FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a');
> ERROR 42501: "lookback.rejected" is a system view
CREATE SOURCE bad INTO s FROM PULSAR (topic = 'a');
> ERROR 0A000: a source of type PULSAR is not supported
>   AT: PULSAR (topic
CREATE SOURCE bad INTO s FROM KAFKA (broker = 'kafka.invalid:9092', topic = 'a');
> ERROR 22023: unrecognized option "broker"
>   HINT: The options are: brokers, csv_fields, delimiter, envelope, epoch_unit, fields, format, group, sasl_mechanism, sasl_password, sasl_username, schema_registry, schema_registry_password, schema_registry_username, start, tls, tls_ca, tls_certificate, tls_key, topic.
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092');
> ERROR 22023: option "topic" is required
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid', topic = 'a');
> ERROR 22023: invalid value for option "brokers"
>   HINT: Use host:port, with commas between several.
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:90920', topic = 'a');
> ERROR 22023: invalid value for option "brokers"
>   HINT: Use host:port, with commas between several.
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', topic = 'b');
> ERROR 22023: option "topic" specified more than once
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = SECRET pw);
> ERROR 22023: option "topic" cannot be a SECRET
>   HINT: Its value shows in messages. Write it out.
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', format = 'xml');
> ERROR 22023: invalid value for option "format"
>   HINT: Use one of: json, csv, avro, protobuf.
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', format = 'avro');
> ERROR 22023: format avro needs a schema_registry
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', format = 'csv', delimiter = '');
> ERROR 0A000: COPY delimiter must be a single one-byte character
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', delimiter = ';');
> ERROR 22023: options csv_fields and delimiter are for format csv
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', start = 'today');
> ERROR 22023: invalid value for option "start"
>   HINT: Use 'earliest', 'latest' or an event time such as '2026-03-01 12:00Z'.
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', fields = 'x = y');
> ERROR 42703: option "fields" names column "x", which the stream does not have
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', fields = 'n = _kafka_ts');
> ERROR 42804: column "n" of type integer cannot hold _kafka_ts
>   HINT: Use timestamptz for _kafka_ts, and bigint for the numbers.
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', sasl_mechanism = plain, sasl_username = me, sasl_password = 'written');
> ERROR 22023: option "sasl_password" must be given as a SECRET
>   HINT: Store the value with CREATE SECRET name, and write sasl_password = SECRET name.
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', sasl_mechanism = plain, sasl_username = me, sasl_password = SECRET other);
> ERROR 42704: secret "other" does not exist
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', schema_registry = 'http://me:written@registry.invalid');
> ERROR 22023: invalid value for option "schema_registry"
>   HINT: Use an http or https URL. A login goes in schema_registry_username and schema_registry_password.
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', tls_ca = 'ca.pem');
> ERROR 22023: invalid value for option "tls_ca"
>   HINT: Give the PEM text itself, not the name of a file.
CREATE SOURCE bad INTO s FROM KAFKA (brokers = 'kafka.invalid:9092', topic = 'a', tls_certificate = 'client.pem');
> ERROR 22023: invalid value for option "tls_certificate"
>   HINT: It needs the tls_key that matches it. Give the PEM text itself, not the name of a file.

DROP SECRET pw;
> ERROR 2BP01: cannot drop secret pw because source feed depends on it
>   HINT: CREATE OR REPLACE SECRET changes its value.
DROP STREAM s;
> ERROR 2BP01: cannot drop stream s because other objects depend on it
>   DETAIL: source feed depends on stream s
>   HINT: Use DROP ... CASCADE to drop the dependent objects too.
DROP STREAM s CASCADE;
> NOTICE 00000: drop cascades to source feed
> DROP STREAM
DROP SECRET pw;
SELECT count(*) FROM lookback.sources;
> count
> 0
