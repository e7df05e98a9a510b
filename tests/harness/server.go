// Package harness runs Lookback for black-box tests: inside the test with [Start], where the
// clock can be set, or as the built program with [Program], where it can be signalled and killed.
package harness

import (
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
)

const anyLoopbackPort = "127.0.0.1:0"

// Clock is a wall clock that moves only when it is set. Each commit still
// takes the server's own clock a microsecond further, and that never runs back.
type Clock struct{ micros atomic.Int64 }

// NewClock returns a clock stopped at a time.
func NewClock(at time.Time) *Clock {
	c := new(Clock)
	c.Set(at)
	return c
}

// Set moves the clock.
func (c *Clock) Set(at time.Time) { c.micros.Store(at.UnixMicro()) }

// Now is for [server.Config].
func (c *Clock) Now() time.Time { return time.UnixMicro(c.micros.Load()).UTC() }

// Server runs in the test's own process. Anything it logs as an error fails the test.
type Server struct {
	tb      testing.TB
	config  server.Config
	running *server.Server
}

// Start runs a server on a free loopback port until the test ends. Dir defaults to a new folder.
func Start(tb testing.TB, config server.Config) *Server {
	tb.Helper()
	if config.Dir == "" {
		config.Dir = tb.TempDir()
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.NewTextHandler(failWriter{tb}, &slog.HandlerOptions{Level: slog.LevelError}))
	}
	config.Listen = anyLoopbackPort
	s := &Server{tb: tb, config: config}
	tb.Cleanup(s.Stop)
	s.Restart()
	return s
}

// Stop shuts the server down cleanly, if it is running.
func (s *Server) Stop() {
	s.tb.Helper()
	if running := s.running; running != nil {
		s.running = nil
		Check(s.tb, running.Close())
	}
}

// Restart stops the server and opens the same folder again. The port changes.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Stop()
	running, err := server.Start(s.config)
	Check(s.tb, err)
	s.running = running
}

// Dir returns the folder of the store.
func (s *Server) Dir() string { return s.config.Dir }

// URL returns a connection string.
func (s *Server) URL() string { return s.running.URL() }

// HTTPAddr returns the host and port of HTTP, if the configuration asked for it.
func (s *Server) HTTPAddr() string { return s.running.HTTPAddr() }

// Connect opens a connection that is closed when the test ends.
func (s *Server) Connect(tb testing.TB) *pgx.Conn {
	tb.Helper()
	return Connect(tb, s.URL())
}

type failWriter struct{ tb testing.TB }

func (w failWriter) Write(line []byte) (int, error) {
	w.tb.Errorf("the server logged: %s", strings.TrimSpace(string(line)))
	return len(line), nil
}
