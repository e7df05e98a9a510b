package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// queryOrChange reads the statements that may start with WITH.
func (p *parser) queryOrChange() ast.Statement {
	at, hasWith := p.pos(), p.at("with")
	p.out.reset()
	p.with()
	p.refuse("merge")
	if !p.tok.is("insert", "update", "delete") {
		p.queryAfterWith(true)
		return p.finish()
	}
	var with *ast.With
	if hasWith {
		p.attach(p.emit(formSelect), new(ast.Select))
		with = p.finish().With
	}
	switch p.take().key {
	case "insert":
		return p.insertStatement(at, with)
	case "update":
		return p.update(&ast.Update{At: at, With: with})
	}
	p.expect("from")
	node := &ast.Delete{At: at, With: with, Table: p.changedTable()}
	node.Using, node.Where, node.Returning = p.fromAfter("using"), p.where(), p.returning()
	return node
}

// changedTable reads the table of UPDATE, DELETE or ERASE.
func (p *parser) changedTable() *ast.Table {
	table := &ast.Table{Name: p.inheritedName()}
	if p.accept("as") || p.tok.can(notColumn) && !p.at("set") {
		table.Alias = ast.Alias{At: p.pos(), Name: p.name(notColumn)}
	}
	return table
}

func (p *parser) update(node *ast.Update) ast.Statement {
	node.Table = p.changedTable()
	p.expect("set")
	p.list(func() { node.Set = append(node.Set, p.assignments()...) })
	node.From, node.Where, node.Returning = p.fromAfter("from"), p.where(), p.returning()
	return node
}

// assignments reads a = x or (a, b) = (x, y).
func (p *parser) assignments() []ast.Assignment {
	if !p.at("(") {
		column := p.assignedColumn()
		p.expect("=")
		return []ast.Assignment{{Column: column, Value: p.valueOrDefault()}}
	}
	columns := p.assignedColumns()
	p.expect("=")
	at := p.pos()
	explicit := p.at("row", "(") && p.accept("row")
	if p.atQueryInBrackets() {
		p.unsupported("assigning several columns from a subquery")
	}
	var values []ast.Expr
	if !p.at("(") {
		p.valueOrDefault()
	} else if !explicit || !p.accept("(", ")") {
		values = p.cells(len(columns))
	}
	if len(values) < 2 && !explicit || p.infixLevel(anyExpr) != levelNone {
		p.failAt(at, types.FeatureNotSupported, "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
	}
	if len(values) != len(columns) {
		p.failAt(at, types.SyntaxError, "number of columns does not match number of values")
		return nil
	}
	assignments := make([]ast.Assignment, len(columns))
	for i := range assignments {
		assignments[i] = ast.Assignment{Column: columns[i], Value: values[i]}
	}
	return assignments
}

func (p *parser) assignedColumn() ast.Ident {
	column := p.ident()
	if p.tok.is(".", "[") {
		p.unsupported("assigning to part of a column")
	}
	return column
}

func (p *parser) assignedColumns() (columns []ast.Ident) {
	p.expect("(")
	p.list(func() { columns = append(columns, p.assignedColumn()) })
	p.expect(")")
	return columns
}

func (p *parser) valueOrDefault() ast.Expr {
	if p.at("default") && endsTarget(p.peek(1)) {
		return &ast.Default{At: p.take().pos()}
	}
	return p.parseExpr(anyExpr)
}

func (p *parser) erase(at ast.At) ast.Statement {
	p.expect("from")
	node := &ast.Erase{At: at, Table: p.changedTable()}
	if !p.at("where") {
		p.fail(p.syntaxError().WithHint("ERASE needs a WHERE clause that names the key."))
	}
	node.Where = p.where()
	return node
}

// fromAfter reads the relations that a word introduces, if the word is next.
func (p *parser) fromAfter(word string) []ast.Relation {
	if !p.accept(word) {
		return nil
	}
	holder := new(ast.Select)
	p.out.reset()
	p.attach(p.emit(formSelect), holder)
	p.from()
	p.finish()
	return holder.From
}

func (p *parser) where() ast.Expr {
	if !p.accept("where") {
		return nil
	}
	if p.at("current", "of") {
		p.unsupported("WHERE CURRENT OF")
	}
	return p.parseExpr(anyExpr)
}

func (p *parser) returning() (targets []ast.Target) {
	if p.accept("returning") {
		p.parseList(func() (children slots) {
			targets, children = p.targets(nil)
			return children
		})
	}
	return targets
}
