package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// pushFilters moves each condition as near to the scans as it can go. A condition
// that arrives at a filter goes after those already there, which may guard it.
func pushFilters(ctx *Context, root plan.Node) plan.Node {
	p := &filterPusher{ctx: ctx, done: map[plan.Node]plan.Node{}}
	return p.pushWithin(root)
}

type filterPusher struct {
	ctx *Context
	// done holds the plans of subqueries and shared queries, which may be reached twice.
	done map[plan.Node]plan.Node
	// copied counts the expressions that were copied into the inputs of appends.
	copied int
}

// pushWithin rewrites a plan that no condition can enter.
func (p *filterPusher) pushWithin(root plan.Node) plan.Node {
	if p.done[root] == nil {
		pushed := p.push(root, nil)
		p.done[root], p.done[pushed] = pushed, pushed
	}
	return p.done[root]
}

// push returns a plan for the rows of n that pass the conditions, none of which is volatile.
func (p *filterPusher) push(n plan.Node, conditions []plan.Expr) plan.Node {
	for _, subquery := range plan.Subqueries(n) {
		subquery.Plan = p.pushWithin(subquery.Plan)
	}
	var above []plan.Expr
	switch n := n.(type) {
	case *plan.Filter:
		volatile, movable := partition(splitConditions(n.Conditions), plan.IsVolatile)
		return placeFilter(p.push(n.Input, append(movable, conditions...)), volatile)
	case *plan.Join:
		return p.pushIntoJoin(n, conditions)
	case *plan.Project:
		if n.Barrier {
			conditions, above = partition(conditions, isInfallible)
		}
		above = append(above, p.pushThrough(&n.Input, conditions, newSubstitution(n.Columns, n.Exprs), nil)...)
	case *plan.Aggregate:
		if len(n.Keys) == 0 {
			n.Input, above = p.push(n.Input, nil), conditions
			break
		}
		above = p.pushThrough(&n.Input, conditions, newSubstitution(n.Groups, n.Keys), columnsBesides(n, columnExprs(n.Groups)))
	case *plan.Sort:
		n.Input = p.push(n.Input, conditions)
	case *plan.Distinct:
		above = p.pushThrough(&n.Input, conditions, nil, columnsBesides(n, n.Keys))
	case *plan.Analytic:
		above = p.pushThrough(&n.Input, conditions, nil, columnsBesides(n, n.Partition))
	case *plan.Expand:
		above = p.pushThrough(&n.Input, conditions, nil, columnsBesides(n, columnExprs(n.Input.Output())))
	case *plan.Windows:
		blocked := newColumnSet(n.Start, n.End)
		if n.Shape == plan.Session {
			blocked = columnsBesides(n, n.Partition)
		}
		above = p.pushThrough(&n.Input, conditions, nil, blocked)
	case *plan.Append:
		above = p.pushIntoAppend(n, conditions)
	case *plan.SetOp:
		n.Left, n.Right = p.push(n.Left, conditions), p.push(n.Right, nil)
	default:
		for _, input := range plan.InputSlots(n) {
			*input = p.pushWithin(*input)
		}
		above = conditions
	}
	return placeFilter(n, above)
}

// columnsBesides returns the output of n, less the columns that are among exprs.
func columnsBesides(n plan.Node, exprs []plan.Expr) columnSet {
	set := newColumnSet(n.Output()...)
	for _, e := range exprs {
		if column, ok := e.(*plan.Column); ok {
			delete(set, column)
		}
	}
	return set
}

// pushThrough passes to a node's input the conditions that read no blocked column, and returns the others.
func (p *filterPusher) pushThrough(input *plan.Node, conditions []plan.Expr, s substitution, blocked columnSet) []plan.Expr {
	below, above := partition(conditions, func(e plan.Expr) bool { return !blocked.readBy(e) && s.canCopyInto(e) })
	*input = p.push(*input, p.substitute(below, s))
	return above
}

func (p *filterPusher) substitute(conditions []plan.Expr, s substitution) []plan.Expr {
	if len(s) == 0 {
		return conditions
	}
	substituted := make([]plan.Expr, len(conditions))
	for i, condition := range conditions {
		substituted[i] = Fold(p.ctx, s.apply(condition))
	}
	return splitConditions(substituted)
}

func (p *filterPusher) pushIntoAppend(n *plan.Append, conditions []plan.Expr) []plan.Expr {
	below, above := partition(conditions, func(e plan.Expr) bool {
		p.copied += exprSize(e) * len(n.Inputs)
		return p.copied <= types.MaxExpandedExprs && isRepeatable(e)
	})
	for i, input := range n.Inputs {
		n.Inputs[i] = p.push(input, p.substitute(below, newSubstitution(n.Columns, columnExprs(input.Output()))))
	}
	return above
}

// placeFilter puts conditions directly above n.
func placeFilter(n plan.Node, conditions []plan.Expr) plan.Node {
	if slices.ContainsFunc(conditions, func(e plan.Expr) bool { return isNullConst(e) || isBoolConst(e, false) }) {
		return &plan.Values{Columns: slices.Clone(n.Output())}
	}
	if filter, ok := n.(*plan.Filter); ok {
		n, conditions = filter.Input, slices.Concat(filter.Conditions, conditions)
	}
	return filtered(n, withoutRepeats(conditions))
}

// withoutRepeats drops the copies that carrying conditions across joins leaves behind.
func withoutRepeats(conditions []plan.Expr) []plan.Expr {
	const mostCompared = 64 // keeps the work linear in a very long list
	var distinct []plan.Expr
	for _, condition := range conditions {
		repeated := slices.ContainsFunc(distinct[:min(len(distinct), mostCompared)], func(earlier plan.Expr) bool {
			return plan.Equal(earlier, condition)
		})
		if !repeated || plan.IsVolatile(condition) {
			distinct = append(distinct, condition)
		}
	}
	return distinct
}
