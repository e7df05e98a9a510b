package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

var joinKinds = [...]plan.JoinKind{
	ast.InnerJoin: plan.InnerJoin, ast.LeftJoin: plan.LeftJoin, ast.RightJoin: plan.RightJoin, ast.FullJoin: plan.FullJoin,
}

// crossJoin pairs every row of left with every row of right, which may read left's columns.
func crossJoin(left, right *source) (*source, error) {
	for _, item := range right.items {
		if item.name != "" && slices.ContainsFunc(left.items, func(other fromItem) bool { return other.name == item.name }) {
			return nil, types.Errorf(types.DuplicateAlias, "table name %q specified more than once", item.name)
		}
	}
	outer := plan.OuterColumns(right.node)
	return &source{
		node:   &plan.Join{Left: left.node, Right: right.node, Lateral: len(outer) > 0 && newColumnSet(outer...).hasAny(left.node.Output())},
		items:  slices.Concat(left.items, right.items),
		events: slices.Concat(left.events, right.events),
		time:   left.time.with(right.time),
	}, nil
}

func (s *scope) bindJoin(node *ast.Join) (*source, error) {
	left, err := s.bindRelation(node.Left)
	if err != nil {
		return nil, err
	}
	right, err := s.seeing(slices.Concat(s.items, left.items)).bindRelation(node.Right)
	if err != nil {
		return nil, err
	}
	joined, err := crossJoin(left, right)
	if err != nil {
		return nil, err
	}
	join := joined.node.(*plan.Join)
	if join.Kind = joinKinds[node.Kind]; join.Lateral && (join.Kind == plan.RightJoin || join.Kind == plan.FullJoin) {
		return nil, errorAt(node.Right, types.InvalidColumnReference, "the right side of a RIGHT or FULL JOIN cannot refer to its left side").
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
	}
	s.level.clock.readers = append(s.level.clock.readers, join)

	on := s.in(onClause).seeing(joined.items)
	item := fromItem{fields: slices.Concat(left.fields(), right.fields())}
	if node.Natural || len(node.Using) > 0 {
		item.fields, err = on.bindUsing(node, join, left.fields(), right.fields())
	} else {
		join.Conditions, err = on.bindConditions("JOIN/ON", node.On)
	}
	if err != nil {
		return nil, err
	}
	if len(item.fields) > types.MaxJoinedColumns {
		return nil, types.Errorf(types.TooManyColumns, "joins can have at most %d columns", types.MaxJoinedColumns)
	}
	if node.Asof {
		if err := findNearest(join); err != nil {
			return nil, located(err, node)
		}
		// A joined row's event time is its latest input's, and this join only looks back.
		if n := join.Nearest; !n.Forward && markOf(left.items, n.Left) == timeMark && markOf(right.items, n.Right) == timeMark {
			joined.events = left.events
		}
	}

	if len(joined.events) == 2 && len(left.events) == 1 && (join.Kind == plan.InnerJoin || join.Kind == plan.LeftJoin) {
		if err := s.joinEvents(joined); err != nil {
			return nil, err
		}
	}

	for i := range joined.items {
		joined.items[i].joined = true
	}
	if node.Alias.Name != "" {
		if item, err = s.addItem(item, node.Alias); err != nil {
			return nil, err
		}
		joined.items = nil
	}
	joined.items = append(slices.DeleteFunc(joined.items, func(item fromItem) bool { return item.name == "" }), item)
	return joined, nil
}

const joinedTimeName = "_joined_time"

// joinEvents gives joined rows the later of their inputs' event times, and the arrival of the left.
func (s *scope) joinEvents(joined *source) error {
	later, err := s.callFunction("greatest", joined.events[0].time, joined.events[1].time)
	if err != nil {
		return err
	}
	columns, time := joined.node.Output(), &plan.Column{Name: joinedTimeName, T: types.TimestampTZ}
	joined.node = &plan.Project{Input: joined.node, Columns: append(columns, time), Exprs: append(columnExprs(columns), later)}
	joined.events = []eventColumns{{time: time, arrival: joined.events[0].arrival}}
	return nil
}

// isJoinedTime reports whether one of a projection's columns is the one that joinEvents added.
func isJoinedTime(n *plan.Project, i int) bool {
	_, overJoin := n.Input.(*plan.Join)
	return overJoin && len(n.Columns) == len(n.Input.Output())+1 && i == len(n.Columns)-1 && n.Columns[i].Name == joinedTimeName
}

// bindUsing gives a join the conditions of its USING or NATURAL, and returns its columns.
func (s *scope) bindUsing(node *ast.Join, join *plan.Join, left, right []field) ([]field, error) {
	var names []string
	for _, ident := range node.Using {
		if slices.Contains(names, ident.Name) {
			return nil, types.Errorf(types.DuplicateColumn, "column name %q appears more than once in USING clause", ident.Name)
		}
		if names = append(names, ident.Name); len(names) > len(left) {
			break
		}
	}
	for _, f := range left {
		if node.Natural && slices.ContainsFunc(right, func(other field) bool { return other.name == f.name }) {
			names = append(names, f.name)
		}
	}
	var merged []field
	for i, name := range names {
		l, err := commonColumn(left, name, "left")
		if err != nil {
			return nil, err
		}
		r, err := commonColumn(right, name, "right")
		if err != nil {
			return nil, err
		}
		column, err := s.mergeColumns(join.Kind, l, r)
		if err != nil {
			return nil, err
		}
		symbol := "="
		if node.Asof && i == len(names)-1 {
			symbol = ">="
		}
		condition, err := s.callOperator(symbol, l.value, r.value)
		if err != nil {
			return nil, err
		}
		merged, join.Conditions = append(merged, column), append(join.Conditions, condition)
	}
	return append(merged, slices.DeleteFunc(slices.Concat(left, right), func(f field) bool { return slices.Contains(names, f.name) })...), nil
}

func commonColumn(fields []field, name, side string) (field, error) {
	named, _ := partition(fields, func(f field) bool { return f.name == name })
	switch len(named) {
	case 0:
		return field{}, types.Errorf(types.UndefinedColumn, "column %q specified in USING clause does not exist in %s table", name, side)
	case 1:
		return named[0], nil
	}
	return field{}, types.Errorf(types.AmbiguousColumn, "common column name %q appears more than once in %s table", name, side)
}

// mergeColumns returns the one column that a join makes of two with the same name.
func (s *scope) mergeColumns(kind plan.JoinKind, left, right field) (field, error) {
	common, err := fn.CommonType("JOIN/USING", []types.Type{left.value.Type(), right.value.Type()})
	if err != nil {
		return field{}, err
	}
	if left.value, err = s.coerce(left.value, common, fn.Implicit); err != nil {
		return field{}, err
	}
	if right.value, err = s.coerce(right.value, common, fn.Implicit); err != nil {
		return field{}, err
	}
	switch kind {
	case plan.RightJoin:
		return right, nil
	case plan.FullJoin:
		return field{name: left.name, value: &plan.Coalesce{Args: []plan.Expr{left.value, right.value}}}, nil
	default:
		return left, nil
	}
}
