package ast

// Expr is a value expression.
type Expr interface {
	Node
	expr()
}

// LiteralKind is the type that a literal has before any cast.
type LiteralKind uint8

// The kinds of literal. A number has the narrowest of the three kinds that holds it.
const (
	Null LiteralKind = iota
	Bool
	String
	Int4
	Int8
	Numeric
)

// Literal is a constant.
type Literal struct {
	At
	Kind LiteralKind
	// Negated says that Text is the negation of the literal that Ordinal names.
	Negated bool
	// Text is a string's decoded value, "true" or "false", or a number in decimal with its
	// sign and no underscores.
	Text string
	// Ordinal is the index in sql.Fingerprint's Literals, counted over the whole text.
	// It is -1 for NULL, booleans and literals that the parser made up. Texts with equal
	// fingerprint keys give the same Kind here.
	Ordinal int
}

// Param is $Number, counted from 1.
type Param struct {
	At
	Number int
}

// ColumnRef is a column, or a whole row where Name turns out to be a relation's.
type ColumnRef struct {
	At
	Schema, Table, Name string
}

// Star is * or Table.*.
type Star struct {
	At
	Schema, Table string
}

// Default is the word DEFAULT. It appears only as a whole cell of an INSERT's VALUES or as
// the whole value of an Assignment.
type Default struct{ At }

// Operator applies an operator to one or two arguments. Name is what fn.ResolveOperator takes:
// a symbol, "NOT", "IS NULL", "IS NOT TRUE", "IS DISTINCT FROM" and so on. LIKE, ILIKE and
// SIMILAR TO have become their symbols, and x IS UNKNOWN has become (NOT x) IS NULL.
type Operator struct {
	At
	Name string
	Args []Expr
}

// And is a conjunction of two or more terms.
type And struct {
	At
	Args []Expr
}

// Or is a disjunction of two or more terms.
type Or struct {
	At
	Args []Expr
}

// Between is Expr [NOT] BETWEEN [SYMMETRIC] Low AND High.
type Between struct {
	At
	Expr, Low, High Expr
	Not, Symmetric  bool
}

// In is Expr [NOT] IN (List).
type In struct {
	At
	Expr Expr
	List []Expr
	Not  bool
}

// Quantified is Left Operator ANY (Array), or ALL.
type Quantified struct {
	At
	Operator    string
	All         bool
	Left, Array Expr
}

// SubqueryKind says how a subquery's rows become a value.
type SubqueryKind uint8

// The kinds of subquery.
const (
	ScalarSubquery SubqueryKind = iota
	ExistsSubquery
	ArraySubquery
	AnySubquery
	AllSubquery
)

// Subquery is a query in an expression. x IN (query) is = ANY, and NOT IN is NOT around that.
type Subquery struct {
	At
	Kind SubqueryKind
	// Left, which may be a Row, and Operator are set for ANY and ALL.
	Left     Expr
	Operator string
	Query    *Query
}

// Case is a CASE expression. Operand and Else may be nil.
type Case struct {
	At
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one arm of a Case.
type When struct{ Condition, Result Expr }

// Cast is x::type, CAST(x AS type) or type 'literal'.
type Cast struct {
	At
	Expr Expr
	Type TypeName
}

// Collate is Expr COLLATE Collation, less any schema.
type Collate struct {
	At
	Expr      Expr
	Collation string
}

// Row is (a, b) or ROW(...).
type Row struct {
	At
	Fields []Expr
}

// Array is ARRAY[...], which may be empty.
type Array struct {
	At
	Elements []Expr
}

// Subscript is Expr[Index] or, where Slice is set, Expr[Index:Upper] with either bound nil
// if it was left out. Several subscripts nest, the first innermost.
type Subscript struct {
	At
	Expr         Expr
	Index, Upper Expr
	Slice        bool
}

// Field is (Expr).Name, or (Expr).* where Name is empty.
type Field struct {
	At
	Expr Expr
	Name string
}

// NamedArg is the argument Name => Value of a Call.
type NamedArg struct {
	At
	Name  string
	Value Expr
}

// Call is a call of a function, an aggregate or a window function. COALESCE, NULLIF, GREATEST
// and LEAST are calls, and so are current_timestamp, current_user and their kin, with no
// arguments; current_timestamp(3) is a Cast around one.
type Call struct {
	At
	// Schema is empty for pg_catalog.
	Schema, Name string
	Args         []Expr
	// Star is f(*).
	Star, Distinct bool
	// OrderBy was written after the arguments or, if WithinGroup is set, in WITHIN GROUP (...).
	OrderBy     []SortKey
	WithinGroup bool
	Filter      Expr
	Over        *Window
	// OverLast is the length in OVER LAST.
	OverLast Expr
}

func (*Literal) expr()    {}
func (*Param) expr()      {}
func (*ColumnRef) expr()  {}
func (*Star) expr()       {}
func (*Default) expr()    {}
func (*Operator) expr()   {}
func (*And) expr()        {}
func (*Or) expr()         {}
func (*Between) expr()    {}
func (*In) expr()         {}
func (*Quantified) expr() {}
func (*Subquery) expr()   {}
func (*Case) expr()       {}
func (*Cast) expr()       {}
func (*Collate) expr()    {}
func (*Row) expr()        {}
func (*Array) expr()      {}
func (*Subscript) expr()  {}
func (*Field) expr()      {}
func (*NamedArg) expr()   {}
func (*Call) expr()       {}
