package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// setOp reads each distinct row beside its count in both inputs and in the left one,
// and repeats it as often as those say. An aggregate does the counting, and the spilling.
type setOp struct {
	Operator
	q           *state
	except, all bool
	batch       *types.Batch
	row         int
	repeated    int64
	rows        []int32
	out         *types.Batch
}

func (q *state) newSetOp(scope *eval.Scope, n *plan.SetOp) (Operator, error) {
	countRows, err := fn.ResolveAggregate("count", nil, false)
	if err != nil {
		return nil, err
	}
	columns, isLeft := n.Output(), &plan.Column{Name: "is_left", T: types.Bool}
	keys := freshColumns(columnExprs(columns))
	both := &plan.Append{Columns: append(slices.Clone(keys), isLeft), Inputs: []plan.Node{tagged(n.Left, 1), tagged(n.Right, 0)}}
	counts, err := q.build(scope, &plan.Aggregate{Input: both, Groups: keys, Keys: columnExprs(keys), Calls: []*plan.AggregateCall{
		{Result: &plan.Column{T: types.Int8}, Fn: countRows},
		{Result: &plan.Column{T: types.Int8}, Fn: countRows, Filter: []plan.Expr{isLeft}},
	}})
	return splitLarge(&setOp{Operator: counts, q: q, except: n.Except, all: n.All, out: newBatch(columns)}, columns), err
}

func tagged(input plan.Node, truth int64) plan.Node {
	tagged, _ := extend(input, []plan.Expr{&plan.Const{Value: &types.Vector{Type: types.Bool, Ints: []int64{truth}}}})
	return tagged
}

// extend returns input with a column more for each expression, and those columns.
func extend(input plan.Node, exprs []plan.Expr) (plan.Node, []*plan.Column) {
	columns, added := input.Output(), freshColumns(exprs)
	return &plan.Project{Input: input, Columns: slices.Concat(columns, added), Exprs: append(columnExprs(columns), exprs...)}, added
}

func freshColumns(exprs []plan.Expr) []*plan.Column {
	columns := make([]*plan.Column, len(exprs))
	for i, e := range exprs {
		columns[i] = &plan.Column{T: e.Type()}
	}
	return columns
}

func (s *setOp) copies(left, right int64) int64 {
	if !s.all {
		left, right = min(left, 1), min(right, 1)
	}
	if s.except {
		return left - right
	}
	return min(left, right)
}

func (s *setOp) Next() (*types.Batch, error) {
	width := len(s.out.Columns)
	for s.rows = s.rows[:0]; len(s.rows) == 0; {
		if s.batch == nil || s.row == s.batch.Len {
			var err error
			if s.batch, err = s.q.pull(s.Operator); s.batch == nil {
				return nil, err
			}
			s.row, s.repeated = 0, 0
		}
		totals, lefts := s.batch.Columns[width].Ints, s.batch.Columns[width+1].Ints
		for s.row < s.batch.Len && len(s.rows) < types.BatchRows {
			if s.repeated < s.copies(lefts[s.row], totals[s.row]-lefts[s.row]) {
				s.rows, s.repeated = append(s.rows, int32(s.row)), s.repeated+1
			} else {
				s.row, s.repeated = s.row+1, 0
			}
		}
	}
	vec.GatherAll(s.out.Columns, s.batch.Columns, s.rows)
	s.out.Len = len(s.rows)
	return s.out, nil
}

func (s *setOp) Close() {
	s.batch = nil
	s.Operator.Close()
}
