package planner

import (
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// castExpr returns e as exactly the type to.
func castExpr(e plan.Expr, to types.Type, how fn.Coercion) (plan.Expr, error) {
	if e.Type() == to {
		return e, nil
	}
	cast, err := fn.ResolveCast(e.Type(), to, how)
	if err != nil {
		return nil, err
	}
	return &plan.Call{Fn: cast, Args: []plan.Expr{e}}, nil
}

func canCoerce(from, to types.Type, how fn.Coercion) bool {
	if from == to || from == types.Unknown {
		return true
	}
	_, err := fn.ResolveCast(from, to, how)
	return err == nil
}

// coerce returns e as exactly the type to, which an untyped literal or parameter takes as its own.
func (s *scope) coerce(e plan.Expr, to types.Type, how fn.Coercion) (plan.Expr, error) {
	if to.IsReference() && e.Type() == types.Unknown {
		return s.lookUp(e, to)
	}
	switch unsettled := e.(type) {
	case *parameter:
		e = s.settleParam(unsettled, to)
	case *literal:
		var err error
		if e, err = s.settleLiteral(unsettled, to, how); err != nil {
			return nil, err
		}
	}
	if from := e.Type().Base(); s.clause == asOfClause && to.Base() == types.TimestampTZ && (from == types.Date || from == types.Timestamp) {
		wallClock, err := castExpr(e, types.Timestamp, fn.Implicit)
		if err != nil {
			return nil, err
		}
		if e, err = s.callFunction("timezone", textConst(types.Text, "UTC"), wallClock); err != nil {
			return nil, err
		}
	}
	return castExpr(e, to, how)
}

// settle gives an expression that nothing coerces a type, which for an untyped one is text.
func (s *scope) settle(e plan.Expr) (plan.Expr, error) {
	if e.Type() == types.Unknown {
		return s.coerce(e, types.Text, fn.Implicit)
	}
	return s.coerce(e, e.Type(), fn.Implicit)
}

// coerceArg fits an argument to a signature, which has no use for a cast that only drops a modifier.
func (s *scope) coerceArg(e plan.Expr, to types.Type) (plan.Expr, error) {
	if to == types.Unknown || to == e.Type().Base() {
		return s.settle(e)
	}
	return s.coerce(e, to, fn.Implicit)
}

func (s *scope) coerceArgs(args []plan.Expr, to []types.Type) ([]plan.Expr, error) {
	coerced := make([]plan.Expr, len(args))
	for i, arg := range args {
		var err error
		if coerced[i], err = s.coerceArg(arg, to[i]); err != nil {
			return nil, err
		}
	}
	return coerced, nil
}

// apply calls a resolved function.
func (s *scope) apply(f *fn.Signature, args []plan.Expr) (plan.Expr, error) {
	if f.Name == fn.CastName {
		return s.coerce(args[0], f.Result, fn.Explicit)
	}
	args, err := s.coerceArgs(args, f.Args)
	if err != nil {
		return nil, err
	}
	return &plan.Call{Fn: f, Args: args}, nil
}

func (s *scope) callFunction(name string, args ...plan.Expr) (plan.Expr, error) {
	f, err := fn.Resolve(name, plan.Types(args))
	if err != nil {
		return nil, err
	}
	return s.apply(f, args)
}

func (s *scope) callOperator(symbol string, args ...plan.Expr) (plan.Expr, error) {
	f, err := fn.ResolveOperator(symbol, plan.Types(args))
	if err != nil {
		return nil, err
	}
	return s.apply(f, args)
}

// commonType is fn.CommonType, with an error that points at the first expression that does not fit.
func commonType(construct string, exprs []plan.Expr, nodeAt func(i int) ast.Node) (types.Type, error) {
	list := plan.Types(exprs)
	common, err := fn.CommonType(construct, list)
	if err == nil {
		return common, nil
	}
	fits, fails := 1, len(list)
	for fits+1 < fails {
		middle := (fits + fails) / 2
		if _, err := fn.CommonType(construct, list[:middle]); err == nil {
			fits = middle
		} else {
			fails = middle
		}
	}
	return common, located(err, nodeAt(fails-1))
}

// unify coerces the branches of a construct, in place, to their common type.
func (s *scope) unify(construct string, exprs []plan.Expr, nodes []ast.Expr) error {
	common, err := commonType(construct, exprs, func(i int) ast.Node { return startOf(nodes[i]) })
	for i := 0; i < len(exprs) && err == nil; i++ {
		exprs[i], err = s.coerce(exprs[i], common, fn.Implicit)
	}
	return err
}

// bindAs binds the argument of a construct that takes one type, such as WHERE or LIMIT.
func (s *scope) bindAs(construct string, node ast.Expr, to types.Type) (plan.Expr, error) {
	e, err := s.bindExpr(node)
	if err != nil {
		return nil, err
	}
	if !canCoerce(e.Type(), to, fn.Assignment) {
		return nil, errorAt(startOf(node), types.DatatypeMismatch,
			"argument of %s must be type %s, not type %s", construct, to, e.Type().Base())
	}
	return s.coerce(e, to, fn.Assignment)
}

// bindConditions returns the conjuncts of a condition, which may be absent.
func (s *scope) bindConditions(construct string, node ast.Expr) ([]plan.Expr, error) {
	if node == nil {
		return nil, nil
	}
	condition, err := s.bindAs(construct, node, types.Bool)
	return plan.Conjuncts(condition), err
}

// bindSettled binds an expression that nothing will coerce.
func (s *scope) bindSettled(node ast.Expr) (plan.Expr, error) {
	e, err := s.bindExpr(node)
	if err != nil {
		return nil, err
	}
	return s.settle(e)
}
