package pgsource_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestUnfitTablesAreRefusedAndLeftAlone(t *testing.T) {
	p := newPair(t)
	p.here(createStream)
	for _, c := range []struct{ table, options, code, inError string }{
		{"", "", "42P01", "no table t"},
		{"CREATE VIEW t AS SELECT 1 AS id, '' AS v", "", "42809", "not a table"},
		{"CREATE TABLE t (id int PRIMARY KEY)", "", "42703", `no column "v"`},
		{"CREATE UNLOGGED TABLE t (id int PRIMARY KEY, v text)", "", "55000", "unlogged"},
		{createTable + "CREATE TABLE child () INHERITS (t)", "", "0A000", "inherit"},
		{"CREATE TABLE t (id int, v text)", "", "55000", "no replica identity"},
		{"CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, v text)", "", "55000", "no replica identity"},
		{createTable + "ALTER TABLE t REPLICA IDENTITY NOTHING", "", "55000", "no replica identity"},
		{"CREATE TABLE t (id int, v text) PARTITION BY LIST (id); ALTER TABLE t REPLICA IDENTITY FULL", "", "55000", "no primary key"},
		{"CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF t DEFAULT; ALTER TABLE part REPLICA IDENTITY NOTHING",
			"", "55000", "part has no replica identity"},
		{createTable, ", publication = 'absent'", "42704", "no publication"},
		{createTable + "CREATE PUBLICATION a FOR TABLE t WITH (publish = 'insert')", ", publication = 'a'", "55000", "leaves out inserts, updates"},
		{createTable + "CREATE PUBLICATION b FOR TABLE t WHERE (id > 0)", ", publication = 'b'", "0A000", "row filter"},
		{createTable + "CREATE PUBLICATION c FOR TABLE t (id)", ", publication = 'c'", "55000", "columns of the stream: v"},
		{createTable, ", tabel = 't'", "22023", "unrecognized option"},
	} {
		p.there("DROP SCHEMA public CASCADE; CREATE SCHEMA public;" + c.table)
		p.refuses(createSource(c.options), c.code, c.inError)
	}
	p.here("BEGIN;" + createSource("") + "; ROLLBACK")
	harness.Expect(p, p.up, "0|0", "SELECT ("+slots+"), count(*) FROM pg_publication WHERE pubname LIKE 'lookback%'")
}

func TestInsertsAloneNeedNoIdentity(t *testing.T) {
	p := newPair(t)
	p.there("CREATE TABLE t (id int, v text); INSERT INTO t VALUES (1, 'a')")
	p.here(createStream)
	p.follow(", changes = 'inserts'")
	p.there("UPDATE t SET v = 'b'; DELETE FROM t; INSERT INTO t VALUES (2, 'c')")
	p.await("snapshot|1|a\ninsert|2|c", events)
}

func TestLeastPrivilege(t *testing.T) {
	p := newPair(t)
	role := "reader_" + p.up.Config().Database
	p.there(createTable + "CREATE TABLE other (id int PRIMARY KEY); INSERT INTO t VALUES (1, 'a'); CREATE ROLE " + role + " LOGIN")
	p.here(createStream + "CREATE OR REPLACE SECRET u AS '" + strings.Replace(p.url, "postgres@", role+"@", 1) + "'")
	const given = ", publication = 'It''s \"all\"'"
	p.refuses(createSource(""), "42501", "SELECT every row")
	p.there("GRANT SELECT ON t TO " + role + "; ALTER TABLE t ENABLE ROW LEVEL SECURITY")
	p.refuses(createSource(""), "42501", "row-level security")
	p.there("ALTER TABLE t DISABLE ROW LEVEL SECURITY")
	p.refuses(createSource(""), "42501", "CREATE PUBLICATION")
	p.there(`CREATE PUBLICATION "It's ""all""" FOR ALL TABLES`)
	p.refuses(createSource(given), "42501", "REPLICATION")
	p.there("ALTER ROLE " + role + " REPLICATION")
	p.follow(given)
	p.there("INSERT INTO other VALUES (7); TRUNCATE other; INSERT INTO t VALUES (2, 'b')")
	p.await("snapshot|1|a\ninsert|2|b", events)
	harness.Expect(p, p.down, "0", "SELECT count(*) FROM lookback.rejected")
	p.here("DROP SOURCE src")
	harness.Expect(p, p.up, "0|1", "SELECT ("+slots+"), count(*) FROM pg_publication")
}

func TestWALLevel(t *testing.T) {
	t.Parallel()
	p := pairWith(t, ownUpstream(t, "replica").URL(), server.Config{})
	p.there(createTable)
	p.here(createStream)
	p.refuses(createSource(""), "55000", "wal_level is replica")
}

func TestURLsAreCheckedAndNeverRepeated(t *testing.T) {
	p := newPair(t)
	p.there(createTable)
	p.here(createStream)
	withPassword := strings.Replace(p.url, "postgres@", "postgres:hush@", 1)
	plain, dir := strings.TrimSuffix(withPassword, "sslmode=disable"), filepath.Join(t.TempDir(), "hush")
	for _, c := range [][3]string{
		{plain + "passfile=" + dir, "22023", "only the parameters"},
		{plain + "service=hush&servicefile=" + dir, "22023", "only the parameters"},
		{plain + "sslkey=" + dir, "22023", "only the parameters"},
		{plain + "sslrootcert=" + dir, "22023", "only the parameters"},
		{plain + "host=" + dir, "22023", "only the parameters"},
		{plain + "sslmode=hush", "22023", "sslmode is one of"},
		{"host=" + dir + " password=hush", "22023", "postgres://user"},
		{"postgres://hush@" + strings.ReplaceAll(dir, "/", "%2F") + "/db", "22023", "postgres://user"},
		{strings.Replace(withPassword, "hush", "hush%zz", 1), "22023", "postgres://user"},
		{plain + "sslmode=require", "08006", "TLS"},
		{strings.Replace(p.url, "postgres@", "hush@", 1), "28000", "does not know the user"},
		{strings.Replace(p.url, "/db", "/hush", 1), "3D000", "database does not exist"},
	} {
		p.here("CREATE OR REPLACE SECRET u AS '" + c[0] + "'")
		if text := p.refuses(createSource(""), c[1], c[2]); strings.Contains(text, "hush") || strings.Contains(text, "127.0.0.1") {
			t.Errorf("the error for %s repeats it: %s", c[0], text)
		}
	}
	p.refuses(strings.Replace(createSource(""), "SECRET u", "'"+withPassword+"'", 1), "22023", "must be given as a SECRET")
}

func TestTheEnvironmentIsIgnored(t *testing.T) {
	p := pairWith(t, newDatabase(t), server.Config{})
	p.there(createTable + "INSERT INTO t VALUES (1, 'a'); CREATE ROLE guarded SUPERUSER LOGIN PASSWORD 'hush'")
	defer p.there("DROP ROLE guarded")
	rules := harness.Text(t, p.up, "SHOW hba_file")
	before, err := os.ReadFile(rules)
	harness.Check(t, err)
	harness.Check(t, os.WriteFile(rules, append([]byte("host all guarded all scram-sha-256\n"), before...), 0o600))
	p.there("SELECT pg_reload_conf(), pg_sleep(0.2)")

	absent, passwords := filepath.Join(t.TempDir(), "absent"), filepath.Join(t.TempDir(), "passwords")
	harness.Check(t, os.WriteFile(passwords, []byte("*:*:*:*:hush\n"), 0o600))
	for name, value := range map[string]string{
		"PGPASSWORD": "hush", "PGPASSFILE": passwords, "PGSERVICE": "absent", "PGSERVICEFILE": absent, "PGSSLROOTCERT": absent, "PGSSLKEY": absent,
		"PGOPTIONS": "-c unknown=1", "PGSSLMODE": "require", "PGTARGETSESSIONATTRS": "standby", "PGREQUIREAUTH": "gss", "PGCONNECT_TIMEOUT": "x",
	} {
		t.Setenv(name, value)
	}
	url := strings.TrimSuffix(p.url, "?sslmode=disable")
	p.here(createStream + "CREATE OR REPLACE SECRET u AS '" + strings.Replace(url, "postgres@", "guarded@", 1) + "'")
	p.refuses(createSource(""), "28P01", "password authentication failed")
	p.here("CREATE OR REPLACE SECRET u AS '" + strings.Replace(url, "postgres@", "guarded:hush@", 1) + "'")
	p.follow("")
	harness.Expect(p, p.down, "snapshot|1|a", events)
	p.here("DROP SOURCE src")
}
