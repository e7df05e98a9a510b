-- PostgreSQL 17's catalog tables, with its OIDs. Go code supplies the rows. A column that it leaves out has its
-- DEFAULT or, with none, false, 0 or the empty "char"; for other types, NULL.
-- Expression trees are held as SQL text, aclitem as text, xid as oid, and proargtypes as the text of an oidvector.
-- The other vectors are arrays, and all in empty tables.

CREATE TABLE pg_catalog.pg_namespace (oid oid, nspname name, nspowner oid DEFAULT 10, nspacl text[]) WITH (oid = 2615);

CREATE TABLE pg_catalog.pg_class (
  oid oid, relname name, relnamespace oid, reltype oid, reloftype oid, relowner oid DEFAULT 10, relam oid, relfilenode oid,
  reltablespace oid, relpages int4, reltuples float4 DEFAULT '-1', relallvisible int4, reltoastrelid oid, relhasindex bool,
  relisshared bool, relpersistence "char" DEFAULT 'p', relkind "char", relnatts int2, relchecks int2, relhasrules bool,
  relhastriggers bool, relhassubclass bool, relrowsecurity bool, relforcerowsecurity bool, relispopulated bool DEFAULT true,
  relreplident "char" DEFAULT 'd', relispartition bool, relrewrite oid, relfrozenxid oid, relminmxid oid, relacl text[],
  reloptions text[], relpartbound text
) WITH (oid = 1259);

CREATE TABLE pg_catalog.pg_attribute (
  attrelid oid, attname name, atttypid oid, attlen int2, attnum int2, attcacheoff int4 DEFAULT '-1', atttypmod int4,
  attndims int2, attbyval bool, attalign "char", attstorage "char", attcompression "char", attnotnull bool, atthasdef bool,
  atthasmissing bool, attidentity "char", attgenerated "char", attisdropped bool, attislocal bool DEFAULT true,
  attinhcount int2, attcollation oid, attstattarget int2 DEFAULT NULL, attacl text[], attoptions text[], attfdwoptions text[],
  attmissingval text[]
) WITH (oid = 1249);

CREATE TABLE pg_catalog.pg_attrdef (oid oid, adrelid oid, adnum int2, adbin text) WITH (oid = 2604);

CREATE TABLE pg_catalog.pg_constraint (
  oid oid, conname name, connamespace oid, contype "char" DEFAULT 'c', condeferrable bool, condeferred bool,
  convalidated bool DEFAULT true, conrelid oid, contypid oid, conindid oid, conparentid oid, confrelid oid,
  confupdtype "char" DEFAULT ' ', confdeltype "char" DEFAULT ' ', confmatchtype "char" DEFAULT ' ', conislocal bool DEFAULT true,
  coninhcount int2, connoinherit bool, conkey int2[], confkey int2[], conpfeqop oid[], conppeqop oid[], conffeqop oid[],
  confdelsetcols int2[], conexclop oid[], conbin text
) WITH (oid = 2606);

CREATE TABLE pg_catalog.pg_description (objoid oid, classoid oid DEFAULT 1259, objsubid int4, description text) WITH (oid = 2609);

CREATE TABLE pg_catalog.pg_type (
  oid oid, typname name, typnamespace oid DEFAULT 11, typowner oid DEFAULT 10, typlen int2, typbyval bool, typtype "char",
  typcategory "char", typispreferred bool, typisdefined bool DEFAULT true, typdelim "char" DEFAULT ',', typrelid oid,
  typsubscript regproc, typelem oid, typarray oid, typinput regproc, typoutput regproc, typreceive regproc, typsend regproc,
  typmodin regproc, typmodout regproc, typanalyze regproc, typalign "char", typstorage "char", typnotnull bool, typbasetype oid,
  typtypmod int4 DEFAULT '-1', typndims int4, typcollation oid, typdefaultbin text, typdefault text, typacl text[]
) WITH (oid = 1247);

CREATE TABLE pg_catalog.pg_proc (
  oid oid, proname name, pronamespace oid DEFAULT 11, proowner oid DEFAULT 10, prolang oid DEFAULT 12, procost float4 DEFAULT 1,
  prorows float4, provariadic oid, prosupport regproc, prokind "char", prosecdef bool, proleakproof bool, proisstrict bool,
  proretset bool, provolatile "char", proparallel "char" DEFAULT 's', pronargs int2, pronargdefaults int2, prorettype oid,
  proargtypes text, proallargtypes oid[], proargmodes "char"[], proargnames text[], proargdefaults text, protrftypes oid[],
  prosrc text, probin text, prosqlbody text, proconfig text[], proacl text[]
) WITH (oid = 1255);

CREATE TABLE pg_catalog.pg_database (
  oid oid DEFAULT 5, datname name, datdba oid DEFAULT 10, encoding int4 DEFAULT 6, datlocprovider "char" DEFAULT 'c',
  datistemplate bool, datallowconn bool DEFAULT true, dathasloginevt bool, datconnlimit int4 DEFAULT '-1', datfrozenxid oid,
  datminmxid oid, dattablespace oid DEFAULT 1663, datcollate text DEFAULT 'C', datctype text DEFAULT 'C.UTF-8', datlocale text,
  daticurules text, datcollversion text, datacl text[],
  -- The name that psql 15 and 16 ask for.
  daticulocale text
) WITH (oid = 1262);

CREATE TABLE pg_catalog.pg_roles (
  rolname name, rolsuper bool, rolinherit bool DEFAULT true, rolcreaterole bool, rolcreatedb bool, rolcanlogin bool,
  rolreplication bool, rolconnlimit int4 DEFAULT '-1', rolpassword text DEFAULT '********', rolvaliduntil timestamptz,
  rolbypassrls bool, rolconfig text[], oid oid
) WITH (oid = 12000);

CREATE TABLE pg_catalog.pg_auth_members (
  oid oid, roleid oid, member oid, grantor oid DEFAULT 10, admin_option bool, inherit_option bool DEFAULT true, set_option bool
) WITH (oid = 1261);

CREATE TABLE pg_catalog.pg_settings (
  name text, setting text, unit text, category text, short_desc text, extra_desc text, context text, vartype text DEFAULT 'string',
  source text, min_val text, max_val text, enumvals text[], boot_val text, reset_val text, sourcefile text,
  sourceline int4 DEFAULT NULL, pending_restart bool
) WITH (oid = 12104);

CREATE TABLE pg_catalog.pg_am (oid oid, amname name, amhandler regproc, amtype "char" DEFAULT 't') WITH (oid = 2601);

CREATE TABLE pg_catalog.pg_collation (
  oid oid, collname name, collnamespace oid DEFAULT 11, collowner oid DEFAULT 10, collprovider "char",
  collisdeterministic bool DEFAULT true, collencoding int4 DEFAULT '-1', collcollate text, collctype text, colllocale text,
  collicurules text, collversion text
) WITH (oid = 3456);

CREATE TABLE pg_catalog.pg_tablespace (oid oid, spcname name, spcowner oid DEFAULT 10, spcacl text[], spcoptions text[]) WITH (oid = 1213);

CREATE TABLE pg_catalog.pg_language (oid oid, lanname name, lanowner oid DEFAULT 10, lanispl bool, lanpltrusted bool, lanacl text[]) WITH (oid = 2612);

CREATE TABLE pg_catalog.pg_get_keywords (word text) WITH (oid = 1686);

-- Lookback has none of the things below, so these tables are empty.

CREATE TABLE pg_catalog.pg_index (
  indexrelid oid, indrelid oid, indnatts int2, indnkeyatts int2, indisunique bool, indnullsnotdistinct bool, indisprimary bool,
  indisexclusion bool, indimmediate bool, indisclustered bool, indisvalid bool, indcheckxmin bool, indisready bool, indislive bool,
  indisreplident bool, indkey int2[], indcollation oid[], indclass oid[], indoption int2[], indexprs text, indpred text
) WITH (oid = 2610);

CREATE TABLE pg_catalog.pg_opclass (
  oid oid, opcmethod oid, opcname name, opcnamespace oid, opcowner oid, opcfamily oid, opcintype oid, opcdefault bool, opckeytype oid
) WITH (oid = 2616);

CREATE TABLE pg_catalog.pg_inherits (inhrelid oid, inhparent oid, inhseqno int4, inhdetachpending bool) WITH (oid = 2611);

CREATE TABLE pg_catalog.pg_partitioned_table (
  partrelid oid, partstrat "char", partnatts int2, partdefid oid, partattrs int2[], partclass oid[], partcollation oid[], partexprs text
) WITH (oid = 3350);

CREATE TABLE pg_catalog.pg_policy (
  oid oid, polname name, polrelid oid, polcmd "char", polpermissive bool, polroles oid[], polqual text, polwithcheck text
) WITH (oid = 3256);

CREATE TABLE pg_catalog.pg_statistic_ext (
  oid oid, stxrelid oid, stxname name, stxnamespace oid, stxowner oid, stxkeys int2[], stxstattarget int2, stxkind "char"[], stxexprs text
) WITH (oid = 3381);

CREATE TABLE pg_catalog.pg_publication (
  oid oid, pubname name, pubowner oid, puballtables bool, pubinsert bool, pubupdate bool, pubdelete bool, pubtruncate bool, pubviaroot bool
) WITH (oid = 6104);

CREATE TABLE pg_catalog.pg_publication_namespace (oid oid, pnpubid oid, pnnspid oid) WITH (oid = 6237);

CREATE TABLE pg_catalog.pg_publication_rel (oid oid, prpubid oid, prrelid oid, prqual text, prattrs int2[]) WITH (oid = 6106);

CREATE TABLE pg_catalog.pg_rewrite (
  oid oid, rulename name, ev_class oid, ev_type "char", ev_enabled "char", is_instead bool, ev_qual text, ev_action text
) WITH (oid = 2618);

CREATE TABLE pg_catalog.pg_trigger (
  oid oid, tgrelid oid, tgparentid oid, tgname name, tgfoid oid, tgtype int2, tgenabled "char", tgisinternal bool, tgconstrrelid oid,
  tgconstrindid oid, tgconstraint oid, tgdeferrable bool, tginitdeferred bool, tgnargs int2, tgattr int2[], tgargs bytea, tgqual text,
  tgoldtable name, tgnewtable name
) WITH (oid = 2620);

CREATE TABLE pg_catalog.pg_depend (
  classid oid, objid oid, objsubid int4, refclassid oid, refobjid oid, refobjsubid int4, deptype "char"
) WITH (oid = 2608);

CREATE TABLE pg_catalog.pg_sequence (
  seqrelid oid, seqtypid oid, seqstart int8, seqincrement int8, seqmax int8, seqmin int8, seqcache int8, seqcycle bool
) WITH (oid = 2224);

CREATE TABLE pg_catalog.pg_enum (oid oid, enumtypid oid, enumsortorder float4, enumlabel name) WITH (oid = 3501);

CREATE TABLE pg_catalog.pg_range (
  rngtypid oid, rngsubtype oid, rngmultitypid oid, rngcollation oid, rngsubopc oid, rngcanonical regproc, rngsubdiff regproc
) WITH (oid = 3541);

CREATE TABLE pg_catalog.pg_extension (
  oid oid, extname name, extowner oid, extnamespace oid, extrelocatable bool, extversion text, extconfig oid[], extcondition text[]
) WITH (oid = 3079);

CREATE TABLE pg_catalog.pg_available_extensions (name name, default_version text, comment text) WITH (oid = 12081);

CREATE TABLE pg_catalog.pg_foreign_table (ftrelid oid, ftserver oid, ftoptions text[]) WITH (oid = 3118);

CREATE TABLE pg_catalog.pg_foreign_server (
  oid oid, srvname name, srvowner oid, srvfdw oid, srvtype text, srvversion text, srvacl text[], srvoptions text[]
) WITH (oid = 1417);

CREATE TABLE pg_catalog.pg_shdescription (objoid oid, classoid oid, description text) WITH (oid = 2396);

CREATE TABLE pg_catalog.pg_default_acl (oid oid, defaclrole oid, defaclnamespace oid, defaclobjtype "char", defaclacl text[]) WITH (oid = 826);

CREATE TABLE pg_catalog.pg_db_role_setting (setdatabase oid, setrole oid, setconfig text[]) WITH (oid = 2964);
