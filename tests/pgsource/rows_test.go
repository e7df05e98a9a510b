package pgsource_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

func TestChangesBecomeEvents(t *testing.T) {
	p := newPair(t)
	p.there(createTable + "INSERT INTO t VALUES (1, 'a'), (2, NULL), (3, '')")
	p.here(createStream)
	p.follow("")
	for _, change := range []string{
		"INSERT INTO t VALUES (4, '')", "UPDATE t SET v = 'b' WHERE id = 1", "BEGIN; INSERT INTO t VALUES (9, 'undone'); ROLLBACK",
		"DELETE FROM t WHERE id = 2", "UPDATE t SET id = 5 WHERE id = 1", "TRUNCATE t", "INSERT INTO t VALUES (6, NULL)",
	} {
		p.there(change)
	}
	p.await("snapshot|1|a\nsnapshot|2|NULL\nsnapshot|3|\ninsert|4|\nupdate|1|b\ndelete|2|NULL\ndelete|1|NULL\nupdate|5|b\ninsert|6|NULL", events)
	p.here("CREATE MATERIALIZED VIEW alive AS SELECT id FROM s GROUP BY id HAVING last(_postgres_op) <> 'delete'")
	p.await("3\n4\n5\n6", "SELECT id FROM alive ORDER BY id")
	harness.Expect(p, p.down, "TRUNCATE is not an event: the stream keeps its rows", "SELECT reason FROM lookback.rejected")
}

func TestDeletesAreIgnoredWithoutTheOpColumn(t *testing.T) {
	p := newPair(t)
	p.there("CREATE TABLE t (id int PRIMARY KEY, ts timestamptz, unused int); INSERT INTO t VALUES (1, '2020-01-01Z')")
	p.here("CREATE STREAM s (ts timestamptz EVENT TIME, id bigint KEY, origin text DEFAULT 'crm', later int DEFAULT NULL)")
	p.follow(", snapshot = false")
	p.there("DELETE FROM t; INSERT INTO t VALUES (2, '2020-01-02Z')")
	p.await("2020-01-02 00:00:00+00|2|crm|NULL", "SELECT * FROM s")
	harness.Expect(p, p.down, "0", "SELECT count(*) FROM lookback.rejected")
}

func TestEveryTypeSurvivesHostileSettings(t *testing.T) {
	p := newPair(t)
	var here, there, first, second []string
	for i, c := range [][4]string{
		{"boolean", "", "true", "false"},
		{"smallint", "", "-32768", "32767"},
		{"integer", "", "-2147483648", "0"},
		{"bigint", "", "9223372036854775807", "-1"},
		{"real", "", "1.2345678", "NaN"},
		{"double precision", "", "0.30000000000000004", "-Infinity"},
		{"numeric", "", "123456789012345678901234567890.000000001", "NaN"},
		{"numeric(6,2)", "", "1.5", "-9999.99"},
		{"text", "", "tab\there \\N \"é😀\"\nline", ""},
		{"varchar(3)", "", "abc", " "},
		{"uuid", "", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "00000000-0000-0000-0000-000000000000"},
		{"bytea", "", `\x00ff5c`, ""},
		{"date", "", "2026-03-04", "0044-03-15 BC"},
		{"timestamp", "", "2026-03-04 05:06:07.000008", "infinity"},
		{"timestamptz", "", "2026-03-04 05:06:07.8+05:30", "1800-01-01 00:00Z"},
		{"interval", "", "-1 year +2 days -03:04:05.6", "-1 day -1 hour"},
		{"json", "", `{"b": 1,  "a": [1.0]}`, "null"},
		{"jsonb", "", `{"b": 1e2, "a": "\u00e9"}`, "[]"},
		{"integer[]", "", "{1,NULL,3}", "{}"},
		{"text[]", "", `{"a,b","NULL",NULL,"\"",""}`, "{x}"},
		{"timestamptz[]", "", `{"2026-03-04 05:06Z"}`, "{-infinity}"},
		{"double precision[]", "", "{0.1,1e-320}", "{NaN}"},
		{"text", "mood", "glad", "sad"},
		{"text[]", "mood[]", "{sad,glad}", "{}"},
		{"integer", "positive", "7", "8"},
		{"text", "inet", "10.0.0.1/8", "::1"},
		{"text", "int4range", "[1,5)", "empty"},
	} {
		name := "c" + strings.Repeat("x", i)
		here, there = append(here, name+" "+c[0]), append(there, name+" "+cmp.Or(c[1], c[0]))
		first, second = append(first, "'"+c[2]+"'"), append(second, "'"+c[3]+"'")
	}
	insert := func(from string) {
		p.there("INSERT INTO t VALUES (" + from + ", now(), " + strings.Join(first, ",") + "), (" + from + " + 1, now(), " + strings.Join(second, ",") + ");" +
			"INSERT INTO t VALUES (" + from + " + 2, now())")
	}
	p.there("CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN positive AS int CHECK (VALUE > 0);" +
		"CREATE TABLE t (id int PRIMARY KEY, ts timestamptz, " + strings.Join(there, ",") + ")")
	for _, setting := range []string{
		"DateStyle = 'SQL, DMY'", "IntervalStyle = sql_standard", "TimeZone = 'Asia/Kolkata'", "extra_float_digits = -5", "bytea_output = escape",
		"client_encoding = LATIN1", "standard_conforming_strings = off", "idle_in_transaction_session_timeout = 1",
	} {
		p.there("ALTER DATABASE " + p.up.Config().Database + " SET " + setting)
	}
	insert("1")
	p.here("CREATE STREAM s (id int KEY, ts timestamptz EVENT TIME, " + strings.Join(here, ",") + ")")
	p.follow("")
	insert("11")
	p.await("6|0", "SELECT rows, rows_rejected FROM lookback.sources")
	harness.Expect(p, p.down, harness.Text(t, p.up, "SELECT * FROM t ORDER BY id"), "SELECT * FROM s ORDER BY id")
}

func TestUnchangedLargeValues(t *testing.T) {
	p := newPair(t)
	p.there(`CREATE TABLE t (id int PRIMARY KEY, n int, v text, unused text); ALTER TABLE t ALTER v SET STORAGE EXTERNAL, ALTER unused SET STORAGE EXTERNAL;
		INSERT INTO t VALUES (1, 0, repeat('x', 100000), NULL), (2, 0, 'small', repeat('y', 100000))`)
	p.here("CREATE STREAM s (id int KEY, _postgres_ts timestamptz EVENT TIME, n int, v text)")
	p.follow("")
	p.there("UPDATE t SET n = 1")
	p.there("ALTER TABLE t REPLICA IDENTITY FULL; UPDATE t SET n = 2")
	p.await("1|0|100000\n1|2|100000\n2|0|5\n2|1|5\n2|2|5", "SELECT id, n, length(v) FROM s ORDER BY 1, 2")
	harness.Expect(p, p.down, "1|1|t", "SELECT key, payload::jsonb ->> 'n', reason LIKE 'column v:%REPLICA IDENTITY FULL' FROM lookback.rejected")
}

func TestBadRowsAreRejectedAndTheRestFlow(t *testing.T) {
	p := newPair(t)
	const rows = "INSERT INTO t SELECT coalesce((SELECT max(id) FROM t), 0) + n, v FROM unnest('{1,x,-1,0,NULL,2}'::text[]) WITH ORDINALITY u (v, n)"
	p.there(createTable + rows)
	p.here(`CREATE STREAM s (id int KEY, _postgres_ts timestamptz EVENT TIME, v int NOT NULL CHECK (v >= 0));
		CREATE MATERIALIZED VIEW inverse AS SELECT id, sum(1 / v) FROM s GROUP BY id`)
	p.follow("")
	p.there(rows)
	p.await("1|1\n6|2\n7|1\n12|2", "SELECT id, v FROM s ORDER BY id")
	harness.Expect(p, p.down, "2|x|t\n3|-1|t\n4|0|t\n5|NULL|t\n8|x|f\n9|-1|f\n10|0|f\n11|NULL|f",
		"SELECT key::int, payload::jsonb ->> 'v', origin = 'postgres table t, snapshot' FROM lookback.rejected ORDER BY 1")
}

func TestSchemaChanges(t *testing.T) {
	p := newPair(t)
	p.there(createTable)
	p.here("CREATE STREAM s (id int KEY, _postgres_ts timestamptz EVENT TIME, v text)")
	p.follow("")
	p.pause()
	p.there("INSERT INTO t VALUES (1, 'a'); ALTER TABLE t ADD extra int; INSERT INTO t VALUES (2, 'b', 20)")
	p.there("ALTER TABLE t ALTER v TYPE varchar(9), ALTER id TYPE bigint; INSERT INTO t VALUES (3, 'c', 30)")
	p.there("ALTER TABLE t RENAME v TO w; INSERT INTO t VALUES (4, 'd', 40)")
	p.here("ALTER SOURCE src RESUME")
	p.awaitState("failed", `no column "v"`)
	harness.Expect(p, p.down, "3", "SELECT count(*) FROM s")
	p.here("ALTER STREAM s RENAME COLUMN v TO w; ALTER STREAM s ADD COLUMN extra int")
	p.there("ALTER TABLE t RENAME TO renamed; INSERT INTO renamed VALUES (5, 'e', 50)")
	p.await("1|a|NULL\n2|b|NULL\n3|c|NULL\n4|d|40\n5|e|50", "SELECT id, w, extra FROM s ORDER BY id")
}

func TestARenamedColumnKeepsItsValues(t *testing.T) {
	p := newPair(t)
	p.there(createTable + "INSERT INTO t VALUES (1, 'a')")
	p.here(`CREATE STREAM s (id int KEY, _postgres_ts timestamptz EVENT TIME, v text DEFAULT 'none');
		CREATE SOURCE src INTO s FROM POSTGRES (url = SECRET u, table = 't');
		ALTER STREAM s RENAME COLUMN v TO w; ALTER STREAM s RENAME COLUMN _postgres_ts TO ts`)
	p.awaitStreaming()
	p.there("INSERT INTO t VALUES (2, 'b')")
	p.there("ALTER TABLE t RENAME v TO w; INSERT INTO t VALUES (3, 'c')")
	p.await("1|a\n2|b\n3|c", "SELECT id, w FROM s ORDER BY id")
}

func TestPartitionedTable(t *testing.T) {
	p := newPair(t)
	p.there(`CREATE SCHEMA "It's"; CREATE TABLE "It's"."T\" (id int PRIMARY KEY, v text) PARTITION BY RANGE (id); CREATE VIEW t AS TABLE "It's"."T\";
		CREATE TABLE low (v text, id int NOT NULL); ALTER TABLE "It's"."T\" ATTACH PARTITION low FOR VALUES FROM (0) TO (10); INSERT INTO t VALUES (1, 'a')`)
	p.here(createStream + `CREATE SOURCE src INTO s FROM POSTGRES (url = SECRET u, table = '"It''s"."T\"')`)
	p.awaitStreaming()
	p.there(`CREATE TABLE high PARTITION OF "It's"."T\" DEFAULT; INSERT INTO t VALUES (2, 'b'), (20, 'c')`)
	p.there("UPDATE t SET id = 11 WHERE id = 1")
	p.await("snapshot|1|a\ninsert|2|b\ninsert|20|c\ndelete|1|NULL\ninsert|11|a", events)
}

func TestGeneratedColumns(t *testing.T) {
	p := newPair(t)
	p.there("CREATE TABLE t (id int, v text GENERATED ALWAYS AS (id * 2) STORED); ALTER TABLE t REPLICA IDENTITY FULL; INSERT INTO t VALUES (1)")
	p.here(createStream)
	if harness.Text(t, p.up, "SELECT current_setting('server_version_num')::int < 180000") == "t" {
		p.refuses(createSource(""), "0A000", `generated column "v"`)
		return
	}
	p.follow("")
	p.there("UPDATE t SET id = 2")
	p.await("snapshot|1|2\ndelete|1|2\nupdate|2|4", events)
	p.there("ALTER TABLE t RENAME TO stored; CREATE TABLE t (id int, v text, w int GENERATED ALWAYS AS (id) VIRTUAL); ALTER TABLE t REPLICA IDENTITY FULL")
	p.here("DROP SOURCE src")
	p.refuses(createSource(""), "55000", "virtual column")
}
