// Package lifecycle_test starts, signals and kills the built program, and interrupts its clients.
package lifecycle_test

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/tests/harness"
)

var program harness.Program

func TestMain(m *testing.M) {
	defer program.Remove()
	m.Run()
}

const (
	schema = `CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME DEFAULT '2020-01-01', padding text);
		CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM s`
	endless = "generate_series(1, 1000000000000) i"

	adminShutdown = "57P01"
	queryCanceled = "57014"
)

func expect(t *testing.T, conn *pgx.Conn, sql, want string) {
	t.Helper()
	if got := harness.Text(t, conn, sql); got != want {
		t.Errorf("%s gives %q, want %q", sql, got, want)
	}
}

func expectState(t *testing.T, err error, want string) {
	t.Helper()
	if harness.SQLState(err) != want {
		t.Errorf("the error is %v, want %s", err, want)
	}
}

func expectCleanExit(t *testing.T, server *harness.Process, signal os.Signal) {
	t.Helper()
	if code := server.Stop(signal); code != 0 || strings.Contains(server.Log(), "level=ERROR") {
		t.Errorf("on %v the exit code is %d:\n%s", signal, code, server.Log())
	}
}

func TestSignalsEndEveryKindOfSession(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			dir, ctx := t.TempDir(), harness.Context(t)
			server := program.Serve(t, dir)
			idle, inTransaction, copying, notReading := server.Connect(t), server.Connect(t), server.Connect(t), server.Connect(t)
			harness.Exec(t, idle, schema+"; INSERT INTO s VALUES (1)")
			harness.Exec(t, inTransaction, "BEGIN; INSERT INTO s VALUES (2)")
			startCopy(t, copying, "3\n")
			if !notReading.PgConn().ExecParams(ctx, "SELECT * FROM "+endless, nil, nil, nil, nil).NextRow() {
				t.Fatal("the endless query gave no row")
			}
			busy := server.Connect(t)
			send(t, busy, &pgproto3.Query{String: "SELECT count(*) FROM " + endless})

			expectCleanExit(t, server, signal)
			for _, conn := range []*pgx.Conn{idle, inTransaction, copying} {
				expectState(t, awaitError(t, conn), adminShutdown)
			}
			conn := program.Serve(t, dir).Connect(t)
			expect(t, conn, "SELECT k FROM s", "1")
			expect(t, conn, "SELECT * FROM total", "1")
		})
	}
}

// refusal runs a server that must not start, and returns what it says.
func refusal(t *testing.T, dir, address string) string {
	t.Helper()
	output, err := exec.CommandContext(harness.Context(t), program.Path(t), "serve", "--data", dir, "--listen", address).CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		t.Fatalf("the server ended with %v, want exit code 1:\n%s", err, output)
	}
	return string(output)
}

func TestOneServerToAFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := program.Serve(t, dir)
	conn := server.Connect(t)
	harness.Exec(t, conn, schema+"; INSERT INTO s VALUES (1)")
	if output := refusal(t, dir, "127.0.0.1:0"); !strings.Contains(output, dir) || !strings.Contains(strings.ToLower(output), "another") {
		t.Errorf("the refusal does not name the folder and the reason: %s", output)
	}
	harness.Exec(t, conn, "INSERT INTO s VALUES (2)")
	server.Kill()
	expect(t, program.Serve(t, dir).Connect(t), "SELECT * FROM total", "2")
}

func TestRefusesAnAddressThatOthersCouldReach(t *testing.T) {
	t.Parallel()
	// The port is one that this test holds, so nothing could be bound even without the refusal.
	held, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	defer func() { harness.Check(t, held.Close()) }()
	_, port, err := net.SplitHostPort(held.Addr().String())
	harness.Check(t, err)
	for address, reason := range map[string]string{
		"0.0.0.0:" + port: "refusing to listen", ":" + port: "refusing to listen", "127.0.0.1:" + port: "in use",
	} {
		dir := filepath.Join(t.TempDir(), "store")
		if output := refusal(t, dir, address); !strings.Contains(output, reason) {
			t.Errorf("for %s it does not say %q: %s", address, reason, output)
		}
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("for %s it made the folder all the same (error %v)", address, err)
		}
	}
}
