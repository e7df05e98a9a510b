-- Each line must give the same rows, or fail with the same error, in both servers.
SELECT relname, relkind, relnatts, relchecks, relpersistence, relreplident, relispopulated FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1
SELECT attrelid::regclass::text, attname, attnum, atttypid, atttypid::regtype, format_type(atttypid, atttypmod), attlen, atttypmod, attndims, attbyval, attalign, attstorage, attnotnull, atthasdef, attcollation FROM pg_attribute WHERE attrelid IN ('events'::regclass, 'df'::regclass, 'v'::regclass, 'mv'::regclass) AND attnum > 0 ORDER BY 1, attnum
SELECT oid, typname, typlen, typbyval, typtype, typcategory, typispreferred, typdelim, typarray, typalign, typstorage, typcollation FROM pg_type WHERE oid IN (SELECT atttypid FROM pg_attribute WHERE attrelid IN ('events'::regclass, 'df'::regclass) AND attnum > 0) OR typname IN ('regclass', '_regtype', 'void', 'record', 'unknown', '_int2', '_interval') ORDER BY 1
SELECT oid, relname, relkind FROM pg_class WHERE relname IN ('pg_class', 'pg_type', 'pg_attribute', 'pg_namespace', 'pg_constraint', 'pg_proc') ORDER BY 1
SELECT * FROM information_schema.tables WHERE table_name IN ('events', 'df', 'Odd name') ORDER BY table_name
SELECT table_name, column_name, ordinal_position, column_default, is_nullable, data_type, character_maximum_length, character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision, udt_schema, udt_name, dtd_identifier, is_identity, is_generated, is_updatable FROM information_schema.columns WHERE table_name IN ('events', 'df', 'v') ORDER BY 1, 3
SELECT table_name, check_option, is_updatable FROM information_schema.views WHERE table_name = 'v'
SELECT table_name, constraint_type, check_clause FROM information_schema.table_constraints JOIN information_schema.check_constraints USING (constraint_name) WHERE constraint_name = 'positive'
SELECT catalog_name, schema_name FROM information_schema.schemata WHERE schema_name IN ('public', 'pg_catalog', 'information_schema') ORDER BY 2
SELECT * FROM pg_tables WHERE schemaname = 'public' ORDER BY tablename
SELECT schemaname, viewname, viewowner FROM pg_views WHERE schemaname = 'public'
SELECT schemaname, matviewname, matviewowner, ispopulated FROM pg_matviews
SELECT usename, usesysid, usesuper FROM pg_user
SELECT pg_get_constraintdef(oid), pg_get_constraintdef(oid, true) FROM pg_constraint WHERE conname = 'positive'
SELECT obj_description('events'::regclass), obj_description('mv'::regclass, 'pg_class'), obj_description('mv'::regclass, 'pg_type'), col_description('events'::regclass, 3), col_description('events'::regclass, 99)
SELECT 'public.EVENTS'::regclass, '"Odd name"'::regclass, 'pg_catalog.pg_class'::regclass, 'information_schema.tables'::regclass, 1259::regclass, '1259'::regclass, 0::regclass, 4000000000::regclass, 'pg_class'::regclass::oid, 'pg_type'::regclass::int4
SELECT '{events,mv}'::regclass[], ARRAY['int'::regtype, 'text[]'::regtype], 'timestamp with time zone'::regtype, 'varchar(3)'::regtype, current_user::regrole, 'pg_catalog'::regnamespace::oid, 'array_in'::regproc::oid
SELECT to_regclass('events'), to_regclass('nothing'), to_regclass('nowhere.events'), to_regtype('int8'), to_regtype('nothing'), to_regnamespace('nowhere'), to_regrole('nobody')
SELECT t FROM unnest(ARRAY['varchar'::regtype, 'bool', 'int8', 'text']) t ORDER BY t
SELECT 'nothing'::regclass
SELECT 'a b'::regclass
SELECT 'nothing'::regtype
SELECT 'nowhere'::regnamespace
SELECT 'nobody'::regrole
SELECT (-1)::int8::regclass
SELECT format_type(1043, 9), format_type(1231, 655366), format_type(1184, 2), format_type(23, NULL), format_type(NULL, 1), format_type(0, -1), format_type(99999, -1), format_type(2283, -1)
SELECT pg_table_is_visible('events'::regclass), pg_table_is_visible('information_schema.tables'::regclass), pg_table_is_visible(1), pg_type_is_visible(23), pg_type_is_visible(1), pg_get_viewdef('events'::regclass), pg_get_userbyid(10), pg_get_userbyid(1)
SELECT current_schemas(true), current_schemas(false), pg_my_temp_schema(), pg_is_in_recovery(), pg_encoding_to_char(6), pg_sleep(0.001), pg_sleep(-1)
SELECT has_table_privilege('events', 'select'), has_table_privilege(current_user, 'events', 'INSERT, truncate'), has_schema_privilege('public', 'usage'), has_database_privilege(current_database(), 'connect')
SELECT has_table_privilege('events', 'fly')
SELECT set_config('app.tenant', 'a', false), current_setting('app.tenant'), set_config('TimeZone', 'asia/tokyo', true)
SELECT current_setting('app.tenant'), current_setting('TimeZone')
SELECT set_config('nothing', '1', false)
SELECT name, setting FROM pg_settings WHERE name IN ('max_index_keys', 'standard_conforming_strings', 'application_name') ORDER BY 1
SELECT k, (k).x, (k).n FROM (SELECT information_schema._pg_expandarray('{7,5}'::int2[]) AS k) s
SELECT proname, prokind, pg_get_function_arguments(oid), pg_get_function_result(oid), prorettype, proargtypes, pronargs FROM pg_proc WHERE proname IN ('initcap', 'bool_or', 'version') ORDER BY 1
SELECT repeat('é', 40)::name, 'view'::"char", ''::"char", 'a'::name = 'a'::varchar, max(oid) FROM pg_type WHERE oid < 20
SELECT pg_typeof(1), pg_typeof(1) = 'integer'::regtype, pg_typeof(oid::regclass), pg_typeof(relkind), pg_typeof(relname) FROM pg_class LIMIT 1
SELECT datname, usename, state, backend_type FROM pg_stat_activity WHERE pid = pg_backend_pid()
SELECT word FROM pg_get_keywords() WHERE word IN ('select', 'lateral', 'payments') ORDER BY 1
INSERT INTO df (o, p, q) VALUES ('pg_class'::regclass, 'a', 'b') RETURNING o::regclass, p, q
CREATE INDEX ON df (nothing)
CREATE TEMPORARY TABLE events (t integer)
SELECT relname, relpersistence, pg_table_is_visible(oid), relnamespace = pg_my_temp_schema() FROM pg_class WHERE relname = 'events' ORDER BY 2
SELECT 'public.events'::regclass, 'pg_temp.events'::regclass
DROP TABLE events
