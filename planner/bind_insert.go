package planner

import (
	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// Write is a bound INSERT, UPDATE, DELETE or ERASE.
type Write struct {
	Facts
	Target *catalog.Relation
	// Root yields the rows that it concerns. An INSERT's has each of Target's columns in its place and of its type.
	Root plan.Node
	// Returning is nil unless the statement has that clause.
	Returning *Returning
}

// BindInsert resolves the names and types in an INSERT.
func BindInsert(ctx *Context, node *ast.Insert) (*Write, error) {
	target, err := ResolveTarget(ctx.Catalog, node.Table, "insert into")
	if err == nil {
		err = ctx.authorize(target, catalog.Insert)
	}
	if err != nil {
		return nil, err
	}
	ordinals, err := ResolveColumns(target, node.Columns)
	if err != nil {
		return nil, err
	}
	return bindStatement(ctx, func(b *binder) (*Write, error) {
		b.noteRelation(target)
		insert := &inserter{scope: b.rootScope(), node: node, target: target, ordinals: ordinals}
		rows, err := insert.bindRows()
		if err != nil {
			return nil, err
		}
		bound := &Write{Target: target}
		if bound.Root, err = insert.fillColumns(rows); err != nil {
			return nil, err
		}
		return b.finishWrite(bound, node.Table.Alias.Name, node.Returning)
	})
}

func (b *binder) finishWrite(bound *Write, alias string, returning []ast.Target) (_ *Write, err error) {
	written := b.rowBinder(bound.Target, alias)
	if len(returning) > 0 {
		if bound.Returning, err = written.Returning(returning); err != nil {
			return nil, err
		}
		if err := b.authorizeUses(bound.Target, written.Columns); err != nil {
			return nil, err
		}
	}
	bound.Facts, err = b.finish(bound.Root, written.asNode())
	return bound, err
}

type inserter struct {
	*scope
	node   *ast.Insert
	target *catalog.Relation
	// ordinals gives the position in the target of each column that the source may supply.
	ordinals []int
}

func (in *inserter) column(i int) *catalog.Column { return &in.target.Columns[in.ordinals[i]] }

// bindRows returns the source, with its columns in the types of their targets.
func (in *inserter) bindRows() (plan.Node, error) {
	query := in.node.Query
	if query == nil {
		return oneRow(), nil
	}
	if values, ok := query.Body.(*ast.Values); ok && !isArranged(query) && query.AsOf == nil {
		rows, err := in.withTables(query.With, func(s *scope) (*result, error) { return in.bindCells(s, values) })
		if err != nil {
			return nil, err
		}
		return rows.node, nil
	}
	rows, err := in.bindOutermost(query, untypedColumns)
	if err != nil {
		return nil, err
	}
	if err := in.checkWidth(len(rows.fields), func(i int) ast.At { return rows.places[i] }); err != nil {
		return nil, err
	}
	to := make([]types.Type, len(rows.fields))
	for i, f := range rows.fields {
		if to[i] = in.column(i).Type; !canCoerce(f.value.Type(), to[i], fn.Assignment) {
			return nil, errCannotStore(in.column(i), "expression", f.value.Type()).At(rows.places[i].Pos())
		}
	}
	return in.conform(rows, to, fn.Assignment, false)
}

func (in *inserter) checkWidth(width int, placeOf func(int) ast.At) error {
	switch {
	case width > len(in.ordinals):
		return errorAt(placeOf(len(in.ordinals)), types.SyntaxError, "INSERT has more expressions than target columns")
	case width < len(in.node.Columns):
		return errorAt(in.node.Columns[width], types.SyntaxError, "INSERT has more target columns than expressions")
	}
	return nil
}

// bindCells coerces each cell of a VALUES to its target, not to a type that it shares with the other rows.
func (in *inserter) bindCells(s *scope, node *ast.Values) (*result, error) {
	if err := checkRowLengths(node); err != nil {
		return nil, err
	}
	width := len(node.Rows[0])
	if err := in.checkWidth(width, func(i int) ast.At { return startOf(node.Rows[0][i]) }); err != nil {
		return nil, err
	}
	values := &plan.Values{Rows: make([][]plan.Expr, len(node.Rows))}
	for i := range width {
		values.Columns = append(values.Columns, &plan.Column{Name: in.column(i).Name, T: in.column(i).Type})
	}
	s = s.in(insertClause)
	for r, row := range node.Rows {
		values.Rows[r] = make([]plan.Expr, width)
		for i, cell := range row {
			var err error
			if values.Rows[r][i], err = s.bindStoredValue(cell, in.column(i)); err != nil {
				return nil, err
			}
		}
	}
	return &result{node: values}, nil
}

// fillColumns puts the source's columns in the target's order, with defaults for those that it lacks.
func (in *inserter) fillColumns(rows plan.Node) (plan.Node, error) {
	fields := make([]field, len(in.target.Columns))
	for i, column := range rows.Output() {
		fields[in.ordinals[i]].value = column
	}
	for i := range fields {
		column := &in.target.Columns[i]
		if fields[i].name = column.Name; fields[i].value == nil {
			var err error
			if fields[i].value, err = in.bindDefault(column); err != nil {
				return nil, err
			}
		}
	}
	return project(rows, fields), nil
}
