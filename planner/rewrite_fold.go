package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
)

// foldConstants evaluates what depends on no row, parameter or clock.
func foldConstants(ctx *Context, root plan.Node) {
	plan.WalkNodes(root, func(n plan.Node) {
		for _, slot := range plan.ExprSlots(n) {
			*slot = Fold(ctx, *slot)
		}
		if aggregate, ok := n.(*plan.Aggregate); ok {
			for _, call := range aggregate.Calls {
				call.Filter = splitConditions(call.Filter)
			}
		}
	})
}

// splitConditions returns the conjuncts of the conditions, less those that always hold.
func splitConditions(conditions []plan.Expr) []plan.Expr {
	var conjuncts []plan.Expr
	for _, condition := range conditions {
		conjuncts = append(conjuncts, plan.Conjuncts(condition)...)
	}
	return slices.DeleteFunc(conjuncts, func(e plan.Expr) bool { return isBoolConst(e, true) })
}

// Fold returns e with its constant parts evaluated. A part that fails is
// left as it is, and raises its error only if a row comes to evaluate it.
func Fold(ctx *Context, e plan.Expr) plan.Expr {
	if isAtom(e) {
		return e
	}
	switch e := plan.MapOperands(e, func(operand plan.Expr) plan.Expr { return Fold(ctx, operand) }).(type) {
	case *plan.Call:
		if e.Fn.Strict && slices.ContainsFunc(e.Args, isNullConst) {
			return nullConst(e.Type())
		}
		if e.Fn.Volatility == fn.Volatile {
			return e
		}
		return evaluateIfConstant(ctx, e)
	case *plan.Quantified:
		return evaluateIfConstant(ctx, e)
	case *plan.Logic:
		return foldLogic(e)
	case *plan.Case:
		return foldCase(e)
	case *plan.Coalesce:
		return foldCoalesce(e)
	case *plan.Let:
		if s := (substitution{e.Column: e.Value}); isAtom(e.Value) && s.reaches(e.Body) {
			return Fold(ctx, s.apply(e.Body))
		}
		return e
	default:
		return e
	}
}

func evaluateIfConstant(ctx *Context, e plan.Expr) plan.Expr {
	if ctx.Evaluate == nil || slices.ContainsFunc(plan.Operands(e), func(e plan.Expr) bool { return !isConstExpr(e) }) {
		return e
	}
	value, err := ctx.Evaluate(e)
	if err != nil {
		return e
	}
	value = value.Clone()
	value.Type = e.Type()
	return &plan.Const{Value: value}
}

func foldLogic(e *plan.Logic) plan.Expr {
	var args []plan.Expr
	for _, arg := range e.Args {
		nested, isLogic := arg.(*plan.Logic)
		switch {
		case isBoolConst(arg, e.Or):
			return arg
		case isLogic && nested.Or == e.Or:
			args = append(args, nested.Args...)
		case !isBoolConst(arg, !e.Or):
			args = append(args, arg)
		}
	}
	return logic(e.Or, args)
}

// logic joins any number of conditions by AND or OR.
func logic(or bool, args []plan.Expr) plan.Expr {
	switch len(args) {
	case 0:
		return boolConst(!or)
	case 1:
		return args[0]
	}
	return &plan.Logic{Or: or, Args: args}
}

func foldCase(e *plan.Case) plan.Expr {
	folded := &plan.Case{Else: e.Else}
	for _, when := range e.Whens {
		if isBoolConst(when.Condition, true) {
			folded.Else = when.Result
			break
		}
		if !isConstExpr(when.Condition) {
			folded.Whens = append(folded.Whens, when)
		}
	}
	if len(folded.Whens) == 0 {
		return folded.Else
	}
	return folded
}

func foldCoalesce(e *plan.Coalesce) plan.Expr {
	args := slices.DeleteFunc(slices.Clone(e.Args), isNullConst)
	if last := slices.IndexFunc(args, isConstExpr); last >= 0 {
		args = args[:last+1]
	}
	switch len(args) {
	case 0:
		return e.Args[0]
	case 1:
		return args[0]
	}
	return &plan.Coalesce{Args: args}
}
