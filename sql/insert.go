package sql

import (
	"math"

	"github.com/lookbackdb/lookback/sql/ast"
)

func (p *parser) insertStatement(at ast.At, with *ast.With) ast.Statement {
	p.expect("into")
	node := &ast.Insert{At: at, Table: &ast.Table{Name: p.relationName()}}
	if p.accept("as") {
		node.Table.Alias = ast.Alias{At: p.pos(), Name: p.name(notColumn)}
	}
	if p.at("(") && !p.at("(", "(") && !p.atQueryInBrackets() {
		node.Columns = p.assignedColumns()
	}
	p.refuse("overriding")
	if node.Columns != nil || !p.acceptPhrase("default", "values") {
		node.Query = p.insertedRows(node)
	}
	p.refuse("on", "conflict")
	node.Returning = p.returning()
	if with != nil {
		p.moveWith(node, with)
	}
	return node
}

// moveWith gives the query of an INSERT the WITH that came before the statement.
func (p *parser) moveWith(node *ast.Insert, with *ast.With) {
	switch {
	case node.Query == nil:
	case node.Query.With != nil:
		p.unsupported("WITH both before and inside INSERT")
	default:
		node.Query.With = with
	}
}

// insertedRows reads a query. Plain VALUES may be huge, so it is read here, cell by cell.
func (p *parser) insertedRows(node *ast.Insert) *ast.Query {
	if !p.at("values") {
		return p.parseQuery()
	}
	start := p.tok.Mark
	values := &ast.Values{At: p.take().pos()}
	if p.rowsUpTo(keptTokens, values) && !p.putOffRows(node, len(values.Rows[0])) {
		p.rowsUpTo(math.MaxInt, values)
	}
	if continuesQuery(p.tok.key) || p.atAsOf() {
		node.Rest = nil
		p.rewind(start)
		return p.parseQuery()
	}
	return &ast.Query{At: values.At, Body: values}
}

// cells reads a row in brackets, which probably has the given width.
func (p *parser) cells(width int) []ast.Expr {
	row := make([]ast.Expr, 0, width)
	p.expect("(")
	p.list(func() {
		start := p.tok.Mark
		cell := p.plainCell()
		if cell == nil || !p.tok.is(",", ")") {
			p.rewind(start)
			cell = p.valueOrDefault()
		}
		row = append(row, cell)
	})
	p.expect(")")
	return row
}

// maxPlainCasts is where a chain of casts is left to the path that checks depth.
const maxPlainCasts = 4

// plainCell reads a constant with any casts, or returns nil.
func (p *parser) plainCell() ast.Expr {
	if p.at("-") && isNumber(p.peek(1).kind) {
		return p.signedNumber()
	}
	at := p.pos()
	inCast := p.accept("cast", "(")
	cell := p.constant()
	if cell == nil {
		return nil
	}
	if inCast {
		if !p.accept("as") {
			return nil
		}
		cell = &ast.Cast{At: at, Expr: cell, Type: p.typeName()}
		p.expect(")")
	}
	for casts := 0; casts < maxPlainCasts && p.at("::"); casts++ {
		cell = &ast.Cast{At: p.take().pos(), Expr: cell, Type: p.typeName()}
	}
	return cell
}
