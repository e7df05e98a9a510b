package oracle_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/lookbackdb/lookback/tests/harness"
)

// result is the rows of a query. Floats are spelled by floatText, which loses no bit.
type result struct {
	rows    [][]string
	isFloat []bool
}

func read(t *testing.T, conn *pgx.Conn, sql string, args ...any) (r result) {
	t.Helper()
	r.rows = harness.Rows(t, conn, sql, args...)
	description, err := conn.Prepare(harness.Context(t), "", sql)
	harness.Check(t, err)
	for column, field := range description.Fields {
		r.isFloat = append(r.isFloat, field.DataTypeOID == pgtype.Float8OID)
		for _, row := range r.rows {
			if x, err := strconv.ParseFloat(row[column], 64); err == nil && r.isFloat[column] {
				row[column] = floatText(x)
			}
		}
	}
	return r
}

// expectation is a shape's rows at one time, under their keys.
type expectation struct {
	shape
	t      int64
	groups map[string]*group
	// windows and values are worked out when first needed.
	windows map[*group]*window
	values  map[*group][]string
}

func (h *history) expect(s shape, t int64) *expectation {
	x := &expectation{shape: s, t: t, groups: map[string]*group{}, windows: map[*group]*window{}, values: map[*group][]string{}}
	for _, g := range s.groups(h.events, t) {
		x.groups[strings.Join(g.key, "|")] = g
	}
	return x
}

// check runs a query that should return the groups that are wanted, or all if that is nil.
func (h *history) check(x *expectation, wanted func(key []string) bool, sql string, args ...any) {
	h.t.Helper()
	h.checkResult(x, wanted, read(h.t, h.conn, sql, args...).rows, fmt.Sprintf("%.200s %v", sql, args))
}

func (h *history) checkResult(x *expectation, wanted func(key []string) bool, rows [][]string, about string) {
	h.t.Helper()
	about = fmt.Sprintf("%s at %s: %s", x.name, timeText(x.t), about)
	width, seen := len(x.keyColumns()), map[*group]bool{}
	for _, row := range rows {
		g := x.groups[strings.Join(row[:width], "|")]
		if g == nil || seen[g] || wanted != nil && !wanted(g.key) {
			h.t.Fatalf("%s: there should be no row %q", about, row[:width+1])
		}
		seen[g] = true
		if faults := x.faults(g, row[width:]); faults != nil {
			h.t.Fatalf("%s: in group %q of %d rows, %d values are wrong:\n%s",
				about, g.key, len(g.rows), len(faults), strings.Join(faults[:min(len(faults), 4)], "\n"))
		}
	}
	for _, g := range x.groups {
		if !seen[g] && (wanted == nil || wanted(g.key)) {
			h.t.Fatalf("%s: group %q is missing", about, g.key)
		}
	}
}

func (x *expectation) faults(g *group, got []string) (faults []string) {
	if x.windows[g] == nil {
		x.windows[g], x.values[g] = newWindow(g.rows, x.t), make([]string, len(aggregates))
		for i, a := range aggregates {
			if a.value != nil {
				x.values[g][i] = a.value(x.windows[g])
			}
		}
	}
	for i, a := range aggregates {
		if want := x.values[g][i]; a.value != nil && got[i] != want {
			faults = append(faults, fmt.Sprintf("%s is %s, want %s", a.sql, got[i], want))
		} else if a.allows != nil && !a.allows(x.windows[g], got[i]) {
			faults = append(faults, fmt.Sprintf("%s is %s, outside its bound", a.sql, got[i]))
		}
	}
	return faults
}

// checkRows reads the stream, or a view that is one.
func (h *history) checkRows(name string, in input, t int64) {
	h.t.Helper()
	got := read(h.t, h.conn, "SELECT * FROM "+name+" AS OF TIMESTAMP $1 ORDER BY ts, id", time.UnixMicro(t)).rows
	want := in.rowsAt(h.events, t)
	for i, e := range want[:min(len(got), len(want))] {
		if !slices.Equal(got[i], e.cells()) {
			h.t.Fatalf("%s at %s: row %d is %q, want %q", name, timeText(t), i, got[i], e.cells())
		}
	}
	if len(got) != len(want) {
		h.t.Fatalf("%s at %s has %d rows, want %d", name, timeText(t), len(got), len(want))
	}
}

// checkWithPostgres allows for PostgreSQL's rounding in floats, and for nothing else.
func (h *history) checkWithPostgres(oracle *pgx.Conn, s shape, t int64) {
	h.t.Helper()
	got := read(h.t, h.conn, "SELECT * FROM "+s.name+" AS OF TIMESTAMP $1", time.UnixMicro(t))
	want, width := read(h.t, oracle, s.postgresQuery(t)), len(s.keyColumns())
	if len(got.rows) != len(want.rows) {
		h.t.Fatalf("%s at %s has %d rows, and %d in PostgreSQL", s.name, timeText(t), len(got.rows), len(want.rows))
	}
	byKeys := func(a, b []string) int { return slices.Compare(a[:width], b[:width]) }
	slices.SortFunc(got.rows, byKeys)
	slices.SortFunc(want.rows, byKeys)
	for r, row := range got.rows {
		if byKeys(row, want.rows[r]) != 0 {
			h.t.Fatalf("%s at %s has group %q where PostgreSQL has %q", s.name, timeText(t), row[:width], want.rows[r][:width])
		}
		for i, a := range aggregates {
			ours, theirs := row[width+i], want.rows[r][width+i]
			x, err := strconv.ParseFloat(theirs, 64)
			rounded := err == nil && got.isFloat[width+i] && near(ours, x, 1e-9*math.Abs(x)+1e-6)
			if a.postgres != "" && ours != theirs && !rounded {
				h.t.Fatalf("%s at %s: in group %q, %s is %s, and %s in PostgreSQL", s.name, timeText(t), row[:width], a.sql, ours, theirs)
			}
		}
	}
}
