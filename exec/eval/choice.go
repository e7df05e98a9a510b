package eval

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// patchwork is a vector whose rows are filled in by several branches.
type patchwork struct {
	buffer
	env *Env
}

func newPatchwork(env *Env, t types.Type) patchwork { return patchwork{newBuffer(t), env} }

// set copies src[i] to row rows[i].
func (p *patchwork) set(rows []int32, src *types.Vector) error {
	for i, x := range src.Ints {
		p.Ints[rows[i]] = x
	}
	for i, x := range src.Floats {
		p.Floats[rows[i]] = x
	}
	for i, span := range src.Spans {
		if i > 0 && span == src.Spans[i-1] {
			p.Spans[rows[i]] = p.Spans[rows[i-1]]
			continue
		}
		p.Spans[rows[i]] = types.Span{Start: uint32(len(p.Data)), Len: span.Len}
		p.Data = append(p.Data, src.Bytes(i)...)
		if err := p.env.note(&p.buffer, int(span.Len), len(p.Spans)); err != nil {
			return err
		}
	}
	if len(src.Nulls) != 0 && len(p.Nulls) == 0 {
		p.Nulls = vec.Filled(p.Nulls, p.Len(), false)
	}
	if len(p.Nulls) != 0 {
		for i, row := range rows {
			p.Nulls[row] = src.IsNull(i)
		}
	}
	return nil
}

// choice is CASE. It has one more result than conditions, which is ELSE.
type choice struct {
	conditions, results []*branch
	open, taken         []int32
	out                 patchwork
}

func (u *uses) choice(s *Scope, e *plan.Case) (Expr, error) {
	var conditions, results []plan.Expr
	for _, when := range e.Whens {
		conditions, results = append(conditions, when.Condition), append(results, when.Result)
	}
	c := &choice{out: newPatchwork(s.env, e.Type())}
	var err error
	if c.conditions, err = u.branches(s, conditions); err != nil {
		return nil, err
	}
	c.results, err = u.branches(s, append(results, e.Else))
	return c, err
}

func (c *choice) Eval(batch *types.Batch) (*types.Vector, error) {
	c.out.Resize(batch.Len)
	c.open, c.taken = vec.Sequence(c.open, 0, batch.Len), vec.Sized(c.taken, batch.Len)
	open := c.open
	for i := 0; len(open) > 0; i++ {
		var taken []int32
		if i == len(c.conditions) {
			taken, open = open, nil
		} else {
			truth, err := c.conditions[i].on(batch, open)
			if err != nil {
				return nil, err
			}
			taken, open = split(open, truth.Ints, c.taken)
		}
		if len(taken) == 0 {
			continue
		}
		value, err := c.results[i].on(batch, taken)
		if err != nil {
			return nil, err
		}
		if err := c.out.set(taken, value); err != nil {
			return nil, err
		}
	}
	return &c.out.Vector, nil
}

// split moves the rows whose truth is 1 to scratch, and closes up the rest.
func split(rows []int32, truth []int64, scratch []int32) (taken, rest []int32) {
	n := 0
	for i, row := range rows {
		scratch[n], rows[i-n] = row, row
		n += int(truth[i])
	}
	return scratch[:n], rows[:len(rows)-n]
}

type coalesce struct {
	args []*branch
	open []int32
	out  patchwork
}

func (c *coalesce) Eval(batch *types.Batch) (*types.Vector, error) {
	c.out.Resize(batch.Len)
	c.open = vec.Sequence(c.open, 0, batch.Len)
	open := c.open
	for i := 0; i < len(c.args) && len(open) > 0; i++ {
		value, err := c.args[i].on(batch, open)
		if err != nil {
			return nil, err
		}
		if len(open) == batch.Len && len(value.Nulls) == 0 {
			return value, nil
		}
		if err := c.out.set(open, value); err != nil {
			return nil, err
		}
		n := 0
		for j, null := range value.Nulls {
			if null {
				open[n] = open[j]
				n++
			}
		}
		open = open[:n]
	}
	return &c.out.Vector, nil
}
