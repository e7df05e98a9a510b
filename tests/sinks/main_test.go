// Package sinks_test holds SUBSCRIBE and the Kafka sink to one rule: replaying the changes gives the view.
package sinks_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

var program harness.Program

func TestMain(m *testing.M) {
	defer program.Remove()
	m.Run()
}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// database is a server whose clock starts at noon and stands still, with one stream.
type database struct {
	*harness.Server
	t     *testing.T
	clock *harness.Clock
	conn  *pgx.Conn
}

const events = `CREATE STREAM events (k text KEY, ts timestamptz EVENT TIME, x int)`

func start(t *testing.T, statements ...string) *database {
	t.Parallel()
	return startWith(t, server.Config{}, statements...)
}

func startWith(t *testing.T, config server.Config, statements ...string) *database {
	d := &database{t: t, clock: harness.NewClock(noon)}
	config.Clock = d.clock.Now
	d.Server = harness.Start(t, config)
	d.conn = d.Connect(t)
	d.exec(statements...)
	return d
}

func (d *database) exec(statements ...string) {
	d.t.Helper()
	for _, statement := range statements {
		harness.Exec(d.t, d.conn, statement)
	}
}

func (d *database) text(query string) string {
	d.t.Helper()
	return harness.Text(d.t, d.conn, query)
}

func (d *database) restart() {
	d.Restart()
	d.conn = d.Connect(d.t)
}

// at sets the clock to some time after noon.
func (d *database) at(elapsed time.Duration) { d.clock.Set(noon.Add(elapsed)) }

// await polls a query until it gives what is wanted.
func await(t *testing.T, conn *pgx.Conn, query, want string) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for got := harness.Text(t, conn, query); got != want; got = harness.Text(t, conn, query) {
		if time.Sleep(10 * time.Millisecond); time.Now().After(deadline) {
			t.Fatalf("%s gives %q, want %q\nsinks: %s", query, got, want, harness.Text(t, conn, "SELECT * FROM lookback.sinks"))
		}
	}
}

func same(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

func fails(t *testing.T, err error, code, message string) {
	t.Helper()
	if harness.SQLState(err) != code || !strings.Contains(err.Error(), message) {
		t.Fatalf("got %v, want %s with %q", err, code, message)
	}
}

// replica is what a consumer makes of changes. It fails the test on one that changes nothing.
type replica map[string]string

func (r replica) apply(t *testing.T, key, value string, deleted bool) {
	t.Helper()
	switch old, had := r[key]; {
	case deleted && !had:
		t.Errorf("%s was deleted, and was not there", key)
	case deleted:
		delete(r, key)
	case had && old == value:
		t.Errorf("%s was emitted twice as %s", key, value)
	default:
		r[key] = value
	}
}

func (r replica) String() string { return strings.Join(slices.Sorted(maps.Values(r)), "\n") }

func sortedLines(text string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(text, "\n")), "\n")
}

// subscriber takes changes through a cursor, so that its feed moves only when the test says.
type subscriber struct {
	t    *testing.T
	conn *pgconn.PgConn
}

func (d *database) subscribe(relation string, options ...string) *subscriber {
	d.t.Helper()
	conn := d.Connect(d.t)
	options = append(options, "progress", "every = '5ms'", "stall_timeout = '5m'")
	harness.Exec(d.t, conn, fmt.Sprintf("BEGIN; DECLARE c CURSOR FOR SUBSCRIBE %s WITH (%s)", relation, strings.Join(options, ", ")))
	return &subscriber{d.t, conn.PgConn()}
}

// tryMove returns the rows of one move, each from its _op on.
func (s *subscriber) tryMove() (rows [][]string, err error) {
	for ctx := harness.Context(s.t); ; {
		results, err := s.conn.Exec(ctx, "FETCH 1 c").ReadAll()
		if err != nil {
			return nil, err
		}
		var row []string
		for _, value := range results[0].Rows[0][1:] {
			if row = append(row, string(value)); value == nil {
				row[len(row)-1] = harness.Null
			}
		}
		if row[0] == "progress" {
			return rows, nil
		}
		rows = append(rows, row)
	}
}

func (s *subscriber) move() [][]string {
	s.t.Helper()
	rows, err := s.tryMove()
	harness.Check(s.t, err)
	return rows
}

// expect checks one move. It looks at only as many columns as the wanted rows have.
func (s *subscriber) expect(want ...string) {
	s.t.Helper()
	var got []string
	for _, row := range s.move() {
		if len(want) > 0 {
			row = row[:1+strings.Count(want[0], "|")]
		}
		got = append(got, strings.ReplaceAll(strings.ReplaceAll(strings.Join(row, "|"), "2026-03-01 ", ""), ":00+00", ""))
	}
	same(s.t, "changes", strings.Join(got, "\n"), strings.Join(want, "\n"))
}
