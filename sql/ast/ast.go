// Package ast is the syntax tree that package sql produces.
//
// The tree is normalised as PostgreSQL's raw parser does it: unquoted names are in lower case,
// types have their internal names, special syntax has become calls, and brackets are gone.
// Nothing in it is resolved or typed. Its depth is bounded, so it may be walked recursively.
package ast

// At is a node's 0-based byte offset in the text that was parsed. It is where PostgreSQL
// would point: at the symbol of an operator, and at the start of most other things.
type At int

// Pos returns the offset, in the form that types.Error.At takes.
func (a At) Pos() int { return int(a) }

// Node is anything that an error can point at.
type Node interface{ Pos() int }

// Ident is one name.
type Ident struct {
	At
	Name string
}

// Name is the name of a relation. Schema is empty unless it was written. A database
// name before the schema is dropped, since every name means the same database.
type Name struct {
	At
	Schema, Name string
}

// TypeName holds the arguments of types.TypeByName.
type TypeName struct {
	At
	// Schema is empty for pg_catalog.
	Schema string
	// Name is the internal name for the types that have keywords: int4, float8, bpchar.
	Name  string
	Mods  []int64
	Array bool
}

// Option is one entry of a WITH (...), COPY, EXPLAIN or VACUUM option list.
type Option struct {
	At
	Name string
	// Value is the text of the word, string or number. HasValue is false for a bare name.
	Value    string
	HasValue bool
	// Columns and Star are the values (a, b) and *, which some COPY options take.
	Columns []Ident
	Star    bool
}

// SourceExpr is an expression that the catalog stores. Parsing Text gives Expr again.
type SourceExpr struct {
	Expr Expr
	Text string
}
