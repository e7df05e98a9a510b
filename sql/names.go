package sql

import (
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

const systemSchema = "pg_catalog"

// name reads a name that is free of a restriction.
func (p *parser) name(r restriction) string {
	if !p.tok.can(r) {
		p.unexpected()
	}
	return p.take().text
}

func (p *parser) ident() ast.Ident { return ast.Ident{At: p.pos(), Name: p.name(notColumn)} }

func (p *parser) idents() (names []ast.Ident) {
	p.list(func() { names = append(names, p.ident()) })
	return names
}

// columnList reads (a, b) if it is next.
func (p *parser) columnList() []ast.Ident {
	if !p.accept("(") {
		return nil
	}
	names := p.idents()
	p.expect(")")
	return names
}

// dotted reads the parts that follow the first of a.b.c, and stops before a .*.
func (p *parser) dotted(first string) []string {
	parts := []string{first}
	for p.at(".") && !p.at(".", "*") {
		p.advance()
		parts = append(parts, p.name(notLabel))
	}
	return parts
}

// qualify splits [[database.]schema.]name.
func (p *parser) qualify(at ast.At, parts []string) (schema, name string) {
	if len(parts) > 3 {
		p.tooManyParts(at, parts)
	}
	if len(parts) > 1 {
		schema = parts[len(parts)-2]
	}
	return schema, parts[len(parts)-1]
}

// qualifyBuiltin is qualify for functions and types, whose default schema is pg_catalog.
func (p *parser) qualifyBuiltin(at ast.At, parts []string) (schema, name string) {
	if schema, name = p.qualify(at, parts); schema == systemSchema {
		schema = ""
	}
	return schema, name
}

func (p *parser) tooManyParts(at ast.At, parts []string) {
	p.failAt(at, types.SyntaxError, "improper qualified name (too many dotted names): %s", strings.Join(parts, "."))
}

func (p *parser) relationName() ast.Name {
	name := ast.Name{At: p.pos()}
	name.Schema, name.Name = p.qualify(name.At, p.dotted(p.name(notColumn)))
	return name
}

func (p *parser) relationNames() (names []ast.Name) {
	p.list(func() { names = append(names, p.relationName()) })
	return names
}

// inheritedName reads t, t *, ONLY t or ONLY (t). Nothing inherits, so all mean the same.
func (p *parser) inheritedName() ast.Name {
	only := p.accept("only")
	bracketed := only && p.accept("(")
	name := p.relationName()
	if bracketed {
		p.expect(")")
	} else if !only {
		p.accept("*")
	}
	return name
}

func (p *parser) columnRef(at ast.At, parts []string) *ast.ColumnRef {
	last := len(parts) - 1
	ref := &ast.ColumnRef{At: at, Name: parts[last]}
	if last > 3 {
		p.tooManyParts(at, parts)
	} else if last > 0 {
		ref.Schema, ref.Table = p.qualify(at, parts[:last])
	}
	return ref
}
