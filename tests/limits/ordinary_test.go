package limits_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestOrdinaryLargeInputWorksAtTheDefaultBudget(t *testing.T) {
	t.Parallel()
	conn := serveCapped(t, "1GiB", 1536<<20).Connect(t)
	harness.Exec(t, conn, `CREATE TABLE dumped (id bigint, at timestamptz, who text, amount numeric, paid boolean);
		CREATE TABLE documents (id int, body jsonb); CREATE TABLE wide (`+list("c# int", 1000, ", ")+")")
	const rows = 800_000
	expect(t, conn, "INSERT INTO dumped VALUES\n"+list("\t(#, '2024-01-01 00:00:00+00', 'user_#', 12.50, true)", rows, ",\n"), "")
	expect(t, conn, "SELECT sum(id) FROM dumped WHERE who = 'user_' || id", fmt.Sprint(rows*(rows-1)/2))
	expect(t, conn, "SELECT count(*) FROM dumped WHERE id IN ("+list("#0", 100_000, ", ")+")", fmt.Sprint(rows/10))
	expect(t, conn, "INSERT INTO documents VALUES "+list(`(#, '{"n": #, "text": "`+strings.Repeat("x", 1<<20)+`"}')`, 48, ", "), "")
	expect(t, conn, "SELECT sum(length(body->>'text')) FROM documents WHERE (body->'n')::int = id", fmt.Sprint(48<<20))
	expect(t, conn, "INSERT INTO wide VALUES "+list("("+strings.Repeat("1, ", 999)+"#)", 1000, ", "), "")
	expect(t, conn, "SELECT sum(c0 + c999) FROM wide", "500500")
}

// Only the first rows are planned with the statement.
func TestALongInsertIsOneStatement(t *testing.T) {
	t.Parallel()
	conn := harness.Start(t, server.Config{}).Connect(t)
	harness.Exec(t, conn, "CREATE STREAM s (k int KEY, ts timestamptz EVENT TIME DEFAULT now(), n int CHECK (n >= 0)); SET TimeZone = 'Asia/Tokyo'")
	const rows = 50_000
	insert := "INSERT INTO s (n, k, ts) VALUES " + list("(#, 1, DEFAULT)", rows, ", ") + ", "
	for _, c := range []struct{ last, code, at string }{
		{"(1, 'bad', DEFAULT)", "22P02", "'bad'"},
		{"(7, 1)", "42601", "7, 1)"},
		{"(1, 1, DEFAULT) nonsense", "42601", "nonsense"},
		{"(-1, 1, DEFAULT)", "23514", ""},
	} {
		_, err := conn.PgConn().Exec(harness.Context(t), insert+c.last).ReadAll()
		failure, _ := errors.AsType[*pgconn.PgError](err)
		if failure == nil || failure.Code != c.code || c.at != "" && int(failure.Position) != len(insert)+strings.Index(c.last, c.at)+1 {
			t.Errorf("%s: got %#v, want %s at %s", c.last, failure, c.code, c.at)
		}
	}
	expect(t, conn, "SELECT count(*) FROM s", "0")

	expect(t, conn, insert+"(2 * 40000, 1, now()), (1, 2, '2020-01-01 09:00') RETURNING extract(epoch FROM ts)::bigint", "1577836800")
	expect(t, conn, "SELECT concat_ws(' ', count(*), count(DISTINCT ts), first(n), last(n)) FROM s WHERE k = 1", fmt.Sprint(rows+1, 1, 0, 80000))
	expect(t, conn, insert+"((SELECT count(*) FROM s), 3, DEFAULT) RETURNING n", fmt.Sprint(rows+2))
	for _, c := range []struct {
		last string
		args []any
	}{{"(5, 4, DEFAULT)", nil}, {"($1, 4, DEFAULT)", []any{5}}} {
		_, err := conn.Prepare(harness.Context(t), c.last, insert+c.last)
		harness.Check(t, err)
		for range 2 {
			if tag, err := conn.Exec(harness.Context(t), c.last, c.args...); err != nil || tag.RowsAffected() != rows+1 {
				t.Errorf("%s: got %s, %v", c.last, tag, err)
			}
		}
	}
	expect(t, conn, "SELECT sum(n) FROM s WHERE k = 4", "20")
}
