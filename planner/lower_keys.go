package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
)

// keysBelow restates an expression over a node's output for each of its inputs, or gives nil. Where only rows
// with certain values of it are wanted, NULL not among them, each input may leave out its rows with any other.
func keysBelow(node plan.Node, key plan.Expr) []plan.Expr {
	switch n := node.(type) {
	case *plan.Filter, *plan.PassKeys:
		return []plan.Expr{key}
	case *plan.Project:
		if s := newSubstitution(n.Columns, n.Exprs); s.canCopyInto(key) {
			return []plan.Expr{s.apply(key)}
		}
	case *plan.Join:
		return joinKeysBelow(n, key)
	}
	return make([]plan.Expr, len(plan.Inputs(node)))
}

func joinKeysBelow(n *plan.Join, key plan.Expr) []plan.Expr {
	sides := sidesOf(n)
	var left, right plan.Expr
	switch {
	case n.Kind != plan.RightJoin && n.Kind != plan.FullJoin && !sides.right.readBy(key):
		left = key
	case (isPlainInner(n) || n.Kind == plan.RightJoin) && !sides.left.readBy(key):
		right = key
	}
	for i := range n.LeftKeys {
		if sameKey(left, n.LeftKeys[i]) || sameKey(right, n.RightKeys[i]) || isMergedKey(key, n, i) {
			return []plan.Expr{n.LeftKeys[i], n.RightKeys[i]}
		}
	}
	return []plan.Expr{left, right}
}

func sameKey(a, b plan.Expr) bool {
	return a != nil && plan.Equal(withoutWidening(a), withoutWidening(b))
}

// isMergedKey reports whether e is the column that FULL JOIN ... USING makes of one pair of a join's keys.
func isMergedKey(e plan.Expr, n *plan.Join, i int) bool {
	merged, ok := withoutWidening(e).(*plan.Coalesce)
	if !ok {
		return false
	}
	got, want := alternatives(merged), slices.Concat(alternatives(n.LeftKeys[i]), alternatives(n.RightKeys[i]))
	covers := func(these, those []plan.Expr) bool {
		return !slices.ContainsFunc(those, func(that plan.Expr) bool {
			return !slices.ContainsFunc(these, func(this plan.Expr) bool { return sameKey(this, that) })
		})
	}
	// In another order, the arguments of one side's key might give another value.
	pair := len(got) == 2 && len(want) == 2
	return pair && covers(got, want) && covers(want, got) || slices.EqualFunc(got, want, sameKey)
}

// alternatives returns the arguments of nested COALESCEs, or e alone.
func alternatives(e plan.Expr) []plan.Expr {
	merged, ok := withoutWidening(e).(*plan.Coalesce)
	if !ok {
		return []plan.Expr{e}
	}
	var all []plan.Expr
	for _, arg := range merged.Args {
		all = append(all, alternatives(arg)...)
	}
	return all
}

// accessOf returns nil for a node that reads no timeline.
func accessOf(node plan.Node) (*plan.Access, readColumns) {
	switch read := node.(type) {
	case *plan.ReadRows:
		return &read.Access, columnsOfRows(read)
	case *plan.ReadView:
		return &read.Access, columnsOfView(read)
	}
	return nil, readColumns{}
}

// startsFromTimeline reports whether the first input of a plan is a stream or a view, or a part of one.
func startsFromTimeline(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.ReadView:
		return true
	case *plan.ReadRows:
		return n.Relation.Kind != catalog.Table
	}
	inputs := plan.Inputs(node)
	return len(inputs) > 0 && startsFromTimeline(inputs[0])
}

// passKeys lets one side of a hash join, should it turn out small, narrow the reads of the other to its keys.
func passKeys(node plan.Node) plan.Node {
	n, ok := node.(*plan.Join)
	if !ok || n.Lateral {
		return node
	}
	fromLeft := func() bool {
		return n.Kind != plan.RightJoin && n.Kind != plan.FullJoin && passKeysFrom(&n.Left, n.LeftKeys, n.Right, n.RightKeys)
	}
	fromRight := func() bool {
		keepsLeft := n.Kind == plan.LeftJoin || n.Kind == plan.FullJoin || n.Kind == plan.AntiJoin
		return !keepsLeft && passKeysFrom(&n.Right, n.RightKeys, n.Left, n.LeftKeys)
	}
	if isWhole(n.Left) {
		_ = fromRight() || fromLeft()
	} else {
		_ = fromLeft() || fromRight()
	}
	return n
}

// isWhole reports whether a plan is all the rows of a stream or a view.
func isWhole(node plan.Node) bool {
	if project, ok := node.(*plan.Project); ok {
		return isWhole(project.Input)
	}
	access, _ := accessOf(node)
	return access != nil && len(access.Keys) == 0 && startsFromTimeline(node)
}

func passKeysFrom(from *plan.Node, fromKeys []plan.Expr, to plan.Node, toKeys []plan.Expr) bool {
	for i, key := range fromKeys {
		if pass := (&plan.PassKeys{Input: *from, Key: key}); isRepeatable(key) && receiveKeys(to, toKeys[i], pass) {
			*from = pass
			return true
		}
	}
	return false
}

// receiveKeys names pass in each read whose next part of the key is key, and reports whether there was any.
func receiveKeys(node plan.Node, key plan.Expr, pass *plan.PassKeys) (received bool) {
	if access, columns := accessOf(node); access != nil {
		received = access.Passed == nil && len(access.Keys) < len(columns.keys) &&
			columns.compares(key, pass.Key, pass.Key.Type(), columns.keys[len(access.Keys)])
		if received {
			access.Passed = pass
		}
		return received
	}
	for i, below := range keysBelow(node, key) {
		received = below != nil && receiveKeys(plan.Inputs(node)[i], below, pass) || received
	}
	return received
}

// anyOfTerm reads `k = a OR k = b` as a lookup of ARRAY[a, b], or returns nil.
func (c readColumns) anyOfTerm(condition plan.Expr, part columnSet) *plan.KeyTerm {
	logic, ok := condition.(*plan.Logic)
	if !ok || !logic.Or {
		return nil
	}
	var values []plan.Expr
	for _, arg := range logic.Args {
		op, value := c.comparison(arg, part)
		if op != "=" || !isRepeatable(value) || value.Type().Array {
			return nil
		}
		values = append(values, value)
	}
	array, err := fn.Resolve("array_construct", plan.Types(values))
	if err != nil {
		return nil
	}
	for i, value := range values {
		if values[i], err = castExpr(value, array.Args[i], fn.Implicit); err != nil {
			return nil
		}
	}
	return &plan.KeyTerm{Value: &plan.Call{Fn: array, Args: values}, Any: true}
}
