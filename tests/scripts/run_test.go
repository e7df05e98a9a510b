package scripts_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var (
	update   = flag.Bool("update", false, "rewrite each script's outcomes with what the server returns")
	postgres pgtest.Shared
)

func TestMain(m *testing.M) { os.Exit(postgres.Run(m)) }

// upheaval is what happens to the store after each write.
type upheaval string

const (
	nothing upheaval = "in memory"
	flush   upheaval = "CHECKPOINT"
	merge   upheaval = "VACUUM"
	restart upheaval = "restart"
)

type mode struct {
	protocol protocol
	upheaval upheaval
}

var modes = []mode{
	{simple, nothing}, {extended, nothing}, {binary, nothing},
	{simple, flush}, {binary, flush}, {extended, merge}, {simple, restart}, {binary, restart},
}

func eachScript(t *testing.T, pattern string, test func(t *testing.T, path string)) {
	paths, err := filepath.Glob(filepath.Join("testdata", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts match %s (error %v)", pattern, err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".sql"), func(t *testing.T) { test(t, path) })
	}
}

func TestScripts(t *testing.T) {
	eachScript(t, "*/*.sql", func(t *testing.T, path string) {
		t.Parallel()
		steps := readScript(t, path)
		for i, m := range modes {
			rewrite := *update && i == 0
			passed := t.Run(fmt.Sprint(m.protocol, " ", m.upheaval), func(t *testing.T) {
				clock := harness.NewClock(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
				lookback := harness.Start(t, server.Config{Memory: 16 << 20, Clock: clock.Now})
				r := &runner{t: t, mode: m, url: lookback.URL, server: lookback, clock: clock}
				r.run(steps, func(s *step, got []string) {
					if rewrite {
						s.outcome = got
					}
					compare(t, path, s, got, s.outcome)
				})
			})
			if rewrite {
				writeScript(t, path, steps)
			}
			if !passed {
				return
			}
		}
	})
}

// asTables also makes views plain, since PostgreSQL does not keep a materialized one up to date.
var asTables = strings.NewReplacer(" STREAM", " TABLE", " KEY", " NOT NULL", " EVENT TIME", " NOT NULL", " MATERIALIZED VIEW", " VIEW")

// TestScriptsOnPostgreSQL proves the outcomes that the scripts expect.
func TestScriptsOnPostgreSQL(t *testing.T) {
	eachScript(t, "postgres/*.sql", func(t *testing.T, path string) {
		oracle := postgres.Server(t)
		harness.Exec(t, oracle.Connect(t), "DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC")
		steps := readScript(t, path)
		for _, s := range steps {
			for i, statement := range s.statements {
				s.statements[i] = asTables.Replace(statement)
			}
		}
		r := &runner{t: t, mode: modes[0], url: oracle.URL}
		r.run(steps, func(s *step, got []string) { compare(t, path, s, withoutWording(got), withoutWording(s.outcome)) })
	})
}

var reportLine = regexp.MustCompile(`^(ERROR|WARNING|NOTICE) \w{5}`)

// withoutWording keeps only the severity and the SQLSTATE of each error and notice.
func withoutWording(outcome []string) (kept []string) {
	for _, line := range outcome {
		if code := reportLine.FindString(line); code != "" {
			kept = append(kept, code)
		} else if !strings.HasPrefix(line, "  ") {
			kept = append(kept, asTables.Replace(line))
		}
	}
	return kept
}

func compare(t *testing.T, path string, s *step, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:%d:\n%s\ngot:\n> %s\nwant:\n> %s", path, s.line,
			strings.Join(s.source, "\n"), strings.Join(got, "\n> "), strings.Join(want, "\n> "))
	}
}

// runner plays a script against one server.
type runner struct {
	t *testing.T
	mode
	url      func() string
	server   *harness.Server
	clock    *harness.Clock
	sessions map[string]*session
}

type session struct {
	conn *pgconn.PgConn
	// user is empty for the superuser.
	user string
	// settings are repeated on the new connection after a restart.
	settings []*step
	// keeps says that it has made a cursor or a prepared statement, which a restart would lose.
	keeps bool
}

var writeTag = regexp.MustCompile(`^(INSERT|COPY|CREATE|DROP|COMMIT|ROLLBACK|UPDATE|DELETE|ALTER|ERASE|TRUNCATE)`)

func (r *runner) run(steps []*step, check func(s *step, got []string)) {
	ctx, current := harness.Context(r.t), new(session)
	r.sessions = map[string]*session{"main": current}
	for _, s := range steps {
		switch s.directive {
		case `\clock`:
			at, err := time.Parse(time.RFC3339Nano, s.argument)
			harness.Check(r.t, err)
			r.clock.Set(at)
		case `\session`:
			if r.sessions[s.argument] == nil {
				r.sessions[s.argument] = new(session)
			}
			current = r.sessions[s.argument]
		case `\login`:
			if r.sessions[s.argument] == nil {
				r.sessions[s.argument] = &session{user: s.argument}
			}
			current = r.sessions[s.argument]
		case `\disconnect`:
			harness.Check(r.t, current.conn.Close(ctx))
			*current = session{user: current.user}
		case "":
		default:
			r.t.Fatalf("line %d: there is no directive %s", s.line, s.directive)
		}
		if s.statements == nil {
			continue
		}
		e := r.send(ctx, current, s)
		if e.plain && s.outcome == nil {
			e.lines = nil
		}
		check(s, e.lines)
		if slices.Contains(e.tags, "SET") && current.conn.TxStatus() == 'I' {
			current.settings = append(current.settings, s)
		}
		current.keeps = current.keeps || slices.Contains(e.tags, "PREPARE") || slices.Contains(e.tags, "DECLARE CURSOR")
		if slices.ContainsFunc(e.tags, writeTag.MatchString) {
			r.disturb(ctx)
		}
	}
}

func (r *runner) send(ctx context.Context, to *session, s *step) *exchange {
	if to.conn == nil {
		url := r.url()
		if to.user != "" {
			url = harness.As(r.t, url, to.user, "")
		}
		to.conn = harness.Connect(r.t, url).PgConn()
		for _, setting := range to.settings {
			r.send(ctx, to, setting)
		}
	}
	e := &exchange{t: r.t, conn: to.conn, protocol: r.protocol, step: s}
	e.run(ctx)
	return e
}

// disturb flushes and merges from a connection of its own, so it does that under open transactions too.
func (r *runner) disturb(ctx context.Context) {
	switch r.upheaval {
	case nothing:
	case flush, merge:
		conn := r.server.Connect(r.t)
		harness.Exec(r.t, conn, string(r.upheaval))
		harness.Check(r.t, conn.Close(ctx))
	case restart:
		for _, s := range r.sessions {
			if s.keeps || s.conn != nil && s.conn.TxStatus() != 'I' {
				return
			}
		}
		r.server.Restart()
		for _, s := range r.sessions {
			s.conn = nil
		}
	}
}
