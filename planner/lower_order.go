package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
)

// rowOrder is the order that a plan's rows have from their timeline. They ascend by each
// level in turn, which any column of the level shows. The fixed columns have one value.
type rowOrder struct {
	fixed  columnSet
	levels []columnSet
}

// withoutNeedlessSort drops the sort of rows that are in order already.
func withoutNeedlessSort(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Sort:
		if orderOf(n.Input).satisfies(n.Keys) {
			return n.Input
		}
	case *plan.Analytic:
		n.Presorted = orderOf(n.Input).satisfies(n.Order())
	}
	return node
}

func orderOf(node plan.Node) rowOrder {
	switch n := node.(type) {
	case *plan.ReadRows, *plan.ReadView:
		return orderOfRead(node)
	case *plan.Filter:
		// One that reads an outer row may be run as a join, which keeps no order.
		own := newColumnSet(n.Output()...)
		readsOuter := func(e plan.Expr) bool {
			return slices.ContainsFunc(plan.ColumnsOf(e), func(c *plan.Column) bool { return !own[c] })
		}
		if !slices.ContainsFunc(n.Conditions, readsOuter) {
			return orderOf(n.Input)
		}
	case *plan.Analytic:
		if n.Presorted {
			return orderOf(n.Input)
		}
	case *plan.Project:
		return orderOf(n.Input).through(n)
	}
	return rowOrder{}
}

func orderOfRead(read plan.Node) rowOrder {
	access, columns := accessOf(read)
	if _, isRows := read.(*plan.ReadRows); isRows && len(columns.keys) == 0 {
		return rowOrder{}
	}
	order := rowOrder{fixed: columnSet{}}
	for i, part := range columns.keys {
		if i >= len(access.Keys) || access.Keys[i].Any {
			order.levels = append(order.levels, part)
			continue
		}
		for column := range part {
			order.fixed.add(column)
		}
	}
	// A key's fixed windows end in the order that they start.
	for column := range columns.ends {
		columns.times.add(column)
	}
	order.levels = append(order.levels, columns.times)
	return order
}

func (o rowOrder) through(project *plan.Project) rowOrder {
	renamed := func(set columnSet) columnSet {
		return newColumnSet(project.Showing(func(c *plan.Column) bool { return set[c] })...)
	}
	order := rowOrder{fixed: renamed(o.fixed)}
	for _, level := range o.levels {
		order.levels = append(order.levels, renamed(level))
	}
	return order
}

func (o rowOrder) satisfies(keys []plan.SortKey) bool {
	levels := o.levels
	for _, key := range keys {
		switch column, _ := key.Expr.(*plan.Column); {
		case o.fixed[column]:
		case len(levels) > 0 && levels[0][column] && !key.Descending && !key.NullsFirst:
			levels = levels[1:]
		default:
			return false
		}
	}
	return true
}
