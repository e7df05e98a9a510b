// Package plan is the typed tree that the planner makes and exec runs.
// A finished plan is immutable and may be shared by sessions.
package plan

import (
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// Expr is a typed scalar expression. Every coercion in it is explicit.
type Expr interface {
	Type() types.Type
}

// Column is both a column of some node's output and a reference to it: the pointer
// is its identity. A reference that the node's input lacks is to an outer row, that
// of an enclosing Subquery or the left side of a lateral Join.
type Column struct {
	Name string
	T    types.Type
}

// Const is a value known when planning, as a vector of one row.
type Const struct{ Value *types.Vector }

// Param is a value supplied with each execution: $n is Index n-1.
type Param struct {
	Index int
	T     types.Type
}

// Now is the time of the read, a timestamptz.
type Now struct{}

// Call applies an operator, cast or scalar function.
type Call struct {
	Fn   *fn.Signature
	Args []Expr
}

// Logic is AND or OR. An argument is evaluated only for rows that the earlier ones leave undecided.
type Logic struct {
	Or   bool
	Args []Expr
}

// Case evaluates each branch only for the rows that take it. Else is never nil.
type Case struct {
	Whens []When
	Else  Expr
}

// When is one branch of a Case.
type When struct{ Condition, Result Expr }

// Coalesce evaluates each argument only for the rows that are still NULL.
type Coalesce struct{ Args []Expr }

// Quantified is `Left op ANY (Array)` or, with All, `Left op ALL (Array)`. IN lists become this.
type Quantified struct {
	Op          *fn.Signature
	All         bool
	Left, Array Expr
}

// Let evaluates Value once for each row, and then Body, which reads it as Column. It stands
// where SQL names a volatile or large operand once and uses it often, as in CASE x WHEN.
type Let struct {
	Column      *Column
	Value, Body Expr
}

// SubqueryKind says how a subquery's rows become one value.
type SubqueryKind uint8

// The kinds of subquery. `x op ANY (SELECT ...)` is a Quantified over a SubqueryArray.
const (
	SubqueryScalar SubqueryKind = iota
	SubqueryExists
	SubqueryArray
)

// Subquery runs a plan once for each row, or once per execution if it has no outer reference.
type Subquery struct {
	Kind SubqueryKind
	Plan Node
	T    types.Type
}

func (e *Column) Type() types.Type   { return e.T }
func (e *Const) Type() types.Type    { return e.Value.Type }
func (e *Param) Type() types.Type    { return e.T }
func (*Now) Type() types.Type        { return types.TimestampTZ }
func (e *Call) Type() types.Type     { return e.Fn.Result }
func (*Logic) Type() types.Type      { return types.Bool }
func (e *Case) Type() types.Type     { return e.Else.Type() }
func (e *Coalesce) Type() types.Type { return e.Args[0].Type() }
func (*Quantified) Type() types.Type { return types.Bool }
func (e *Let) Type() types.Type      { return e.Body.Type() }
func (e *Subquery) Type() types.Type { return e.T }

// Types returns the type of each expression.
func Types[E Expr](exprs []E) []types.Type {
	list := make([]types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type()
	}
	return list
}
