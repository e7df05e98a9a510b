package sql

import "github.com/lookbackdb/lookback/sql/ast"

// subscribe reads SUBSCRIBE [TO] name [VERSION n] [WITH (...)].
func (p *parser) subscribe() *ast.Subscribe {
	node := &ast.Subscribe{At: p.take().pos()}
	p.accept("to")
	node.Name, node.Version = p.relationName(), p.version()
	node.Options = p.withOptions()
	return node
}
