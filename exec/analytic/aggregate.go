package analytic

import (
	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

// Aggregate is an aggregate over a frame. One state follows the frame from row to row: it adds
// the rows that enter and removes those that leave. Where it cannot, it is rebuilt from a tree.
type Aggregate struct {
	// Args are the positions of the arguments among the columns, and Filter that of the FILTER's truth, or -1.
	Args   []int
	Filter int
	// Times and Arrivals are the positions of the columns that order the rows, or -1.
	Times, Arrivals int
	Frame           *Frame
	Result          types.Type

	fn          *agg.Func
	now         int64
	interrupted func() error
	state       agg.State
	remover     agg.Remover // the state, or nil
	tree        tree

	rows  *Rows
	input agg.Rows // the rows that pass the filter
	// before counts the rows that pass ahead of each row, if there is a filter.
	before, passing []int32
	views           []*types.Vector
	held            span // the part of input that is in the state
	out             types.Vector
}

// Start sets the function and the time of the read. The work stops once interrupted returns an error.
func (a *Aggregate) Start(fn *agg.Func, now int64, interrupted func() error) {
	a.fn, a.now, a.interrupted, a.out.Type = fn, now, interrupted, a.Result
	a.state, a.tree = fn.NewState(), tree{fn: fn, input: &a.input}
	a.remover, _ = a.state.(agg.Remover)
}

// Size estimates the bytes of memory held.
func (a *Aggregate) Size() int {
	return a.state.Size() + a.tree.bytes + (8+8*len(a.views))*len(a.before)
}

// Load implements Function.
func (a *Aggregate) Load(rows *Rows) {
	a.rows, a.held, a.input.Args = rows, span{}, a.input.Args[:0]
	a.state.Reset()
	a.tree.reset()
	if a.Filter >= 0 {
		a.before, a.passing = append(a.before[:0], 0), a.passing[:0]
		for row, passes := range rows.Columns[a.Filter].Ints[:rows.Len()] {
			if passes != 0 {
				a.passing = append(a.passing, int32(row))
			}
			a.before = append(a.before, int32(len(a.passing)))
		}
	}
	for i, position := range a.Args {
		a.input.Args = append(a.input.Args, a.column(i, position))
	}
	if a.Times >= 0 {
		a.input.Times, a.input.Arrivals = a.column(len(a.Args), a.Times).Ints, a.column(len(a.Args)+1, a.Arrivals).Ints
	}
}

// column returns the passing rows of a column, in the given view if they are not all of it.
func (a *Aggregate) column(view, position int) *types.Vector {
	if a.Filter < 0 {
		return a.rows.Columns[position]
	}
	if view == len(a.views) {
		a.views = append(a.views, new(types.Vector))
	}
	vec.Gather(a.views[view], a.rows.Columns[position], a.passing)
	return a.views[view]
}

// Fill implements Function.
func (a *Aggregate) Fill(lo, hi int) (*types.Vector, error) {
	a.out.Reset()
	for row := lo; row < hi && len(a.out.Data) < vec.BatchBytes; row++ {
		frame := a.Frame.of(a.rows, row)
		if a.Filter >= 0 {
			frame = span{int(a.before[frame.lo]), int(a.before[frame.hi])}
		}
		if frame == a.held && row > lo {
			a.out.AppendRow(&a.out, row-lo-1)
			continue
		}
		// For some aggregates one row costs as much as its whole frame.
		if err := a.interrupted(); err != nil {
			return nil, err
		}
		a.slide(frame)
		if err := a.fn.Finish(a.state, a.now, &a.out); err != nil {
			return nil, err
		}
	}
	return &a.out, nil
}

func (a *Aggregate) slide(frame span) {
	held := a.held
	a.held = frame
	follows := held.lo <= frame.lo && frame.lo < held.hi && held.hi <= frame.hi
	if follows && (held.lo == frame.lo || a.remover != nil && a.remover.Remove(&a.input, held.lo, frame.lo)) {
		add(a.state, &a.input, span{held.hi, frame.hi})
		return
	}
	a.state.Reset()
	if frame.lo >= held.hi || a.fn.TileRows == 0 {
		add(a.state, &a.input, frame)
	} else {
		a.tree.cover(a.state, frame)
	}
}

func add(state agg.State, input *agg.Rows, rows span) {
	if rows.len() > 0 {
		state.Add(input, rows.lo, rows.hi)
	}
}
