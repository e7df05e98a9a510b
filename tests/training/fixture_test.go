// Package training_test holds the point-in-time join to one lookup for each row, through a real client.
package training_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

const (
	keys, places = 24, 6
	span         = 6 * 24 * time.Hour
	// smallMemory makes a sort of some megabytes spill.
	smallMemory = 64 << 20
)

var start = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// fixture is a server whose stream was written out of order and corrected, over six days of its clock.
type fixture struct {
	*testing.T
	server *harness.Server
	conn   *pgx.Conn
	random *rand.Rand
}

func newFixture(t *testing.T, seed uint64) *fixture {
	const commits, rowsEach = 6, 500
	clock := harness.NewClock(start.Add(-span))
	f := &fixture{T: t, server: harness.Start(t, server.Config{Clock: clock.Now, Memory: smallMemory}), random: rand.New(rand.NewPCG(seed, 4))}
	f.conn = f.server.Connect(t)
	f.exec(harness.ReadFile(t, "testdata/schema.sql"))
	for commit := range commits {
		f.copyRows("s", rowsEach, func(int) []any {
			note := fmt.Sprint("note ", f.random.IntN(100))
			return []any{f.key(), f.time(), f.orNull(f.random.IntN(places)), f.orNull(f.random.ExpFloat64() * 20), float64(f.random.IntN(8)) / 2, f.orNull(note)}
		})
		if commit%2 == 1 {
			f.exec("DELETE FROM s WHERE x BETWEEN $1 AND $1 + 1", float64(commit))
		}
		if commit == 2 || commit == 3 {
			f.exec("CHECKPOINT")
		}
		clock.Set(start.Add(span * time.Duration(commit+1) / (commits + 1)))
	}
	return f
}

func (f *fixture) exec(sql string, args ...any) {
	f.Helper()
	harness.Exec(f, f.conn, sql, args...)
}

// key is skewed, so that one key has tiles and most have gaps.
func (f *fixture) key() string {
	r := f.random.Float64()
	return fmt.Sprint("k", int(keys*r*r*r))
}

// time is on a grid, so that events tie and fall on the edges of windows.
func (f *fixture) time() time.Time {
	const grid = 10 * time.Minute
	return start.Add(grid * time.Duration(f.random.Int64N(int64(span/grid))))
}

func (f *fixture) orNull(value any) any {
	if f.random.IntN(20) == 0 {
		return nil
	}
	return value
}

func (f *fixture) copyRows(relation string, count int, row func(i int) []any) {
	f.Helper()
	var text strings.Builder
	for i := range count {
		for column, value := range row(i) {
			if column > 0 {
				text.WriteByte(',')
			}
			if at, isTime := value.(time.Time); isTime {
				text.WriteString(at.Format(time.RFC3339Nano))
			} else if value != nil {
				fmt.Fprint(&text, value)
			}
		}
		text.WriteByte('\n')
	}
	_, err := f.conn.PgConn().CopyFrom(harness.Context(f), strings.NewReader(text.String()), "COPY "+relation+" FROM STDIN CSV")
	harness.Check(f, err)
}

// addLabels makes a table with duplicates, NULLs, keys never seen and times before and after every event.
func (f *fixture) addLabels(table string, count int) {
	f.exec("CREATE TABLE " + table + " (id integer, k text, m integer, ts timestamptz)")
	var row []any
	f.copyRows(table, count, func(i int) []any {
		if i == 0 || f.random.IntN(10) > 0 {
			key, at := f.key(), f.time().Add(time.Duration(f.random.IntN(3)-1)*time.Microsecond)
			if f.random.IntN(20) == 0 {
				key += " unseen"
			}
			if f.random.IntN(10) == 0 {
				at = at.Add(time.Duration(f.random.IntN(3)-1) * span * 9 / 10)
			}
			row = []any{f.orNull(key), f.orNull(f.random.IntN(places + 1)), f.orNull(at)}
		}
		return append([]any{i}, row...)
	})
}

func (f *fixture) lines(sql string, args ...any) []string {
	f.Helper()
	return strings.Split(harness.Text(f, f.conn, sql, args...), "\n")
}

func (f *fixture) planHas(sql, text string) bool {
	f.Helper()
	return strings.Contains(harness.Text(f, f.conn, "EXPLAIN "+sql), text)
}

// sameRows compares in any order. Floats are printed with every bit.
func (f *fixture) sameRows(about string, got, want []string) {
	f.Helper()
	slices.Sort(got)
	slices.Sort(want)
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			f.Errorf("%s\n got %s\nwant %s", about, got[i], want[i])
			return
		}
	}
	if len(got) != len(want) {
		f.Errorf("%s\n%d rows, want %d", about, len(got), len(want))
	}
}
