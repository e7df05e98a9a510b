package lifecycle_test

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/tests/harness"
)

func send(t *testing.T, conn *pgx.Conn, message pgproto3.FrontendMessage) {
	t.Helper()
	conn.PgConn().Frontend().Send(message)
	harness.Check(t, conn.PgConn().Frontend().Flush())
}

// startCopy sends some data of a COPY, and leaves it open.
func startCopy(t *testing.T, conn *pgx.Conn, data string) {
	t.Helper()
	send(t, conn, &pgproto3.Query{String: "COPY s (k) FROM STDIN"})
	message, err := conn.PgConn().ReceiveMessage(harness.Context(t))
	if _, ok := message.(*pgproto3.CopyInResponse); !ok {
		t.Fatalf("COPY was answered with %#v (error %v)", message, err)
	}
	send(t, conn, &pgproto3.CopyData{Data: []byte(data)})
}

// awaitError reads until the server is ready or gone, and returns the error that it sent.
func awaitError(t *testing.T, conn *pgx.Conn) (failure error) {
	for ctx := harness.Context(t); ; {
		message, err := conn.PgConn().ReceiveMessage(ctx)
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.ErrorResponse:
			failure = pgconn.ErrorResponseToPgError(message)
		case *pgproto3.ReadyForQuery:
			return failure
		}
	}
}

// cancelUntilDone repeats the request, since one that comes before its statement starts is rightly lost.
func cancelUntilDone(t *testing.T, conn *pgx.Conn) error {
	t.Helper()
	done := make(chan error, 1)
	go func() { done <- awaitError(t, conn) }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(50 * time.Millisecond):
			harness.Check(t, conn.PgConn().CancelRequest(harness.Context(t)))
		}
	}
}

func TestCancelEndsAStatementAndNotItsSession(t *testing.T) {
	t.Parallel()
	conn := program.Serve(t, t.TempDir()).Connect(t)
	harness.Exec(t, conn, schema+"; INSERT INTO s SELECT i FROM generate_series(1, 200000) i")
	for _, sql := range []string{
		"SELECT count(*) FROM " + endless,
		"SELECT count(*) FROM s a, s b, s c WHERE a.k + b.k + c.k < 0",
		"SELECT i FROM " + endless + " ORDER BY -i",
		"INSERT INTO s SELECT i % 100 FROM " + endless,
		"COPY (SELECT * FROM " + endless + ") TO STDOUT",
		"CREATE MATERIALIZED VIEW slow AS SELECT md5(repeat(k::text, 10000)) FROM s",
	} {
		send(t, conn, &pgproto3.Query{String: sql})
		if err := cancelUntilDone(t, conn); harness.SQLState(err) != queryCanceled {
			t.Fatalf("%s ended with %v", sql, err)
		}
		expect(t, conn, "SELECT * FROM total", "200000")
	}

	// Inside a transaction it is an error like any other.
	harness.Exec(t, conn, "BEGIN; INSERT INTO s VALUES (0); SAVEPOINT p")
	send(t, conn, &pgproto3.Query{String: "INSERT INTO s SELECT i % 100 FROM " + endless})
	expectState(t, cancelUntilDone(t, conn), queryCanceled)
	harness.Exec(t, conn, "ROLLBACK TO p; COMMIT")
	expect(t, conn, "SELECT * FROM total", "200001")

	// A request that finds the session idle does not touch its next statement.
	harness.Check(t, conn.PgConn().CancelRequest(harness.Context(t)))
	expect(t, conn, "SELECT count(*) FROM s", "200001")
}

func TestAnUnfinishedCopyLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := program.Serve(t, dir, "--memory", "64MiB")
	conn := server.Connect(t)
	harness.Exec(t, conn, schema)
	// The larger is more than the server holds in memory.
	for _, data := range []string{"1\n2\n", strings.Repeat("12345\n", 1_000_000) + "12"} {
		startCopy(t, conn, data)
		send(t, conn, &pgproto3.CopyFail{Message: "the file could not be read"})
		expectState(t, awaitError(t, conn), queryCanceled)

		vanishing := server.Connect(t)
		startCopy(t, vanishing, data)
		harness.Check(t, vanishing.PgConn().Conn().Close())
	}
	harness.Exec(t, conn, "INSERT INTO s VALUES (7)")
	expect(t, conn, "SELECT * FROM total", "1")
	expectCleanExit(t, server, syscall.SIGTERM)

	conn = program.Serve(t, dir).Connect(t)
	expect(t, conn, "SELECT k FROM s", "7")
	expect(t, conn, "SELECT * FROM total", "1")
}
