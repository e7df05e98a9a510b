package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// numbering is a node of exec's own, which adds each row's position as a last column.
type numbering struct {
	input  plan.Node
	number *plan.Column
}

func number(input plan.Node) *numbering {
	return &numbering{input: input, number: &plan.Column{Name: "position", T: types.Int8}}
}

func (n *numbering) Output() []*plan.Column { return append(slices.Clone(n.input.Output()), n.number) }

type numberer struct {
	Operator
	count   int64
	numbers types.Vector
	out     types.Batch
}

func (q *state) newNumberer(scope *eval.Scope, n *numbering) (Operator, error) {
	input, err := q.build(scope, n.input)
	return &numberer{Operator: input, numbers: types.Vector{Type: types.Int8}}, err
}

func (n *numberer) Open() error {
	n.count = 0
	return n.Operator.Open()
}

func (n *numberer) Next() (*types.Batch, error) {
	batch, err := n.Operator.Next()
	if batch == nil || err != nil {
		return nil, err
	}
	n.numbers.Ints = vec.Sized(n.numbers.Ints, batch.Len)
	for i := range n.numbers.Ints {
		n.numbers.Ints[i] = n.count + int64(i)
	}
	n.count += int64(batch.Len)
	n.out.Columns, n.out.Len = append(append(n.out.Columns[:0], batch.Columns...), &n.numbers), batch.Len
	return &n.out, nil
}

// positions numbers the rows of a plan as they are read and as other orderings would have them.
type positions struct {
	node    plan.Node
	orders  [][]plan.SortKey
	columns []*plan.Column
}

// in returns a column that numbers the rows in the given order. The order in which
// they are read, that of no keys, must be asked for before any other.
func (p *positions) in(order []plan.SortKey) *plan.Column {
	at := slices.IndexFunc(p.orders, func(known []plan.SortKey) bool {
		return slices.EqualFunc(known, order, func(a, b plan.SortKey) bool {
			return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst && plan.Equal(a.Expr, b.Expr)
		})
	})
	if at >= 0 {
		return p.columns[at]
	}
	if len(order) > 0 {
		p.node = &plan.Sort{Input: p.node, Keys: order}
	}
	numbered := number(p.node)
	p.node, p.orders, p.columns = numbered, append(p.orders, order), append(p.columns, numbered.number)
	return numbered.number
}
