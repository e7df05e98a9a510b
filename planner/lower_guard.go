package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
)

// filterFirst is filtered(read, conditions), with the expressions around the view's aggregates moved after
// the conditions. As in PostgreSQL, WHERE n > 0 then keeps a column such as total / n from failing.
func filterFirst(read *plan.ReadView, conditions []plan.Expr) plan.Node {
	finish, computed := read.Aggregation.Finish, substitution{}
	for _, step := range finish.Steps {
		if step.Column != nil && slices.Contains(finish.Outputs, plan.Expr(step.Column)) {
			computed[step.Column] = step.Expr
		}
	}
	if len(computed) == 0 || len(conditions) == 0 {
		return filtered(read, conditions)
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
	shown := newSubstitution(read.Columns, exprs)
	var before, after []plan.Expr
	for _, condition := range conditions {
		if shown.canCopyInto(condition) {
			before = append(before, shown.apply(condition))
		} else {
			after = append(after, condition)
		}
	}
	return filtered(&plan.Project{Input: filtered(&inner, before), Columns: read.Columns, Exprs: exprs}, after)
}
