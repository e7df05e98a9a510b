package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// viewChain flattens the right side of a join into ViewJoins and projections over the left side, which
// add columns and drop no row. For each node that it takes in, a boolean says whether the node has a row
// for the left row; where it has none, the node's columns hold anything. It changes nothing that it is given.
type viewChain struct {
	node plan.Node
	// renamed gives the chain's column for each column taken in.
	renamed substitution
	// keyOf gives the value at which a view's key column was looked up.
	keyOf substitution
	// nullUnless gives the boolean without which a column is sure to be NULL.
	nullUnless substitution
	// reads lists the columns that choose the keys and times.
	reads []*plan.Column
	// guarded leaves the expressions of views to projections, which conditions can go before. split says that any had some.
	guarded, split bool
}

// add takes in a node, if it has at most one row that meets the equalities, which the caller must still test.
// Nothing is computed for a row unless wanted is true, and the result implies wanted.
func (c *viewChain) add(node plan.Node, known []equality, wanted plan.Expr) (found plan.Expr, ok bool) {
	if slices.ContainsFunc(plan.ExprSlots(node), func(slot *plan.Expr) bool { return !isRepeatable(*slot) }) {
		return nil, false
	}
	switch n := node.(type) {
	case *plan.ReadView:
		if c.guarded {
			if split := splitRead(n); split != nil {
				c.split = true
				return c.add(split, known, wanted)
			}
		}
		return c.addView(n, known, wanted)
	case *plan.Filter:
		conditions := splitConditions(n.Conditions)
		if found, ok = c.add(n.Input, slices.Concat(known, equalitiesIn(conditions, n.Input)), wanted); ok {
			return c.where(found, conditions), true
		}
	case *plan.Project:
		if found, ok = c.add(n.Input, equalitiesBelow(n, 0, known), wanted); ok {
			c.project(n, found)
			return found, true
		}
	case *plan.Join:
		return c.addJoin(n, known, wanted)
	}
	return nil, false
}

func (c *viewChain) addView(n *plan.ReadView, known []equality, wanted plan.Expr) (plan.Expr, bool) {
	if n.Aggregation.Fixed != nil {
		return nil, false
	}
	read, columns := *n, columnsOfView(n)
	read.Columns = copyColumns(n.Columns)
	for _, part := range columns.keys {
		at := len(known) - 1
		for at >= 0 && !columns.compares(known[at].expr, known[at].value, known[at].value.Type(), part) {
			at--
		}
		if at < 0 {
			return nil, false
		}
		read.Keys = append(read.Keys, plan.KeyTerm{Value: known[at].value, MatchesNull: known[at].matchesNull})
		for i, column := range n.Columns {
			if part[column] && !known[at].matchesNull {
				c.keyOf[read.Columns[i]] = c.renamed.apply(known[at].value)
			}
		}
	}
	for _, slot := range read.Exprs() {
		if renamed := c.renamed.apply(*slot); renamed != *slot {
			*slot = onlyIf(wanted, renamed)
		}
		c.reads = append(c.reads, plan.ColumnsOf(*slot)...)
	}
	found := &plan.Column{Name: "found", T: types.Bool}
	for i, column := range read.Columns {
		c.renamed[n.Columns[i]], c.nullUnless[column] = column, found
	}
	c.node = &plan.ViewJoin{Input: c.node, Read: &read, Found: found}
	return c.where(wanted, []plan.Expr{found}), true
}

func (c *viewChain) addJoin(n *plan.Join, known []equality, wanted plan.Expr) (plan.Expr, bool) {
	switch {
	case n.Nearest != nil, n.Kind == plan.SemiJoin, n.Kind == plan.AntiJoin:
		return nil, false
	case n.Kind == plan.FullJoin:
		return c.addFullJoin(n, known, wanted)
	case n.Kind == plan.RightJoin:
		n = swapSides(n)
	}
	left, ok := c.add(n.Left, equalitiesBelow(n, 0, known), wanted)
	if !ok {
		return nil, false
	}
	both, ok := c.addMatch(n, equalitiesBelow(n, 1, known), left)
	if !ok || n.Kind == plan.InnerJoin {
		return both, ok
	}
	c.pad(n.Right, both)
	return left, true
}

// addMatch takes in the right side of a join whose left side is in the chain, with the join's keys and conditions.
func (c *viewChain) addMatch(n *plan.Join, known []equality, wanted plan.Expr) (plan.Expr, bool) {
	var conditions []plan.Expr
	for i, key := range n.LeftKeys {
		conditions = append(conditions, equals(key, n.RightKeys[i]))
	}
	conditions = append(conditions, splitConditions(n.Conditions)...)
	if slices.ContainsFunc(conditions, func(e plan.Expr) bool { return e == nil || !isRepeatable(e) }) {
		return nil, false
	}
	found, ok := c.add(n.Right, append(equalitiesIn(conditions, n.Right), known...), wanted)
	if !ok {
		return nil, false
	}
	return c.where(found, conditions), true
}

// addFullJoin needs a value for each merged key: rows of the two sides that have those are sure to match.
func (c *viewChain) addFullJoin(n *plan.Join, known []equality, wanted plan.Expr) (plan.Expr, bool) {
	var values, sides []plan.Expr
	for i := range n.LeftKeys {
		at := slices.IndexFunc(known, func(e equality) bool { return !e.matchesNull && isMergedKey(e.expr, n, i) })
		if at < 0 {
			return nil, false
		}
		values = append(values, known[at].value)
	}
	if len(values) == 0 || len(n.Conditions) > 0 {
		return nil, false
	}
	for i, side := range plan.Inputs(n) {
		found, ok := c.addMatch(&plan.Join{Right: side, LeftKeys: values, RightKeys: [][]plan.Expr{n.LeftKeys, n.RightKeys}[i]}, nil, wanted)
		if !ok {
			return nil, false
		}
		c.pad(side, found)
		sides = append(sides, found)
	}
	return c.compute("found", &plan.Logic{Or: true, Args: sides}), true
}

// where returns a boolean that is true where found and the conditions are.
func (c *viewChain) where(found plan.Expr, conditions []plan.Expr) plan.Expr {
	all := slices.DeleteFunc(append([]plan.Expr{found}, c.renamed.applyToAll(conditions)...), c.isImplied)
	switch {
	case len(all) == 1 && isAtom(all[0]):
		return all[0]
	case isBoolConst(found, true):
		return c.compute("found", &plan.Logic{Args: append(all, found)})
	}
	// AND would go on to the conditions where found is NULL.
	rest := plan.Expr(&plan.Logic{Args: all[1:]})
	if len(all) == 2 {
		rest = all[1]
	}
	return c.compute("found", onlyIf(found, rest))
}

// isImplied reports whether a condition holds wherever the views that it reads have a row.
func (c *viewChain) isImplied(condition plan.Expr) bool {
	call, ok := callNamed(condition, "=", 2)
	if !ok {
		return isBoolConst(condition, true)
	}
	a, b := withoutWidening(call.Args[0]), withoutWidening(call.Args[1])
	valueOf := func(e plan.Expr) plan.Expr {
		if column, ok := e.(*plan.Column); ok {
			return c.keyOf[column]
		}
		return nil
	}
	x, y := valueOf(a), valueOf(b)
	return sameKey(x, b) || sameKey(y, a) || y != nil && sameKey(x, y)
}

func (c *viewChain) project(n *plan.Project, found plan.Expr) {
	var columns []*plan.Column
	var exprs []plan.Expr
	for i, column := range n.Columns {
		e := c.renamed.apply(n.Exprs[i])
		if !isAtom(e) {
			columns, exprs = append(columns, column), append(exprs, e)
		} else if e != column {
			c.renamed[column] = e
		}
	}
	c.computeIf(found, columns, exprs)
}

// pad makes a node's columns NULL unless found, as an outer join does.
func (c *viewChain) pad(node plan.Node, found plan.Expr) {
	_, columns := partition(node.Output(), func(column *plan.Column) bool {
		own, _ := c.renamed.apply(column).(*plan.Column)
		delete(c.keyOf, own)
		return c.nullUnless[own] == found
	})
	c.computeIf(found, columns, c.renamed.applyToAll(columnExprs(columns)))
}

// computeIf makes columns stand for expressions where found is true, and NULL elsewhere.
func (c *viewChain) computeIf(found plan.Expr, columns []*plan.Column, exprs []plan.Expr) {
	made := copyColumns(columns)
	for i, column := range made {
		c.renamed[columns[i]], c.nullUnless[column], exprs[i] = column, found, onlyIf(found, exprs[i])
	}
	c.extend(made, exprs)
}

func (c *viewChain) compute(name string, e plan.Expr) plan.Expr {
	column := &plan.Column{Name: name, T: e.Type()}
	c.extend([]*plan.Column{column}, []plan.Expr{e})
	return column
}

func (c *viewChain) extend(columns []*plan.Column, exprs []plan.Expr) {
	if kept := c.node.Output(); len(columns) > 0 {
		c.node = &plan.Project{Input: c.node, Columns: slices.Concat(kept, columns), Exprs: append(columnExprs(kept), exprs...)}
	}
}

func onlyIf(condition, e plan.Expr) plan.Expr {
	if isBoolConst(condition, true) {
		return e
	}
	return &plan.Case{Whens: []plan.When{{Condition: condition, Result: e}}, Else: nullConst(e.Type())}
}
