package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
)

// carryBounds returns, of a join key, the bounds that hold for its counterpart on the other side,
// so that `a.k = b.k AND a.k = $1` looks up both sides. The pending conditions are about to enter n.
func carryBounds(n plan.Node, pending []plan.Expr, known, other plan.Expr) []plan.Expr {
	if !isRepeatable(other) {
		return nil
	}
	search := boundSearch{inside: columnSet{}, visited: map[boundSite]bool{}}
	plan.WalkNodes(n, func(n plan.Node) {
		if _, isJoin := n.(*plan.Join); !isJoin {
			search.inside.add(n.Output()...)
		}
	})
	search.inConditions(pending, known, other)
	search.below(n, known, other)
	return withoutRepeats(search.found)
}

// boundSearch looks for the comparisons of a key with values from outside one side of a join.
type boundSearch struct {
	inside  columnSet
	visited map[boundSite]bool
	found   []plan.Expr
}

type boundSite struct {
	node plan.Node
	key  plan.Expr
}

// below finds the bounds on key that every row of n meets, and restates them for other.
func (s *boundSearch) below(n plan.Node, key, other plan.Expr) {
	if s.visited[boundSite{n, key}] {
		return
	}
	s.visited[boundSite{n, key}] = true
	switch n := n.(type) {
	case *plan.Filter:
		s.inConditions(splitConditions(n.Conditions), key, other)
		s.below(n.Input, key, other)
	case *plan.Project:
		s.belowRenaming(n.Input, newSubstitution(n.Columns, n.Exprs), key, other)
	case *plan.Aggregate:
		s.belowRenaming(n.Input, newSubstitution(n.Groups, n.Keys), key, other)
	case *plan.Sort, *plan.Limit, *plan.Distinct, *plan.Analytic, *plan.Windows, *plan.Expand:
		s.below(plan.Inputs(n)[0], key, other)
	case *plan.Join:
		if n.Kind == plan.InnerJoin {
			s.inConditions(splitConditions(n.Conditions), key, other)
		}
		if n.Kind != plan.RightJoin && n.Kind != plan.FullJoin {
			s.below(n.Left, key, other)
		}
		if n.Kind == plan.InnerJoin || n.Kind == plan.RightJoin {
			s.below(n.Right, key, other)
		}
	}
}

func (s *boundSearch) belowRenaming(input plan.Node, renamed substitution, key, other plan.Expr) {
	if renamed.canCopyInto(key) {
		s.below(input, renamed.apply(key), other)
	}
}

var orderings = []string{"=", "<", "<=", ">", ">="}

func (s *boundSearch) inConditions(conditions []plan.Expr, key, other plan.Expr) {
	if !s.inside.readBy(key) {
		return
	}
	for _, condition := range conditions {
		switch e := condition.(type) {
		case *plan.Call:
			if !slices.Contains(orderings, e.Fn.Name) {
				continue
			}
			if plan.Equal(e.Args[0], key) && s.isFixed(e.Args[1]) {
				s.found = append(s.found, &plan.Call{Fn: e.Fn, Args: []plan.Expr{other, e.Args[1]}})
			} else if plan.Equal(e.Args[1], key) && s.isFixed(e.Args[0]) {
				s.found = append(s.found, &plan.Call{Fn: e.Fn, Args: []plan.Expr{e.Args[0], other}})
			}
		case *plan.Quantified:
			if e.Op.Name == "=" && !e.All && plan.Equal(e.Left, key) && s.isFixed(e.Array) {
				s.found = append(s.found, &plan.Quantified{Op: e.Op, Left: other, Array: e.Array})
			}
		}
	}
}

func (s *boundSearch) isFixed(e plan.Expr) bool { return isRepeatable(e) && !s.inside.readBy(e) }
