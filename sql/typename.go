package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

// keywordTypes gives the internal names of the types that the grammar spells with keywords.
var keywordTypes = map[string]string{
	"smallint": "int2", "int": "int4", "integer": "int4", "bigint": "int8",
	"real": "float4", "float": "float8", "double": "float8",
	"numeric": "numeric", "decimal": "numeric", "dec": "numeric",
	"char": "bpchar", "character": "bpchar", "nchar": "bpchar", "national": "bpchar", "varchar": "varchar",
	"boolean": "bool", "bit": "bit", "json": "json",
	"time": "time", "timestamp": "timestamp", "interval": "interval",
}

// keywordTypeContinues reports whether the token after a type's keyword belongs to the type.
func (p *parser) keywordTypeContinues() bool {
	switch next := p.peek(1); p.tok.key {
	case "double":
		return next.is("precision")
	case "national":
		return next.is("char", "character")
	case "char", "character", "nchar", "bit":
		return next.is("(", "varying")
	case "time", "timestamp":
		return next.is("(") || next.is("with", "without") && p.peek(2).is("time")
	case "float", "numeric", "decimal", "dec", "varchar", "interval":
		return next.is("(")
	}
	return false
}

func (p *parser) typeName() ast.TypeName {
	p.refuse("setof")
	isInterval := p.at("interval")
	name := p.scalarType(false)
	if isInterval && name.Mods == nil && p.atIntervalField() {
		p.refuseIntervalFields()
	}
	// Bounds and dimensions are no part of an array's type.
	if name.Array = p.accept("array"); name.Array {
		if p.accept("[") {
			p.integer()
			p.expect("]")
		}
		return name
	}
	for p.accept("[") {
		if name.Array = true; p.tok.kind == lex.Int4 {
			p.advance()
		}
		p.expect("]")
	}
	return name
}

// scalarType reads a type with no array bounds. In a typed literal, a schema's name is
// restricted as a column's is, and char does not mean char(1).
func (p *parser) scalarType(inLiteral bool) ast.TypeName {
	word := p.tok.key
	name := ast.TypeName{At: p.pos(), Name: keywordTypes[word]}
	first := notFunction
	if inLiteral && p.peek(1).is(".") {
		first = notColumn
	}
	if name.Name == "" || first == notColumn || word == "double" && !p.keywordTypeContinues() {
		name.Schema, name.Name = p.qualifyBuiltin(name.At, p.dotted(p.name(first)))
		name.Mods = p.typeModifiers()
		return name
	}
	p.advance()
	switch word {
	case "double":
		p.advance()
	case "float":
		name.Name = p.floatType()
	case "numeric", "decimal", "dec":
		name.Mods = p.typeModifiers()
	case "varchar", "interval":
		name.Mods = p.typeLength()
	case "time", "timestamp":
		name.Mods = p.typeLength()
		if p.accept("with", "time") {
			name.Name += "tz"
			p.expect("zone")
		} else if p.accept("without", "time") {
			p.expect("zone")
		}
	case "national":
		p.expectAny("char", "character")
		fallthrough
	case "char", "character", "nchar", "bit":
		varying := p.accept("varying")
		if varying {
			name.Name = map[string]string{"bpchar": "varchar", "bit": "varbit"}[name.Name]
		}
		if name.Mods = p.typeLength(); name.Mods == nil && !inLiteral && !varying {
			name.Mods = []int64{1}
		}
	}
	return name
}

func (p *parser) floatType() string {
	if !p.accept("(") {
		return "float8"
	}
	at, bits := p.pos(), p.integer()
	p.expect(")")
	switch {
	case bits < 1:
		p.failAt(at, types.InvalidParameterValue, "precision for type float must be at least 1 bit")
	case bits <= 24:
		return "float4"
	case bits > 53:
		p.failAt(at, types.InvalidParameterValue, "precision for type float must be less than 54 bits")
	}
	return "float8"
}

// typeLength reads (n) if it is next.
func (p *parser) typeLength() []int64 {
	if !p.accept("(") {
		return nil
	}
	length := p.integer()
	p.expect(")")
	return []int64{int64(length)}
}

// typeModifiers reads (n, ...) if it is next.
func (p *parser) typeModifiers() (mods []int64) {
	if !p.accept("(") {
		return nil
	}
	p.list(func() {
		sign := int64(1)
		if p.accept("-") {
			sign = -1
		}
		if p.tok.kind != lex.Int4 && (p.tok.kind.IsLiteral() || p.tok.can(notLabel)) {
			p.unsupported("a type modifier that is not an integer")
		}
		mods = append(mods, sign*int64(p.integer()))
	})
	p.expect(")")
	return mods
}
