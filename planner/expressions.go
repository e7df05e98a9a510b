package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// columnSet is a set of columns.
type columnSet map[*plan.Column]bool

func newColumnSet(columns ...*plan.Column) columnSet {
	set := make(columnSet, len(columns))
	set.add(columns...)
	return set
}

func (s columnSet) add(columns ...*plan.Column) {
	for _, column := range columns {
		s[column] = true
	}
}

func (s columnSet) hasAny(columns []*plan.Column) bool {
	return slices.ContainsFunc(columns, func(column *plan.Column) bool { return s[column] })
}

// readBy reports whether e reads any column of the set.
func (s columnSet) readBy(e plan.Expr) bool { return s.hasAny(plan.ColumnsOf(e)) }

// columnExprs returns the columns as expressions.
func columnExprs(columns []*plan.Column) []plan.Expr {
	exprs := make([]plan.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column
	}
	return exprs
}

// copyColumns returns new columns with the same names and types.
func copyColumns(columns []*plan.Column) []*plan.Column {
	copies := make([]*plan.Column, len(columns))
	for i, column := range columns {
		copies[i] = &plan.Column{Name: column.Name, T: column.T}
	}
	return copies
}

// selectColumns returns a node that yields the given columns of n, in that order.
func selectColumns(n plan.Node, columns []*plan.Column) plan.Node {
	if slices.Equal(n.Output(), columns) {
		return n
	}
	return &plan.Project{Input: n, Columns: slices.Clone(columns), Exprs: columnExprs(columns)}
}

// filtered returns n under the conditions, if there are any.
func filtered(n plan.Node, conditions []plan.Expr) plan.Node {
	if len(conditions) == 0 {
		return n
	}
	return &plan.Filter{Input: n, Conditions: conditions}
}

// partition splits a list in two, keeping its order.
func partition[T any](items []T, test func(T) bool) (passed, failed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return passed, failed
}

func nullConst(t types.Type) *plan.Const {
	v := types.NewVector(t)
	v.AppendNull()
	return &plan.Const{Value: v}
}

func intConst(t types.Type, x int64) *plan.Const {
	v := types.NewVector(t)
	v.AppendInt(x)
	return &plan.Const{Value: v}
}

func boolConst(x bool) *plan.Const {
	v := types.NewVector(types.Bool)
	v.AppendBool(x)
	return &plan.Const{Value: v}
}

func textConst(t types.Type, text string) *plan.Const {
	v := types.NewVector(t)
	v.AppendString(text)
	return &plan.Const{Value: v}
}

func isConstExpr(e plan.Expr) bool {
	_, ok := e.(*plan.Const)
	return ok
}

func isNullConst(e plan.Expr) bool {
	c, ok := e.(*plan.Const)
	return ok && c.Value.IsNull(0)
}

// isBoolConst reports whether a boolean expression is the constant x.
func isBoolConst(e plan.Expr, x bool) bool {
	c, ok := e.(*plan.Const)
	return ok && c.Type() == types.Bool && !c.Value.IsNull(0) && (c.Value.Ints[0] != 0) == x
}

// isAtom reports whether e costs nothing to evaluate again.
func isAtom(e plan.Expr) bool {
	switch e.(type) {
	case *plan.Column, *plan.Const, *plan.Param, *plan.Now:
		return true
	}
	return false
}

func exprSize(e plan.Expr) int {
	size := 0
	plan.Walk(e, func(plan.Expr) bool {
		size++
		return true
	})
	return size
}

// isRepeatable reports whether e may stand in a plan twice: it has no volatile call and no subquery.
func isRepeatable(e plan.Expr) bool {
	return !plan.Contains(e, func(e plan.Expr) bool {
		switch e := e.(type) {
		case *plan.Call:
			return e.Fn.Volatility == fn.Volatile
		case *plan.Subquery:
			return true
		}
		return false
	})
}

// callNamed returns e if it calls the function or operator with that many arguments.
func callNamed(e plan.Expr, name string, args int) (*plan.Call, bool) {
	call, ok := e.(*plan.Call)
	return call, ok && call.Fn.Name == name && len(call.Args) == args
}

// substitution maps the columns that a node computes to the expressions that compute them.
type substitution map[*plan.Column]plan.Expr

// maxSubstitutedSize stops nested projections from doubling an expression at each level.
const maxSubstitutedSize = 256

func newSubstitution(columns []*plan.Column, exprs []plan.Expr) substitution {
	s := make(substitution, len(columns))
	for i, column := range columns {
		if exprs[i] != column {
			s[column] = exprs[i]
		}
	}
	return s
}

// apply returns e with the columns replaced. It does not reach into subqueries.
func (s substitution) apply(e plan.Expr) plan.Expr {
	return plan.Rewrite(e, func(e plan.Expr) plan.Expr {
		if column, ok := e.(*plan.Column); ok {
			return s[column]
		}
		return nil
	})
}

func (s substitution) applyToAll(exprs []plan.Expr) []plan.Expr {
	applied := make([]plan.Expr, len(exprs))
	for i, e := range exprs {
		applied[i] = s.apply(e)
	}
	return applied
}

// reaches reports whether apply finds every use in e: no subquery in e reads a replaced column.
func (s substitution) reaches(e plan.Expr) bool {
	return !plan.Contains(e, func(e plan.Expr) bool {
		_, ok := e.(*plan.Subquery)
		return ok && slices.ContainsFunc(plan.ColumnsOf(e), func(column *plan.Column) bool { return s[column] != nil })
	})
}

// canCopyInto reports whether the expressions that e reads may be evaluated a second time, inside e.
func (s substitution) canCopyInto(e plan.Expr) bool {
	size, grows := 0, false
	return s.reaches(e) && !plan.Contains(e, func(e plan.Expr) bool {
		size++
		if column, ok := e.(*plan.Column); ok && s[column] != nil && !isAtom(s[column]) {
			size, grows = size+exprSize(s[column]), true
			if !isRepeatable(s[column]) {
				return true
			}
		}
		return grows && size > maxSubstitutedSize
	})
}
