package catalog_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var oracle pgtest.Shared

func TestMain(m *testing.M) { os.Exit(oracle.Run(m)) }

// pair returns connections to both servers, with the schema in each.
func pair(t *testing.T) (ours, theirs *pgx.Conn) {
	schema := harness.ReadFile(t, "testdata/schema.sql")
	ours, theirs = harness.Start(t, server.Config{}).Connect(t), oracle.Server(t).Connect(t)
	harness.Exec(t, ours, schema)
	harness.Exec(t, theirs, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
	harness.Exec(t, theirs, strings.NewReplacer("STREAM", "TABLE", " KEY", " NOT NULL", " EVENT TIME", " NOT NULL").Replace(schema))
	return ours, theirs
}

// outcome returns the names of a query's columns and its rows, or its error.
func outcome(t *testing.T, conn *pgx.Conn, query string, params ...[]byte) string {
	result := conn.PgConn().ExecParams(harness.Context(t), query, params, nil, nil, nil).Read()
	if result.Err != nil {
		return result.Err.Error()
	}
	var lines []string
	for _, row := range result.Rows {
		var line string
		for i, value := range row {
			if value == nil {
				value = []byte(harness.Null)
			}
			line += fmt.Sprintf("%s=%s ", result.FieldDescriptions[i].Name, value)
		}
		lines = append(lines, line)
	}
	if !strings.Contains(strings.ToUpper(query), "ORDER BY") {
		slices.Sort(lines)
	}
	// Each server names its first role and its database after itself.
	return strings.ReplaceAll(strings.Join(lines, "\n"), "=postgres ", "=lookback ")
}

func TestTheCatalogAnswersAsPostgreSQLDoes(t *testing.T) {
	ours, theirs := pair(t)
	for query := range strings.Lines(harness.ReadFile(t, "testdata/queries.sql")) {
		if got, want := outcome(t, ours, query), outcome(t, theirs, query); got != want {
			t.Errorf("%sgives\n%s\nand in PostgreSQL\n%s", query, got, want)
		}
	}
}

var (
	readsCatalog = regexp.MustCompile(`(?i)\bpg_[a-z]|information_schema|current_schema`)
	// capturedOIDs has the relation that each OID stood for when the statements were captured.
	capturedOIDs = map[string]string{"16389": "events", "16399": "v", "16403": "mv", "16433": "df"}
	// unlike matches the queries whose answers differ with good reason. They must still run.
	unlike = regexp.MustCompile(strings.Join([]string{
		`version\(\)`, `pg_get_viewdef`, // we keep a view's text as it was written
		`am\.amname\s+FROM|pg_table_size`,                    // streams have an access method, options and sizes of their own
		`FROM pg_catalog\.pg_(database|roles)`,               // PostgreSQL has templates, and privileges that we lack
		`(?i:FROM (pg_catalog\.)?pg_namespace( n)?\s+WHERE)`, // we have the schema lookback
		`typtype = 'd'\s*$|typcategory = 'A'`,                // PostgreSQL has more types
		`information_schema\.tables`,                         // we list materialized views there
	}, "|"))
)

func TestEveryCapturedCatalogQueryRuns(t *testing.T) {
	captured := harness.ReadFile(t, pgtest.DataFile(t, "client_sql.jsonl"))
	ours, theirs := pair(t)
	ran, compared := 0, 0
	for line := range strings.Lines(captured) {
		var statement struct{ Client, SQL string }
		harness.Check(t, json.Unmarshal([]byte(line), &statement))
		if !readsCatalog.MatchString(statement.SQL) {
			continue
		}
		if ran++; strings.Contains(statement.SQL, "RESET ALL") {
			harness.Exec(t, ours, statement.SQL)
			continue
		}
		got := replay(t, ours, statement.SQL)
		if strings.HasPrefix(got, "ERROR") {
			t.Errorf("%s: %s: %s", statement.Client, statement.SQL, got)
		} else if !unlike.MatchString(statement.SQL) {
			compared++
			if want := replay(t, theirs, statement.SQL); got != want {
				t.Errorf("%s: %.400s\ngives\n%s\nand in PostgreSQL\n%s", statement.Client, statement.SQL, got, want)
			}
		}
	}
	if t.Logf("ran %d queries and compared %d", ran, compared); compared < ran/2 {
		t.Error("too few were compared")
	}
}

// replay runs a captured query with a server's own OIDs, and puts names for them in its outcome.
func replay(t *testing.T, conn *pgx.Conn, query string) string {
	var toServer, toNames []string
	for captured, name := range capturedOIDs {
		oid := harness.Text(t, conn, "SELECT $1::text::regclass::oid", name)
		toServer, toNames = append(toServer, captured, oid), append(toNames, "="+oid+" ", "="+name+" ")
	}
	var params [][]byte
	switch {
	case strings.Contains(query, "$1::oid[]"):
		params = append(params, []byte("{1231}"))
	case strings.Contains(query, "oid = $1"):
		params = append(params, []byte("1009"))
	case strings.Contains(query, "$1"):
		params = append(params, []byte("events"))
	}
	return strings.NewReplacer(toNames...).Replace(outcome(t, conn, strings.NewReplacer(toServer...).Replace(query), params...))
}
