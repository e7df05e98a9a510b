package access_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestStrangersTakeNoPlace(t *testing.T) {
	s := startSecured(t, server.Access{MaxConnections: 2})
	dial(t, s.URL(), "serving")
	harness.Connect(t, s.asServing(t))
	wantState(t, "one too many", logIn(t, s.asServing(t)), "53300")
}

func TestASilentClientIsCutOff(t *testing.T) {
	s := harness.Start(t, server.Config{Memory: 16 << 20, Access: server.Access{Password: adminPassword, StartupTimeout: 100 * time.Millisecond}})
	socket := dialSocket(t, s.URL())
	_, err := io.ReadAll(socket)
	harness.Check(t, err)
}

func TestIdleTransactions(t *testing.T) {
	s := harness.Start(t, server.Config{Memory: 16 << 20, Access: server.Access{IdleTimeout: 50 * time.Millisecond}})
	harness.Exec(t, s.Connect(t), "CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME) WITH (max_lateness = '1h')")
	open := func(steps string) *pgx.Conn {
		conn := s.Connect(t)
		converse(t, conn, strings.Split(steps, "; ")...)
		return conn
	}
	const insert = "INSERT INTO s VALUES ('a', '2026-03-01')"
	spared := map[string]*pgx.Conn{}
	for _, steps := range []string{
		"BEGIN; TABLE s",
		"DECLARE c CURSOR WITH HOLD FOR TABLE s",
		"BEGIN; DECLARE c CURSOR FOR TABLE s; CLOSE c",
		"SET idle_in_transaction_session_timeout = 0; BEGIN; " + insert,
		"SET idle_in_transaction_session_timeout = 1",
	} {
		spared[steps] = open(steps)
	}
	for _, steps := range []string{
		"BEGIN; " + insert,
		"BEGIN; CREATE TABLE t (n integer)",
		"BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE s",
		"BEGIN; DECLARE c CURSOR FOR TABLE s",
		"BEGIN; DECLARE c CURSOR WITH HOLD FOR TABLE s",
		"BEGIN; parse SELECT generate_series(1, 5); bind p; execute p 1",
		"SET idle_in_transaction_session_timeout = 10; BEGIN",
	} {
		wantState(t, steps, open(steps).PgConn().WaitForNotification(harness.Context(t)), "25P03")
	}
	for steps, conn := range spared {
		wantState(t, steps, run(t, conn, "SELECT 1"), "")
	}
	wantText(t, "committed rows", harness.Text(t, s.Connect(t), "SELECT count(*) FROM s"), "0")
}
