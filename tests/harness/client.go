package harness

import (
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/tests/pgtest"
)

// Null is how [Rows] spells NULL.
const Null = "NULL"

// patience is how long to wait for what must happen, before calling it a hang.
const patience = 2 * time.Minute

// Check ends the test if there was an error.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Context ends with the test, or once it has surely hung.
func Context(tb testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	tb.Cleanup(cancel)
	return ctx
}

// Connect opens a connection that is closed when the test ends.
func Connect(tb testing.TB, url string) *pgx.Conn {
	tb.Helper()
	conn, err := pgx.Connect(Context(tb), url)
	Check(tb, err)
	tb.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// As returns a connection string with another user, and with settings such as "sslmode=require".
func As(tb testing.TB, connection, user, password string, settings ...string) string {
	tb.Helper()
	parsed, err := url.Parse(connection)
	Check(tb, err)
	if parsed.User = url.UserPassword(user, password); parsed.RawQuery != "" {
		settings = append([]string{parsed.RawQuery}, settings...)
	}
	parsed.RawQuery = strings.Join(settings, "&")
	return parsed.String()
}

// Exec runs a statement that must succeed, or several if there are no arguments.
func Exec(tb testing.TB, conn *pgx.Conn, sql string, args ...any) {
	tb.Helper()
	if _, err := conn.Exec(Context(tb), sql, args...); err != nil {
		tb.Fatalf("%.2000s: %v", sql, err)
	}
}

// Rows returns the result of a prepared query as the server spells it in text.
func Rows(tb testing.TB, conn *pgx.Conn, sql string, args ...any) [][]string {
	tb.Helper()
	result, err := tryRows(tb, conn, sql, args)
	if err != nil {
		tb.Fatalf("%.2000s %v: %v", sql, args, err)
	}
	return result
}

func tryRows(tb testing.TB, conn *pgx.Conn, sql string, args []any) ([][]string, error) {
	// A failure to start shows again in rows.Err.
	rows, _ := conn.Query(Context(tb), sql, append([]any{pgx.QueryResultFormats{pgx.TextFormatCode}}, args...)...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]string, error) {
		cells := make([]string, len(row.RawValues()))
		for i, value := range row.RawValues() {
			if cells[i] = string(value); value == nil {
				cells[i] = Null
			}
		}
		return cells, nil
	})
}

// Text is [Rows] with a line for each row and | between its values.
func Text(tb testing.TB, conn *pgx.Conn, sql string, args ...any) string {
	tb.Helper()
	return joinRows(Rows(tb, conn, sql, args...))
}

// TryText is [Text] for a query that may fail.
func TryText(tb testing.TB, conn *pgx.Conn, sql string, args ...any) (string, error) {
	rows, err := tryRows(tb, conn, sql, args)
	return joinRows(rows), err
}

func joinRows(rows [][]string) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.Join(row, "|"))
	}
	return strings.Join(lines, "\n")
}

// SQLState returns the code of an error that a server sent, or "" for any other.
func SQLState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

// Psql runs a script through the real psql, and returns its rows and tags, spelled as by [Text].
// The test fails at the first error.
func Psql(tb testing.TB, url, script string) string {
	tb.Helper()
	command := exec.CommandContext(Context(tb), pgtest.Program(tb, "psql"),
		"--no-psqlrc", "--no-align", "--tuples-only", "--pset=null="+Null, "--set=ON_ERROR_STOP=1", "--dbname="+url)
	var complaints strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(script), &complaints
	command.Env = append(os.Environ(), "PGTZ=UTC", "PGCLIENTENCODING=UTF8")
	output, err := command.Output()
	if err != nil {
		tb.Fatalf("psql: %v\n%s", err, &complaints)
	}
	return strings.TrimSuffix(string(output), "\n")
}
