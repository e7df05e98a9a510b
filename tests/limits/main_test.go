// Package limits_test takes the built program to its limits and past them, under a cap on its memory and beside other sessions.
package limits_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/tests/harness"
)

var program harness.Program

func TestMain(m *testing.M) {
	defer program.Remove()
	m.Run()
}

// serveCapped runs a server that the kernel allows only so much memory. Until the
// test ends another session writes and reads, and none of its statements may fail.
func serveCapped(t *testing.T, memory string, capBytes uint64) *harness.Process {
	server := program.ServeCapped(t, capBytes, t.TempDir(), "--memory", memory)
	conn := server.Connect(t)
	harness.Exec(t, conn, "CREATE STREAM beats (k int KEY, ts timestamptz EVENT TIME); CREATE MATERIALIZED VIEW pulse AS SELECT k, count(*) AS n FROM beats GROUP BY k")
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for want, last := 1, false; !last; want++ {
			select {
			case <-stop:
				last = true
			case <-time.After(50 * time.Millisecond):
			}
			var got int
			_, err := conn.Exec(context.Background(), "INSERT INTO beats VALUES (1, '2020-01-01')")
			if err == nil {
				err = conn.QueryRow(context.Background(), "SELECT n FROM pulse WHERE k = 1").Scan(&got)
			}
			if err != nil || got != want {
				t.Errorf("the other session counted %d of its %d rows: %v\n%.2000s", got, want, err, server.Log())
				return
			}
		}
	}()
	t.Cleanup(func() {
		close(stop)
		<-stopped
	})
	return server
}

// list joins n copies of an item, each with its number in place of #.
func list(item string, n int, separator string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", strconv.Itoa(i))
	}
	return strings.Join(items, separator)
}

// outcome runs a simple query, and returns the start of its last value, or else the SQLSTATE of its error.
func outcome(ctx context.Context, conn *pgx.Conn, sql string) (last string) {
	const shown = 40
	results := conn.PgConn().Exec(ctx, sql)
	for results.NextResult() {
		for rows := results.ResultReader(); rows.NextRow(); {
			value := rows.Values()[len(rows.Values())-1]
			last = string(value[:min(len(value), shown)])
		}
	}
	return orFailure(last, results.Close())
}

func orFailure(value string, err error) string {
	switch {
	case err == nil:
		return value
	case harness.SQLState(err) != "":
		return harness.SQLState(err)
	}
	return err.Error()
}

func expect(t *testing.T, conn *pgx.Conn, sql, want string) {
	t.Helper()
	if got := outcome(harness.Context(t), conn, sql); got != want {
		t.Errorf("%.200s: got %s, want %s", sql, got, want)
	}
}
