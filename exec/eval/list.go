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

// List is several expressions over the same rows. Its results are safe to copy:
// it fails rather than yield values that outgrow types.MaxVectorBytes.
type List struct {
	subset
	exprs  []Expr
	values []*types.Vector
}

// CompileList prepares expressions that are evaluated together.
func CompileList(scope *Scope, exprs []plan.Expr) (*List, error) {
	var u uses
	list := &List{exprs: make([]Expr, len(exprs)), values: make([]*types.Vector, len(exprs))}
	for i, e := range exprs {
		var err error
		if list.exprs[i], err = u.compile(scope, e); err != nil {
			return nil, err
		}
	}
	list.columns = u.columns
	return list, nil
}

// Eval returns a vector for each expression, borrowed as that of an Expr is.
func (l *List) Eval(batch *types.Batch) ([]*types.Vector, error) {
	for i, e := range l.exprs {
		value, err := e.Eval(batch)
		if err != nil {
			return nil, err
		}
		l.values[i] = value
		if len(value.Data)*batch.Len > types.MaxVectorBytes && vec.Bytes(l.values[i:i+1], 0, batch.Len) > types.MaxVectorBytes {
			return nil, vec.TooLarge()
		}
	}
	return l.values, nil
}

// EvalRows is Eval over the given rows of batch, in that order.
func (l *List) EvalRows(batch *types.Batch, rows []int32) ([]*types.Vector, error) {
	return l.Eval(l.of(batch, rows))
}

// Filter is a conjunction of conditions, each tried only on the rows that passed those before it.
type Filter struct {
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
	return &Filter{conditions: branches, columns: u.columns}, nil
}

// Columns returns the positions of the columns that the conditions read.
func (f *Filter) Columns() []int { return f.columns }

// Select returns the rows for which every condition is true, in order.
// The result is the caller's to change until the next call.
func (f *Filter) Select(batch *types.Batch) ([]int32, error) {
	f.rows = vec.Sequence(f.rows, 0, batch.Len)
	rows := f.rows
	for _, condition := range f.conditions {
		if len(rows) == 0 {
			break
		}
		truth, err := condition.on(batch, rows)
		if err != nil {
			return nil, err
		}
		// A NULL holds 0. Adding the truth, not testing it, leaves no branch to mispredict.
		kept := 0
		for i, isTrue := range truth.Ints[:len(rows)] {
			rows[kept] = rows[i]
			kept += int(isTrue)
		}
		rows = rows[:kept]
	}
	return rows, nil
}
