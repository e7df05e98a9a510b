package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func (s *scope) bindCall(node *ast.Call) (plan.Expr, error) {
	switch {
	case node.Schema != "":
	case node.Over != nil && (fn.IsAggregate(node.Name) || isWindowFunction(node.Name)):
		return s.bindWindowCall(node)
	case fn.IsAggregate(node.Name):
		return s.bindAggregate(node)
	case isWindowFunction(node.Name):
		return nil, types.Errorf(types.WrongObjectType, "window function %s requires an OVER clause", node.Name)
	}
	e, err := s.bindFunction(node)
	if call, ok := e.(*plan.Call); ok && err == nil && call.Fn.ReturnsSet {
		return s.addSetCall(call)
	}
	return e, err
}

// bindFunction binds a call of a scalar or set-returning function.
func (s *scope) bindFunction(node *ast.Call) (plan.Expr, error) {
	if node.Name == "coalesce" {
		s = s.inConditional("COALESCE")
	}
	written, err := positionalArgs(node)
	if err != nil {
		return nil, err
	}
	args, err := s.bindExprs(written)
	if err != nil {
		return nil, err
	}
	var e plan.Expr
	switch {
	case node.Schema != "" && !isUserSchema(node.Schema) && !slices.Contains(systemSchemas, node.Schema):
		return nil, types.Errorf(types.InvalidSchemaName, "schema %q does not exist", node.Schema)
	case node.Schema != "":
		e, err = s.callFunction(node.Schema+"."+node.Name, args...)
	case node.Name == "coalesce" && len(args) > 0:
		e, err = &plan.Coalesce{Args: args}, s.unify("COALESCE", args, node.Args)
	case node.Name == "age" && len(args) == 1:
		e, err = s.bindAge(args[0])
	case len(args) == 0 && clockTypes[node.Name] != types.Unknown:
		e, err = s.readClock(clockTypes[node.Name])
	default:
		e, err = s.callFunction(node.Name, args...)
	}
	if err != nil {
		return nil, err
	}
	return e, checkPlainCall(node)
}

// checkPlainCall refuses the syntax that only aggregates and window functions have.
func checkPlainCall(node *ast.Call) error {
	var written string
	switch {
	case node.Star:
		written = node.Name + "(*)"
	case node.Distinct:
		written = "DISTINCT"
	case node.WithinGroup:
		written = "WITHIN GROUP"
	case len(node.OrderBy) > 0:
		written = "ORDER BY"
	case node.Filter != nil:
		written = "FILTER"
	case node.OverLast != nil:
		written = "OVER LAST"
	case node.Over != nil && !isWindowFunction(node.Name):
		return types.Errorf(types.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function", node.Name)
	default:
		return nil
	}
	return types.Errorf(types.WrongObjectType, "%s specified, but %s is not an aggregate function", written, node.Name)
}

// clockTypes lists the functions that give the time of the read.
var clockTypes = map[string]types.Type{
	"now": types.TimestampTZ, "current_timestamp": types.TimestampTZ,
	"statement_timestamp": types.TimestampTZ, "transaction_timestamp": types.TimestampTZ,
	"localtimestamp": types.Timestamp, "current_date": types.Date,
}

func (s *scope) readClock(as types.Type) (plan.Expr, error) {
	now, err := s.now()
	if err != nil {
		return nil, err
	}
	return castExpr(now, as, fn.Explicit)
}

// bindAge binds age(x), which counts from the last midnight.
func (s *scope) bindAge(since plan.Expr) (plan.Expr, error) {
	today, err := s.readClock(types.Date)
	if err != nil {
		return nil, err
	}
	return s.callFunction("age", today, since)
}

// setCall is a set-returning call in a select list. Calls of one depth run in step, after those in their arguments.
type setCall struct {
	call   *plan.Call
	result *plan.Column
	depth  int
}

func (s *scope) addSetCall(call *plan.Call) (plan.Expr, error) {
	const hint = "You might be able to move the set-returning function into a LATERAL FROM item."
	switch {
	case s.clause == functionClause:
		return nil, types.Errorf(types.FeatureNotSupported, "set-returning functions must appear at top level of FROM")
	case !s.rules().sets:
		return nil, types.Errorf(types.FeatureNotSupported, "set-returning functions are not allowed in %s", s.rules().name)
	case s.inAggregate:
		return nil, types.Errorf(types.FeatureNotSupported, "aggregate function calls cannot contain set-returning function calls").WithHint(hint)
	case s.inWindow:
		return nil, types.Errorf(types.FeatureNotSupported, "window function calls cannot contain set-returning function calls").WithHint(hint)
	case s.conditional != "":
		return nil, types.Errorf(types.FeatureNotSupported, "set-returning functions are not allowed in %s", s.conditional).WithHint(hint)
	case len(s.level.sets) == types.MaxColumns:
		return nil, errTooManyTargets()
	}
	added := setCall{call: call, result: &plan.Column{Name: call.Fn.Name, T: call.Type()}}
	reads := newColumnSet(plan.ColumnsOf(call)...)
	for _, earlier := range s.level.sets {
		if plan.Equal(earlier.call, call) && isRepeatable(call) {
			return earlier.result, nil
		}
		if reads[earlier.result] {
			added.depth = max(added.depth, earlier.depth+1)
		}
	}
	s.level.sets = append(s.level.sets, added)
	return added.result, nil
}

// expandSets runs the calls over the rows of input.
func expandSets(input plan.Node, sets []setCall) plan.Node {
	for depth := 0; len(sets) > 0; depth++ {
		var now []setCall
		now, sets = partition(sets, func(set setCall) bool { return set.depth == depth })
		expand := &plan.Expand{Input: input}
		for _, set := range now {
			expand.Columns, expand.Calls = append(expand.Columns, set.result), append(expand.Calls, set.call)
			input = expand
		}
	}
	return input
}
