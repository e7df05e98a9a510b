package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// withList holds the WITH queries that a scope can name, those of enclosing queries behind them.
type withList struct {
	tables []*withQuery
	outer  *withList
}

func (w *withList) find(name string) *withQuery {
	for ; w != nil; w = w.outer {
		if i := slices.IndexFunc(w.tables, func(table *withQuery) bool { return table.Name == name }); i >= 0 {
			return w.tables[i]
		}
	}
	return nil
}

// withQuery is one query of a WITH. Its readers share one plan,
// but for each that has an AS OF of its own the text is bound again.
type withQuery struct {
	*ast.CommonTable
	scope     *scope
	recursive bool
	rows      *result
	volatile  bool
	readers   []*plan.Project
	// readSelf, while the query is being bound, answers a reference to it.
	readSelf func(at ast.Node) (*result, error)
}

// withTables binds a query under its WITH clause, which may be absent.
func (s *scope) withTables(with *ast.With, bindBody func(*scope) (*result, error)) (*result, error) {
	if with == nil {
		return bindBody(s)
	}
	inner := *s
	inner.with = &withList{outer: s.with}
	for i := range with.Tables {
		table := &withQuery{CommonTable: &with.Tables[i], scope: &inner, recursive: with.Recursive}
		if err := s.countRelation(); err != nil {
			return nil, err
		}
		if (&withList{tables: inner.with.tables}).find(table.Name) != nil {
			return nil, errorAt(table, types.DuplicateAlias, "WITH query name %q specified more than once", table.Name)
		}
		if !with.Recursive {
			earlier := inner
			earlier.with = &withList{tables: inner.with.tables, outer: s.with}
			table.scope = &earlier
		}
		inner.with.tables = append(inner.with.tables, table)
	}
	for _, table := range inner.with.tables {
		if err := table.bindOnce(); err != nil {
			return nil, err
		}
	}
	rows, err := bindBody(&inner)
	for _, table := range inner.with.tables {
		if len(table.readers) == 1 && !table.volatile {
			reader := table.readers[0]
			reader.Input, reader.Exprs = table.rows.node, columnExprs(table.rows.node.Output())
		}
	}
	return rows, err
}

func (w *withQuery) bindOnce() (err error) {
	if w.rows != nil {
		return nil
	}
	if w.rows, err = w.bind(w.scope); err != nil {
		return err
	}
	w.volatile = plan.HasVolatile(w.rows.node)
	return nil
}

func (w *withQuery) bind(s *scope) (rows *result, err error) {
	if w.recursive {
		rows, err = w.bindRecursive(s)
	} else {
		rows, err = s.bindQuery(w.Query, typedColumns)
	}
	if err != nil {
		return nil, err
	}
	rows.fields, err = w.rename(rows.fields)
	return rows, err
}

func (w *withQuery) rename(fields []field) ([]field, error) {
	if len(w.Columns) > len(fields) {
		return nil, errorAt(w, types.InvalidColumnReference,
			"WITH query %q has %d columns available but %d columns specified", w.Name, len(fields), len(w.Columns))
	}
	return renameFields(fields, w.Columns), nil
}

// read returns the rows of the query for one reference to it.
func (w *withQuery) read(at ast.Node, asOf *readTime) (*result, error) {
	if w.readSelf != nil {
		return w.readSelf(at)
	}
	if err := w.bindOnce(); err != nil {
		return nil, err
	}
	if asOf != w.scope.asOf {
		if w.volatile {
			return nil, unsupportedAt(at, "AS OF on a WITH query that calls a volatile function")
		}
		again := *w.scope
		again.asOf = asOf
		return again.expand(func() (*result, error) { return w.bind(&again) })
	}
	shared := &plan.Shared{Columns: copyColumns(w.rows.node.Output()), Query: w.rows.node}
	reader := &plan.Project{Input: shared, Columns: copyColumns(shared.Columns), Exprs: columnExprs(shared.Columns)}
	w.readers = append(w.readers, reader)
	rows := &result{node: reader, fields: fieldsOver(w.rows.fields, reader.Columns), time: w.rows.time}
	if w.rows.events != nil {
		rows.events = lastTwoAsEvents(reader)
	}
	return rows, nil
}
