-- The views of pg_catalog and information_schema. Every name is qualified, so that no user's relation can stand in for one.

CREATE VIEW pg_catalog.pg_tables WITH (oid = 12033) AS
SELECT n.nspname AS schemaname, c.relname AS tablename, pg_get_userbyid(c.relowner) AS tableowner, NULL::name AS tablespace,
       c.relhasindex AS hasindexes, c.relhasrules AS hasrules, c.relhastriggers AS hastriggers, c.relrowsecurity AS rowsecurity
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind = 'r';

CREATE VIEW pg_catalog.pg_views WITH (oid = 12028) AS
SELECT n.nspname AS schemaname, c.relname AS viewname, pg_get_userbyid(c.relowner) AS viewowner, pg_get_viewdef(c.oid) AS definition
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind = 'v';

CREATE VIEW pg_catalog.pg_matviews WITH (oid = 12038) AS
SELECT n.nspname AS schemaname, c.relname AS matviewname, pg_get_userbyid(c.relowner) AS matviewowner, NULL::name AS tablespace,
       c.relhasindex AS hasindexes, c.relispopulated AS ispopulated, pg_get_viewdef(c.oid) AS definition
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind = 'm';

CREATE VIEW pg_catalog.pg_user WITH (oid = 12014) AS
SELECT rolname AS usename, oid AS usesysid, rolcreatedb AS usecreatedb, rolsuper AS usesuper, rolreplication AS userepl,
       rolbypassrls AS usebypassrls, rolpassword AS passwd, rolvaliduntil AS valuntil, rolconfig AS useconfig
FROM pg_catalog.pg_roles WHERE rolcanlogin;

CREATE VIEW pg_catalog.pg_stat_activity WITH (oid = 12226) AS
SELECT database::name AS datname, pid, user_name::name AS usename, connected_at AS backend_start, transaction_started_at AS xact_start,
       query_started_at AS query_start, state, query, 'client backend' AS backend_type
FROM lookback.activity;

CREATE VIEW information_schema.schemata WITH (oid = 13001) AS
SELECT current_database()::name AS catalog_name, nspname AS schema_name, pg_get_userbyid(nspowner) AS schema_owner,
       NULL::name AS default_character_set_catalog, NULL::name AS default_character_set_schema,
       NULL::name AS default_character_set_name, NULL::varchar AS sql_path
FROM pg_catalog.pg_namespace;

-- PostgreSQL leaves materialized views out of the next three. They are what Lookback is read for, so here they count as views.

CREATE VIEW information_schema.tables WITH (oid = 13002) AS
SELECT current_database()::name AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
       CASE WHEN c.relpersistence = 't' THEN 'LOCAL TEMPORARY' WHEN c.relkind = 'r' THEN 'BASE TABLE' ELSE 'VIEW' END::varchar AS table_type,
       NULL::name AS self_referencing_column_name, NULL::varchar AS reference_generation,
       NULL::name AS user_defined_type_catalog, NULL::name AS user_defined_type_schema, NULL::name AS user_defined_type_name,
       CASE WHEN c.relkind = 'r' AND c.oid >= 16384 THEN 'YES' ELSE 'NO' END::varchar AS is_insertable_into,
       'NO'::varchar AS is_typed, NULL::varchar AS commit_action
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace;

CREATE VIEW information_schema.views WITH (oid = 13003) AS
SELECT current_database()::name AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
       pg_get_viewdef(c.oid)::varchar AS view_definition, 'NONE'::varchar AS check_option, 'NO'::varchar AS is_updatable,
       'NO'::varchar AS is_insertable_into, 'NO'::varchar AS is_trigger_updatable, 'NO'::varchar AS is_trigger_deletable,
       'NO'::varchar AS is_trigger_insertable_into
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('v', 'm');

CREATE VIEW information_schema.columns WITH (oid = 13004) AS
SELECT current_database()::name AS table_catalog, n.nspname AS table_schema, c.relname AS table_name, a.attname AS column_name,
       a.attnum::int4 AS ordinal_position, d.adbin::varchar AS column_default,
       CASE WHEN a.attnotnull THEN 'NO' ELSE 'YES' END::varchar AS is_nullable,
       CASE WHEN t.typcategory = 'A' THEN 'ARRAY' ELSE format_type(t.oid, NULL) END::varchar AS data_type,
       CASE WHEN t.typname = 'varchar' THEN nullif(a.atttypmod, -1) - 4 END AS character_maximum_length,
       CASE WHEN t.typname IN ('text', 'varchar') THEN coalesce(4 * (nullif(a.atttypmod, -1) - 4), 1 << 30) END AS character_octet_length,
       CASE t.typname WHEN 'int2' THEN 16 WHEN 'int4' THEN 32 WHEN 'int8' THEN 64 WHEN 'float4' THEN 24 WHEN 'float8' THEN 53
            WHEN 'numeric' THEN (nullif(a.atttypmod, -1) - 4) >> 16 END AS numeric_precision,
       CASE WHEN t.typname IN ('int2', 'int4', 'int8', 'float4', 'float8') THEN 2 WHEN t.typname = 'numeric' THEN 10 END AS numeric_precision_radix,
       CASE WHEN t.typname IN ('int2', 'int4', 'int8') THEN 0 WHEN t.typname = 'numeric' THEN (nullif(a.atttypmod, -1) - 4) & 65535 END AS numeric_scale,
       CASE WHEN t.typname = 'date' THEN 0 WHEN t.typcategory IN ('D', 'T') THEN coalesce(nullif(a.atttypmod, -1) & 65535, 6) END AS datetime_precision,
       NULL::varchar AS interval_type, NULL::int4 AS interval_precision,
       NULL::name AS character_set_catalog, NULL::name AS character_set_schema, NULL::name AS character_set_name,
       NULL::name AS collation_catalog, NULL::name AS collation_schema, NULL::name AS collation_name,
       NULL::name AS domain_catalog, NULL::name AS domain_schema, NULL::name AS domain_name,
       current_database()::name AS udt_catalog, 'pg_catalog'::name AS udt_schema, t.typname AS udt_name,
       NULL::name AS scope_catalog, NULL::name AS scope_schema, NULL::name AS scope_name, NULL::int4 AS maximum_cardinality,
       a.attnum::name AS dtd_identifier, 'NO'::varchar AS is_self_referencing, 'NO'::varchar AS is_identity,
       NULL::varchar AS identity_generation, NULL::varchar AS identity_start, NULL::varchar AS identity_increment,
       NULL::varchar AS identity_maximum, NULL::varchar AS identity_minimum, 'NO'::varchar AS identity_cycle,
       'NEVER'::varchar AS is_generated, NULL::varchar AS generation_expression,
       CASE WHEN c.relkind = 'r' AND c.oid >= 16384 THEN 'YES' ELSE 'NO' END::varchar AS is_updatable
FROM pg_catalog.pg_attribute a
JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_catalog.pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum;

CREATE VIEW information_schema.table_constraints WITH (oid = 13005) AS
SELECT current_database()::name AS constraint_catalog, n.nspname AS constraint_schema, k.conname AS constraint_name,
       current_database()::name AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
       'CHECK'::varchar AS constraint_type, 'NO'::varchar AS is_deferrable, 'NO'::varchar AS initially_deferred,
       'YES'::varchar AS enforced, NULL::varchar AS nulls_distinct
FROM pg_catalog.pg_constraint k
JOIN pg_catalog.pg_class c ON c.oid = k.conrelid
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace;

CREATE VIEW information_schema.check_constraints WITH (oid = 13006) AS
SELECT current_database()::name AS constraint_catalog, n.nspname AS constraint_schema, k.conname AS constraint_name,
       ('(' || k.conbin || ')')::varchar AS check_clause
FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_namespace n ON n.oid = k.connamespace;

-- Lookback has no indexes, keys, sequences or routines of a user's, so these are empty.

CREATE TABLE pg_catalog.pg_indexes (schemaname name, tablename name, indexname name, tablespace name, indexdef text) WITH (oid = 12043);

CREATE TABLE information_schema.key_column_usage (
  constraint_catalog name, constraint_schema name, constraint_name name, table_catalog name, table_schema name, table_name name,
  column_name name, ordinal_position int4, position_in_unique_constraint int4
) WITH (oid = 13007);

CREATE TABLE information_schema.referential_constraints (
  constraint_catalog name, constraint_schema name, constraint_name name, unique_constraint_catalog name,
  unique_constraint_schema name, unique_constraint_name name, match_option varchar, update_rule varchar, delete_rule varchar
) WITH (oid = 13008);

CREATE TABLE information_schema.sequences (
  sequence_catalog name, sequence_schema name, sequence_name name, data_type varchar, start_value varchar, minimum_value varchar,
  maximum_value varchar, increment varchar, cycle_option varchar
) WITH (oid = 13009);
