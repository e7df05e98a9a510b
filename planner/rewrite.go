package planner

import "github.com/lookbackdb/lookback/planner/plan"

// Optimize returns a cheaper plan with the same rows and the same Output. It takes the
// given plan apart, so the caller must own it. It may be run again on its own result.
//
// Each rule is one pass over the plan and the plans of its subqueries. None of them copies a
// volatile call or a subquery, and none lets an expression grow past maxSubstitutedSize.
func Optimize(ctx *Context, root plan.Node) (plan.Node, error) {
	foldConstants(ctx, root)
	root = replaceNodes(root, joinSubqueries)
	root = replaceNodes(root, expandInPlace)
	root = pushFilters(ctx, root)
	root = pruneColumns(root)
	root = replaceNodes(root, delayProjection)
	root = replaceNodes(root, mergeProjections)
	foldConstants(ctx, root)
	return root, nil
}

// replaceNodes applies a rule to each node once, after its inputs and subqueries.
func replaceNodes(root plan.Node, rule func(plan.Node) plan.Node) plan.Node {
	done := map[plan.Node]plan.Node{}
	var replace func(plan.Node) plan.Node
	replace = func(n plan.Node) plan.Node {
		if done[n] == nil {
			for _, input := range plan.InputSlots(n) {
				*input = replace(*input)
			}
			for _, subquery := range plan.Subqueries(n) {
				subquery.Plan = replace(subquery.Plan)
			}
			replaced := rule(n)
			done[n], done[replaced] = replaced, replaced
		}
		return done[n]
	}
	return replace(root)
}
