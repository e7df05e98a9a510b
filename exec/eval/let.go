package eval

import (
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// let evaluates its body over a batch of its own: the bound value, then the columns that the body reads.
type let struct {
	value, body Expr
	ordinals    []int
	inner       types.Batch
}

func (u *uses) let(s *Scope, e *plan.Let) (Expr, error) {
	value, err := u.compile(s, e.Value)
	if err != nil {
		return nil, err
	}
	l := &let{value: value}
	columns := []*plan.Column{e.Column}
	for _, column := range plan.ColumnsOf(e.Body) {
		if ordinal, ok := s.ordinals[column]; ok && column != e.Column {
			columns, l.ordinals = append(columns, column), append(l.ordinals, ordinal)
		}
	}
	l.inner.Columns = make([]*types.Vector, len(columns))
	var own uses
	l.body, err = own.compile(s.Over(columns), e.Body)
	own.columns = l.ordinals
	u.add(&own)
	return l, err
}

func (l *let) Eval(batch *types.Batch) (*types.Vector, error) {
	value, err := l.value.Eval(batch)
	if err != nil {
		return nil, err
	}
	l.inner.Len, l.inner.Columns[0] = batch.Len, value
	for i, ordinal := range l.ordinals {
		l.inner.Columns[i+1] = batch.Columns[ordinal]
	}
	return l.body.Eval(&l.inner)
}
