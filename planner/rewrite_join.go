package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
)

// joinSides holds the columns of a join's two inputs.
type joinSides struct{ left, right columnSet }

func sidesOf(n *plan.Join) joinSides {
	return joinSides{left: newColumnSet(n.Left.Output()...), right: newColumnSet(n.Right.Output()...)}
}

// split returns the operands of a comparison between the sides, the left side's first.
func (s joinSides) split(call *plan.Call) (left, right plan.Expr, ok bool) {
	for i := range 2 {
		left, right = call.Args[i], call.Args[1-i]
		l, r := plan.ColumnsOf(left), plan.ColumnsOf(right)
		if s.left.hasAny(l) && !s.right.hasAny(l) && s.right.hasAny(r) && !s.left.hasAny(r) {
			return left, right, true
		}
	}
	return nil, nil, false
}

// keys returns the join keys that a condition equates, in one type.
func (s joinSides) keys(condition plan.Expr) (left, right plan.Expr, ok bool) {
	call, ok := callNamed(condition, "=", 2)
	if !ok || plan.IsVolatile(call) {
		return nil, nil, false
	}
	if left, right, ok = s.split(call); !ok {
		return nil, nil, false
	}
	return inOneType(left, right)
}

func (s joinSides) isEquality(condition plan.Expr) bool {
	_, _, ok := s.keys(condition)
	return ok
}

// inOneType widens the operands of a comparison between two types, such as integer and bigint.
func inOneType(a, b plan.Expr) (_, _ plan.Expr, ok bool) {
	if a.Type().Base() == b.Type().Base() {
		return a, b, true
	}
	common, err := fn.CommonType("JOIN", plan.Types([]plan.Expr{a, b}))
	if err != nil {
		return nil, nil, false
	}
	pair := [2]plan.Expr{a, b}
	for i, e := range pair {
		if e.Type().Base() != common.Base() {
			if pair[i], err = castExpr(e, common.Base(), fn.Implicit); err != nil {
				return nil, nil, false
			}
		}
	}
	return pair[0], pair[1], true
}

// pushIntoJoin shares out the conditions above a join, and its own, among its inputs, its keys and itself.
func (p *filterPusher) pushIntoJoin(n *plan.Join, conditions []plan.Expr) plan.Node {
	sides := sidesOf(n)
	reduceOuterJoin(n, sides, conditions)
	if reordered, all := orderJoins(n, conditions); reordered != nil {
		output := n.Output()
		return selectColumns(p.push(reordered, all), output)
	}

	// A side that the join pads with NULLs cannot take a condition from above,
	// and a side whose unmatched rows it keeps cannot take one of the join's own.
	keepsLeft := n.Kind == plan.LeftJoin || n.Kind == plan.FullJoin || n.Kind == plan.AntiJoin
	keepsRight := n.Kind == plan.RightJoin || n.Kind == plan.FullJoin
	own := splitConditions(n.Conditions)
	if isPlainInner(n) {
		own, conditions = append(own, conditions...), nil
	}
	var left, right, above []plan.Expr
	n.Conditions = nil
	for _, condition := range own {
		leftKey, rightKey, isKey := sides.keys(condition)
		switch {
		case plan.IsVolatile(condition):
			n.Conditions = append(n.Conditions, condition)
		case !keepsLeft && !sides.right.readBy(condition):
			left = append(left, condition)
		case !keepsRight && !sides.left.readBy(condition), isKey && n.Lateral:
			right = append(right, condition)
		case isKey:
			n.LeftKeys, n.RightKeys = append(n.LeftKeys, leftKey), append(n.RightKeys, rightKey)
		default:
			n.Conditions = append(n.Conditions, condition)
		}
	}
	for _, condition := range conditions {
		switch {
		case !keepsRight && !sides.right.readBy(condition):
			left = append(left, condition)
		case n.Kind == plan.RightJoin && !sides.left.readBy(condition):
			right = append(right, condition)
		default:
			above = append(above, condition)
		}
	}

	if n.Kind == plan.FullJoin {
		left, right = mergedKeyBounds(n, above, n.LeftKeys), mergedKeyBounds(n, above, n.RightKeys)
	}
	if !keepsLeft {
		left = append(left, carryBounds(n.Right, right, n.RightKeys, n.LeftKeys)...)
	}
	n.Left = p.push(n.Left, left)
	if !keepsRight {
		right = append(right, carryBounds(n.Left, nil, n.LeftKeys, n.RightKeys)...)
	}
	n.Right = p.push(n.Right, right)
	return placeFilter(n, above)
}

// isPlainInner reports whether a condition means the same in the join as above it.
func isPlainInner(n *plan.Join) bool { return n.Kind == plan.InnerJoin && n.Nearest == nil }

// reduceOuterJoin stops a join from padding a side with NULLs that a condition above would reject.
func reduceOuterJoin(n *plan.Join, sides joinSides, conditions []plan.Expr) {
	for _, condition := range conditions {
		if test, ok := callNamed(condition, "IS NOT NULL", 1); ok {
			condition = test.Args[0]
		}
		if isNullWhenPadded(condition, sides.right) {
			switch n.Kind {
			case plan.LeftJoin:
				n.Kind = plan.InnerJoin
			case plan.FullJoin:
				n.Kind = plan.RightJoin
			default:
			}
		}
		if isNullWhenPadded(condition, sides.left) {
			switch n.Kind {
			case plan.RightJoin:
				n.Kind = plan.InnerJoin
			case plan.FullJoin:
				n.Kind = plan.LeftJoin
			default:
			}
		}
	}
}

func isNullWhenPadded(e plan.Expr, padded columnSet) bool {
	switch e := e.(type) {
	case *plan.Column:
		return padded[e]
	case *plan.Call:
		return e.Fn.Strict && slices.ContainsFunc(e.Args, func(arg plan.Expr) bool { return isNullWhenPadded(arg, padded) })
	}
	return false
}
