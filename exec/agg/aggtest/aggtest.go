// Package aggtest drives aggregates in tests, in all the ways that storage and queries do.
package aggtest

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// Null spells NULL, in input and in results.
const Null = "NULL"

// Type returns the type with an internal name, such as int4 or text[].
func Type(tb testing.TB, name string) types.Type {
	tb.Helper()
	name, array := strings.CutSuffix(name, "[]")
	t, err := types.TypeByName(name, nil, array)
	if err != nil {
		tb.Fatal(err)
	}
	return t
}

// Column parses values of one type.
func Column(tb testing.TB, t types.Type, values ...string) *types.Vector {
	tb.Helper()
	v, parse := types.NewVector(t), types.TextParser(t)
	for _, value := range values {
		if value == Null {
			v.AppendNull()
		} else if err := parse(v, []byte(value), time.UTC); err != nil {
			tb.Fatal(err)
		}
	}
	return v
}

// Text spells a row as PostgreSQL would.
func Text(v *types.Vector, row int) string {
	if v.IsNull(row) {
		return Null
	}
	return string(types.TextFormatter(v.Type)(nil, v, row, time.UTC))
}

// Rows returns rows that arrived in order, all at time 0.
func Rows(columns ...*types.Vector) *agg.Rows {
	rows := &agg.Rows{Args: columns, Times: make([]int64, columns[0].Len())}
	for row := range rows.Times {
		rows.Arrivals = append(rows.Arrivals, int64(row))
	}
	return rows
}

// Call is an aggregate and the rows to run it on.
type Call struct {
	*agg.Func
	Signature *fn.Aggregate
	Rows      *agg.Rows
	// Now is the time of the read.
	Now int64
}

// Build settles an aggregate that is written "[distinct] name [option ...]".
func Build(tb testing.TB, call string, rows *agg.Rows) (*Call, error) {
	tb.Helper()
	call, distinct := strings.CutPrefix(call, "distinct ")
	words := strings.Fields(call)
	name, literals := words[0], words[1:]
	var args []types.Type
	for _, v := range rows.Args {
		args = append(args, v.Type)
	}
	for _, literal := range literals {
		switch {
		case literal[0] == '{':
			args = append(args, types.ArrayOf(types.Float8))
		case strings.HasPrefix(name, "percentile"):
			args = append(args, types.Float8)
		default:
			args = append(args, types.Unknown)
		}
	}
	signature, err := fn.ResolveAggregate(name, args, distinct)
	if err != nil {
		return nil, err
	}
	var options []*types.Vector
	for i, t := range signature.Options {
		options = append(options, Column(tb, t, literals[i]))
	}
	f, err := agg.New(signature, options)
	return &Call{Func: f, Signature: signature, Rows: rows}, err
}

// MustBuild is Build for a call that is valid.
func MustBuild(tb testing.TB, call string, rows *agg.Rows) *Call {
	tb.Helper()
	c, err := Build(tb, call, rows)
	if err != nil {
		tb.Fatalf("%s: %v", call, err)
	}
	return c
}

// Value finishes a state.
func (c *Call) Value(state agg.State) (*types.Vector, error) {
	out := types.NewVector(c.Signature.Result)
	return out, c.Finish(state, c.Now, out)
}

// Result finishes a state and spells its value, or "ERROR" and the SQLSTATE.
func (c *Call) Result(state agg.State) string {
	out, err := c.Value(state)
	if err != nil {
		return "ERROR " + string(types.AsError(err).Code)
	}
	return Text(out, 0)
}

// Direct returns the state of rows [lo, hi), added at once.
func (c *Call) Direct(lo, hi int) agg.State {
	state := c.NewState()
	state.Add(c.Rows, lo, hi)
	return state
}

// Scatter gives rows [lo, hi) to a state in random pieces and a random
// order, some as rows and some as tiles, which are built in the same way.
func (c *Call) Scatter(rng *rand.Rand, state agg.State, lo, hi int) agg.State {
	switch choice := rng.IntN(8); {
	case choice < 2:
		state.Merge(c.Scatter(rng, c.NewState(), lo, hi).Encode(nil))
	case choice < 4 || hi-lo < 2:
		state.Add(c.Rows, lo, hi)
	case choice < 6:
		cut := lo + rng.IntN(hi-lo)
		c.Scatter(rng, c.Scatter(rng, state, lo, cut), cut, hi)
	default:
		cut := lo + rng.IntN(hi-lo)
		c.Scatter(rng, c.Scatter(rng, state, cut, hi), lo, cut)
	}
	return state
}

// Slid returns the state of rows [lo, hi) that is left when all the others have been removed.
func (c *Call) Slid(rng *rand.Rand, lo, hi int) agg.State {
	all := len(c.Rows.Times)
	state := c.Scatter(rng, c.NewState(), 0, all)
	if remover, ok := state.(agg.Remover); ok && remover.Remove(c.Rows, 0, lo) && remover.Remove(c.Rows, hi, all) {
		return state
	}
	state.Reset()
	return c.Scatter(rng, state, lo, hi)
}
