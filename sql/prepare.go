package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
)

func (p *parser) prepare(at ast.At) ast.Statement {
	if p.at("transaction") && p.peek(1).kind == lex.String {
		p.unsupported("two-phase commit")
	}
	node := &ast.Prepare{At: at, Name: p.name(notColumn)}
	if p.accept("(") {
		p.list(func() { node.Types = append(node.Types, p.typeName()) })
		p.expect(")")
	}
	p.expect("as")
	p.refuse("merge")
	if !p.tok.is("select", "values", "table", "with", "(", "insert", "update", "delete") {
		p.unexpected()
	}
	node.Statement = p.queryOrChange()
	return node
}

func (p *parser) execute(at ast.At) ast.Statement {
	node := &ast.Execute{At: at, Name: p.name(notColumn)}
	if p.accept("(") {
		p.list(func() { node.Args = append(node.Args, p.parseExpr(anyExpr)) })
		p.expect(")")
	}
	return node
}
