package pgwire_test

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/types"
)

func TestStartup(t *testing.T) {
	f := serve(t, pgwire.Config{})
	for _, test := range []struct {
		packet []byte
		want   string
	}{
		{startup(3, 2, "user", "u", "database", "d"), "AuthenticationOk database=d Key(32) Ready(I)"},
		{startup(3, 9, "user", "u"), "Negotiate(2)[] AuthenticationOk database=u Key(32) Ready(I)"},
		{startup(3, 0, "user", "u", "_pq_.x", "1"), "Negotiate(0)[_pq_.x] AuthenticationOk database=u Key(4) Ready(I)"},
		{startup(2, 0, "user", "u"), "FATAL(0A000) EOF"},
		{startup(3, 0), "FATAL(28000) EOF"},
		{startup(3, 0, "user", "refused"), "AuthenticationOk FATAL(28000) EOF"},
		{startup(3, 0, "user", "\xff"), "FATAL(22021) EOF"},
		{packet("\x00\x03\x00\x00user\x00u"), "FATAL(08P01) EOF"},
		{[]byte("GET / HTTP/1.1\r\n\r\n"), "FATAL(08P01) EOF"},
	} {
		c := f.dial()
		c.send(test.packet)
		c.expect(test.want)
	}
}

func TestEncryptionIsDeclinedOnce(t *testing.T) {
	c := serve(t, pgwire.Config{}).dial()
	for _, request := range []pgproto3.FrontendMessage{&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}} {
		c.send(encode(request))
		answer := make([]byte, 1)
		if _, err := io.ReadFull(c.socket, answer); err != nil || answer[0] != 'N' {
			t.Fatalf("got %q, %v", answer, err)
		}
	}
	c.send(encode(&pgproto3.SSLRequest{}))
	c.expect("FATAL(0A000) EOF")
}

func TestOnlyStartupTimesOut(t *testing.T) {
	f := serve(t, pgwire.Config{StartupTimeout: 500 * time.Millisecond})
	started := f.connect()
	f.dial().expect("EOF")
	started.send(scripted(t, "Query write"))
	started.expect("WRITE Ready(I)")
}

func (f *fixture) cancel(id uint32, secret []byte) {
	c := f.dial()
	c.send(encode(&pgproto3.CancelRequest{ProcessID: id, SecretKey: secret}))
	c.expect("EOF")
}

func (f *fixture) sleep(c *client) {
	c.send(scripted(f.tb, "Query write;sleep"))
	eventually(f.tb, "the statement runs", func() bool { return f.asleep.Load() == 1 })
}

func TestConnectionLimit(t *testing.T) {
	f := serve(t, pgwire.Config{MaxConnections: 1})
	first, second := f.connect(), f.dial()
	second.send(startup(3, 0, "user", "u"))
	second.expect("FATAL(53300) EOF")
	f.sleep(first)
	f.cancel(first.key.ProcessID, first.key.SecretKey)
	first.send(frame('X', ""))
	first.expect("WRITE ERROR(57014) Ready(I) EOF")
	f.connect()
}

func TestCancel(t *testing.T) {
	f := serve(t, pgwire.Config{})
	c := f.connect()
	f.cancel(c.key.ProcessID, c.key.SecretKey)
	f.sleep(c)
	f.cancel(c.key.ProcessID, append([]byte{^c.key.SecretKey[0]}, c.key.SecretKey[1:]...))
	f.cancel(c.key.ProcessID+1, c.key.SecretKey)
	f.cancel(c.key.ProcessID, nil)
	if f.asleep.Load() != 1 {
		t.Fatal("a wrong key cancelled the statement")
	}
	f.cancel(c.key.ProcessID, c.key.SecretKey)
	c.send(scripted(t, "Query write"))
	c.expect("WRITE ERROR(57014) Ready(I) WRITE Ready(I)")
	if n := f.committed.Load(); n != 1 {
		t.Errorf("committed %d, want 1", n)
	}
}

func TestVanishedClientCancelsItsStatement(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("hang-ups are only detected on Linux")
	}
	f := serve(t, pgwire.Config{HangupInterval: time.Millisecond})
	c := f.connect()
	f.sleep(c)
	c.send(frame('X', ""))
	check(t, c.socket.Close())
	eventually(t, "the session closes", func() bool { return f.sessions.Load() == 0 })
}

func TestShutdown(t *testing.T) {
	f := serve(t, pgwire.Config{})
	idle, busy, loading, deaf := f.connect(), f.connect(), f.connect(), f.connect()
	f.sleep(busy)
	loading.send(scripted(t, `Query load | CopyData 1\n`))
	loading.expect("CopyInResponse")
	// An endless result must stall on a client that does not read, rather than pile up.
	deaf.send(scripted(t, "Query rows 9000000000000"))
	eventually(t, "the result stalls", func() bool {
		before := f.produced.Load()
		time.Sleep(50 * time.Millisecond)
		return before > 0 && f.produced.Load() == before
	})
	check(t, f.server.Shutdown(t.Context()))
	if f.sessions.Load() != 0 || f.committed.Load() != 0 {
		t.Errorf("%d sessions are open, and %d was committed", f.sessions.Load(), f.committed.Load())
	}
	idle.expect("FATAL(57P01) EOF")
	busy.expect("WRITE FATAL(57P01) EOF")
	loading.expect("FATAL(57P01) EOF")
}

func TestErrorFieldsThroughADriver(t *testing.T) {
	conn := serve(t, pgwire.Config{}).driver("sslmode=prefer&max_protocol_version=3.2")
	_, simple := conn.Exec(t.Context(), "é€ ?").ReadAll()
	_, prepared := conn.Prepare(t.Context(), "", "é€ ?", nil)
	want := pgconn.PgError{
		Severity: "ERROR", SeverityUnlocalized: "ERROR", Code: "42601",
		Message: "message", Detail: "detail", Hint: "hint", Where: "where", Position: 4,
	}
	for _, err := range []error{simple, prepared} {
		if got, ok := errors.AsType[*pgconn.PgError](err); !ok || *got != want {
			t.Errorf("got %#v", err)
		}
	}
}

func TestLongPipelineAndLoadThroughADriver(t *testing.T) {
	const count = 20_000
	f := serve(t, pgwire.Config{})
	conn, batch := f.driver("sslmode=disable"), &pgconn.Batch{}
	for i := range count {
		batch.ExecParams("echo", [][]byte{[]byte(strconv.Itoa(i))}, []uint32{23}, nil, nil)
	}
	results, err := conn.ExecBatch(t.Context(), batch).ReadAll()
	check(t, err)
	for i := range count {
		if got := string(results[i].Rows[0][0]); got != strconv.Itoa(i) {
			t.Fatalf("result %d is %s", i, got)
		}
	}
	_, err = conn.CopyFrom(t.Context(), strings.NewReader(strings.Repeat("10\n", 10*count)), "load")
	check(t, err)
	if got := f.committed.Load(); got != 100*count {
		t.Errorf("loaded a total of %d", got)
	}
}

func TestPanicIsLogged(t *testing.T) {
	var log bytes.Buffer
	f := serve(t, pgwire.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	c := f.connect()
	c.send(scripted(t, "Query panic"))
	c.expect("ERROR(XX000) Ready(I)")
	check(t, f.server.Shutdown(t.Context()))
	if !strings.Contains(log.String(), "a bug") || !strings.Contains(log.String(), "fake_test.go") {
		t.Errorf("the log lacks the cause or the stack: %s", &log)
	}
}

func TestLongMessagesAreNotAllocatedAhead(t *testing.T) {
	f := serve(t, pgwire.Config{})
	refused, cut := f.connect(), f.connect()
	long := frame('Q', string(make([]byte, types.MaxMessageBytes+1)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	cut.send([]byte("Q\x03\x00\x00\x00select"))
	check(t, cut.socket.Close())
	eventually(t, "the session closes", func() bool { return f.sessions.Load() == 1 })
	refused.send(long[:5])
	refused.expect("ERROR(54000) Ready(I)")
	_, err := refused.socket.Write(long[5:])
	check(t, err)
	refused.send(scripted(t, "Query write"))
	refused.expect("WRITE Ready(I)")
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestPortalsAreLimited(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.send(scripted(t, "Parse - write"))
	for i := range types.MaxPortals + 1 {
		c.send(scripted(t, "Bind p"+strconv.Itoa(i)+" -"))
	}
	c.expect("ParseComplete " + strings.Repeat("BindComplete ", types.MaxPortals) + "ERROR(54000)")
}
