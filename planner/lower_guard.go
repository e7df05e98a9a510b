package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
)

// filterFirst is filtered(read, conditions), with the expressions around the view's aggregates moved after
// the conditions. As in PostgreSQL, WHERE n > 0 then keeps a column such as total / n from failing.
func filterFirst(read *plan.ReadView, conditions []plan.Expr) plan.Node {
	if len(conditions) == 0 {
		return read
	}
	split := splitRead(read)
	if split == nil {
		return filtered(read, conditions)
	}
	shown := newSubstitution(split.Columns, split.Exprs)
	var before, after []plan.Expr
	for _, condition := range conditions {
		if shown.canCopyInto(condition) {
			before = append(before, shown.apply(condition))
		} else {
			after = append(after, condition)
		}
	}
	split.Input = filtered(split.Input, before)
	return filtered(split, after)
}

// splitRead returns the expressions around a view's aggregates as a projection of a read of their operands, or nil if there are none.
func splitRead(read *plan.ReadView) *plan.Project {
	finish, computed := read.Aggregation.Finish, substitution{}
	for _, step := range finish.Steps {
		if step.Column != nil && slices.Contains(finish.Outputs, plan.Expr(step.Column)) {
			computed[step.Column] = step.Expr
		}
	}
	if len(computed) == 0 {
		return nil
	}
	// Every read of a view shares its inner columns, so this one yields them as columns of its own.
	inner, own := *read, substitution{}
	var operands, exprs []plan.Expr
	inner.Columns = nil
	for _, output := range finish.Outputs {
		e := computed.apply(output)
		for _, column := range plan.ColumnsOf(e) {
			if own[column] == nil {
				fresh := &plan.Column{Name: column.Name, T: column.T}
				own[column], inner.Columns, operands = fresh, append(inner.Columns, fresh), append(operands, column)
			}
		}
		exprs = append(exprs, inUTC(own.apply(e)))
	}
	inner.Aggregation = read.Aggregation.Yielding(operands)
	return &plan.Project{Input: &inner, Columns: read.Columns, Exprs: exprs}
}

// mayGuardViews reports whether a join has conditions besides its keys, or is under some, that could be
// meant to keep rows from the expressions of the views in it. No condition may be moved across a barrier.
func mayGuardViews(join *plan.Join, where []plan.Expr) bool {
	_, others := partition(splitConditions(join.Conditions), func(e plan.Expr) bool { _, equates := callNamed(e, "=", 2); return equates })
	guards, barrier := len(where)+len(others) > 0, false
	for _, side := range plan.Inputs(join) {
		plan.WalkNodes(side, func(n plan.Node) {
			switch n := n.(type) {
			case *plan.Filter:
				_, ofView := n.Input.(*plan.ReadView)
				guards = guards || ofView
			case *plan.Project:
				barrier = barrier || n.Barrier
			}
		})
	}
	return guards && !barrier
}
