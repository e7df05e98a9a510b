package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

func (p *parser) apply(at ast.At) ast.Statement {
	node := &ast.Apply{At: at}
	if p.at("(") {
		switches := map[string]*bool{"plan": &node.Plan, "drop": &node.Drop, "recreate": &node.Recreate}
		for _, option := range p.utilityOptions() {
			if on := switches[option.Name]; on != nil {
				*on = p.boolean(option)
			} else {
				p.failAt(option.At, types.SyntaxError, "unrecognized APPLY option %q", option.Name)
			}
		}
	}
	p.list(func() {
		name := p.expectKind(lex.String).text
		p.expect("as")
		node.Files = append(node.Files, ast.File{Name: name, Text: p.expectKind(lex.String).text})
	})
	return node
}
