package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
)

func (p *parser) createSecret(at ast.At, orReplace bool) ast.Statement {
	node := &ast.CreateSecret{At: at, OrReplace: orReplace, IfNotExists: !orReplace && p.ifNotExists(), Name: p.name(notColumn)}
	p.expect("as")
	node.Value = p.expectKind(lex.String).text
	return node
}
