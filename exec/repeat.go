package exec

import (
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
