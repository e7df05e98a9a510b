package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// readOneEnd spares a query that is sorted by time and limited, such as the last ten events, from reading the rest.
func readOneEnd(limit *plan.Limit) {
	below := limit.Input
	if project, ok := below.(*plan.Project); ok {
		below = project.Input
	}
	if sort, ok := below.(*plan.Sort); ok && limit.Count != nil {
		if read := readTimedBy(sort.Input, sort.Keys[0].Expr); read != nil {
			read.End = &plan.End{Count: limit.Count, Latest: sort.Keys[0].Descending}
		}
	}
}

// readTimedBy returns the read whose event time is e, if only filters and projections stand above it.
func readTimedBy(node plan.Node, e plan.Expr) *plan.ReadRows {
	column, ok := e.(*plan.Column)
	if !ok {
		return nil
	}
	switch n := node.(type) {
	case *plan.ReadRows:
		if columnsOfRows(n).times[column] {
			return n
		}
	case *plan.Filter:
		return readTimedBy(n.Input, column)
	case *plan.Project:
		if at := slices.Index(n.Columns, column); at >= 0 {
			return readTimedBy(n.Input, n.Exprs[at])
		}
	}
	return nil
}

// readExtremeTimes gives min and max of the event time only the first and the last row to choose from.
func readExtremeTimes(n *plan.Aggregate) {
	latest := map[bool]plan.Expr{}
	for _, call := range n.Calls {
		if call.Fn.Name != "min" && call.Fn.Name != "max" || len(call.Filter) > 0 || readTimedBy(n.Input, call.Args[0]) == nil {
			return
		}
		latest[call.Fn.Name == "max"] = call.Args[0]
	}
	if len(n.Keys) > 0 || len(latest) == 0 || plan.HasVolatile(n.Input) || plan.HasSubquery(n.Input) {
		return
	}
	var ends []plan.Node
	for _, descending := range []bool{false, true} {
		if time := latest[descending]; time != nil {
			sort := &plan.Sort{Input: copyChain(n.Input), Keys: []plan.SortKey{{Expr: time, Descending: descending, NullsFirst: descending}}}
			end := &plan.Limit{Input: withoutNeedlessSort(sort), Count: intConst(types.Int8, 1)}
			readOneEnd(end)
			ends = append(ends, end)
		}
	}
	if n.Input = ends[0]; len(ends) > 1 {
		n.Input = &plan.Append{Columns: n.Input.Output(), Inputs: ends}
	}
}

// copyChain copies what readTimedBy accepts. The copy shares its columns and expressions.
func copyChain(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Filter:
		return &plan.Filter{Input: copyChain(n.Input), Conditions: n.Conditions}
	case *plan.Project:
		copied := *n
		copied.Input = copyChain(n.Input)
		return &copied
	}
	copied := *node.(*plan.ReadRows)
	return &copied
}
