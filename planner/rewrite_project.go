package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
)

// delayProjection computes a projection after its limit, for the rows that remain.
func delayProjection(n plan.Node) plan.Node {
	limit, ok := n.(*plan.Limit)
	if !ok {
		return n
	}
	project, ok := limit.Input.(*plan.Project)
	if !ok {
		return n
	}
	limit.Input = project.Input
	project.Input = delayProjection(limit)
	return project
}

// mergeProjections joins a projection with the one, or the single row, below it, and drops one that changes nothing.
func mergeProjections(n plan.Node) plan.Node {
	project, ok := n.(*plan.Project)
	if !ok {
		return n
	}
	if inner, ok := project.Input.(*plan.Project); ok {
		if s := newSubstitution(inner.Columns, inner.Exprs); canMerge(s, project.Exprs) {
			project.Input, project.Exprs, project.Barrier = inner.Input, s.applyToAll(project.Exprs), project.Barrier || inner.Barrier
		}
	}
	if values, ok := project.Input.(*plan.Values); ok && len(values.Rows) == 1 {
		if s := newSubstitution(values.Columns, values.Rows[0]); canMerge(s, project.Exprs) {
			return &plan.Values{Columns: project.Columns, Rows: [][]plan.Expr{s.applyToAll(project.Exprs)}}
		}
	}
	if !project.Barrier && slices.Equal(project.Exprs, columnExprs(project.Columns)) && slices.Equal(project.Columns, project.Input.Output()) {
		return project.Input
	}
	return project
}

// canMerge reports whether exprs can take in the projection below them and compute nothing twice.
func canMerge(s substitution, exprs []plan.Expr) bool {
	reads := map[*plan.Column]int{}
	for _, e := range exprs {
		if !s.reaches(e) {
			return false
		}
		plan.Walk(e, func(e plan.Expr) bool {
			if column, ok := e.(*plan.Column); ok {
				reads[column]++
			}
			return true
		})
	}
	for column, e := range s {
		if reads[column] > 1 && !isAtom(e) || plan.IsVolatile(e) {
			return false
		}
	}
	return true
}
