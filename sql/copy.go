package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

func (p *parser) copy(at ast.At) ast.Statement {
	node := &ast.Copy{At: at}
	if p.accept("(") {
		if p.tok.is("insert", "update", "delete", "merge") {
			p.unsupported("COPY of a data-modifying statement")
		}
		if p.at("subscribe") {
			node.Subscribe = p.subscribe()
		} else {
			node.Query = p.parseQuery()
		}
		p.expect(")", "to")
	} else {
		if p.at("binary") {
			node.Options = append(node.Options, p.legacyCopyOption())
		}
		node.Table, node.Columns = &ast.Table{Name: p.relationName(), Version: p.version()}, p.columnList()
		node.From = p.expectAny("from", "to") == "from"
	}
	if p.at("program") || p.tok.kind == lex.String {
		p.fail(types.Unsupported("COPY with a file or a program on the server").
			WithHint(`Use STDIN or STDOUT, or psql's \copy, which reads and writes the client's files.`).At(p.tok.Offset))
	}
	p.expectAny("stdin", "stdout")
	if at := p.pos(); node.Table != nil && (p.accept("delimiters") || p.acceptPhrase("using", "delimiters")) {
		node.Options = append(node.Options, ast.Option{At: at, Name: "delimiter", Value: p.expectKind(lex.String).text, HasValue: true})
	}
	p.accept("with")
	if p.at("(") {
		node.Options = append(node.Options, p.bracketedOptions(p.copyOption)...)
	} else {
		for p.tok.is("binary", "csv", "freeze", "header", "delimiter", "null", "quote", "escape", "encoding", "force") {
			node.Options = append(node.Options, p.legacyCopyOption())
		}
	}
	if whereAt := p.pos(); node.Table != nil {
		if node.Where = p.where(); node.Where != nil && !node.From {
			p.failAt(whereAt, types.SyntaxError, "WHERE clause not allowed with COPY TO")
		}
	}
	return node
}

func (p *parser) copyOption(option *ast.Option) {
	if p.accept("format") {
		option.Name = "format"
	} else {
		option.Name = p.name(notLabel)
	}
	switch {
	case p.tok.is(",", ")"):
	case p.accept("*"):
		option.Star = true
	case p.accept("("):
		p.list(func() {
			if !p.tok.can(notLabel) && p.tok.kind != lex.String {
				p.unexpected()
			}
			option.Columns = append(option.Columns, ast.Ident{At: p.pos(), Name: p.optionValue()})
		})
		p.expect(")")
	case p.accept("default"):
		option.Value, option.HasValue = "default", true
	default:
		option.Value, option.HasValue = p.optionValue(), true
	}
}

// legacyCopyOption reads an option in the syntax that has no brackets.
func (p *parser) legacyCopyOption() ast.Option {
	option := ast.Option{At: p.pos(), Name: p.take().key}
	switch option.Name {
	case "binary", "csv":
		option.Name, option.Value, option.HasValue = "format", option.Name, true
	case "delimiter", "null", "quote", "escape":
		p.accept("as")
		fallthrough
	case "encoding":
		option.Value, option.HasValue = p.expectKind(lex.String).text, true
	case "force":
		if p.acceptPhrase("not", "null") {
			option.Name = "force_not_null"
		} else {
			option.Name = "force_" + p.expectAny("quote", "null")
		}
		if option.Star = p.accept("*"); !option.Star {
			option.Columns = p.idents()
		}
	}
	return option
}
