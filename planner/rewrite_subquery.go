package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
)

// joinSubqueries turns the IN and [NOT] EXISTS conditions of a filter into semi and
// anti joins, where an equality lets one pass over the subquery serve every row.
func joinSubqueries(n plan.Node) plan.Node {
	filter, ok := n.(*plan.Filter)
	if !ok || len(plan.Subqueries(filter)) == 0 {
		return n
	}
	outer := newColumnSet(filter.Output()...)
	var joins []*plan.Join
	var rest []plan.Expr
	for _, condition := range splitConditions(filter.Conditions) {
		if join := semiJoinFor(condition, outer); join != nil {
			joins = append(joins, join)
		} else {
			rest = append(rest, condition)
		}
	}
	n = filtered(filter.Input, rest)
	for _, join := range joins {
		join.Left, n = n, join
	}
	return n
}

// semiJoinFor returns the join that stands for a condition, lacking its left side, or nil.
func semiJoinFor(condition plan.Expr, outer columnSet) *plan.Join {
	kind, rows, conditions := plan.SemiJoin, plan.Node(nil), []plan.Expr(nil)
	if not, ok := callNamed(condition, "NOT", 1); ok {
		kind, condition = plan.AntiJoin, not.Args[0]
	}
	switch e := condition.(type) {
	case *plan.Subquery:
		if e.Kind == plan.SubqueryExists {
			rows = withoutPresentation(e.Plan)
		}
	case *plan.Quantified:
		// NOT IN is not an anti join: one NULL makes it reject every row.
		if kind == plan.SemiJoin {
			rows, conditions = membership(e)
		}
	}
	if rows == nil || plan.IsVolatile(condition) {
		return nil
	}
	for {
		filter, ok := rows.(*plan.Filter)
		if !ok {
			break
		}
		rows, conditions = filter.Input, slices.Concat(filter.Conditions, conditions)
	}
	conditions = splitConditions(conditions)
	sides := joinSides{left: outer, right: newColumnSet(rows.Output()...)}
	if outer.hasAny(plan.OuterColumns(rows)) || !slices.ContainsFunc(conditions, sides.isEquality) {
		return nil
	}
	return &plan.Join{Kind: kind, Right: rows, Conditions: conditions}
}

// membership returns the rows of `x op ANY (subquery)`, and the condition that one of them must meet.
func membership(e *plan.Quantified) (plan.Node, []plan.Expr) {
	subquery, ok := e.Array.(*plan.Subquery)
	if !ok || e.All || subquery.Kind != plan.SubqueryArray {
		return nil, nil
	}
	rows, value := subquery.Plan, plan.Expr(subquery.Plan.Output()[0])
	if project, ok := rows.(*plan.Project); ok {
		rows, value = project.Input, project.Exprs[0]
	}
	if e.Op.Name == "=" && isBoolConst(e.Left, true) {
		return rows, []plan.Expr{value}
	}
	return rows, []plan.Expr{&plan.Call{Fn: e.Op, Args: []plan.Expr{e.Left, value}}}
}

// withoutPresentation skips the nodes that cannot change whether there is a row.
func withoutPresentation(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project, *plan.Sort, *plan.Distinct:
		return withoutPresentation(plan.Inputs(n)[0])
	case *plan.Limit:
		if count, ok := n.Count.(*plan.Const); ok && n.Offset == nil && count.Value.Ints[0] > 0 {
			return withoutPresentation(n.Input)
		}
	}
	return n
}

// expandInPlace runs `FROM t, unnest(t.a)` over the batches of t, not once for each of its rows.
func expandInPlace(n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || !join.Lateral || !isPlainInner(join) || len(join.LeftKeys) > 0 {
		return n
	}
	expand, ok := join.Right.(*plan.Expand)
	if !ok {
		return n
	}
	if values, ok := expand.Input.(*plan.Values); !ok || len(values.Rows) != 1 || len(values.Columns) > 0 {
		return n
	}
	expand.Input = join.Left
	return filtered(expand, join.Conditions)
}
