// Package access_test checks who gets in, what they may do, and what the server never shows.
// Every server here listens on loopback. tests/scripts has the grants statement by statement.
package access_test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

const (
	adminPassword   = "correct horse battery"
	servingPassword = "tr0ub4dor&3"
)

var (
	program  harness.Program
	postgres pgtest.Shared
)

func TestMain(m *testing.M) {
	code := postgres.Run(m)
	program.Remove()
	os.Exit(code)
}

// secured is a server with a stream, a view of it, and the role serving, which may read only the view.
type secured struct {
	*harness.Server
	admin *pgx.Conn
}

func startSecured(t *testing.T, access server.Access) secured {
	access.Password = adminPassword
	s := secured{Server: harness.Start(t, server.Config{Memory: 16 << 20, Access: access})}
	s.admin = harness.Connect(t, s.asAdmin(t))
	harness.Exec(t, s.admin, `
		CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n integer);
		CREATE MATERIALIZED VIEW totals AS SELECT k, sum(n) FROM s GROUP BY k;
		INSERT INTO s VALUES ('a', '2026-03-01', 1);
		CREATE USER serving PASSWORD '`+servingPassword+`';
		GRANT SELECT ON totals TO serving`)
	return s
}

func (s secured) asAdmin(t *testing.T, settings ...string) string {
	return harness.As(t, s.URL(), "lookback", adminPassword, settings...)
}

func (s secured) asServing(t *testing.T, settings ...string) string {
	return harness.As(t, s.URL(), "serving", servingPassword, settings...)
}

// logIn connects and leaves again.
func logIn(t *testing.T, url string) error {
	conn, err := pgx.Connect(harness.Context(t), url)
	if err != nil {
		return err
	}
	return conn.Close(context.Background())
}

func run(t *testing.T, conn *pgx.Conn, sql string, args ...any) error {
	_, err := conn.Exec(harness.Context(t), sql, args...)
	return err
}

// wantState takes "" for success.
func wantState(t *testing.T, what string, err error, state string) {
	t.Helper()
	if harness.SQLState(err) != state || state == "" && err != nil {
		t.Errorf("%s: got error %v, want SQLSTATE %q", what, err, state)
	}
}

func wantText(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// psql returns all that the real one prints for a script, whether or not it succeeds.
func psql(t *testing.T, url, script string) string {
	command := exec.CommandContext(harness.Context(t), pgtest.Program(t, "psql"),
		"--no-psqlrc", "--no-password", "--no-align", "--tuples-only", "--set=VERBOSITY=verbose", "--dbname="+url)
	command.Stdin, command.Env = strings.NewReader(script), []string{"HOME=" + t.TempDir(), "PGCLIENTENCODING=UTF8"}
	output, _ := command.CombinedOutput()
	return strings.TrimSpace(string(output))
}

func wantPsql(t *testing.T, url, script, want string) {
	t.Helper()
	if got := psql(t, url, script); !strings.Contains(got, want) {
		t.Errorf("psql %q printed %q, which lacks %q", script, got, want)
	}
}
