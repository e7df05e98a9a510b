package sql

import "github.com/lookbackdb/lookback/sql/ast"

// createIndex reads what follows CREATE INDEX.
func (p *parser) createIndex(at ast.At) ast.Statement {
	node := &ast.CreateIndex{At: at}
	p.accept("concurrently")
	if p.ifNotExists() || !p.at("on") {
		p.name(notColumn)
	}
	p.expect("on")
	node.Table = p.inheritedName()
	if p.accept("using") {
		p.name(notColumn)
	}
	p.expect("(")
	p.list(func() {
		if p.at("(") || p.peek(1).is("(") {
			p.unsupported("an index on an expression")
		}
		node.Columns = append(node.Columns, p.ident())
		if p.acceptAny("asc", "desc"); p.accept("nulls") {
			p.expectAny("first", "last")
		}
	})
	p.expect(")")
	if p.accept("include") {
		node.Columns = append(node.Columns, p.columnList()...)
	}
	if p.tok.is("where", "with", "tablespace") {
		p.unsupported("this form of CREATE INDEX")
	}
	return node
}

// dropIndex reads what follows DROP INDEX.
func (p *parser) dropIndex(at ast.At) ast.Statement {
	p.accept("concurrently")
	p.accept("if", "exists")
	p.relationNames()
	p.cascade()
	return &ast.DropIndex{At: at}
}
