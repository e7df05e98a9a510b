package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
)

// pruneColumns drops the columns, aggregates and window functions that nothing reads.
func pruneColumns(root plan.Node) plan.Node {
	p := &columnPruner{needed: columnSet{}, done: map[plan.Node]plan.Node{}}
	return p.pruneWithin(root)
}

// columnPruner visits every reader of a column before the node that makes it,
// so one growing set of needed columns serves the whole plan.
type columnPruner struct {
	needed columnSet
	done   map[plan.Node]plan.Node
}

// pruneWithin prunes a plan whose output is read by position, and so stays as it is.
func (p *columnPruner) pruneWithin(root plan.Node) plan.Node {
	p.needed.add(root.Output()...)
	return p.pruneOnce(root)
}

func (p *columnPruner) pruneOnce(root plan.Node) plan.Node {
	if p.done[root] == nil {
		pruned := p.prune(root)
		p.done[root], p.done[pruned] = pruned, pruned
	}
	return p.done[root]
}

func (p *columnPruner) prune(n plan.Node) plan.Node {
	p.dropOutputs(n)
	if analytic, ok := n.(*plan.Analytic); ok && len(analytic.Calls) == 0 {
		return p.prune(analytic.Input)
	}
	for _, slot := range plan.ExprSlots(n) {
		plan.Walk(*slot, p.noteReads)
	}
	// The right side of a lateral join reads the left, and so goes first.
	for _, input := range slices.Backward(plan.InputSlots(n)) {
		switch n.(type) {
		case *plan.Append, *plan.SetOp, *plan.Shared, *plan.Recursive:
			*input = p.pruneWithin(*input)
		default:
			*input = p.prune(*input)
		}
	}
	return n
}

func (p *columnPruner) noteReads(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Column:
		p.needed[e] = true
	case *plan.Subquery:
		if e.Kind == plan.SubqueryExists {
			e.Plan = p.pruneOnce(e.Plan)
		} else {
			e.Plan = p.pruneWithin(e.Plan)
		}
	}
	return true
}

// neededOf returns the items that stand at the positions of needed columns.
func neededOf[T any](p *columnPruner, columns []*plan.Column, items []T) []T {
	kept := make([]T, 0, len(items))
	for i, item := range items {
		if p.needed[columns[i]] {
			kept = append(kept, item)
		}
	}
	return kept
}

func (p *columnPruner) dropOutputs(n plan.Node) {
	switch n := n.(type) {
	case *plan.Scan:
		n.Columns, n.Ordinals = neededOf(p, n.Columns, n.Columns), neededOf(p, n.Columns, n.Ordinals)
	case *plan.Project:
		for i, e := range n.Exprs {
			// A volatile call may have been written for its effect.
			if plan.IsVolatile(e) {
				p.needed[n.Columns[i]] = true
			}
		}
		n.Columns, n.Exprs = neededOf(p, n.Columns, n.Columns), neededOf(p, n.Columns, n.Exprs)
	case *plan.ViewJoin:
		read := n.Read
		read.Aggregation = read.Aggregation.Yielding(neededOf(p, read.Columns, read.Aggregation.Finish.Outputs))
		if read.Columns = neededOf(p, read.Columns, read.Columns); !p.needed[n.Found] {
			n.Found = nil
		}
	case *plan.Values:
		if kept := neededOf(p, n.Columns, n.Columns); len(kept) < len(n.Columns) {
			for i, row := range n.Rows {
				n.Rows[i] = neededOf(p, n.Columns, row)
			}
			n.Columns = kept
		}
	case *plan.Append:
		for i, input := range n.Inputs {
			n.Inputs[i] = selectColumns(input, neededOf(p, n.Columns, input.Output()))
		}
		n.Columns = neededOf(p, n.Columns, n.Columns)
	case *plan.Aggregate:
		n.Calls = slices.DeleteFunc(n.Calls, func(call *plan.AggregateCall) bool { return !p.needed[call.Result] })
		if !slices.ContainsFunc(n.Calls, usesEventOrder) {
			n.Time, n.Arrival = nil, nil
		}
	case *plan.Analytic:
		n.Calls = slices.DeleteFunc(n.Calls, func(call *plan.AnalyticCall) bool { return !p.needed[call.Result] })
	}
}

// usesEventOrder reports whether a call reads the Time and Arrival of its Aggregate.
func usesEventOrder(call *plan.AggregateCall) bool {
	return call.Fn.UsesOrder && len(call.OrderBy) == 0
}
