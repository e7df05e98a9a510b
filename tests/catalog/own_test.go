package catalog_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/tests/harness"
)

// These tests cover what PostgreSQL has no answer to, or a different one.

func start(t *testing.T) (*harness.Server, *pgx.Conn) {
	s := harness.Start(t, server.Config{})
	conn := s.Connect(t)
	harness.Exec(t, conn, harness.ReadFile(t, "testdata/schema.sql"))
	return s, conn
}

func expect(t *testing.T, conn *pgx.Conn, query, want string) {
	t.Helper()
	if got := harness.Text(t, conn, query); got != want {
		t.Errorf("%s gives\n%s\nwant\n%s", query, got, want)
	}
}

func expectFailure(t *testing.T, conn *pgx.Conn, statement, code string) {
	t.Helper()
	if _, err := conn.Exec(harness.Context(t), statement); harness.SQLState(err) != code {
		t.Errorf("%s gives %v, want %s", statement, err, code)
	}
}

const userRelations = "SELECT string_agg(relname, ',' ORDER BY relname) FROM pg_class WHERE oid >= 16384"

func TestOIDsOutliveChangesAndRestarts(t *testing.T) {
	s, conn := start(t)
	const oids = "SELECT oid::int4, relname FROM pg_class WHERE relname IN ('events', 'v', 'df') ORDER BY 2"
	before := harness.Text(t, conn, oids)
	harness.Exec(t, conn, `DROP MATERIALIZED VIEW mv; TRUNCATE df; ALTER STREAM events ADD COLUMN more text;
		CREATE OR REPLACE VIEW v AS SELECT user_id, count(id) AS n FROM events GROUP BY user_id`)
	s.Restart()
	expect(t, s.Connect(t), oids, before)
}

func TestAKeptPlanLooksANameUpAgain(t *testing.T) {
	_, conn := start(t)
	const columns = "SELECT count(*) FROM pg_attribute WHERE attrelid = 'pgbench_accounts'::regclass"
	expect(t, conn, columns, "1")
	harness.Exec(t, conn, "BEGIN; DROP TABLE pgbench_accounts; CREATE TABLE pgbench_accounts (a int, b int)")
	expect(t, conn, columns, "2")
	harness.Exec(t, conn, "ROLLBACK")
	expect(t, conn, columns, "1")
}

func TestARoleSeesOnlyWhatItMayUse(t *testing.T) {
	s, admin := start(t)
	harness.Exec(t, admin, `CREATE ROLE readers; CREATE ROLE serving LOGIN; GRANT readers TO serving; GRANT SELECT ON mv TO readers;
		CREATE TEMPORARY TABLE scratch (x int)`)
	hidden := harness.Text(t, admin, "SELECT 'v'::regclass::oid")
	conn := harness.Connect(t, strings.Replace(s.URL(), "//lookback", "//serving", 1))
	expect(t, conn, userRelations, "mv")
	expect(t, conn, "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'public' ORDER BY 2", "mv|latest\nmv|user_id")
	expect(t, conn, "SELECT (SELECT count(*) FROM pg_attrdef), (SELECT count(*) FROM pg_constraint), description FROM pg_description", "0|0|last seen")
	expect(t, conn, "SELECT to_regclass('events'), pg_get_viewdef("+hidden+"), "+hidden+"::regclass", "NULL|NULL|"+hidden)
	expect(t, conn, "SELECT relacl FROM pg_class WHERE relname = 'mv'", "{lookback=arwd/lookback,readers=r/lookback}")
	expect(t, conn, "SELECT has_table_privilege('mv', 'select'), has_table_privilege('mv', 'insert'), pg_has_role('readers', 'member'), pg_has_role('lookback', 'member')", "t|f|t|f")
	expect(t, conn, "SELECT roleid::regrole, member::regrole FROM pg_auth_members", "readers|serving")
	for _, statement := range []string{"TRUNCATE events", "DROP TABLE events", "CREATE INDEX ON events (id)"} {
		expectFailure(t, conn, statement, "42501")
	}
	expect(t, s.Connect(t), "SELECT count(*) FROM pg_class WHERE relname = 'scratch'", "0")
	expect(t, admin, "SELECT count(*) FROM pg_class WHERE relname = 'scratch'", "1")
}

func TestAStreamIsTakenForATable(t *testing.T) {
	_, conn := start(t)
	harness.Exec(t, conn, "INSERT INTO events (user_id, ts) VALUES (1, '2020-01-01'); CREATE INDEX by_kind ON events (kind DESC); DROP INDEX by_kind")
	expectFailure(t, conn, "CREATE UNIQUE INDEX ON events (id)", "0A000")
	harness.Exec(t, conn, "BEGIN; TRUNCATE events, df")
	expect(t, conn, "SELECT (SELECT count(*) FROM events), (SELECT count(*) FROM mv)", "0|0")
	harness.Exec(t, conn, "ROLLBACK")
	expect(t, conn, "SELECT count(*) FROM mv", "1")
	expectFailure(t, conn, "DROP TABLE events", "2BP01")
	expectFailure(t, conn, "DROP TABLE mv", "42809")
	harness.Exec(t, conn, "DROP TABLE events CASCADE")
	expect(t, conn, userRelations, "Odd name,df,pgbench_accounts")
}

func TestWhatCannotBeStoredOrChanged(t *testing.T) {
	_, conn := start(t)
	expectFailure(t, conn, "CREATE TABLE t AS SELECT 'df'::regclass", "0A000")
	expectFailure(t, conn, "DROP TABLE pg_class", "42501")
	harness.Exec(t, conn, "SET statement_timeout = 10")
	expectFailure(t, conn, "SELECT pg_sleep('infinity')", "57014")
}

func TestEveryCatalogRelationCanBeRead(t *testing.T) {
	_, conn := start(t)
	for _, row := range harness.Rows(t, conn, "SELECT oid::regclass FROM pg_class") {
		for _, format := range []int16{pgx.TextFormatCode, pgx.BinaryFormatCode} {
			rows, _ := conn.Query(harness.Context(t), "SELECT * FROM "+row[0], pgx.QueryResultFormats{format})
			_, err := pgx.CollectRows(rows, pgx.RowToMap)
			harness.Check(t, err)
		}
	}
	// More rows than a batch holds.
	expect(t, conn, "SELECT count(*) = count(DISTINCT oid), bool_or(proname = 'version') FROM pg_proc", "t|t")
}

// Odd arguments may be refused, but must not crash a function or find it missing.
func TestEveryServerFunctionRuns(t *testing.T) {
	_, conn := start(t)
	for _, overload := range fn.ServerOverloads() {
		for _, value := range []string{"NULL", "'0'", "'1'"} {
			name, params, isCall := strings.Cut(strings.NewReplacer("?", "", ")", "").Replace(overload), "(")
			call := value + "::" + overload
			if isCall {
				var args []string
				for param := range strings.FieldsFuncSeq(params, func(r rune) bool { return r == ',' }) {
					args = append(args, strings.Replace(value+"::"+param, "'1'::float8", "0.001", 1))
				}
				call = name + "(" + strings.Join(args, ", ") + ")"
			}
			_, err := conn.Exec(harness.Context(t), "SELECT "+call)
			if code := types.Code(harness.SQLState(err)); err != nil && (code == "" || code == types.InternalError) {
				t.Fatalf("%s: %v", call, err)
			}
		}
	}
}
