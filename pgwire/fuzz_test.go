package pgwire_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/pgwire"
)

// recording is a listener with one connection, which plays fixed input and keeps the output.
type recording struct {
	net.Conn
	input    *bytes.Reader
	output   bytes.Buffer
	accepted bool
	closed   chan struct{}
}

func (*recording) RemoteAddr() net.Addr { return new(net.TCPAddr) }

func (r *recording) Read(p []byte) (int, error) { return r.input.Read(p) }

// Write gives up on an endless result.
func (r *recording) Write(p []byte) (int, error) {
	if r.output.Len() > 1<<18 {
		return 0, io.ErrClosedPipe
	}
	return r.output.Write(p)
}

func (r *recording) SetDeadline(time.Time) error      { return nil }
func (r *recording) SetReadDeadline(time.Time) error  { return nil }
func (r *recording) SetWriteDeadline(time.Time) error { return nil }
func (r *recording) Addr() net.Addr                   { return &net.TCPAddr{} }

func (r *recording) Close() error {
	select {
	case r.closed <- struct{}{}:
	default:
	}
	return nil
}

func (r *recording) Accept() (net.Conn, error) {
	if !r.accepted {
		r.accepted = true
		return r, nil
	}
	<-r.closed
	return nil, net.ErrClosed
}

// FuzzConversation checks that any input gets well-formed answers, with no panic and nothing left open.
func FuzzConversation(f *testing.F) {
	isUnfit := func(data []byte) bool {
		return bytes.Contains(data, []byte("sleep")) || bytes.Contains(data, []byte("panic")) || bytes.Contains(data, []byte("\x04\xd2\x16"))
	}
	for _, lines := range conversations(f) {
		data := startup(3, 0, "user", "u")
		for _, line := range lines {
			if line[0] == '>' {
				data = append(data, scripted(f, line[2:])...)
			}
		}
		if !isUnfit(data) {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if isUnfit(data) {
			t.Skip("the input waits, panics on purpose, or asks for an answer that is not a message")
		}
		var log bytes.Buffer
		backend, r := &fakeBackend{tb: t}, &recording{input: bytes.NewReader(data), closed: make(chan struct{}, 1)}
		server := pgwire.NewServer(backend, pgwire.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))})
		if err := server.Serve(r); !errors.Is(err, net.ErrClosed) {
			t.Fatal(err)
		}
		check(t, server.Shutdown(t.Context()))
		if log.Len() > 0 || backend.sessions.Load() != 0 {
			t.Fatalf("%d sessions are open; the log has: %s", backend.sessions.Load(), &log)
		}
		frontend := pgproto3.NewFrontend(bytes.NewReader(r.output.Bytes()), nil)
		for output := r.output.Bytes(); len(output) > 0; {
			if _, err := frontend.Receive(); err != nil {
				t.Fatalf("%v in %q", err, output)
			}
			output = output[1+binary.BigEndian.Uint32(output[1:]):]
		}
	})
}
