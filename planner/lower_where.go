package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
)

// moveWhereIntoJoins gives each inner join the conditions of a WHERE that compare its two sides, since
// its key and its bound in time may be among them. Others stay, so that a side can share its timeline.
func moveWhereIntoJoins(root plan.Node) {
	plan.WalkNodes(root, func(node plan.Node) {
		filter, ok := node.(*plan.Filter)
		if !ok {
			return
		}
		filter.Conditions = slices.DeleteFunc(splitConditions(filter.Conditions), func(condition plan.Expr) bool {
			join := joinCompared(filter.Input, condition)
			if join != nil {
				join.Conditions = append(join.Conditions, condition)
			}
			return join != nil
		})
	})
}

// joinCompared returns the inner join below a node whose sides a condition compares, if it means the same there.
func joinCompared(node plan.Node, condition plan.Expr) *plan.Join {
	call, ok := condition.(*plan.Call)
	if !ok || len(call.Args) != 2 || mirrored[call.Fn.Name] == "" || usesNow(call) {
		return nil
	}
	if project, ok := node.(*plan.Project); ok && isJoinedTime(project, len(project.Columns)-1) {
		node = project.Input
	}
	join, ok := node.(*plan.Join)
	if !ok {
		return nil
	}
	sides, inner := sidesOf(join), join.Kind == plan.InnerJoin && join.Nearest == nil
	columns := plan.ColumnsOf(call)
	switch left, right := sides.left.hasAny(columns), sides.right.hasAny(columns); {
	case slices.ContainsFunc(columns, func(c *plan.Column) bool { return !sides.left[c] && !sides.right[c] }):
	case left && !right:
		return joinCompared(join.Left, condition)
	case inner && right && !left:
		return joinCompared(join.Right, condition)
	case inner && left && !mayBeGuarded(call):
		return join
	}
	return nil
}

// mayBeGuarded reports whether a condition divides, and so may rely on another to keep zeros from it.
func mayBeGuarded(condition plan.Expr) bool {
	return plan.Contains(condition, func(e plan.Expr) bool {
		call, ok := e.(*plan.Call)
		return ok && (call.Fn.Name == "/" || call.Fn.Name == "%")
	})
}
