package eval

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

type column int

func (c column) Eval(batch *types.Batch) (*types.Vector, error) { return batch.Columns[c], nil }

// broadcast spreads a vector of one row over a batch.
type broadcast struct{ view *types.Vector }

func (b *broadcast) over(value *types.Vector, rows int) *types.Vector {
	if rows == 1 {
		return value
	}
	if b.view == nil {
		b.view = new(types.Vector)
	}
	vec.Repeat(b.view, value, 0, rows)
	return b.view
}

type constant struct {
	broadcast
	value *types.Vector
}

func (c *constant) Eval(batch *types.Batch) (*types.Vector, error) {
	return c.over(c.value, batch.Len), nil
}

type parameter struct {
	broadcast
	env   *Env
	index int
}

func (p *parameter) Eval(batch *types.Batch) (*types.Vector, error) {
	value, err := p.env.param(p.index)
	if err != nil {
		return nil, err
	}
	return p.over(value, batch.Len), nil
}

func (e *Env) param(index int) (*types.Vector, error) {
	if index >= len(e.Params) {
		return nil, types.Errorf(types.UndefinedParameter, "there is no parameter $%d", index+1)
	}
	return e.Params[index], nil
}

type now struct {
	env *Env
	out types.Vector
}

func (n *now) Eval(batch *types.Batch) (*types.Vector, error) {
	n.out.Ints = vec.Filled(n.out.Ints, batch.Len, n.env.Now)
	return &n.out, nil
}

type outerColumn struct {
	outer   *Outer
	ordinal int
	view    types.Vector
}

func (c *outerColumn) Eval(batch *types.Batch) (*types.Vector, error) {
	vec.Repeat(&c.view, c.outer.batch.Columns[c.ordinal], c.outer.row, batch.Len)
	return &c.view, nil
}

// invariant is an expression that is the same for all rows. It is computed when
// a row first needs it, so that an error in a branch never taken is not raised.
type invariant struct {
	broadcast
	expr  Expr
	watch Watch
	one   types.Batch
	value *types.Vector
	empty types.Vector
}

func (e *invariant) Eval(batch *types.Batch) (*types.Vector, error) {
	if batch.Len == 0 {
		return &e.empty, nil
	}
	if e.watch.Stale() {
		e.one.Len = 1
		value, err := e.expr.Eval(&e.one)
		if err != nil {
			return nil, err
		}
		e.value = value
		e.watch.Refresh()
	}
	return e.over(e.value, batch.Len), nil
}
