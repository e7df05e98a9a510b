package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// bindGroupBy returns the distinct keys of a GROUP BY, each named after the target that shows it.
func (s *scope) bindGroupBy(nodes []ast.Expr, targets *targetList) ([]field, error) {
	s = s.in(groupByClause)
	var keys []field
	for _, node := range nodes {
		key, err := s.bindGroupKey(node, targets)
		if err != nil {
			return nil, err
		}
		for _, column := range plan.ColumnsOf(key.value) {
			if call, ok := s.level.calls[column]; ok {
				code := types.GroupingError
				if call.kind == "window" {
					code = types.WindowingError
				}
				return nil, errorAt(call, code, "%s functions are not allowed in GROUP BY", call.kind)
			}
		}
		if err := checkGroupable(key.value.Type(), startOf(node)); err != nil {
			return nil, err
		}
		if indexOfValue(keys, key.value) < 0 {
			keys = append(keys, key)
		}
		if len(keys) > types.MaxColumns {
			return nil, errTooManyTargets()
		}
	}
	return keys, nil
}

func (s *scope) bindGroupKey(node ast.Expr, targets *targetList) (field, error) {
	// Here, unlike in ORDER BY, a column of the input hides a target of the same name.
	hidden := false
	if ref, ok := node.(*ast.ColumnRef); ok {
		found, err := findField(s.items, ref)
		hidden = found != nil || err != nil
	}
	if !hidden {
		if i, err := targets.find("GROUP BY", node); err != nil {
			return field{}, err
		} else if i >= 0 {
			return targets.fields[i], nil
		}
	}
	value, err := s.bindSettled(node)
	if err != nil {
		return field{}, err
	}
	if i := indexOfValue(targets.fields, value); i >= 0 {
		return targets.fields[i], nil
	}
	return field{name: s.nameOf(node), value: value}, nil
}

// aggregate groups the input, and restates over the groups all that the level evaluates afterwards.
func (s *scope) aggregate(input plan.Node, keys []field, targets *targetList, having []plan.Expr) (plan.Node, error) {
	level := s.level
	node := &plan.Aggregate{Input: level.expandSetsIn(input, keys), Keys: fieldValues(keys), Calls: level.aggregates}
	for _, key := range keys {
		// A column that is its own key stays itself, so that subqueries can go on reading it.
		group, ok := key.value.(*plan.Column)
		if !ok || !level.columns[group] {
			group = &plan.Column{Name: key.name, T: key.value.Type()}
		}
		node.Groups = append(node.Groups, group)
	}
	if len(level.events) == 1 && slices.ContainsFunc(node.Calls, usesEventOrder) {
		node.Time, node.Arrival = level.events[0].time, level.events[0].arrival
	}
	node.Now = &plan.Now{}
	if slices.ContainsFunc(node.Calls, func(call *plan.AggregateCall) bool { return call.Fn.NeedsEventTime }) {
		var err error
		if node.Now, err = s.now(); err != nil {
			return nil, err
		}
	}

	var slots []*plan.Expr
	for i := range targets.fields {
		slots = append(slots, &targets.fields[i].value)
	}
	for _, set := range level.sets {
		for i := range set.call.Args {
			slots = append(slots, &set.call.Args[i])
		}
	}
	for _, analytic := range level.analytics {
		slots = append(slots, plan.ExprSlots(analytic)...)
	}
	for i := range having {
		slots = append(slots, &having[i])
	}
	ungrouped := newColumnSet(node.Input.Output()...)
	for _, group := range node.Groups {
		delete(ungrouped, group)
	}
	for _, slot := range slots {
		*slot = plan.Rewrite(*slot, func(e plan.Expr) plan.Expr {
			if i := indexOfValue(keys, e); i >= 0 {
				return node.Groups[i]
			}
			return nil
		})
		for _, column := range plan.ColumnsOf(*slot) {
			if ungrouped[column] {
				return nil, s.errUngrouped(column, *slot)
			}
		}
	}
	return filtered(node, having), nil
}

// expandSetsIn runs, before grouping, the set-returning calls that the keys read.
func (l *level) expandSetsIn(input plan.Node, keys []field) plan.Node {
	read := columnSet{}
	for _, key := range keys {
		read.add(plan.ColumnsOf(key.value)...)
	}
	for _, set := range slices.Backward(l.sets) {
		if read[set.result] {
			read.add(plan.ColumnsOf(set.call)...)
		}
	}
	var early []setCall
	early, l.sets = partition(l.sets, func(set setCall) bool { return read[set.result] })
	return expandSets(input, early)
}

func (s *scope) errUngrouped(column *plan.Column, within plan.Expr) error {
	name, position := column.Name, 0
	for _, use := range s.uses {
		owner := use.owner
		if owner.level == s.level && owner.rules().aggregates && !owner.inAggregate && slices.Contains(plan.ColumnsOf(use.value), column) {
			position = use.Pos() + 1
			break
		}
	}
	for _, item := range s.level.seen {
		if i := indexOfValue(item.fields, column); i >= 0 && item.name != "" {
			name = item.name + "." + item.fields[i].name
		}
	}
	err := types.Errorf(types.GroupingError, "column %q must appear in the GROUP BY clause or be used in an aggregate function", name)
	if !plan.Contains(within, func(e plan.Expr) bool { return e == column }) {
		err = types.Errorf(types.GroupingError, "subquery uses ungrouped column %q from outer query", name)
	}
	err.Position = position
	return err
}
