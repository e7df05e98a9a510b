package planner

import (
	"cmp"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql"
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

// systemSchemas hold relations whose names in the catalog start with the schema's.
var systemSchemas = []string{"pg_catalog", "information_schema", "lookback"}

func isUserSchema(schema string) bool { return schema == "public" || schema == "pg_temp" }

// ResolveRelation returns the relation that a name in a statement stands for.
// One outside the public schema is found in the catalog as schema.name.
func ResolveRelation(c *catalog.Catalog, name ast.Name) (*catalog.Relation, error) {
	written := name.Schema + "." + name.Name
	var relation *catalog.Relation
	switch {
	case name.Schema == "":
		written, relation = name.Name, cmp.Or(c.Named(name.Name), c.Named("pg_catalog."+name.Name))
	case name.Schema == "public":
		relation = c.Lasting(name.Name)
	case name.Schema == "pg_temp":
		if r := c.Named(name.Name); r != nil && r.Owner != 0 {
			relation = r
		}
	case slices.Contains(systemSchemas, name.Schema):
		relation = c.Lasting(written)
	}
	if relation == nil {
		return nil, errorAt(name, types.UndefinedTable, "relation %q does not exist", written)
	}
	return relation, nil
}

// ResolveVersion returns one version of a materialized view or, for version 0, whatever has the name.
func ResolveVersion(c *catalog.Catalog, name ast.Name, version int) (*catalog.Relation, error) {
	relation, err := ResolveRelation(c, name)
	if err != nil || version == 0 {
		return relation, err
	}
	if relation.Kind != catalog.MaterializedView {
		return nil, errorAt(name, types.WrongObjectType, "%q is a %s, and only a materialized view keeps its earlier versions", relation.Name, relation.Kind)
	}
	for _, r := range c.Versions(relation.Name) {
		if r.Version == version {
			return r, nil
		}
	}
	return nil, errorAt(name, types.UndefinedTable, "materialized view %q has no version %d", relation.Name, version).
		WithHint("lookback.versions lists those that it has.")
}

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
		rows.time = commonTime{any: true, time: node.AsOf}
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
			fields[i].role = timeRole
		case relation.Key:
			fields[i].role = keyRole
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
	if rows.time = (commonTime{any: true}); asOf != nil {
		rows.time.time = asOf.time
	}
	return rows, nil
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
