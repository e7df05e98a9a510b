package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// result is a bound query.
type result struct {
	// node yields the column of each field and then, if events is set, those two columns.
	node   plan.Node
	fields []field
	places []ast.At
	events *eventColumns
	time   commonTime
	// untyped computes the fields whose type is still Unknown.
	untyped *plan.Project
}

func (r *result) columns() []*plan.Column { return r.node.Output()[:len(r.fields)] }

// visible returns a node that yields the fields alone.
func (r *result) visible() plan.Node { return selectColumns(r.node, r.columns()) }

// bindQuery binds a query that stands in this scope.
func (s *scope) bindQuery(query *ast.Query, typing columnTyping) (*result, error) {
	if query.WithTies {
		return nil, unsupportedAt(query.Limit, "FETCH FIRST ... WITH TIES")
	}
	return s.withTables(query.With, func(s *scope) (*result, error) {
		var rows *result
		var err error
		switch body := query.Body.(type) {
		case *ast.Select:
			return s.newLevel().bindSelect(body, query, typing)
		case *ast.Values:
			rows, err = s.newLevel().bindValues(body)
		case *ast.SetOp:
			rows, err = s.bindSetOp(body)
		}
		if err != nil || !isArranged(query) {
			return rows, err
		}
		return s.newLevel().arrangeResult(rows, query)
	})
}

func isArranged(query *ast.Query) bool {
	return len(query.OrderBy) > 0 || query.Limit != nil || query.Offset != nil
}

func (s *scope) bindSelect(node *ast.Select, query *ast.Query, typing columnTyping) (*result, error) {
	from, err := s.bindFrom(node.From)
	if err != nil {
		return nil, err
	}
	s, level := s.seeing(from.items), s.level
	if err := level.defineWindows(node.Windows); err != nil {
		return nil, err
	}
	// A parameter that is a whole target takes its type from the other clauses, if they give it one.
	targets, err := s.bindTargets(node.Targets, untypedColumns)
	if err != nil {
		return nil, err
	}
	where, err := s.in(WhereClause).bindConditions("WHERE", node.Where)
	if err != nil {
		return nil, err
	}
	having, err := s.in(havingClause).bindConditions("HAVING", node.Having)
	if err != nil {
		return nil, err
	}
	if node.Distinct || len(query.OrderBy) > 0 || len(node.GroupBy) > 0 {
		typing = typedColumns
	}
	if err := s.settleTargets(targets, typing); err != nil {
		return nil, err
	}
	order, err := s.bindArrangement(query, node, targets)
	if err != nil {
		return nil, err
	}
	keys, err := s.bindGroupBy(node.GroupBy, targets)
	if err != nil {
		return nil, err
	}

	grouped := len(keys) > 0 || len(level.aggregates) > 0 || node.Having != nil
	if where, err = level.formSessions(from.node, where, keys, grouped); err != nil {
		return nil, err
	}
	input := filtered(from.node, where)
	if grouped {
		if input, err = s.aggregate(input, keys, targets, having); err != nil {
			return nil, err
		}
	}
	for _, analytic := range level.analytics {
		analytic.Input, input = input, analytic
	}
	input = expandSets(input, level.sets)

	rows := &result{places: targets.places, time: level.clock.common}
	rowByRow := !grouped && !node.Distinct && !isArranged(query) && len(level.analytics) == 0 && len(level.sets) == 0
	if rowByRow && len(level.events) == 1 {
		rows.untyped = project(input, slices.Concat(targets.fields, level.events[0].fields()))
		rows.node, rows.events = rows.untyped, lastTwoAsEvents(rows.untyped)
	} else {
		rows.untyped = project(input, targets.fields)
		rows.node = order.apply(rows.untyped, len(targets.places))
	}
	rows.fields = fieldsOver(targets.shown(), rows.node.Output())
	return rows, nil
}

// arrangeResult applies the ORDER BY and LIMIT of a VALUES or a set operation.
func (s *scope) arrangeResult(rows *result, query *ast.Query) (*result, error) {
	item := fromItem{fields: rows.fields}
	s.level.seen = []fromItem{item}
	s.enterLevel(&source{node: rows.node, time: rows.time})
	s = s.seeing(s.level.seen)
	targets := &targetList{fields: slices.Clone(rows.fields), places: rows.places}
	order, err := s.bindArrangement(query, &ast.Select{}, targets)
	if err != nil {
		return nil, err
	}
	_, isSetOp := query.Body.(*ast.SetOp)
	for i, key := range order.keys {
		if key.target >= len(rows.fields) && (isSetOp || len(s.level.calls) > 0 || len(s.level.sets) > 0) {
			return nil, errorAt(startOf(query.OrderBy[i].Expr), types.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
				WithDetail("Only result column names can be used, not expressions or functions.").
				WithHint("Add the expression/function to every SELECT, or move the UNION into a FROM clause.")
		}
	}
	node := order.apply(project(rows.node, targets.fields), len(rows.fields))
	return &result{node: node, fields: fieldsOver(rows.fields, node.Output()), places: rows.places, time: rows.time}, nil
}
