package pgwire_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/pgwire"
)

// patience only keeps a broken test from hanging.
const patience = 30 * time.Second

type fixture struct {
	*fakeBackend
	server  *pgwire.Server
	address string
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

func serve(tb testing.TB, config pgwire.Config) *fixture {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	return serveOn(tb, listener, config)
}

func serveOn(tb testing.TB, listener net.Listener, config pgwire.Config) *fixture {
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	f := &fixture{fakeBackend: &fakeBackend{tb: tb}, address: listener.Addr().String()}
	f.server = pgwire.NewServer(f.fakeBackend, config)
	served := make(chan error, 1)
	go func() { served <- f.server.Serve(listener) }()
	tb.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		check(tb, f.server.Shutdown(ctx))
		check(tb, <-served)
		if n := f.sessions.Load(); n != 0 {
			tb.Errorf("%d sessions were not closed", n)
		}
	})
	return f
}

func (f *fixture) driver(options string) *pgconn.PgConn {
	f.tb.Helper()
	conn, err := pgconn.Connect(f.tb.Context(), "postgres://u@"+f.address+"/d?"+options)
	check(f.tb, err)
	f.tb.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// client sends any bytes, and sums up the answers in a line of text.
type client struct {
	tb       testing.TB
	socket   net.Conn
	frontend *pgproto3.Frontend
	key      pgproto3.BackendKeyData
}

func (f *fixture) dial() *client {
	f.tb.Helper()
	socket, err := net.Dial("tcp", f.address)
	check(f.tb, err)
	check(f.tb, socket.SetDeadline(time.Now().Add(patience)))
	f.tb.Cleanup(func() { _ = socket.Close() })
	return &client{tb: f.tb, socket: socket, frontend: pgproto3.NewFrontend(socket, socket)}
}

func (f *fixture) connect() *client {
	f.tb.Helper()
	c := f.dial()
	c.send(startup(3, 0, "user", "u"))
	c.expect("AuthenticationOk database=u Key(4) Ready(I)")
	return c
}

func (c *client) send(messages ...[]byte) {
	c.tb.Helper()
	_, err := c.socket.Write(bytes.Join(messages, nil))
	check(c.tb, err)
}

// expect reads as many messages as want has words.
func (c *client) expect(want string) {
	c.tb.Helper()
	var got []string
	for _, word := range strings.Fields(want) {
		if got = append(got, c.receive()); got[len(got)-1] != word {
			c.tb.Fatalf("got %s\nwant %s", strings.Join(got, " "), want)
		}
	}
}

func (c *client) receive() string {
	message, err := c.frontend.Receive()
	if pgconn.Timeout(err) || err != nil && strings.Contains(err.Error(), "timeout") {
		return "silence"
	}
	switch m := message.(type) {
	case nil:
		return "EOF"
	case *pgproto3.ErrorResponse:
		return m.Severity + "(" + m.Code + ")"
	case *pgproto3.NoticeResponse:
		return m.Severity + "(" + m.Code + ")"
	case *pgproto3.ReadyForQuery:
		return fmt.Sprintf("Ready(%c)", m.TxStatus)
	case *pgproto3.CommandComplete:
		return strings.ReplaceAll(string(m.CommandTag), " ", "_")
	case *pgproto3.DataRow:
		return strings.ReplaceAll(fmt.Sprintf("%q", m.Values), " ", ",")
	case *pgproto3.CopyData:
		return fmt.Sprintf("%q", m.Data)
	case *pgproto3.ParameterStatus:
		return m.Name + "=" + m.Value
	case *pgproto3.ParameterDescription:
		return strings.ReplaceAll(fmt.Sprint("Params", m.ParameterOIDs), " ", ",")
	case *pgproto3.RowDescription:
		var columns []string
		for _, field := range m.Fields {
			columns = append(columns, fmt.Sprintf("%s:%d:%d", field.Name, field.DataTypeOID, field.Format))
		}
		return "Columns(" + strings.Join(columns, ",") + ")"
	case *pgproto3.BackendKeyData:
		c.key = *m
		return fmt.Sprintf("Key(%d)", len(m.SecretKey))
	case *pgproto3.NegotiateProtocolVersion:
		return fmt.Sprintf("Negotiate(%d)%v", m.NewestMinorProtocol&0xffff, m.UnrecognizedOptions)
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3.")
}

func encode(message pgproto3.FrontendMessage) []byte {
	data, err := message.Encode(nil)
	if err != nil {
		panic(err)
	}
	return data
}

func packet(body string) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body)+4)), body...)
}

func frame(kind byte, body string) []byte { return append([]byte{kind}, packet(body)...) }

func startup(major, minor byte, pairs ...string) []byte {
	return packet(string([]byte{0, major, 0, minor}) + strings.Join(append(pairs, "\x00"), "\x00"))
}
