package eval

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// subplan runs a subquery for one row at a time.
type subplan struct {
	rows   Rows
	outer  *Outer
	memory claim
	values types.Vector
}

func (u *uses) subplan(s *Scope, e *plan.Subquery) (*subplan, error) {
	if s.Subquery == nil {
		return nil, types.Unsupported("a subquery in this position")
	}
	inner, outer := s.Nest()
	rows, columns, err := s.Subquery(inner, e.Plan)
	if err != nil {
		return nil, err
	}
	for _, column := range columns {
		if _, _, err := u.column(s, column); err != nil {
			return nil, err
		}
	}
	p := &subplan{rows: rows, outer: outer, memory: claim{env: s.env}}
	if e.Kind != plan.SubqueryExists {
		p.values.Type = e.Plan.Output()[0].T
	}
	return p, nil
}

// run passes batches to visit for as long as it asks for more.
func (p *subplan) run(batch *types.Batch, row int, visit func(*types.Batch) (more bool, err error)) error {
	p.outer.Set(batch, row)
	defer p.rows.Close()
	if err := p.rows.Open(); err != nil {
		return err
	}
	for {
		found, err := p.rows.Next()
		if found == nil || err != nil {
			return err
		}
		if more, err := visit(found); !more || err != nil {
			return err
		}
	}
}

// all returns the subquery's one column.
func (p *subplan) all(batch *types.Batch, row int) (*types.Vector, error) {
	p.values.Reset()
	err := p.run(batch, row, func(found *types.Batch) (bool, error) {
		vec.Reserve(&p.values, found.Len)
		p.values.AppendRange(found.Columns[0], 0, found.Len)
		if len(p.values.Data) > types.MaxVectorBytes {
			return false, vec.TooLarge()
		}
		return true, p.memory.raise(p.values.Size())
	})
	return &p.values, err
}

// claim is the most memory that an expression has needed in this execution.
type claim struct {
	env   *Env
	began uint64
	bytes int
}

func (c *claim) raise(bytes int) error {
	if c.began != c.env.began {
		c.began, c.bytes = c.env.began, 0
	}
	if bytes <= max(c.bytes, vec.KeptBytes) {
		return nil
	}
	more := bytes - c.bytes
	c.bytes, c.env.Grown = bytes, true
	if c.env.Reserve == nil {
		return nil
	}
	return c.env.Reserve(more)
}

type subquery struct {
	*subplan
	env  *Env
	kind plan.SubqueryKind
	out  buffer
}

func (u *uses) subquery(s *Scope, e *plan.Subquery) (Expr, error) {
	p, err := u.subplan(s, e)
	return &subquery{subplan: p, env: s.env, kind: e.Kind, out: newBuffer(e.T)}, err
}

func (q *subquery) Eval(batch *types.Batch) (*types.Vector, error) {
	q.out.Reset()
	for row := range batch.Len {
		var err error
		before := len(q.out.Data)
		switch q.kind {
		case plan.SubqueryExists:
			err = q.exists(batch, row)
		case plan.SubqueryScalar:
			err = q.scalar(batch, row)
		case plan.SubqueryArray:
			err = q.array(batch, row)
		}
		if err == nil {
			err = q.env.note(&q.out, len(q.out.Data)-before, batch.Len)
		}
		if err != nil {
			return nil, err
		}
	}
	return &q.out.Vector, nil
}

func (q *subquery) exists(batch *types.Batch, row int) error {
	q.out.AppendBool(false)
	return q.run(batch, row, func(*types.Batch) (bool, error) {
		q.out.Ints[row] = 1
		return false, nil
	})
}

func (q *subquery) scalar(batch *types.Batch, row int) error {
	err := q.run(batch, row, func(found *types.Batch) (bool, error) {
		if q.out.Len()+found.Len > row+1 {
			return false, types.Errorf(types.CardinalityViolation, "more than one row returned by a subquery used as an expression")
		}
		q.out.AppendRow(found.Columns[0], 0)
		return true, nil
	})
	if q.out.Len() == row {
		q.out.AppendNull()
	}
	return err
}

func (q *subquery) array(batch *types.Batch, row int) error {
	elements, err := q.all(batch, row)
	if err != nil {
		return err
	}
	q.out.AppendData(types.AppendArray(q.out.Data, elements, 0, elements.Len()))
	if q.out.Spans[row].Len > types.MaxValueBytes {
		return types.Errorf(types.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d bytes)", types.MaxValueBytes)
	}
	return nil
}
