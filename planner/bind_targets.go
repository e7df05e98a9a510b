package planner

import (
	"slices"
	"strconv"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// targetList is a select list. After the shown fields come those that only ORDER BY or DISTINCT ON reads.
type targetList struct {
	fields []field
	// places locates each shown field.
	places []ast.At
}

func (t *targetList) shown() []field { return t.fields[:len(t.places)] }

func errTooManyTargets() error {
	return types.Errorf(types.TooManyColumns, "target lists can have at most %d entries", types.MaxColumns)
}

// columnTyping says what becomes of an untyped literal or parameter that is a whole target.
type columnTyping bool

const (
	// typedColumns makes it text.
	typedColumns columnTyping = false
	// untypedColumns leaves it for a set operation or an INSERT to coerce.
	untypedColumns columnTyping = true
)

func (s *scope) bindTargets(nodes []ast.Target, typing columnTyping) (*targetList, error) {
	targets := &targetList{}
	for _, node := range nodes {
		fields, err := s.bindTarget(node)
		if err != nil {
			return nil, err
		}
		for _, f := range fields {
			targets.fields, targets.places = append(targets.fields, f), append(targets.places, startOf(node.Expr))
		}
		if len(targets.fields) > types.MaxColumns {
			return nil, errTooManyTargets()
		}
	}
	return targets, s.settleTargets(targets, typing)
}

func (s *scope) settleTargets(targets *targetList, typing columnTyping) (err error) {
	for i, f := range targets.fields {
		if typing == typedColumns || f.value.Type() != types.Unknown {
			if targets.fields[i].value, err = s.settle(f.value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scope) bindTarget(node ast.Target) ([]field, error) {
	if star, ok := node.Expr.(*ast.Star); ok {
		return s.expandStar(star)
	}
	value, err := s.bindExpr(node.Expr)
	if err != nil {
		return nil, err
	}
	target := field{name: node.Alias, value: value}
	if node.Alias == "" {
		target.name = s.nameOf(node.Expr)
	}
	if _, ok := value.(*plan.Column); ok {
		target.mark = markOf(s.items, value)
	}
	return []field{target}, nil
}

func markOf(items []fromItem, value plan.Expr) mark {
	for _, item := range items {
		if i := indexOfValue(item.fields, value); i >= 0 {
			return item.fields[i].mark
		}
	}
	return noMark
}

// nameOf returns the name that PostgreSQL gives to a target with no alias.
func (s *scope) nameOf(node ast.Expr) string {
	if name := s.ownName(node); name != "" {
		return name
	}
	switch node := node.(type) {
	case *ast.Cast:
		return node.Type.Name
	case *ast.Case:
		return "case"
	case *ast.Collate:
		return s.nameOf(node.Expr)
	case *ast.Subscript:
		return s.nameOf(node.Expr)
	}
	return "?column?"
}

// ownName returns the name, if any, that an expression keeps inside a cast.
func (s *scope) ownName(node ast.Expr) string {
	switch node := node.(type) {
	case *ast.ColumnRef:
		return node.Name
	case *ast.Call:
		return node.Name
	case *ast.Field:
		return node.Name
	case *ast.Array:
		return "array"
	case *ast.Cast:
		return s.ownName(node.Expr)
	case *ast.Collate:
		return s.ownName(node.Expr)
	case *ast.Subscript:
		return s.ownName(node.Expr)
	case *ast.Case:
		return s.ownName(node.Else)
	case *ast.Subquery:
		switch node.Kind {
		case ast.ExistsSubquery:
			return "exists"
		case ast.ArraySubquery:
			return "array"
		default:
			return s.subqueryNames[node]
		}
	}
	return ""
}

// find returns the index of the target that an item of a clause gives by name or position, or -1.
func (t *targetList) find(clause string, node ast.Expr) (int, error) {
	found := -1
	switch node := node.(type) {
	case *ast.Literal:
		position, err := strconv.Atoi(node.Text)
		if node.Kind != ast.Int4 || err != nil {
			return 0, errorAt(node, types.SyntaxError, "non-integer constant in %s", clause)
		}
		if position < 1 || position > len(t.places) {
			return 0, errorAt(node, types.InvalidColumnReference, "%s position %d is not in select list", clause, position)
		}
		found = position - 1
	case *ast.ColumnRef:
		for i, f := range t.shown() {
			switch {
			case node.Table != "" || f.name != node.Name:
			case found < 0:
				found = i
			case !plan.Equal(f.value, t.fields[found].value):
				return 0, errorAt(node, types.AmbiguousColumn, "%s %q is ambiguous", clause, node.Name)
			}
		}
	}
	return found, nil
}

// findOrAddTarget returns the index of the target for an item of ORDER BY or DISTINCT ON.
func (s *scope) findOrAddTarget(targets *targetList, clause string, node ast.Expr) (int, error) {
	if i, err := targets.find(clause, node); i >= 0 || err != nil {
		return i, err
	}
	value, err := s.bindSettled(node)
	if err != nil {
		return 0, err
	}
	if i := indexOfValue(targets.fields, value); i >= 0 {
		return i, nil
	}
	if len(targets.fields) == types.MaxColumns {
		return 0, errTooManyTargets()
	}
	targets.fields = append(targets.fields, field{name: s.nameOf(node), value: value})
	return len(targets.fields) - 1, nil
}

func indexOfValue(fields []field, value plan.Expr) int {
	return slices.IndexFunc(fields, func(f field) bool { return plan.Equal(f.value, value) })
}

func fieldValues(fields []field) []plan.Expr {
	values := make([]plan.Expr, len(fields))
	for i, f := range fields {
		values[i] = f.value
	}
	return values
}

// fieldsOver returns the fields with the first of the columns as their values.
func fieldsOver(fields []field, columns []*plan.Column) []field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].value = columns[i]
	}
	return fields
}

// project computes the fields. A column of the input passes through the first time that it is listed.
func project(input plan.Node, fields []field) *plan.Project {
	unlisted := newColumnSet(input.Output()...)
	node := &plan.Project{Input: input, Columns: make([]*plan.Column, len(fields)), Exprs: fieldValues(fields)}
	for i, f := range fields {
		column, ok := f.value.(*plan.Column)
		if !ok || !unlisted[column] {
			column = &plan.Column{Name: f.name, T: f.value.Type()}
		}
		delete(unlisted, column)
		node.Columns[i] = column
	}
	return node
}
