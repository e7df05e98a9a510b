package sql

import (
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
)

func (p *parser) alter(at ast.At) ast.Statement {
	if p.atRole() {
		return p.alterRole(at)
	}
	if p.tok.is("source", "sink") {
		return p.alterConnector(at)
	}
	if !p.tok.is("stream", "table") {
		p.refuseObject("alter")
	}
	node := &ast.Alter{At: at, Kind: p.objectKind(), IfExists: p.accept("if", "exists"), Name: p.inheritedName()}
	p.list(func() { node.Changes = append(node.Changes, p.change(node.Kind)) })
	return node
}

func (p *parser) change(kind ast.ObjectKind) ast.Change {
	switch at := p.pos(); {
	case kind == ast.StreamObject && (p.at("set", "(") || p.at("reset", "(")):
		return &ast.SetOptions{At: at, Reset: p.take().key == "reset", Options: p.parameters()}
	case p.at("rename", "to"), p.at("rename", "constraint"), p.at("alter", "constraint"),
		p.tok.is("set", "reset", "owner", "enable", "disable", "force", "no", "not", "of", "inherit", "cluster", "replica", "validate", "attach", "detach"):
		p.unsupported("this form of ALTER " + strings.ToUpper(string(kind)))
	}
	verb := p.expectAny("add", "drop", "rename", "alter")
	switch {
	case verb == "add" && p.atConstraint():
		return &ast.AddCheck{Check: p.tableConstraint(kind)}
	case verb == "drop" && p.accept("constraint"):
		node := &ast.DropCheck{IfExists: p.accept("if", "exists"), At: p.pos(), Name: p.name(notColumn)}
		// Nothing depends on a check.
		p.cascade()
		return node
	}
	p.accept("column")
	switch verb {
	case "add":
		node := &ast.AddColumn{IfNotExists: p.ifNotExists()}
		node.ColumnDef, node.Checks = p.columnDef(kind)
		return node
	case "drop":
		return &ast.DropColumn{IfExists: p.accept("if", "exists"), At: p.pos(), Name: p.name(notColumn), Cascade: p.cascade()}
	case "rename":
		column := p.ident()
		p.expect("to")
		return &ast.RenameColumn{At: column.At, From: column.Name, To: p.name(notColumn)}
	}
	return p.columnChange(p.ident())
}

func (p *parser) columnChange(column ast.Ident) ast.Change {
	switch {
	case p.accept("set", "default"):
		return &ast.SetDefault{At: column.At, Name: column.Name, Default: new(p.sourceExpr(anyExpr))}
	case p.accept("drop", "default"):
		return &ast.SetDefault{At: column.At, Name: column.Name}
	case p.accept("set", "not", "null"):
		return &ast.SetNotNull{At: column.At, Name: column.Name, NotNull: true}
	case p.accept("drop", "not", "null"):
		return &ast.SetNotNull{At: column.At, Name: column.Name}
	case !p.accept("set", "data") && p.tok.is("set", "drop", "add", "reset", "restart", "options"):
		p.unsupported("this form of ALTER COLUMN")
	}
	p.expect("type")
	node := &ast.RetypeColumn{At: column.At, Name: column.Name, Type: p.typeName()}
	p.refuse("using")
	p.refuse("collate")
	return node
}
