package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// readTime is a bound AS OF.
type readTime struct {
	written       *ast.AsOf
	time, knownAt plan.Expr
}

// bindOutermost binds the query of a statement or a view, which an AS OF at its end may cover.
func (s *scope) bindOutermost(query *ast.Query, typing columnTyping) (*result, error) {
	written := finalAsOf(query)
	if written == nil {
		return s.bindQuery(query, typing)
	}
	covered := *s
	var err error
	if covered.asOf, err = s.bindAsOf(written); err != nil {
		switch failure := types.AsError(err); {
		case failure.Code != types.UndefinedColumn && failure.Code != types.UndefinedTable:
			return nil, err
		case written == query.AsOf:
			return nil, failure.WithHint("An AS OF that uses a column goes directly after the relation that it applies to.")
		}
		// It uses a column, so it belongs to its own relation alone.
		return s.bindQuery(query, typing)
	}
	defer func(enclosing *readTime) { s.final = enclosing }(s.final)
	s.final = covered.asOf
	rows, err := covered.bindQuery(query, typing)
	if err != nil {
		return nil, err
	}
	var table *catalog.Relation
	applies := false
	plan.WalkNodes(rows.node, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			table, applies = scan.Relation, applies || scan.Relation.Kind != catalog.Table
		}
	})
	if table != nil && !applies {
		return nil, errNoHistory(written, table)
	}
	return rows, nil
}

// finalAsOf returns the AS OF that ends a query, or nil.
func finalAsOf(query *ast.Query) *ast.AsOf {
	if query.AsOf != nil {
		return query.AsOf
	}
	switch body := query.Body.(type) {
	case *ast.SetOp:
		return finalAsOf(body.Right)
	case *ast.Select:
		if len(body.From) > 0 {
			if written := lastAsOf(body.From[len(body.From)-1]); written != nil && written.Last {
				return written
			}
		}
	}
	return nil
}

func lastAsOf(node ast.Relation) *ast.AsOf {
	switch node := node.(type) {
	case *ast.Table:
		return node.AsOf
	case *ast.Derived:
		return node.AsOf
	case *ast.FixedWindows:
		return node.AsOf
	case *ast.Join:
		return lastAsOf(node.Right)
	}
	return nil
}

func errNoHistory(at ast.Node, table *catalog.Relation) error {
	return errorAt(at, types.WrongObjectType, "table %q cannot be read AS OF a time", table.Name).
		WithDetail("A table has no history.").WithHint("Put AS OF after a stream or a view.")
}

// bindAsOf returns the time at which a relation is read: its own if one is written, or else the scope's.
func (s *scope) bindAsOf(written *ast.AsOf) (*readTime, error) {
	if written == nil {
		return s.asOf, nil
	}
	if s.final != nil && s.final.written == written {
		return s.final, nil
	}
	s = s.in(asOfClause)
	bound := &readTime{written: written}
	var err error
	if bound.time, err = s.bindAs("AS OF", written.Time, types.TimestampTZ); err != nil {
		return nil, err
	}
	if written.KnownAt != nil {
		if bound.knownAt, err = s.bindAs("KNOWN AT", written.KnownAt, types.TimestampTZ); err != nil {
			return nil, err
		}
	}
	if plan.IsVolatile(bound.time) || plan.IsVolatile(bound.knownAt) {
		return nil, unsupportedAt(written, "a volatile function in AS OF").WithHint("Compute the time in a subquery to the left, and name its column.")
	}
	return bound, nil
}

// warnOfMixedTimes warns of a plan that reads one view live and another AS OF a time.
func (b *binder) warnOfMixedTimes(root plan.Node) {
	var live, past []*plan.Scan
	perRow := false
	plan.WalkNodes(root, func(n plan.Node) {
		switch scan, ok := n.(*plan.Scan); {
		case !ok || !b.viewScans[scan]:
		case scan.AsOf == nil:
			live = append(live, scan)
		default:
			past, perRow = append(past, scan), perRow || len(plan.ColumnsOf(scan.AsOf)) > 0
		}
	})
	// The events that drive a point-in-time join are meant to be read whole.
	live = slices.DeleteFunc(live, func(scan *plan.Scan) bool { return perRow && scan.Relation.Events })
	if len(live) > 0 && len(past) > 0 {
		b.facts.Warnings = append(b.facts.Warnings,
			types.Errorf(types.Warning, "%q is read live, but %q is read AS OF a time", live[0].Relation.Name, past[0].Relation.Name).
				WithHint("Give each view an AS OF, or end the statement with one that covers them all."))
	}
}
