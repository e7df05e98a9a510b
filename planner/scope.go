package planner

import (
	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// scope is a place in a statement: the names that can be seen from it and the rules that
// hold there. It is copied, not changed, on the way into a clause or a subquery.
type scope struct {
	*binder
	level *level
	// outer is the place in the enclosing query where this level stands.
	outer *scope
	items []fromItem
	with  *withList
	// asOf applies to each relation that has no AS OF of its own.
	asOf   *readTime
	clause Clause
	// stored says that the text comes from the catalog.
	stored bool
	// zone, if set, is the time zone in which that text was written.
	zone string
	// catalog gives the names of relations their meaning.
	catalog *catalog.Catalog
	// inAggregate and inWindow are set inside the arguments of such a call.
	inAggregate, inWindow bool
	// conditional names the enclosing CASE or COALESCE.
	conditional string
}

// level is what the clauses of one SELECT gather as they are bound.
type level struct {
	// seen holds every FROM item so far, in reach or not, for the sake of messages.
	seen []fromItem
	// columns and events are those of the FROM clause.
	columns columnSet
	events  []eventColumns
	clock   levelClock
	// sessions wait for WHERE and GROUP BY to say which rows they join.
	sessions   []sessionWindows
	aggregates []*plan.AggregateCall
	analytics  []*plan.Analytic
	sets       []setCall
	windows    []*ast.Window
	// calls locates the call behind each result of an aggregate or a window function.
	calls map[*plan.Column]placedCall
}

type placedCall struct {
	ast.At
	kind string
}

func (l *level) noteCall(result *plan.Column, call *ast.Call, kind string) {
	if l.calls == nil {
		l.calls = map[*plan.Column]placedCall{}
	}
	l.calls[result] = placedCall{At: call.At, kind: kind}
}

// mark tells the columns that are a stream's KEY and EVENT TIME.
type mark uint8

const (
	noMark mark = iota
	keyMark
	timeMark
)

// field is a named value: a column of a FROM item, or an entry of a select list.
type field struct {
	name  string
	value plan.Expr
	mark  mark
}

// fromItem is a relation whose columns can be named.
type fromItem struct {
	// name qualifies its columns. A join has none unless it is given an alias.
	name string
	// relation is the name in the catalog, which an alias hides.
	relation string
	fields   []field
	// joined says that unqualified names find its columns through the join that holds it.
	joined bool
	// scalar says that it is a function, whose name stands for its one column.
	scalar bool
}

// columnUse is one reference to a column by name.
type columnUse struct {
	ast.At
	// owner is the place, in the level that has the column, from which it was reached.
	owner       *scope
	table, name string
	value       plan.Expr
}

func (b *binder) rootScope() *scope {
	root := &scope{binder: b, level: &level{}, catalog: b.ctx.Catalog}
	root.level.clock.now = &plan.Now{}
	return root
}

// in returns the scope of another clause of the same level.
func (s *scope) in(clause Clause) *scope {
	inner := *s
	inner.clause = clause
	return &inner
}

// seeing returns the scope with other FROM items in reach.
func (s *scope) seeing(items []fromItem) *scope {
	inner := *s
	inner.items = items
	return &inner
}

// newLevel returns the scope of a query that stands here.
func (s *scope) newLevel() *scope {
	return &scope{binder: s.binder, level: &level{}, outer: s, with: s.with, asOf: s.asOf, stored: s.stored, zone: s.zone, catalog: s.catalog}
}

func (s *scope) rules() *clauseRules { return &clauses[s.clause] }

// findItem returns the nearest FROM item of that name, and the scope that has it.
func (s *scope) findItem(schema, name string) (*scope, *fromItem) {
	for ; s != nil; s = s.outer {
		for i := range s.items {
			if item := &s.items[i]; item.name == name && (schema == "" || item.isRelation(schema)) {
				return s, item
			}
		}
	}
	return nil, nil
}

func (item *fromItem) isRelation(schema string) bool {
	return item.relation == schema+"."+item.name || item.relation == item.name && isUserSchema(schema)
}

// findField returns the one field of that name among the items, or nil.
func findField(items []fromItem, ref *ast.ColumnRef) (*field, error) {
	var found *field
	for _, item := range items {
		if item.joined && ref.Table == "" {
			continue
		}
		for i := range item.fields {
			if item.fields[i].name != ref.Name {
				continue
			}
			if found != nil {
				return nil, errorAt(ref, types.AmbiguousColumn, "column reference %q is ambiguous", ref.Name)
			}
			found = &item.fields[i]
		}
	}
	return found, nil
}

func (s *scope) bindColumn(ref *ast.ColumnRef) (plan.Expr, error) {
	if s.clause == DefaultClause {
		return nil, errorAt(ref, types.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
	}
	for owner := s; owner != nil; owner = owner.outer {
		items := owner.items
		if ref.Table != "" {
			var item *fromItem
			if owner, item = s.findItem(ref.Schema, ref.Table); item == nil {
				return nil, s.errMissingItem(ref, ref.Table)
			}
			items = []fromItem{*item}
		}
		found, err := findField(items, ref)
		switch {
		case err != nil:
			return nil, err
		case found != nil:
			return owner.use(ref.At, ref.Table, *found), nil
		case ref.Table != "":
			return nil, s.errMissingColumn(ref)
		}
	}
	switch owner, item := s.findItem("", ref.Name); {
	case item == nil:
		return nil, s.errMissingColumn(ref)
	case item.scalar:
		return owner.use(ref.At, item.name, item.fields[0]), nil
	}
	return nil, unsupportedAt(ref, "a whole row as a value")
}

func (s *scope) use(at ast.At, table string, f field) plan.Expr {
	s.uses = append(s.uses, columnUse{At: at, owner: s, table: table, name: f.name, value: f.value})
	return f.value
}

// expandStar returns the fields that * or table.* stands for.
func (s *scope) expandStar(star *ast.Star) ([]field, error) {
	owner, items := s, s.items
	if star.Table != "" {
		var item *fromItem
		if owner, item = s.findItem(star.Schema, star.Table); item == nil {
			return nil, s.errMissingItem(star, star.Table)
		}
		items = []fromItem{*item}
	} else if len(items) == 0 {
		return nil, errorAt(star, types.SyntaxError, "SELECT * with no tables specified is not valid")
	}
	var fields []field
	for _, item := range items {
		if item.joined && star.Table == "" {
			continue
		}
		for _, f := range item.fields {
			owner.use(star.At, item.name, f)
			fields = append(fields, f)
		}
	}
	return fields, nil
}
