package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

type sort struct {
	input  Operator
	q      *state
	keys   *eval.List
	sorter *spill.Sorter
	sorted bool
	goal   endGoal
}

func (q *state) newSort(scope *eval.Scope, n *plan.Sort) (Operator, error) {
	input, err := q.build(scope, n.Input)
	if err != nil {
		return nil, err
	}
	exprs, orders := make([]plan.Expr, len(n.Keys)), make([]spill.Order, len(n.Keys))
	for i, key := range n.Keys {
		exprs[i], orders[i] = key.Expr, spill.Order{Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	columns := n.Output()
	keys, err := eval.CompileList(scope.Over(columns), exprs)
	return &sort{input: input, q: q, keys: keys, sorter: spill.NewSorter(&q.workspace, plan.Types(columns), orders)}, err
}

func (s *sort) Open() error { return s.input.Open() }

func (s *sort) limit(rows int64) {
	s.sorter.Limit(rows)
	s.goal = endGoal{wanted: rows}
	passEnd(s.input, &s.goal)
}

func (s *sort) Next() (*types.Batch, error) {
	if !s.sorted {
		if err := s.q.drain(s.input, s.add); err != nil {
			return nil, err
		}
		s.input.Close()
		if err := s.sorter.Sort(); err != nil {
			return nil, err
		}
		s.sorted = true
	}
	return s.sorter.Next()
}

func (s *sort) add(batch *types.Batch) error {
	keys, err := s.keys.Eval(batch)
	if err != nil {
		return err
	}
	s.goal.taken += int64(batch.Len)
	return s.sorter.Add(batch, keys)
}

func (s *sort) Close() {
	s.sorted = false
	s.sorter.Close()
	s.input.Close()
}
