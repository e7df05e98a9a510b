package eval

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// subset gathers some rows of the columns that an expression uses.
type subset struct {
	columns []int
	part    types.Batch
}

func (s *subset) of(batch *types.Batch, rows []int32) *types.Batch {
	if s.part.Columns == nil && len(s.columns) > 0 {
		s.part.Columns = make([]*types.Vector, len(batch.Columns))
		for _, i := range s.columns {
			s.part.Columns[i] = new(types.Vector)
		}
	}
	for _, i := range s.columns {
		vec.Gather(s.part.Columns[i], batch.Columns[i], rows)
	}
	s.part.Len = len(rows)
	return &s.part
}

// List is several expressions over the same rows.
type List struct {
	pacer
	subset
	exprs  []Expr
	values []*types.Vector

	// The rest serves a batch that takes several passes, whose values are gathered in whole.
	portion subset
	rows    []int32
	whole   []*types.Vector
	// counted is the part of the memory held that is for whole, and for the caller's copy of the values.
	counted int
}

// CompileList prepares expressions that are evaluated together.
func CompileList(scope *Scope, exprs []plan.Expr) (*List, error) {
	var u uses
	list := &List{pacer: pacer{env: scope.env}, exprs: make([]Expr, len(exprs)), values: make([]*types.Vector, len(exprs))}
	for i, e := range exprs {
		var err error
		if list.exprs[i], err = u.compile(scope, e); err != nil {
			return nil, err
		}
	}
	list.columns, list.portion.columns = u.columns, u.columns
	return list, nil
}

// EvalSome returns a vector for each expression, borrowed as that of an Expr is, with the values of
// the batch's rows from lo on: of all up to hi, or of fewer if they are large. It says how many.
func (l *List) EvalSome(batch *types.Batch, lo, hi int) ([]*types.Vector, int, error) {
	rows, err := l.pass(hi-lo, func(rows int) (err error) {
		portion := batch
		if rows < batch.Len {
			l.rows = vec.Sequence(l.rows, lo, lo+rows)
			portion = l.portion.of(batch, l.rows)
		}
		for i := 0; i < len(l.exprs) && err == nil; i++ {
			l.values[i], err = l.exprs[i].Eval(portion)
		}
		return err
	})
	return l.values, rows, err
}

// Eval is EvalSome for all the rows. Its results are safe to copy, since it claims the memory for that or fails.
func (l *List) Eval(batch *types.Batch) ([]*types.Vector, error) {
	values, rows, err := l.EvalSome(batch, 0, batch.Len)
	if err != nil {
		return nil, err
	}
	if rows < batch.Len {
		return l.gather(batch, rows)
	}
	stored := 0
	for _, value := range values {
		stored += len(value.Data)
	}
	if stored*rows <= vec.BatchBytes {
		return values, nil
	}
	return values, l.allowCopy(vec.Bytes(values, 0, rows), rows)
}

// gather goes on from a pass that took only the first rows.
func (l *List) gather(batch *types.Batch, rows int) (_ []*types.Vector, err error) {
	if l.whole == nil {
		l.whole = types.NewBatch(vec.Types(l.values)...).Columns
	}
	vec.Clear(l.whole)
	for done, size := 0, 0; err == nil; _, rows, err = l.EvalSome(batch, done, batch.Len) {
		size += vec.Bytes(l.values, 0, rows)
		if err := l.allowCopy(size, batch.Len); err != nil {
			return nil, err
		}
		vec.Append(l.whole, l.values)
		if done += rows; done == batch.Len {
			return l.whole, nil
		}
	}
	return nil, err
}

func (l *List) allowCopy(bytes, rows int) error {
	switch {
	case bytes <= vec.BatchBytes:
		return nil
	case l.env.Divisible && rows > 1 && bytes > passBytes:
		return crowded{}
	case bytes > types.MaxVectorBytes:
		return vec.TooLarge()
	}
	return l.env.hold(&l.counted, 2*bytes)
}

// EvalRows is Eval over the given rows of batch, in that order.
func (l *List) EvalRows(batch *types.Batch, rows []int32) ([]*types.Vector, error) {
	return l.Eval(l.of(batch, rows))
}

// Filter is a conjunction of conditions, each tried only on the rows that passed those before it.
type Filter struct {
	pacer
	conditions []*branch
	columns    []int
	rows       []int32
}

// CompileFilter prepares conditions for batches that have the scope's columns.
func CompileFilter(scope *Scope, conditions []plan.Expr) (*Filter, error) {
	var u uses
	branches, err := u.branches(scope, conditions)
	if err != nil {
		return nil, err
	}
	return &Filter{pacer: pacer{env: scope.env}, conditions: branches, columns: u.columns}, nil
}

// Columns returns the positions of the columns that the conditions read.
func (f *Filter) Columns() []int { return f.columns }

// Select returns the rows for which every condition is true, in order.
// The result is the caller's to change until the next call.
func (f *Filter) Select(batch *types.Batch) ([]int32, error) {
	f.rows = vec.Sequence(f.rows, 0, batch.Len)
	rows := f.rows
	for _, condition := range f.conditions {
		kept := 0
		for open := rows; len(open) > 0; {
			var truth *types.Vector
			count, err := f.pass(len(open), func(count int) (err error) {
				truth, err = condition.on(batch, open[:count])
				return err
			})
			if err != nil {
				return nil, err
			}
			kept, open = keepTrue(rows, kept, open, truth.Ints[:count]), open[count:]
		}
		rows = rows[:kept]
	}
	return rows, nil
}

// keepTrue moves to rows[kept:] those of open whose truth is 1, and returns where they end.
func keepTrue(rows []int32, kept int, open []int32, truths []int64) int {
	// A NULL holds 0. Adding the truth, not testing it, leaves no branch to mispredict.
	for i, isTrue := range truths {
		rows[kept] = open[i]
		kept += int(isTrue)
	}
	return kept
}
