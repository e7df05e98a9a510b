package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// bindExpr types an expression. The result must pass through coerce or settle on its way into a plan.
func (s *scope) bindExpr(node ast.Expr) (plan.Expr, error) {
	if s.depth > 0 {
		if err := s.charge(1); err != nil {
			return nil, err
		}
	}
	e, err := s.bindByKind(node)
	if err != nil {
		return nil, located(err, node)
	}
	return e, nil
}

func (s *scope) bindByKind(node ast.Expr) (plan.Expr, error) {
	switch node := node.(type) {
	case *ast.Literal:
		return s.bindLiteral(node), nil
	case *ast.Param:
		return s.bindParam(node)
	case *ast.ColumnRef:
		return s.bindColumn(node)
	case *ast.Operator:
		return s.bindOperator(node)
	case *ast.And:
		return s.bindLogic("AND", node.Args)
	case *ast.Or:
		return s.bindLogic("OR", node.Args)
	case *ast.Between:
		return s.bindBetween(node)
	case *ast.In:
		return s.bindIn(node)
	case *ast.Quantified:
		return s.bindQuantified(node)
	case *ast.Subquery:
		return s.bindSubquery(node)
	case *ast.Case:
		return s.bindCase(node)
	case *ast.Cast:
		return s.bindCast(node)
	case *ast.Collate:
		return s.bindCollate(node)
	case *ast.Array:
		return s.bindArray(node, types.Unknown)
	case *ast.Subscript:
		return s.bindSubscript(node)
	case *ast.Call:
		return s.bindCall(node)
	case *ast.Default:
		return nil, types.Errorf(types.SyntaxError, "DEFAULT is not allowed in this context")
	case *ast.NamedArg:
		return nil, types.Unsupported("a named argument of this function")
	case *ast.Field:
		return s.bindField(node)
	}
	return nil, types.Unsupported("a whole row as a value")
}

func (s *scope) bindExprs(nodes []ast.Expr) ([]plan.Expr, error) {
	exprs := make([]plan.Expr, len(nodes))
	for i, node := range nodes {
		var err error
		if exprs[i], err = s.bindExpr(node); err != nil {
			return nil, err
		}
	}
	return exprs, nil
}

func (s *scope) bindLogic(name string, nodes []ast.Expr) (plan.Expr, error) {
	args := make([]plan.Expr, len(nodes))
	for i, node := range nodes {
		var err error
		if args[i], err = s.bindAs(name, node, types.Bool); err != nil {
			return nil, err
		}
	}
	return logic(name == "OR", args), nil
}

// inConditional returns the scope inside a construct that may skip its arguments.
func (s *scope) inConditional(construct string) *scope {
	inner := *s
	inner.conditional = construct
	return &inner
}

func (s *scope) bindCase(node *ast.Case) (plan.Expr, error) {
	s = s.inConditional("CASE")
	if node.Operand == nil {
		return s.bindWhens(node, func(condition ast.Expr) (plan.Expr, error) {
			return s.bindAs("CASE/WHEN", condition, types.Bool)
		})
	}
	operand, err := s.bindSettled(node.Operand)
	if err != nil {
		return nil, err
	}
	return reuse([]plan.Expr{operand}, func(operand []plan.Expr) (plan.Expr, error) {
		return s.bindWhens(node, func(candidate ast.Expr) (plan.Expr, error) {
			value, err := s.bindExpr(candidate)
			if err != nil {
				return nil, err
			}
			equal, err := s.callOperator("=", operand[0], value)
			return equal, located(err, candidate)
		})
	})
}

func (s *scope) bindWhens(node *ast.Case, bindCondition func(ast.Expr) (plan.Expr, error)) (plan.Expr, error) {
	// ELSE comes first, as it has the first say in the type of the result.
	whens := make([]plan.When, len(node.Whens))
	results, nodes := make([]plan.Expr, len(whens)+1), make([]ast.Expr, len(whens)+1)
	var err error
	for i, when := range node.Whens {
		if whens[i].Condition, err = bindCondition(when.Condition); err != nil {
			return nil, err
		}
		nodes[i+1] = when.Result
		if results[i+1], err = s.bindExpr(when.Result); err != nil {
			return nil, err
		}
	}
	if nodes[0] = node.Else; node.Else == nil {
		nodes[0] = &ast.Literal{At: node.At, Kind: ast.Null}
	}
	if results[0], err = s.bindExpr(nodes[0]); err != nil {
		return nil, err
	}
	if err := s.unify("CASE", results, nodes); err != nil {
		return nil, err
	}
	for i := range whens {
		whens[i].Result = results[i+1]
	}
	return &plan.Case{Whens: whens, Else: results[0]}, nil
}

func (s *scope) bindCast(node *ast.Cast) (plan.Expr, error) {
	to, err := ResolveType(node.Type)
	if err != nil {
		return nil, err
	}
	var e plan.Expr
	if array, ok := node.Expr.(*ast.Array); ok && to.Array {
		e, err = s.bindArray(array, to.Elem())
	} else {
		e, err = s.bindExpr(node.Expr)
	}
	if err != nil {
		return nil, err
	}
	return s.coerce(e, to, fn.Explicit)
}

// byteCollations are the collations that sort as all text does here.
var byteCollations = []string{"default", "C", "POSIX", "ucs_basic", "pg_c_utf8"}

func (s *scope) bindCollate(node *ast.Collate) (plan.Expr, error) {
	e, err := s.bindExpr(node.Expr)
	if err != nil {
		return nil, err
	}
	if kind := e.Type().Kind; kind != types.KindText && kind != types.KindVarchar && kind != types.KindName && kind != types.KindUnknown {
		return nil, types.Errorf(types.DatatypeMismatch, "collations are not supported by type %s", e.Type().Base())
	}
	if !slices.Contains(byteCollations, node.Collation) {
		return nil, types.Unsupported(`collation "` + node.Collation + `"`).WithHint(`Text sorts by bytes, as under COLLATE "C".`)
	}
	return e, nil
}
