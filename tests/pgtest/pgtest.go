// Package pgtest runs a real PostgreSQL for tests to use as an oracle.
//
// A test that needs a server to itself calls [Start]. The tests of a package share one like this:
//
//	var oracle pgtest.Shared
//
//	func TestMain(m *testing.M) { os.Exit(oracle.Run(m)) }
//
//	func TestSomething(t *testing.T) {
//		conn := oracle.Server(t).Connect(t)
//	}
//
// Where PostgreSQL is not installed such tests skip, or fail if the environment has CI=true.
package pgtest

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/tests/installed"
)

// throwaway gives up durability, which no test of PostgreSQL's answers needs, for speed.
func throwaway() map[string]string {
	return map[string]string{"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off", "jit": "off"}
}

// Start runs a server until the test ends.
func Start(tb testing.TB) *Server {
	tb.Helper()
	return StartWith(tb, nil)
}

// StartWith is Start with further settings.
func StartWith(tb testing.TB, settings map[string]string) *Server {
	tb.Helper()
	all := throwaway()
	maps.Copy(all, settings)
	server, err := Launch(all)
	require(tb, err)
	tb.Cleanup(server.Stop)
	return server
}

// Shared is one server for all the tests of a package, started when first asked for.
type Shared struct {
	once   sync.Once
	server *Server
	err    error
}

// Server returns the shared server.
func (s *Shared) Server(tb testing.TB) *Server {
	tb.Helper()
	s.once.Do(func() { s.server, s.err = Launch(throwaway()) })
	require(tb, s.err)
	return s.server
}

// Run runs the tests, stops the server and returns the exit code.
func (s *Shared) Run(m *testing.M) int {
	code := m.Run()
	if s.server != nil {
		s.server.Stop()
	}
	return code
}

// Connect opens a connection that is closed when the test ends.
func (s *Server) Connect(tb testing.TB) *pgx.Conn {
	tb.Helper()
	conn, err := pgx.Connect(context.Background(), s.URL())
	require(tb, err)
	tb.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// Program returns the path of one of PostgreSQL's programs, such as "psql".
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := FindProgram(name)
	require(tb, err)
	return path
}

// DataFile returns the path of a file in ../shared/data, beside the repository.
// That folder is not distributed, so the test skips without it, in CI too.
func DataFile(tb testing.TB, name string) string {
	tb.Helper()
	dir, err := os.Getwd()
	require(tb, err)
	for !exists(filepath.Join(dir, "go.mod")) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	path := filepath.Join(dir, "..", "shared", "data", name)
	if !exists(path) {
		tb.Skipf("the data file %s is absent", path)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func require(tb testing.TB, err error) {
	tb.Helper()
	if errors.Is(err, ErrNotInstalled) {
		installed.Require(tb, err)
	}
	if err != nil {
		tb.Fatal(err)
	}
}
