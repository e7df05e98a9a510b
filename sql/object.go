package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

// objectKind reads the kind of a relation if one is next.
func (p *parser) objectKind() ast.ObjectKind {
	if p.acceptPhrase("materialized", "view") {
		return ast.MaterializedViewObject
	}
	if p.tok.is("stream", "table", "view", "source", "sink") {
		return ast.ObjectKind(p.take().key)
	}
	return ""
}

func (p *parser) cascade() bool { return !p.accept("restrict") && p.accept("cascade") }

func (p *parser) drop(at ast.At) ast.Statement {
	if p.atRole() {
		p.advance()
		return &ast.DropRole{At: at, IfExists: p.accept("if", "exists"), Names: p.idents()}
	}
	if p.accept("secret") {
		return &ast.DropSecret{At: at, IfExists: p.accept("if", "exists"), Names: p.idents()}
	}
	if p.accept("index") {
		return p.dropIndex(at)
	}
	node := &ast.Drop{At: at, Kind: p.objectKind()}
	if node.Kind == "" {
		p.refuseObject("drop")
	}
	node.IfExists, node.Names = p.accept("if", "exists"), p.relationNames()
	if node.Kind == ast.MaterializedViewObject && len(node.Names) == 1 {
		node.Version = p.version()
	}
	node.Cascade = p.cascade()
	return node
}

func (p *parser) truncate(at ast.At) ast.Statement {
	node := &ast.Truncate{At: at}
	p.accept("table")
	p.list(func() { node.Names = append(node.Names, p.inheritedName()) })
	// With no sequences and no foreign keys, these clauses have nothing to act on.
	if p.acceptAny("restart", "continue") {
		p.expect("identity")
	}
	p.cascade()
	return node
}

func (p *parser) comment(at ast.At) ast.Statement {
	p.expect("on")
	node := &ast.Comment{At: at, Kind: p.objectKind()}
	switch {
	case node.Kind != "":
		node.Name = p.relationName()
	case p.accept("column"):
		column := p.columnRef(p.pos(), p.dotted(p.name(notColumn)))
		if column.Table == "" {
			p.failAt(column.At, types.SyntaxError, "column name must be qualified")
		}
		node.Name, node.Column = ast.Name{At: column.At, Schema: column.Schema, Name: column.Table}, column.Name
	default:
		p.refuseObject("comment on")
	}
	p.expect("is")
	if !p.accept("null") {
		node.Text = p.expectKind(lex.String).text
	}
	return node
}

func (p *parser) showCreate(at ast.At) ast.Statement {
	node := &ast.ShowCreate{At: at}
	// With nothing after it, a word such as stream is the name.
	if p.peek(1).can(notColumn) {
		node.Kind = p.objectKind()
	}
	node.Name, node.Version = p.relationName(), p.version()
	return node
}
