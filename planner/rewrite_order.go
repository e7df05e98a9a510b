package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
)

// maxOrderedInputs bounds the search for an order, which is cubic. Longer joins run as written.
const maxOrderedInputs = 32

// orderJoins rebuilds a chain of inner joins so that each input has an equality with those before
// it, where the written order has a cross product and another has not. It returns the chain
// and all the conditions that belong above it, or nil if the order stands.
func orderJoins(top *plan.Join, conditions []plan.Expr) (plan.Node, []plan.Expr) {
	var inputs []plan.Node
	chain := plan.Node(top)
	for {
		n, ok := chain.(*plan.Join)
		if !ok || !isPlainInner(n) || n.Lateral || len(n.LeftKeys) > 0 || slices.ContainsFunc(n.Conditions, plan.IsVolatile) {
			break
		}
		if len(inputs) == maxOrderedInputs {
			return nil, nil
		}
		inputs, conditions, chain = append(inputs, n.Right), append(splitConditions(n.Conditions), conditions...), n.Left
	}
	slices.Reverse(inputs)

	joined, reordered := newColumnSet(chain.Output()...), false
	for len(inputs) > 0 {
		next := max(0, slices.IndexFunc(inputs, func(input plan.Node) bool {
			return slices.ContainsFunc(conditions, joinSides{left: joined, right: newColumnSet(input.Output()...)}.isEquality)
		}))
		reordered = reordered || next > 0
		joined.add(inputs[next].Output()...)
		chain = &plan.Join{Left: chain, Right: inputs[next]}
		inputs = slices.Delete(inputs, next, next+1)
	}
	if !reordered {
		return nil, nil
	}
	return chain, conditions
}
