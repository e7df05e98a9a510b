package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// nearestRowBytes is the memory that ordering takes for each right row.
const nearestRowBytes = 56

// nearest makes a join an ASOF JOIN. Each key's rows are listed with the most wanted
// first, so a left row skips those on its wrong side and takes the first match.
type nearest struct {
	left, right     *eval.List
	forward, strict bool
	compare         func(a *types.Vector, i int, b *types.Vector, j int) int
	values          *types.Batch // the right value of each row of the table
	keys            types.Vector
	radix           spill.Radix
}

func newNearest(scope *eval.Scope, n *plan.Join) (*nearest, error) {
	t := n.Nearest.Right.Type()
	near := &nearest{forward: n.Nearest.Forward, strict: n.Nearest.Strict, compare: types.Comparer(t), values: types.NewBatch(t)}
	near.keys.Type = types.Bytea
	var err error
	if near.left, err = eval.CompileList(scope.Over(n.Left.Output()), []plan.Expr{n.Nearest.Left}); err != nil {
		return nil, err
	}
	near.right, err = eval.CompileList(scope.Over(n.Right.Output()), []plan.Expr{n.Nearest.Right})
	return near, err
}

// add keeps the values of right rows, and withdraws the keys of those that have none.
func (n *nearest) add(batch *types.Batch, ids []int32) error {
	values, err := n.right.Eval(batch)
	if err != nil {
		return err
	}
	dropNulls(ids, values)
	vec.Append(n.values.Columns, values)
	n.values.Len += batch.Len
	return nil
}

// worstFirst returns the table's rows from the least wanted to the most.
func (n *nearest) worstFirst() []int32 {
	n.keys.Reset()
	spill.AppendKeys(&n.keys, n.values.Columns, []spill.Order{{Descending: n.forward, NullsFirst: n.forward}}, n.values.Len)
	return n.radix.Sort(&n.keys)
}

// narrow takes from each left row's candidates those on its wrong side.
func (n *nearest) narrow(found []candidates, order []int32, batch *types.Batch) error {
	values, err := n.left.Eval(batch)
	if err != nil {
		return err
	}
	left, right := values[0], n.values.Columns[0]
	for row, c := range found {
		if left.IsNull(row) {
			found[row] = candidates{}
			continue
		}
		skip, _ := slices.BinarySearchFunc(order[c.lo:c.hi], row, func(candidate int32, row int) int {
			side := n.compare(left, row, right, int(candidate))
			if side == 0 && !n.strict || side != 0 && side < 0 == n.forward {
				return 1
			}
			return -1
		})
		found[row].lo += int32(skip)
	}
	return nil
}
