package planner

import (
	"slices"
	"time"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// inlineComputedViews puts its query in the place of each view over a fixed-window view.
// Fixed windows are not stored, so such a view is computed from them when it is read.
func inlineComputedViews(ctx *Context, root plan.Node) (plan.Node, error) {
	var failure error
	root = replaceNodes(root, func(node plan.Node) plan.Node {
		scan, ok := node.(*plan.Scan)
		if !ok || !scan.Relation.Computed || failure != nil {
			return node
		}
		inlined, err := inlineComputedView(ctx, scan)
		if err != nil {
			failure = inStoredText(err, "materialized view %q", scan.Relation.Name)
			return node
		}
		return inlined
	})
	return root, failure
}

func inlineComputedView(ctx *Context, scan *plan.Scan) (plan.Node, error) {
	asOf := scan.AsOf
	if asOf == nil {
		asOf = &plan.Now{}
	}
	if !isRepeatable(asOf) || !isRepeatable(scan.KnownAt) {
		return nil, types.Unsupported("a subquery in the AS OF of a view over fixed windows")
	}
	query, err := ParseView(scan.Relation)
	if err != nil {
		return nil, err
	}
	bound, err := Bind(&Context{Catalog: ctx.Catalog.ForView(scan.Relation), Zone: time.UTC, Evaluate: ctx.Evaluate}, query)
	if err != nil {
		return nil, err
	}
	root := bound.Root
	if bound.WithEvents != nil {
		root = bound.WithEvents
	} else if scan.Relation.Events {
		root = withWindowEvents(root)
	}
	ended, err := fn.ResolveOperator("<=", []types.Type{types.TimestampTZ, types.TimestampTZ})
	if err != nil {
		return nil, err
	}
	plan.WalkNodes(root, func(n plan.Node) {
		for _, slot := range plan.ExprSlots(n) {
			*slot = withNow(inUTC(*slot), asOf)
		}
	})
	root = replaceNodes(root, func(n plan.Node) plan.Node {
		input, ok := n.(*plan.Scan)
		if !ok {
			return n
		}
		// A view that is joined as of each left row keeps that time.
		if input.KnownAt = scan.KnownAt; input.AsOf != nil {
			return input
		}
		// As a stream, a fixed-window view has only the windows that have ended.
		input.AsOf = asOf
		eventTime := input.Columns[slices.Index(input.Ordinals, plan.TimeOrdinal)]
		return filtered(input, []plan.Expr{&plan.Call{Fn: ended, Args: []plan.Expr{eventTime, asOf}}})
	})
	result := &plan.Project{Input: root, Columns: scan.Columns}
	for _, ordinal := range scan.Ordinals {
		result.Exprs = append(result.Exprs, root.Output()[outputOrdinal(scan.Relation, ordinal)])
	}
	return inlineComputedViews(ctx, result)
}

// withWindowEvents adds the hidden columns to a query that groups by fixed windows.
func withWindowEvents(root plan.Node) plan.Node {
	var windows *plan.Windows
	plan.WalkNodes(root, func(n plan.Node) {
		if found, ok := n.(*plan.Windows); ok {
			windows = found
		}
	})
	end := &plan.Column{Name: "_time", T: types.TimestampTZ}
	for n := root; n != nil; {
		switch node := n.(type) {
		case *plan.Project:
			node.Columns, node.Exprs = append(slices.Clip(node.Columns), end), append(slices.Clip(node.Exprs), end)
		case *plan.Aggregate:
			// The two timestamp types are held alike, and mean the same in UTC.
			node.Groups, node.Keys = append(slices.Clip(node.Groups), end), append(slices.Clip(node.Keys), windows.End)
			arrival := &plan.Column{Name: "_arrival", T: types.Int8}
			return &plan.Project{
				Input: root, Columns: append(slices.Clip(root.Output()), arrival),
				Exprs: append(columnExprs(root.Output()), intConst(types.Int8, 0)),
			}
		}
		n = plan.Inputs(n)[0]
	}
	return root
}

// inUTC frees an expression from the session's time zone.
func inUTC(e plan.Expr) plan.Expr {
	switch mapped := plan.MapOperands(e, inUTC).(type) {
	case *plan.Call:
		return &plan.Call{Fn: mapped.Fn.InUTC(), Args: mapped.Args}
	case *plan.Quantified:
		return &plan.Quantified{Op: mapped.Op.InUTC(), All: mapped.All, Left: mapped.Left, Array: mapped.Array}
	default:
		return mapped
	}
}
