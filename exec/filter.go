package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

type filter struct {
	Operator
	q          *state
	conditions *eval.Filter
	view       *types.Batch
}

func (q *state) newFilter(scope *eval.Scope, n *plan.Filter) (Operator, error) {
	if q.repeating {
		if lookup := q.asLookup(n); lookup != nil {
			return q.newJoin(scope, lookup)
		}
	}
	input, err := q.build(scope, n.Input)
	if err != nil {
		return nil, err
	}
	columns := n.Output()
	conditions, err := eval.CompileFilter(scope.Over(columns), n.Conditions)
	return &filter{Operator: input, q: q, conditions: conditions, view: newBatch(columns)}, err
}

func (f *filter) Next() (*types.Batch, error) {
	for {
		batch, err := f.q.pull(f.Operator)
		if batch == nil {
			return nil, err
		}
		rows, err := f.conditions.Select(batch)
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 {
			return choose(f.view, batch, rows), nil
		}
	}
}
