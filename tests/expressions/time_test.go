package expressions

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/sql/types"
)

// ordinary replaces a time, an interval or a number with an everyday one, where the lists in testdata hold the edges.
func (g generator) ordinary(arg argument) argument {
	switch arg.t {
	case types.Date, types.Timestamp, types.TimestampTZ:
		arg.text = time.UnixMicro(g.Int64N(3e15) - 5e14).UTC().Format("2006-01-02 15:04:05.999999Z")
	case types.IntervalType:
		arg.text = fmt.Sprintf("%d mons %d days %d us", g.IntN(2)*(g.IntN(60)-30), g.IntN(90)-45, g.Int64N(4e11)-2e11)
	case types.Float8, types.Numeric:
		arg = g.number(arg.t)
	}
	return arg
}

func TestOrdinaryTimesComputeAndPrintAsInPostgreSQL(t *testing.T) {
	o := newOracle(t)
	names := []string{
		"+", "-", "*", "/", "age", "date_bin", "date_trunc", "extract", "date_part", "timezone", "to_char",
		"justify_days", "justify_hours", "justify_interval",
	}
	for _, overload := range o.overloads() {
		g := newGenerator(o.lists, overload)
		if name := nameOf(overload); name == "to_char" || slices.Contains(names, name) && takesTime(g.wellTyped(overload)) {
			o.compare(t, draw(*callsFlag, func() call {
				c := g.wellTyped(overload)
				for i, arg := range c.args {
					c.args[i] = g.ordinary(arg)
				}
				return c
			}), refused)
		}
	}
}

func takesTime(c call) bool {
	return slices.ContainsFunc(c.args, func(arg argument) bool {
		return slices.Contains([]types.Type{types.Date, types.Timestamp, types.TimestampTZ, types.IntervalType}, arg.t)
	})
}

func TestWindowFloorSubtractsAndClamps(t *testing.T) {
	e, err := newEvaluator()
	check(t, err)
	for _, c := range []struct{ now, length, want string }{
		{"2026-03-08 12:00-04", "86400000000", "2026-03-07 11:00:00-05"},
		{"2026-03-08 12:00-04", "9223372036854775807", "-infinity"},
		{"1960-01-01", "9223372036854775807", "-infinity"},
		{"infinity", "1", "infinity"},
	} {
		got := e.evaluate(call{name: "window_floor", args: []argument{{t: types.TimestampTZ, text: c.now}, {t: types.Int8, text: c.length}}})
		if !slices.Equal(got.rows, []string{c.want}) {
			t.Errorf("window_floor(%s, %s) is %s, want %s", c.now, c.length, got, c.want)
		}
	}
}

// A constant interval takes a shorter path than one that varies, above all in a zone with one offset.
func TestConstantIntervalsShiftAsVaryingOnesDo(t *testing.T) {
	lists := loadCorpus(t)
	for _, name := range []string{"UTC", "+5.75", zone} {
		location, err := types.LoadZone(name)
		check(t, err)
		e := &evaluator{scalar.Env{Zone: location}}
		for _, span := range lists["values interval"] {
			for _, at := range lists["values timestamptz"] {
				c := call{name: "-", args: []argument{{t: types.TimestampTZ, text: at}, {t: types.IntervalType, text: span}}}
				want := e.evaluate(call{name: "date_subtract", args: c.args})
				if got := e.evaluate(c); got.String() != want.String() {
					t.Errorf("in %s, %s - %s is %s, want %s", name, at, span, got, want)
				}
			}
		}
	}
}
