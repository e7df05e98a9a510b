package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// arrangement is the DISTINCT, ORDER BY and LIMIT of a query. It gives targets by their index.
type arrangement struct {
	keys          []targetKey
	distinct      bool
	distinctOn    []int
	count, offset plan.Expr
}

type targetKey struct {
	target                 int
	descending, nullsFirst bool
}

func (s *scope) bindArrangement(query *ast.Query, node *ast.Select, targets *targetList) (*arrangement, error) {
	a := &arrangement{distinct: node.Distinct && len(node.DistinctOn) == 0}
	for _, key := range query.OrderBy {
		target, err := s.findOrAddTarget(targets, "ORDER BY", key.Expr)
		if err != nil {
			return nil, err
		}
		if err := checkSortable(targets.fields[target].value.Type(), startOf(key.Expr)); err != nil {
			return nil, err
		}
		if a.distinct && target >= len(targets.places) {
			return nil, errorAt(startOf(key.Expr), types.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
		}
		a.keys = append(a.keys, targetKey{target, key.Descending, key.NullsFirst})
	}
	for i, f := range targets.shown() {
		if err := checkGroupable(f.value.Type(), targets.places[i]); a.distinct && err != nil {
			return nil, err
		}
	}
	err := s.bindDistinctOn(a, node.DistinctOn, targets)
	if err != nil {
		return nil, err
	}
	if a.offset, err = s.in(offsetClause).bindRowCount(query.Offset); err != nil {
		return nil, err
	}
	a.count, err = s.in(limitClause).bindRowCount(query.Limit)
	return a, err
}

func (s *scope) bindDistinctOn(a *arrangement, nodes []ast.Expr, targets *targetList) error {
	for _, node := range nodes {
		target, err := s.findOrAddTarget(targets, "DISTINCT ON", node)
		if err != nil {
			return err
		}
		if err := checkGroupable(targets.fields[target].value.Type(), startOf(node)); err != nil {
			return err
		}
		a.distinctOn = append(a.distinctOn, target)
	}
	other := slices.IndexFunc(a.keys, func(key targetKey) bool { return !slices.Contains(a.distinctOn, key.target) })
	for i, target := range a.distinctOn {
		switch place := slices.IndexFunc(a.keys, func(key targetKey) bool { return key.target == target }); {
		case other >= 0 && (place < 0 || place > other):
			return errorAt(startOf(nodes[i]), types.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
		case place < 0 && len(a.keys) > 0:
			a.keys = append(a.keys, targetKey{target: target})
		}
	}
	return nil
}

func (s *scope) bindRowCount(node ast.Expr) (plan.Expr, error) {
	if node == nil {
		return nil, nil
	}
	count, err := s.bindAs(s.rules().name, node, types.Int8)
	if err == nil && s.dependsOnRow(count) {
		err = errorAt(startOf(node), types.InvalidColumnReference, "argument of %s must not contain variables", s.rules().name)
	}
	return count, err
}

// apply arranges rows that have a column for each target, and keeps the first of those columns.
func (a *arrangement) apply(rows plan.Node, shown int) plan.Node {
	columns := rows.Output()
	if a.distinct {
		rows = &plan.Distinct{Input: rows, Keys: columnExprs(columns)}
	}
	if len(a.keys) > 0 {
		sort := &plan.Sort{Input: rows}
		for _, key := range a.keys {
			sort.Keys = append(sort.Keys, plan.SortKey{Expr: columns[key.target], Descending: key.descending, NullsFirst: key.nullsFirst})
		}
		rows = sort
	}
	if len(a.distinctOn) > 0 {
		distinct := &plan.Distinct{Input: rows, KeepOrder: len(a.keys) > 0}
		for _, target := range a.distinctOn {
			distinct.Keys = append(distinct.Keys, columns[target])
		}
		rows = distinct
	}
	if a.count != nil || a.offset != nil {
		rows = &plan.Limit{Input: rows, Count: a.count, Offset: a.offset}
	}
	return selectColumns(rows, columns[:shown])
}

func (s *scope) bindSortKeys(nodes []ast.SortKey) ([]plan.SortKey, error) {
	var keys []plan.SortKey
	for _, node := range nodes {
		e, err := s.bindSettled(node.Expr)
		if err != nil {
			return nil, err
		}
		if err := checkSortable(e.Type(), startOf(node.Expr)); err != nil {
			return nil, err
		}
		keys = append(keys, plan.SortKey{Expr: e, Descending: node.Descending, NullsFirst: node.NullsFirst})
	}
	return keys, nil
}

func checkSortable(t types.Type, at ast.Node) error {
	if t.Elem().Ordered() {
		return nil
	}
	return errorAt(at, types.UndefinedFunction, "could not identify an ordering operator for type %s", t).
		WithHint("Use an explicit ordering operator or modify the query.")
}

func checkGroupable(t types.Type, at ast.Node) error {
	if t.Elem().Ordered() {
		return nil
	}
	return errorAt(at, types.UndefinedFunction, "could not identify an equality operator for type %s", t)
}

func sameOrder(a, b []plan.SortKey) bool {
	return slices.EqualFunc(a, b, func(a, b plan.SortKey) bool {
		return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst && plan.Equal(a.Expr, b.Expr)
	})
}
