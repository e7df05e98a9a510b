package planner

import (
	"cmp"
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// source is a bound part of a FROM clause.
type source struct {
	node  plan.Node
	items []fromItem
	// events has an entry for each input whose rows have an event time.
	events []eventColumns
	time   commonTime
}

// fields returns the columns that * stands for.
func (src *source) fields() []field { return src.items[len(src.items)-1].fields }

func oneRow() *plan.Values { return &plan.Values{Rows: [][]plan.Expr{{}}} }

// bindFrom binds a FROM clause and makes it that of the level.
func (s *scope) bindFrom(nodes []ast.Relation) (*source, error) {
	from := &source{node: oneRow()}
	for i, node := range nodes {
		next, err := s.in(fromClause).seeing(from.items).bindRelation(node)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			from = next
		} else if from, err = crossJoin(from, next); err != nil {
			return nil, err
		}
	}
	s.enterLevel(from)
	return from, nil
}

func (b *binder) countRelation() error {
	if b.relations++; b.relations > types.MaxRelations {
		return types.Errorf(types.StatementTooComplex, "the statement reads more than %d relations, counting those inside its views", types.MaxRelations)
	}
	return nil
}

// bindRelation binds an item of FROM, in a scope that sees the items to its left.
func (s *scope) bindRelation(node ast.Relation) (*source, error) {
	if join, ok := node.(*ast.Join); ok {
		return s.bindJoin(join)
	}
	if len(s.level.seen) >= types.MaxJoinedRelations {
		return nil, types.Errorf(types.StatementTooComplex, "a FROM clause can have at most %d relations", types.MaxJoinedRelations)
	}
	if err := s.countRelation(); err != nil {
		return nil, err
	}
	var (
		rows  *result
		item  fromItem
		alias ast.Alias
		err   error
	)
	switch node := node.(type) {
	case *ast.Table:
		alias = node.Alias
		rows, item, err = s.bindTable(node, node.AsOf)
	case *ast.Derived:
		alias = node.Alias
		rows, err = s.bindDerived(node)
	case *ast.TableFunction:
		alias = node.Alias
		rows, item, err = s.bindTableFunction(node)
	case *ast.FixedWindows:
		alias = node.Alias
		rows, item, err = s.bindFixedWindows(node)
	}
	if err != nil {
		return nil, located(err, node)
	}
	item.fields = rows.fields
	if item, err = s.addItem(item, alias); err != nil {
		return nil, err
	}
	bound := &source{node: rows.node, items: []fromItem{item}, time: rows.time}
	if rows.events != nil {
		bound.events = []eventColumns{*rows.events}
	}
	return bound, nil
}

// addItem gives an item its alias, and makes it known to the level.
func (s *scope) addItem(item fromItem, alias ast.Alias) (fromItem, error) {
	item.name = cmp.Or(alias.Name, item.name)
	if len(alias.Columns) > len(item.fields) {
		return item, types.Errorf(types.InvalidColumnReference,
			"table %q has %d columns available but %d columns specified", item.name, len(item.fields), len(alias.Columns))
	}
	item.fields = renameFields(item.fields, alias.Columns)
	s.level.seen = append(s.level.seen, item)
	return item, nil
}

func renameFields(fields []field, names []ast.Ident) []field {
	fields = slices.Clone(fields)
	for i, name := range names {
		fields[i].name = name.Name
	}
	return fields
}

func (s *scope) bindDerived(node *ast.Derived) (*result, error) {
	inner := *s
	var err error
	if inner.asOf, err = s.bindAsOf(node.AsOf); err != nil {
		return nil, err
	}
	if !node.Lateral {
		inner.items = nil
	}
	return inner.bindQuery(node.Query, typedColumns)
}
