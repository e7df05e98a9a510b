// Package pgsource_test runs CREATE SOURCE ... FROM POSTGRES against a real PostgreSQL.
package pgsource_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/installed"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var (
	program harness.Program
	shared  struct {
		sync.Mutex
		server    *pgtest.Server
		databases int
	}
)

func TestMain(m *testing.M) {
	defer program.Remove()
	m.Run()
	if shared.server != nil {
		shared.server.Stop()
	}
}

func launch(t *testing.T, walLevel string) *pgtest.Server {
	t.Helper()
	upstream, err := pgtest.Launch(map[string]string{
		"wal_level": walLevel, "fsync": "off", "jit": "off", "autovacuum": "off", "max_replication_slots": "64", "max_wal_senders": "64", "max_connections": "200",
	})
	if errors.Is(err, pgtest.ErrNotInstalled) {
		installed.Require(t, err)
	}
	harness.Check(t, err)
	return upstream
}

// ownUpstream is for a test that does something to the whole server.
func ownUpstream(t *testing.T, walLevel string) *pgtest.Server {
	upstream := launch(t, walLevel)
	t.Cleanup(upstream.Stop)
	return upstream
}

// newDatabase returns the URL of an empty database on the shared server.
func newDatabase(t *testing.T) string {
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		shared.server = launch(t, "logical")
	}
	shared.databases++
	name, admin := fmt.Sprint("db", shared.databases), shared.server.Connect(t)
	harness.Exec(t, admin, "CREATE DATABASE "+name)
	// Slots are few, and most tests leave theirs.
	t.Cleanup(func() {
		_, _ = admin.Exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)")
	})
	return strings.Replace(shared.server.URL(), "/postgres?", "/"+name+"?", 1)
}

// pair is an upstream database, and a Lookback that has its URL in the secret u.
type pair struct {
	*testing.T
	url      string
	lookback *harness.Server
	up, down *pgx.Conn
}

func newPair(t *testing.T) *pair {
	t.Parallel()
	return pairWith(t, newDatabase(t), server.Config{})
}

func pairWith(t *testing.T, url string, config server.Config) *pair {
	p := &pair{T: t, url: url, lookback: harness.Start(t, config), up: harness.Connect(t, url)}
	p.down = p.lookback.Connect(t)
	p.here("CREATE SECRET u AS '" + url + "'")
	return p
}

func (p *pair) there(sql string) { p.Helper(); harness.Exec(p, p.up, sql) }
func (p *pair) here(sql string)  { p.Helper(); harness.Exec(p, p.down, sql) }

const (
	createTable  = "CREATE TABLE t (id int PRIMARY KEY, v text);"
	createStream = "CREATE STREAM s (id int KEY, _postgres_ts timestamptz EVENT TIME, v text, _postgres_op text);"
	events       = "SELECT _postgres_op, id, v FROM s ORDER BY _postgres_ts, id, 1"
	slots        = "SELECT count(*) FROM pg_replication_slots WHERE database = current_database()"
)

func createSource(options string) string {
	return "CREATE SOURCE src INTO s FROM POSTGRES (url = SECRET u, table = 't'" + options + ")"
}

// follow creates the source and waits until its snapshot is stored.
func (p *pair) follow(options string) {
	p.Helper()
	p.here(createSource(options))
	p.awaitStreaming()
}

func (p *pair) awaitStreaming() {
	p.Helper()
	p.await("running|t|NULL", "SELECT state, lag IS NOT NULL, CASE WHEN state <> 'running' THEN last_error END FROM lookback.sources")
}

func (p *pair) await(want, sql string) { p.Helper(); harness.Await(p, p.down, want, sql) }

func (p *pair) awaitState(state, inError string) {
	p.Helper()
	p.await(state+"|found", "SELECT state, CASE WHEN strpos(last_error, '"+inError+"') > 0 THEN 'found' ELSE last_error END FROM lookback.sources")
}

// refuses returns all the text of the error.
func (p *pair) refuses(sql, code, inError string) string {
	p.Helper()
	_, err := p.down.Exec(p.Context(), sql)
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		p.Fatalf("%s: got %v, want error %s", sql, err, code)
	}
	text := failure.Message + " " + failure.Detail + " " + failure.Hint
	if failure.Code != code || !strings.Contains(text, inError) {
		p.Errorf("%s\n got: %s %s\nwant: %s %s", sql, failure.Code, text, code, inError)
	}
	return text
}

// pause returns once the slot is free.
func (p *pair) pause() {
	p.Helper()
	p.here("ALTER SOURCE src PAUSE")
	harness.Await(p, p.up, "0", slots+" AND active")
}
