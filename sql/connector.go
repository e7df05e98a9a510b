package sql

import "github.com/lookbackdb/lookback/sql/ast"

func (p *parser) createConnector(at ast.At) ast.Statement {
	node := &ast.CreateConnector{At: at, Kind: p.objectKind(), IfNotExists: p.ifNotExists(), Name: p.relationName()}
	near, far := "into", "from"
	if node.Kind == ast.SinkObject {
		near, far = far, near
	}
	p.expect(near)
	if node.Relation = p.relationName(); node.Kind == ast.SinkObject {
		node.Version = p.version()
	}
	p.expect(far)
	node.System = p.ident()
	p.expect("(")
	p.list(func() {
		option := ast.ConnectorOption{At: p.pos(), Name: p.name(notLabel)}
		p.expect("=")
		if option.Secret = p.accept("secret"); option.Secret {
			option.Value = p.name(notColumn)
		} else {
			option.Value = p.optionValue()
		}
		node.Options = append(node.Options, option)
	})
	p.expect(")")
	return node
}

func (p *parser) alterConnector(at ast.At) ast.Statement {
	node := &ast.AlterConnector{At: at, Kind: p.objectKind(), IfExists: p.accept("if", "exists"), Name: p.relationName()}
	node.Pause = p.expectAny("pause", "resume") == "pause"
	node.SkipLost = !node.Pause && p.acceptPhrase("skip", "lost")
	return node
}
