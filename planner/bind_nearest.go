package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// findNearest moves the one inequality between the sides of an ASOF JOIN out of its conditions.
func findNearest(join *plan.Join) error {
	const hint = "Write one, as in ON e.k = p.k AND e.ts >= p.ts."
	sides := sidesOf(join)
	var others []plan.Expr
	for _, condition := range join.Conditions {
		nearest := nearestOf(condition, sides)
		switch {
		case nearest == nil:
			others = append(others, condition)
		case join.Nearest != nil:
			return types.Errorf(types.SyntaxError, "ASOF JOIN has more than one inequality between its sides").WithHint(hint)
		default:
			join.Nearest = nearest
		}
	}
	if join.Conditions = others; join.Nearest == nil {
		return types.Errorf(types.SyntaxError, "ASOF JOIN needs an inequality between its sides").WithHint(hint)
	}
	return nil
}

func nearestOf(condition plan.Expr, sides joinSides) *plan.Nearest {
	call, ok := condition.(*plan.Call)
	if !ok || call.Fn.Name == "=" || !slices.Contains(orderings, call.Fn.Name) {
		return nil
	}
	left, right, ok := sides.split(call)
	if !ok {
		return nil
	}
	nearest := &plan.Nearest{Forward: (call.Fn.Name[0] == '<') == (left == call.Args[0]), Strict: len(call.Fn.Name) == 1}
	if nearest.Left, nearest.Right, ok = inOneType(left, right); !ok {
		return nil
	}
	return nearest
}
