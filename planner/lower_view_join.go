package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// joinViews turns each join in which one side gives at most one row, by reading views at their whole
// keys, into ViewJoins. It works from the top, so that a feature set is taken whole.
func joinViews(ctx *Context, root plan.Node) plan.Node {
	done, changed := map[plan.Node]plan.Node{}, false
	replace := func(slot *plan.Node) {
		if done[*slot] == nil {
			done[*slot] = *slot
			node, where := *slot, []plan.Expr(nil)
			if filter, ok := node.(*plan.Filter); ok {
				node, where = filter.Input, filter.Conditions
			}
			if n, ok := node.(*plan.Join); ok {
				if chain := asViewJoins(ctx, n, where); chain != nil {
					done[*slot], changed = chain, true
				}
			}
		}
		*slot = done[*slot]
	}
	replace(&root)
	plan.WalkNodes(root, func(n plan.Node) {
		for _, input := range plan.InputSlots(n) {
			replace(input)
		}
		for _, subquery := range plan.Subqueries(n) {
			replace(&subquery.Plan)
		}
	})
	if !changed {
		return root
	}
	return replaceNodes(replaceNodes(pruneColumns(root), mergeProjections), markSorted)
}

// asViewJoins returns the rows of a join that pass some conditions, or nil if the join is better left as it is, or cannot be turned.
func asViewJoins(ctx *Context, original *plan.Join, where []plan.Expr) plan.Node {
	n := original
	if n.Kind == plan.RightJoin || isPlainInner(n) && !n.Lateral && startsFromTimeline(n.Left) {
		n = swapSides(n)
	}
	// At one time for all rows, a stream or a view is joined faster by hash than by sorting it.
	if n.Kind == plan.FullJoin || n.Nearest != nil || !n.Lateral && startsFromTimeline(n.Left) {
		return nil
	}
	c := &viewChain{node: n.Left, renamed: substitution{}, keyOf: substitution{}, nullUnless: substitution{}, guarded: mayGuardViews(n, where)}
	found, ok := c.addMatch(n, nil, boolConst(true))
	if !ok || !newColumnSet(n.Left.Output()...).hasAny(c.reads) {
		return nil
	}
	switch n.Kind {
	case plan.LeftJoin:
		c.pad(n.Right, found)
	case plan.AntiJoin:
		c.node = filtered(c.node, []plan.Expr{&plan.Case{Whens: []plan.When{{Condition: found, Result: boolConst(false)}}, Else: boolConst(true)}})
	default:
		c.node = filtered(c.node, []plan.Expr{found})
	}
	columns := original.Output()
	joined := filtered(&plan.Project{Input: c.node, Columns: columns, Exprs: c.renamed.applyToAll(columnExprs(columns))}, where)
	if c.split {
		return pushFilters(ctx, joined)
	}
	return joined
}

// swapSides returns the mirror image of an inner or right join.
func swapSides(n *plan.Join) *plan.Join {
	swapped := *n
	swapped.Left, swapped.Right, swapped.LeftKeys, swapped.RightKeys = n.Right, n.Left, n.RightKeys, n.LeftKeys
	if n.Kind == plan.RightJoin {
		swapped.Kind = plan.LeftJoin
	}
	return &swapped
}

// markSorted spares a ViewJoin the sort that the one below it has done.
func markSorted(node plan.Node) plan.Node {
	n, ok := node.(*plan.ViewJoin)
	if !ok {
		return node
	}
	var order []plan.Expr
	for _, slot := range n.Read.Exprs() {
		order = append(order, *slot)
	}
	for below := n.Input; ; below = plan.Inputs(below)[0] {
		switch below := below.(type) {
		case *plan.Filter:
		case *plan.Project:
			order = newSubstitution(below.Columns, below.Exprs).applyToAll(order)
			if slices.ContainsFunc(order, func(e plan.Expr) bool { return exprSize(e) > maxSubstitutedSize }) {
				return n
			}
		case *plan.ViewJoin:
			n.Sorted = slices.EqualFunc(order, below.Read.Exprs(), func(e plan.Expr, slot *plan.Expr) bool { return sameKey(e, *slot) })
			return n
		default:
			return n
		}
	}
}

// equality says that only the rows in which an expression has a value are wanted. The value is over the chain's columns.
type equality struct {
	expr, value plan.Expr
	matchesNull bool
}

// equalitiesIn returns the conditions that equate something in a node's rows with a value from elsewhere.
func equalitiesIn(conditions []plan.Expr, node plan.Node) (found []equality) {
	inside := newColumnSet(node.Output()...)
	for _, condition := range conditions {
		call, ok := callNamed(condition, "=", 2)
		nullSafe, matchesNull := callNamed(condition, "IS NOT DISTINCT FROM", 2)
		if matchesNull {
			call, ok = nullSafe, true
		}
		for i := 0; ok && i < 2; i++ {
			if inside.readBy(call.Args[i]) && !inside.readBy(call.Args[1-i]) {
				found = append(found, equality{call.Args[i], call.Args[1-i], matchesNull})
			}
		}
	}
	return found
}

// equalitiesBelow restates equalities for one input of a node.
func equalitiesBelow(node plan.Node, input int, known []equality) (below []equality) {
	_, isJoin := node.(*plan.Join)
	for _, e := range known {
		if e.expr = keysBelow(node, e.expr)[input]; e.expr != nil && (!isJoin || !e.matchesNull) {
			below = append(below, e)
		}
	}
	return below
}

// equals returns nil if the two cannot be compared as they are.
func equals(a, b plan.Expr) plan.Expr {
	a, b, ok := inOneType(a, b)
	if !ok {
		return nil
	}
	op, err := fn.ResolveOperator("=", []types.Type{a.Type(), b.Type()})
	if err != nil {
		return nil
	}
	return &plan.Call{Fn: op, Args: []plan.Expr{a, b}}
}
