package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner/plan"
)

// A correlated subquery, the right of a lateral join and a recursive step are opened over and
// over. A part of one is stable if it gives the same rows each time, and need then run only once.

func (q *state) buildRepeated(scope *eval.Scope, node plan.Node, repeating bool) (Operator, error) {
	defer func(was bool) { q.repeating = was }(q.repeating)
	q.repeating = repeating
	return q.build(scope, node)
}

func (q *state) buildSubquery(scope *eval.Scope, node plan.Node) (eval.Rows, []*plan.Column, error) {
	columns := q.dependencies(node)
	op, err := q.buildRepeated(scope, node, len(columns) > 0)
	return op, columns, err
}

// dependencies returns the outer columns of a plan, and the marker of each enclosing recursion that it reads.
func (q *state) dependencies(node plan.Node) []*plan.Column {
	columns := plan.OuterColumns(node)
	if len(q.rounds) > 0 {
		plan.WalkNodes(node, func(n plan.Node) {
			if previous, ok := n.(*plan.Previous); ok && q.rounds[previous] != nil {
				columns = append(columns, q.rounds[previous].marker)
			}
		})
	}
	return columns
}

func (q *state) isStable(node plan.Node) bool {
	opaque := false
	plan.WalkNodes(node, func(n plan.Node) {
		_, own := n.(*numbering) // the walk cannot see below it
		opaque = opaque || own
	})
	return !opaque && len(q.dependencies(node)) == 0 && !plan.HasVolatile(node)
}

// buildStable keeps the rows of a node for the whole execution, if they are costly to compute.
func (q *state) buildStable(scope *eval.Scope, node plan.Node) (Operator, error) {
	if isCostly(node) {
		node = &plan.Shared{Columns: node.Output(), Query: node}
	}
	return q.buildRepeated(scope, node, false)
}

func isCostly(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Project:
		return isCostly(n.Input)
	case *plan.Values, *plan.Shared, *plan.Expand, plan.Leaf:
		return false
	}
	return true
}

// asLookup turns a filter that equates columns of a stable input with those of an outer
// row into a join with one empty row, or returns nil. From its second opening on, the
// join looks rows up in the table that it keeps, where the filter would scan them all.
func (q *state) asLookup(n *plan.Filter) *plan.Join {
	sorted := false
	plan.WalkNodes(n.Input, func(n plan.Node) {
		_, isSort := n.(*plan.Sort) // a join that spills would lose its order
		sorted = sorted || isSort
	})
	if sorted || !q.isStable(n.Input) {
		return nil
	}
	join, columns := &plan.Join{Left: oneEmptyRow(), Right: n.Input}, n.Output()
	for _, condition := range n.Conditions {
		if own, outer := equatedColumns(condition, columns); own != nil {
			join.LeftKeys, join.RightKeys = append(join.LeftKeys, outer), append(join.RightKeys, own)
		} else {
			join.Conditions = append(join.Conditions, condition)
		}
	}
	if len(join.LeftKeys) == 0 {
		return nil
	}
	return join
}

func oneEmptyRow() plan.Node { return &plan.Values{Rows: make([][]plan.Expr, 1)} }

// equatedColumns returns the sides of an equality between one of columns and an outer column of the same type.
func equatedColumns(condition plan.Expr, columns []*plan.Column) (own, outer *plan.Column) {
	call, ok := condition.(*plan.Call)
	if !ok || call.Fn.Name != "=" {
		return nil, nil
	}
	own, _ = call.Args[0].(*plan.Column)
	outer, _ = call.Args[1].(*plan.Column)
	if slices.Contains(columns, outer) {
		own, outer = outer, own
	}
	if outer == nil || !slices.Contains(columns, own) || slices.Contains(columns, outer) || own.T.Base() != outer.T.Base() {
		return nil, nil
	}
	return own, outer
}
