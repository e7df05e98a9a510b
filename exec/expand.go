package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

type expand struct {
	input Operator
	q     *state
	calls []*setCall

	batch   *types.Batch
	row     int
	started bool  // the calls are under way for row
	made    int64 // rows made from row so far

	sources []int32 // the input row of each output row
	ordinal *types.Vector
	out     *types.Batch
}

type setCall struct {
	kernel scalar.SetKernel
	exprs  *eval.List
	args   []*types.Vector
	next   func(out *types.Vector, limit int) (bool, error) // nil once used up
	out    *types.Vector
}

func (q *state) newExpand(scope *eval.Scope, n *plan.Expand) (Operator, error) {
	input, err := q.build(scope, n.Input)
	if err != nil {
		return nil, err
	}
	columns, output := n.Input.Output(), n.Output()
	e := &expand{input: input, q: q, out: newBatch(output)}
	for i, call := range n.Calls {
		c := &setCall{out: e.out.Columns[len(columns)+i]}
		if c.kernel, err = scalar.NewSet(call.Fn); err != nil {
			return nil, err
		}
		if c.exprs, err = eval.CompileList(scope.Over(columns), call.Args); err != nil {
			return nil, err
		}
		e.calls = append(e.calls, c)
	}
	if n.Ordinal != nil {
		e.ordinal = e.out.Columns[len(output)-1]
	}
	return splitLarge(e, output), nil
}

func (e *expand) Open() error { return e.input.Open() }

func (e *expand) Next() (*types.Batch, error) {
	e.sources = e.sources[:0]
	for len(e.sources) == 0 {
		if more, err := e.advance(); !more {
			return nil, err
		}
		made := e.out.Columns[len(e.batch.Columns):]
		for _, column := range made {
			column.Reset()
		}
		for e.row < e.batch.Len && len(e.sources) < types.BatchRows && !e.q.filled(made) {
			if err := e.step(); err != nil {
				return nil, err
			}
		}
	}
	vec.GatherAll(e.out.Columns[:len(e.batch.Columns)], e.batch.Columns, e.sources)
	e.out.Len = len(e.sources)
	return e.out, nil
}

// advance makes sure that an input row is at hand.
func (e *expand) advance() (more bool, err error) {
	if e.batch != nil && e.row < e.batch.Len {
		return true, nil
	}
	if e.batch, err = e.q.pull(e.input); e.batch == nil {
		return false, err
	}
	e.row = 0
	for _, c := range e.calls {
		if c.args, err = c.exprs.Eval(e.batch); err != nil {
			return false, err
		}
	}
	return true, nil
}

// step adds the next values of the current row.
func (e *expand) step() error {
	if !e.started {
		for _, c := range e.calls {
			var err error
			if c.next, err = c.kernel(&e.q.env.Env, c.args, e.row); err != nil {
				return err
			}
		}
		e.started, e.made = true, 0
	}
	lo := len(e.sources)
	hi, pending := lo, false
	for _, c := range e.calls {
		for c.next != nil && c.out.Len() < types.BatchRows {
			if more, err := c.next(c.out, types.BatchRows-c.out.Len()); err != nil {
				return err
			} else if !more {
				c.next = nil
			}
		}
		hi, pending = max(hi, c.out.Len()), pending || c.next != nil
	}
	for _, c := range e.calls {
		for c.out.Len() < hi {
			c.out.AppendNull()
		}
	}
	for range hi - lo {
		e.sources = append(e.sources, int32(e.row))
		if e.made++; e.ordinal != nil {
			e.ordinal.AppendInt(e.made)
		}
	}
	if !pending {
		e.row, e.started = e.row+1, false
	}
	return nil
}

func (e *expand) Close() {
	e.batch, e.started = nil, false
	e.input.Close()
}
