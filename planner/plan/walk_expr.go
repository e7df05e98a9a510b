package plan

import (
	"bytes"
	"math"
	"slices"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// Operands returns the expressions directly inside e. The slice is read-only.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Call:
		return e.Args
	case *Logic:
		return e.Args
	case *Coalesce:
		return e.Args
	case *Quantified:
		return []Expr{e.Left, e.Array}
	case *Let:
		return []Expr{e.Value, e.Body}
	case *Case:
		operands := make([]Expr, 0, 2*len(e.Whens)+1)
		for _, when := range e.Whens {
			operands = append(operands, when.Condition, when.Result)
		}
		return append(operands, e.Else)
	}
	return nil
}

// MapOperands returns e with f applied to each of its Operands, or e itself if none changed.
func MapOperands(e Expr, f func(Expr) Expr) Expr {
	old := Operands(e)
	var operands []Expr
	for i, operand := range old {
		if mapped := f(operand); mapped != operand {
			if operands == nil {
				operands = slices.Clone(old)
			}
			operands[i] = mapped
		}
	}
	if operands == nil {
		return e
	}
	switch e := e.(type) {
	case *Call:
		return &Call{Fn: e.Fn, Args: operands}
	case *Logic:
		return &Logic{Or: e.Or, Args: operands}
	case *Coalesce:
		return &Coalesce{Args: operands}
	case *Quantified:
		return &Quantified{Op: e.Op, All: e.All, Left: operands[0], Array: operands[1]}
	case *Let:
		return &Let{Column: e.Column, Value: operands[0], Body: operands[1]}
	}
	whens := make([]When, len(operands)/2)
	for i := range whens {
		whens[i] = When{Condition: operands[2*i], Result: operands[2*i+1]}
	}
	return &Case{Whens: whens, Else: operands[len(operands)-1]}
}

// Walk visits e, and then its operands if visit returns true.
// It does not enter the plan of a Subquery, and a nil e is not visited.
func Walk(e Expr, visit func(Expr) bool) {
	if e != nil && visit(e) {
		for _, operand := range Operands(e) {
			Walk(operand, visit)
		}
	}
}

// Contains reports whether Walk would reach an expression that matches.
func Contains(e Expr, match func(Expr) bool) bool {
	found := false
	Walk(e, func(e Expr) bool {
		found = found || match(e)
		return !found
	})
	return found
}

// Rewrite returns e with parts replaced, copying only what changes. Where replace returns nil
// it descends. It enters neither a replacement nor the plan of a Subquery.
func Rewrite(e Expr, replace func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	if replaced := replace(e); replaced != nil {
		return replaced
	}
	return MapOperands(e, func(operand Expr) Expr { return Rewrite(operand, replace) })
}

// Equal reports whether two expressions are written alike. Subqueries are equal only if they share a plan.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	if a, ok := a.(*Let); ok {
		b, ok := b.(*Let)
		return ok && Equal(a.Value, b.Value) && Equal(a.Body, Rewrite(b.Body, func(e Expr) Expr {
			if e == b.Column {
				return a.Column
			}
			return nil
		}))
	}
	return sameRoot(a, b) && slices.EqualFunc(Operands(a), Operands(b), Equal)
}

// sameRoot compares two distinct expressions, leaving out their operands.
func sameRoot(a, b Expr) bool {
	switch a := a.(type) {
	case *Const:
		b, ok := b.(*Const)
		return ok && sameValue(a.Value, b.Value)
	case *Param:
		b, ok := b.(*Param)
		return ok && *a == *b
	case *Now:
		_, ok := b.(*Now)
		return ok
	case *Call:
		b, ok := b.(*Call)
		return ok && sameSignature(a.Fn, b.Fn)
	case *Logic:
		b, ok := b.(*Logic)
		return ok && a.Or == b.Or
	case *Case:
		_, ok := b.(*Case)
		return ok
	case *Coalesce:
		_, ok := b.(*Coalesce)
		return ok
	case *Quantified:
		b, ok := b.(*Quantified)
		return ok && a.All == b.All && sameSignature(a.Op, b.Op)
	case *Subquery:
		b, ok := b.(*Subquery)
		return ok && *a == *b
	}
	return false
}

func sameSignature(a, b *fn.Signature) bool {
	return a.Name == b.Name && a.UTC == b.UTC && a.Result == b.Result && slices.Equal(a.Args, b.Args)
}

// sameValue is stricter than SQL's equality: 1.0 and 1.00 print differently, as do 0 and -0.
func sameValue(a, b *types.Vector) bool {
	switch {
	case a.Type != b.Type || a.IsNull(0) != b.IsNull(0):
		return false
	case a.Type.Layout() == types.LayoutInt:
		return a.Ints[0] == b.Ints[0]
	case a.Type.Layout() == types.LayoutFloat:
		return math.Float64bits(a.Floats[0]) == math.Float64bits(b.Floats[0])
	}
	return bytes.Equal(a.Bytes(0), b.Bytes(0))
}

// Conjuncts splits a condition at its ANDs. A nil condition has none.
func Conjuncts(e Expr) []Expr {
	var conjuncts []Expr
	Walk(e, func(e Expr) bool {
		if logic, ok := e.(*Logic); ok && !logic.Or {
			return true
		}
		conjuncts = append(conjuncts, e)
		return false
	})
	return conjuncts
}

// IsVolatile reports whether e, or a subquery in it, calls a volatile function.
func IsVolatile(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		switch e := e.(type) {
		case *Call:
			return e.Fn.Volatility == fn.Volatile
		case *Subquery:
			return HasVolatile(e.Plan)
		}
		return false
	})
}
