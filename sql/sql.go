// Package sql turns text in PostgreSQL's dialect into the tree of package ast.
//
// There are three steps. Package lex splits the text into tokens. A descent parser reads the
// statements, and re-spells each query and expression in them for TiDB's parser, which has
// MySQL's grammar and so is never shown user text; spelling.go has the scheme. TiDB's tree then
// becomes ours, in convert.go.
//
// Every error is a *types.Error. All functions are safe for concurrent use.
package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// Parse reads the statements of a text, leaving out empty ones.
func Parse(text string) ([]ast.Statement, error) { return ParseWithin(text, nil) }

// ParseWithin is Parse that, as the trees grow, tells reserve about how many bytes they and their plans will take, and stops if that fails.
func ParseWithin(text string, reserve func(bytes int) error) ([]ast.Statement, error) {
	p := newParser(text)
	if p.reserve = reserve; len(text) > types.MaxTokens {
		p.checkTokenCount()
	}
	var statements []ast.Statement
	for !p.atEnd() {
		if p.accept(";") {
			continue
		}
		if len(statements) == types.MaxStatements {
			p.failAt(p.pos(), types.ProgramLimitExceeded, "query text has more than %d statements", types.MaxStatements)
		}
		statements = append(statements, p.statement())
		if !p.atStatementEnd() {
			p.unexpected()
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return statements, nil
}

// ParseExpr reads a text that is one expression.
func ParseExpr(text string) (ast.Expr, error) {
	p := newParser(text)
	expr := p.parseExpr(anyExpr)
	if !p.atEnd() {
		p.unexpected()
	}
	if p.err != nil {
		return nil, p.err
	}
	return expr, nil
}

// ParseName reads a text that is the name of an object, which may have a schema's before it and may be any keyword.
func ParseName(text string) (name ast.Name, err error) {
	p := newParser(text)
	if name.Schema, name.Name = p.qualify(p.pos(), p.dotted(p.name(notLabel))); !p.atEnd() || p.err != nil {
		return name, types.Errorf(types.InvalidName, "invalid name syntax")
	}
	return name, nil
}

// ParseType reads a text that is the name of a type.
func ParseType(text string) (ast.TypeName, error) {
	p := newParser(text)
	name := p.typeName()
	if !p.atEnd() || p.err != nil {
		return name, types.Errorf(types.SyntaxError, "invalid type name %q", text)
	}
	return name, nil
}
