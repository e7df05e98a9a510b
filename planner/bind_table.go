package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func (s *scope) bindTable(node *ast.Table, written *ast.AsOf) (*result, fromItem, error) {
	item := fromItem{name: node.Name.Name}
	asOf, err := s.bindAsOf(written)
	if err != nil {
		return nil, item, err
	}
	if with := s.with.find(item.name); with != nil && node.Schema == "" && node.Version == 0 {
		rows, err := with.read(node, asOf)
		return rows, item, err
	}
	relation, err := ResolveVersion(s.catalog, node.Name, node.Version)
	if err == nil && !s.stored && node != s.changed {
		err = s.ctx.authorize(relation, catalog.Select)
	}
	if err != nil {
		return nil, item, err
	}
	switch item.relation = relation.Name; {
	case s.stored:
	case node.Version == 0:
		s.noteRelation(relation)
	case !slices.Contains(s.facts.Versions, relation):
		s.facts.Versions = append(s.facts.Versions, relation)
	}
	switch {
	case relation.Connector != nil:
		return nil, item, errorAt(node.Name, types.WrongObjectType, "cannot read %s %q", relation.Kind, relation.Name).
			WithHint("lookback.%ss shows its state.", relation.Kind)
	case relation.Kind == catalog.View:
		rows, err := s.expand(func() (*result, error) { return s.inlineView(relation, asOf) })
		if err == nil && !s.stored {
			rows = s.behindBarrier(relation, rows)
		}
		return rows, item, err
	case relation.Kind != catalog.Table:
		rows, err := s.scan(relation, asOf)
		if err == nil && !s.stored {
			err = s.keepVisible(relation, rows)
		}
		return rows, item, err
	case written != nil && asOf != s.final:
		return nil, item, errNoHistory(written, relation)
	}
	rows, err := s.scan(relation, nil)
	return rows, item, err
}

func (s *scope) scan(relation *catalog.Relation, asOf *readTime) (*result, error) {
	node := &plan.Scan{Relation: relation}
	rows := &result{node: node, fields: relationFields(relation)}
	for i, f := range rows.fields {
		node.Columns, node.Ordinals = append(node.Columns, f.value.(*plan.Column)), append(node.Ordinals, i)
	}
	if relation.Events {
		node.Columns = append(node.Columns, &plan.Column{Name: "_time", T: types.TimestampTZ}, &plan.Column{Name: "_arrival", T: types.Int8})
		node.Ordinals = append(node.Ordinals, plan.TimeOrdinal, plan.ArrivalOrdinal)
		rows.events = lastTwoAsEvents(node)
	}
	if asOf != nil {
		node.AsOf, node.KnownAt = asOf.time, asOf.knownAt
	}
	if relation.Kind != catalog.Table {
		rows.time = commonTime{some: true, time: node.AsOf}
		s.viewScans[node] = s.stored || relation.Kind == catalog.MaterializedView
	}
	return rows, s.charge(exprSize(node.AsOf) + exprSize(node.KnownAt))
}

// relationFields returns a new column for each of a relation's.
func relationFields(relation *catalog.Relation) []field {
	fields := make([]field, len(relation.Columns))
	for i, column := range relation.Columns {
		fields[i] = field{name: column.Name, value: &plan.Column{Name: column.Name, T: column.Type}}
		switch i {
		case relation.Time:
			fields[i].mark = timeMark
		case relation.Key:
			fields[i].mark = keyMark
		}
	}
	return fields
}

// ParseView returns the query of a view.
func ParseView(view *catalog.Relation) (*ast.Query, error) {
	statements, err := sql.Parse(view.Query)
	if err != nil {
		return nil, err
	}
	if len(statements) == 1 {
		if query, ok := statements[0].(*ast.Query); ok {
			return query, nil
		}
	}
	return nil, types.Errorf(types.DataCorrupted, "the stored definition is not one query")
}

func (s *scope) inlineView(view *catalog.Relation, asOf *readTime) (*result, error) {
	inner := s.rootScope()
	inner.asOf, inner.stored, inner.zone, inner.catalog = asOf, true, view.Zone, s.catalog.ForView(view)
	query, err := ParseView(view)
	if err != nil {
		return nil, inStoredText(err, "view %q", view.Name)
	}
	rows, err := inner.bindOutermost(query, typedColumns)
	if err != nil {
		return nil, inStoredText(err, "view %q", view.Name)
	}
	if len(rows.fields) != len(view.Columns) {
		return nil, types.Errorf(types.InvalidObjectDefinition, "the query of view %q no longer gives its %d columns", view.Name, len(view.Columns))
	}
	for i, column := range view.Columns {
		rows.fields[i].name = column.Name
	}
	if rows.time = (commonTime{some: true}); asOf != nil {
		rows.time.time = asOf.time
	}
	return rows, nil
}
