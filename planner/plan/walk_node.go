package plan

import "github.com/lookbackdb/lookback/sql/fn"

// Leaf is a node with no inputs that lowering puts in the place of a Scan.
type Leaf interface {
	Node
	// Exprs points at each expression that the leaf evaluates. They may refer to its own output.
	Exprs() []*Expr
	// Describe returns its line of EXPLAIN, and then any lines of detail.
	Describe() []string
}

// InputSlots points at the fields that hold a node's inputs, so that a rewrite can replace them.
// Readers of one Shared query each have a slot, and must be left holding one pointer.
func InputSlots(n Node) []*Node {
	switch n := n.(type) {
	case *Filter:
		return []*Node{&n.Input}
	case *Project:
		return []*Node{&n.Input}
	case *Expand:
		return []*Node{&n.Input}
	case *Aggregate:
		return []*Node{&n.Input}
	case *Sort:
		return []*Node{&n.Input}
	case *Limit:
		return []*Node{&n.Input}
	case *Distinct:
		return []*Node{&n.Input}
	case *Analytic:
		return []*Node{&n.Input}
	case *Windows:
		return []*Node{&n.Input}
	case *ViewJoin:
		return []*Node{&n.Input}
	case *PassKeys:
		return []*Node{&n.Input}
	case *Shared:
		return []*Node{&n.Query}
	case *Join:
		return []*Node{&n.Left, &n.Right}
	case *SetOp:
		return []*Node{&n.Left, &n.Right}
	case *Recursive:
		return []*Node{&n.Seed, &n.Step}
	case *Append:
		slots := make([]*Node, len(n.Inputs))
		for i := range n.Inputs {
			slots[i] = &n.Inputs[i]
		}
		return slots
	}
	return nil
}

// Inputs returns the nodes directly below n, a Shared node's query included.
func Inputs(n Node) []Node {
	var inputs []Node
	for _, slot := range InputSlots(n) {
		inputs = append(inputs, *slot)
	}
	return inputs
}

// exprSlots collects the fields that hold an expression.
type exprSlots []*Expr

func (s *exprSlots) add(slots ...*Expr) {
	for _, slot := range slots {
		if *slot != nil {
			*s = append(*s, slot)
		}
	}
}

func (s *exprSlots) addLists(lists ...[]Expr) {
	for _, list := range lists {
		for i := range list {
			s.add(&list[i])
		}
	}
}

func (s *exprSlots) addKeys(keys []SortKey) {
	for i := range keys {
		s.add(&keys[i].Expr)
	}
}

// ExprSlots points at each expression of the call.
func (c *AggregateCall) ExprSlots() []*Expr {
	var s exprSlots
	s.addLists(c.Args, c.Options, c.Filter)
	s.addKeys(c.OrderBy)
	return s
}

// ExprSlots points at each expression of the call.
func (c *AnalyticCall) ExprSlots() []*Expr {
	var s exprSlots
	if c.Aggregate != nil {
		s = c.Aggregate.ExprSlots()
	}
	s.addLists(c.Args)
	s.add(&c.Frame.Start.Offset, &c.Frame.Start.Edge, &c.Frame.End.Offset, &c.Frame.End.Edge)
	return s
}

// ExprSlots points at each expression that n itself evaluates. None is nil.
// Of an Expand they are the arguments of its calls.
func ExprSlots(n Node) []*Expr {
	var s exprSlots
	switch n := n.(type) {
	case *Values:
		s.addLists(n.Rows...)
	case *Scan:
		s.add(&n.AsOf, &n.KnownAt)
	case *Filter:
		s.addLists(n.Conditions)
	case *Project:
		s.addLists(n.Exprs)
	case *Expand:
		for _, call := range n.Calls {
			s.addLists(call.Args)
		}
	case *Join:
		s.addLists(n.LeftKeys, n.RightKeys, n.Conditions)
		if n.Nearest != nil {
			s.add(&n.Nearest.Left, &n.Nearest.Right)
		}
	case *Aggregate:
		s.addLists(n.Keys)
		s.add(&n.Time, &n.Arrival, &n.Now)
		for _, call := range n.Calls {
			s.add(call.ExprSlots()...)
		}
	case *Sort:
		s.addKeys(n.Keys)
	case *Limit:
		s.add(&n.Count, &n.Offset)
	case *Distinct:
		s.addLists(n.Keys)
	case *Analytic:
		s.addLists(n.Partition)
		s.addKeys(n.OrderBy)
		for _, call := range n.Calls {
			s.add(call.ExprSlots()...)
		}
	case *Windows:
		s.add(&n.Time)
		s.addLists(n.Partition)
	case *ViewJoin:
		s.add(n.Read.Exprs()...)
	case *PassKeys:
		s.add(&n.Key)
	case Leaf:
		s.add(n.Exprs()...)
	}
	return s
}

// Subqueries returns the subqueries in the expressions of n itself.
func Subqueries(n Node) []*Subquery {
	var subqueries []*Subquery
	for _, slot := range ExprSlots(n) {
		Walk(*slot, func(e Expr) bool {
			if subquery, ok := e.(*Subquery); ok {
				subqueries = append(subqueries, subquery)
			}
			return true
		})
	}
	return subqueries
}

// WalkNodes visits each node of a plan once, those of subqueries too, parents first.
func WalkNodes(root Node, visit func(Node)) {
	seen := map[Node]bool{}
	var walk func(Node)
	walk = func(n Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		visit(n)
		for _, subquery := range Subqueries(n) {
			walk(subquery.Plan)
		}
		for _, input := range Inputs(n) {
			walk(input)
		}
	}
	walk(root)
}

// WalkCalls visits the signature of each function that a plan calls, casts and operators included.
func WalkCalls(root Node, visit func(*fn.Signature)) {
	WalkNodes(root, func(n Node) {
		if expand, ok := n.(*Expand); ok {
			for _, call := range expand.Calls {
				visit(call.Fn)
			}
		}
		for _, slot := range ExprSlots(n) {
			Walk(*slot, func(e Expr) bool {
				switch e := e.(type) {
				case *Call:
					visit(e.Fn)
				case *Quantified:
					visit(e.Op)
				}
				return true
			})
		}
	})
}

// HasVolatile reports whether a plan calls a volatile function.
func HasVolatile(root Node) bool {
	found := false
	WalkCalls(root, func(f *fn.Signature) { found = found || f.Volatility == fn.Volatile })
	return found
}

// HasSubquery reports whether any expression of a plan has one.
func HasSubquery(root Node) bool {
	found := false
	WalkNodes(root, func(n Node) { found = found || len(Subqueries(n)) > 0 })
	return found
}
