package planner

import (
	"cmp"
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// maxCarried bounds the keys that are searched for bounds, and the bounds that cross one join.
const maxCarried = 16

// carryBounds restates the bounds on one side's join keys for the keys of the other, so that
// `a.k = b.k AND a.k = $1` looks up both sides. The pending conditions are about to enter n.
func carryBounds(n plan.Node, pending, known, others []plan.Expr) []plan.Expr {
	if len(known) == 0 {
		return nil
	}
	search := boundSearch{inside: columnSet{}}
	plan.WalkNodes(n, func(n plan.Node) {
		if _, isJoin := n.(*plan.Join); !isJoin {
			search.inside.add(n.Output()...)
		}
	})
	for i, key := range known[:min(len(known), maxCarried)] {
		if search.other = others[i]; isRepeatable(search.other) {
			search.inConditions(pending, key)
			search.below(n, key)
		}
	}
	found := withoutRepeats(search.found)
	return found[:min(len(found), maxCarried)]
}

// mergedKeyBounds restates the bounds on the columns that FULL JOIN ... USING merges for one side's keys.
func mergedKeyBounds(n *plan.Join, conditions, keys []plan.Expr) []plan.Expr {
	search := boundSearch{inside: newColumnSet(n.Output()...)}
	for _, condition := range conditions[:min(len(conditions), maxCarried)] {
		for _, operand := range plan.Operands(condition) {
			for i, key := range keys {
				if search.other = key; isRepeatable(key) && isMergedKey(operand, n, i) {
					search.inConditions([]plan.Expr{condition}, operand)
				}
			}
		}
	}
	return search.found
}

// boundSearch looks for the comparisons of a key with values from outside one side of a join.
type boundSearch struct {
	inside columnSet
	// other is the key on the other side, for which they are restated.
	other plan.Expr
	found []plan.Expr
}

// below finds the bounds on key that every row of n meets.
func (s *boundSearch) below(n plan.Node, key plan.Expr) {
	switch n := n.(type) {
	case *plan.Filter:
		s.inConditions(splitConditions(n.Conditions), key)
		s.below(n.Input, key)
	case *plan.Project:
		s.belowRenaming(n.Input, newSubstitution(n.Columns, n.Exprs), key)
	case *plan.Aggregate:
		s.belowRenaming(n.Input, newSubstitution(n.Groups, n.Keys), key)
	case *plan.Sort, *plan.Limit, *plan.Distinct, *plan.Analytic, *plan.Windows, *plan.Expand:
		s.below(plan.Inputs(n)[0], key)
	case *plan.Join:
		if n.Kind == plan.InnerJoin {
			s.inConditions(splitConditions(n.Conditions), key)
		}
		if n.Kind != plan.RightJoin && n.Kind != plan.FullJoin {
			s.below(n.Left, key)
		}
		if n.Kind == plan.InnerJoin || n.Kind == plan.RightJoin {
			s.below(n.Right, key)
		}
	}
}

func (s *boundSearch) belowRenaming(input plan.Node, renamed substitution, key plan.Expr) {
	if renamed.canCopyInto(key) {
		s.below(input, renamed.apply(key))
	}
}

var orderings = []string{"=", "<", "<=", ">", ">="}

func (s *boundSearch) inConditions(conditions []plan.Expr, key plan.Expr) {
	if !s.inside.readBy(key) {
		return
	}
	key = withoutWidening(key)
	bounds := func(operand, value plan.Expr) bool {
		return plan.Equal(withoutWidening(operand), key) && isRepeatable(value) && !s.inside.readBy(value)
	}
	for _, condition := range conditions {
		switch e := condition.(type) {
		case *plan.Call:
			for i := 0; i < len(e.Args) && slices.Contains(orderings, e.Fn.Name); i++ {
				if bounds(e.Args[i], e.Args[1-i]) {
					s.restate(func(other plan.Expr) plan.Expr { return comparisonWith(e, i, other) })
				}
			}
		case *plan.Quantified:
			if e.Op.Name == "=" && !e.All && bounds(e.Left, e.Array) {
				s.restate(func(other plan.Expr) plan.Expr { return membershipOf(other, e.Array) })
			}
		}
	}
}

// restate adds a bound on the other key, which it compares in its own type if it can.
func (s *boundSearch) restate(boundOn func(other plan.Expr) plan.Expr) {
	if bound := cmp.Or(boundOn(withoutWidening(s.other)), boundOn(s.other)); bound != nil {
		s.found = append(s.found, bound)
	}
}

// comparisonWith returns the comparison with one operand replaced, or nil if that would need a cast.
func comparisonWith(call *plan.Call, operand int, replacement plan.Expr) plan.Expr {
	args := slices.Clone(call.Args)
	args[operand] = replacement
	if op := uncoerced(call.Fn.Name, args[0].Type(), args[1].Type()); op != nil {
		return &plan.Call{Fn: op, Args: args}
	}
	return nil
}

// membershipOf returns `value = ANY (array)`, or nil if that would need a cast.
func membershipOf(value, array plan.Expr) plan.Expr {
	if op := uncoerced("=", value.Type(), array.Type().Elem()); op != nil {
		return &plan.Quantified{Op: op, Left: value, Array: array}
	}
	return nil
}

// uncoerced returns the operator that takes the two types as they are, or nil.
func uncoerced(symbol string, left, right types.Type) *fn.Signature {
	op, err := fn.ResolveOperator(symbol, []types.Type{left, right})
	if err != nil || op.Args[0] != left.Base() || op.Args[1] != right.Base() {
		return nil
	}
	return op
}
