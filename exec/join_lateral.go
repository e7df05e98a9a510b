package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// lateral runs its right side once for each left row, and collects the results in full batches.
type lateral struct {
	q           *state
	kind        plan.JoinKind
	left, right Operator
	outer       *eval.Outer

	batch            *types.Batch
	row              int
	running, matched bool

	sources []int32 // the left row of each output row
	out     *types.Batch
	rights  []*types.Vector // the columns of out that come from the right
}

func (q *state) newLateral(scope *eval.Scope, n *plan.Join) (Operator, error) {
	if n.Kind == plan.RightJoin || n.Kind == plan.FullJoin {
		return nil, types.Unsupported("a RIGHT or FULL JOIN with a LATERAL reference")
	}
	matches, err := lateralMatches(n)
	if err != nil {
		return nil, err
	}
	columns, output := n.Left.Output(), n.Output()
	l := &lateral{q: q, kind: n.Kind, out: newBatch(output)}
	l.rights = l.out.Columns[len(columns):]
	if l.left, err = q.build(scope, n.Left); err != nil {
		return nil, err
	}
	scope, l.outer = scope.Over(columns).Nest()
	l.right, err = q.buildRepeated(scope, matches, true)
	return splitLarge(l, output), err
}

// lateralMatches returns the plan of the right rows that match the left row, which is its outer row.
func lateralMatches(n *plan.Join) (plan.Node, error) {
	if n.Nearest != nil {
		// The join itself, of one row that has no columns: those of the left are outer references.
		one := *n
		one.Kind, one.Lateral, one.Left = plan.InnerJoin, false, oneEmptyRow()
		return &one, nil
	}
	var conditions []plan.Expr
	for i, key := range n.LeftKeys {
		equals, err := fn.ResolveOperator("=", []types.Type{key.Type(), n.RightKeys[i].Type()})
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, &plan.Call{Fn: equals, Args: []plan.Expr{key, n.RightKeys[i]}})
	}
	if conditions = append(conditions, n.Conditions...); len(conditions) == 0 {
		return n.Right, nil
	}
	return &plan.Filter{Input: n.Right, Conditions: conditions}, nil
}

func (l *lateral) Open() error { return l.left.Open() }

func (l *lateral) Next() (*types.Batch, error) {
	for _, column := range l.rights {
		column.Reset()
	}
	for l.sources = l.sources[:0]; len(l.sources) == 0; {
		if l.batch == nil || l.row == l.batch.Len {
			var err error
			if l.batch, err = l.q.pull(l.left); l.batch == nil {
				return nil, err
			}
			l.row = 0
		}
		for l.row < l.batch.Len && len(l.sources) < types.BatchRows && !l.q.filled(l.rights) {
			if err := l.step(); err != nil {
				return nil, err
			}
		}
	}
	vec.GatherAll(l.out.Columns[:len(l.batch.Columns)], l.batch.Columns, l.sources)
	l.out.Len = len(l.sources)
	return l.out, nil
}

// step takes in the next right rows of the current left row.
func (l *lateral) step() error {
	if !l.running {
		l.running, l.matched = true, false
		l.outer.Set(l.batch, l.row)
		if err := l.right.Open(); err != nil {
			return err
		}
	}
	found, err := l.q.pull(l.right)
	if err != nil {
		return err
	}
	l.matched = l.matched || found != nil
	if found != nil && (l.kind == plan.InnerJoin || l.kind == plan.LeftJoin) {
		vec.Append(l.rights, found.Columns)
		for range found.Len {
			l.sources = append(l.sources, int32(l.row))
		}
		return nil
	}
	if l.kind != plan.InnerJoin && l.matched == (l.kind == plan.SemiJoin) {
		l.sources = append(l.sources, int32(l.row))
		for _, column := range l.rights {
			column.AppendNull()
		}
	}
	l.row, l.running = l.row+1, false
	l.right.Close()
	return nil
}

func (l *lateral) Close() {
	l.batch, l.running = nil, false
	l.right.Close()
	l.left.Close()
}
