package planner

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// bindAggregate adds a call to the aggregates of the level that it belongs to, and returns its result.
func (s *scope) bindAggregate(node *ast.Call) (plan.Expr, error) {
	inner := *s
	inner.inAggregate = true
	firstUse := len(s.uses)
	call, err := inner.bindAggregateCall(node)
	if err != nil {
		return nil, err
	}
	owner := s.innermostOwner(s.uses[firstUse:])
	switch {
	case !owner.rules().aggregates:
		return nil, types.Errorf(types.GroupingError, "aggregate functions are not allowed in %s", owner.rules().name)
	case owner.inAggregate:
		return nil, types.Errorf(types.GroupingError, "aggregate function calls cannot be nested")
	}
	if err := owner.checkOptions(node, call); err != nil {
		return nil, err
	}
	if node.OverLast != nil {
		inWindow, err := owner.bindOverLast(node.OverLast)
		if err != nil {
			return nil, err
		}
		call.Filter = append(plan.Conjuncts(inWindow), call.Filter...)
	}
	if call.Fn.NeedsEventTime && len(call.OrderBy) == 0 {
		if _, err := owner.level.eventsFor(node.Name); err != nil {
			return nil, err.WithHint("Read one stream, or give the order in the call, as in last(x ORDER BY ts).")
		}
	}
	level := owner.level
	if i := slices.IndexFunc(level.aggregates, func(other *plan.AggregateCall) bool { return sameAggregate(call, other) }); i >= 0 {
		return level.aggregates[i].Result, nil
	}
	if len(level.aggregates) == types.MaxCalls {
		return nil, types.Errorf(types.StatementTooComplex, "a query can have at most %d aggregates", types.MaxCalls)
	}
	level.aggregates = append(level.aggregates, call)
	level.noteCall(call.Result, node, "aggregate")
	return call.Result, nil
}

// innermostOwner returns the place in the nearest level whose columns were used, or s if none were.
func (s *scope) innermostOwner(uses []columnUse) *scope {
	for owner := s; owner != nil; owner = owner.outer {
		if slices.ContainsFunc(uses, func(use columnUse) bool { return use.owner.level == owner.level }) {
			return owner
		}
	}
	return s
}

// orderedSetAggregates are the aggregates that take WITHIN GROUP.
var orderedSetAggregates = []string{"percentile_cont", "percentile_disc", "mode"}

// bindAggregateCall binds what aggregates and aggregates over a frame have in common.
func (s *scope) bindAggregateCall(node *ast.Call) (*plan.AggregateCall, error) {
	nodes, orderBy := node.Args, node.OrderBy
	if node.WithinGroup {
		if !slices.Contains(orderedSetAggregates, node.Name) {
			return nil, types.Errorf(types.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", node.Name)
		}
		if len(orderBy) != 1 {
			return nil, types.Errorf(types.UndefinedFunction, "%s takes one expression in WITHIN GROUP", node.Name)
		}
		nodes, orderBy = append([]ast.Expr{orderBy[0].Expr}, nodes...), nil
	}
	f, args, err := s.resolveAggregate(node, nodes)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 && !node.Star {
		return nil, types.Errorf(types.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", node.Name)
	}
	if args, err = s.coerceArgs(args, slices.Concat(f.Args, f.Options)); err != nil {
		return nil, err
	}
	call := &plan.AggregateCall{
		Result: &plan.Column{Name: node.Name, T: f.Result},
		Fn:     f, Args: slices.Clip(args[:len(f.Args)]), Options: args[len(f.Args):],
	}
	if node.WithinGroup && node.OrderBy[0].Descending {
		if err := s.mirrorFraction(call); err != nil {
			return nil, err
		}
	}
	if call.Filter, err = s.in(filterClause).bindConditions("FILTER", node.Filter); err != nil {
		return nil, err
	}
	return call, s.orderAggregate(call, orderBy, node.Distinct)
}

// resolveAggregate binds a call's arguments and picks its function. Those of count(DISTINCT (a, b)) are a and b.
func (s *scope) resolveAggregate(node *ast.Call, nodes []ast.Expr) (f *fn.Aggregate, args []plan.Expr, err error) {
	if node.Name == "count" && node.Distinct && len(nodes) == 1 {
		if row, ok := nodes[0].(*ast.Row); ok && len(row.Fields) > 1 {
			args = make([]plan.Expr, len(row.Fields))
			for i, written := range row.Fields {
				if args[i], err = s.bindSettled(written); err != nil {
					return nil, nil, err
				}
			}
			f, err = fn.CountDistinctRows(plan.Types(args))
			return f, args, err
		}
	}
	if args, err = s.bindExprs(nodes); err == nil {
		f, err = fn.ResolveAggregate(node.Name, plan.Types(args), node.Distinct)
	}
	return f, args, err
}

// orderAggregate binds the ORDER BY among a call's arguments.
func (s *scope) orderAggregate(call *plan.AggregateCall, nodes []ast.SortKey, distinct bool) (err error) {
	if len(nodes) == 0 {
		return nil
	}
	if call.Fn.Name == "decayed_sum" {
		return unsupportedAt(nodes[0].Expr, "ORDER BY in decayed_sum")
	}
	if call.OrderBy, err = s.bindSortKeys(nodes); err != nil {
		return err
	}
	for i, key := range call.OrderBy {
		isArg := func(arg plan.Expr) bool { return plan.Equal(arg, key.Expr) || plan.Equal(uncast(arg), key.Expr) }
		if distinct && !slices.ContainsFunc(call.Args, isArg) {
			return errorAt(startOf(nodes[i].Expr), types.InvalidColumnReference,
				"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
		}
	}
	// array_agg(DISTINCT x) and its kin sort by value, unless they are given another order.
	collects := strings.HasSuffix(call.Fn.Name, "_agg")
	if distinct && collects && sameOrder(call.OrderBy, []plan.SortKey{{Expr: call.Args[0]}}) {
		call.OrderBy = nil
	} else if collects {
		call.Fn.UsesOrder = true
	}
	return nil
}

// uncast returns e as it was before it was fitted to a function.
func uncast(e plan.Expr) plan.Expr {
	if cast, ok := callNamed(e, fn.AssignName, 1); ok {
		return cast.Args[0]
	}
	return e
}

// mirrorFraction restates a percentile of descending values as one of ascending values.
func (s *scope) mirrorFraction(call *plan.AggregateCall) (err error) {
	if call.Fn.Name != "percentile_cont" || len(call.Options) != 1 || call.Options[0].Type().Array {
		return types.Unsupported("DESC in this WITHIN GROUP")
	}
	call.Options[0], err = s.callOperator("-", intConst(types.Int4, 1), call.Options[0])
	return err
}

// checkOptions refuses a quantile, a k or the like that could differ from row to row.
func (s *scope) checkOptions(node *ast.Call, call *plan.AggregateCall) error {
	for i, option := range call.Options {
		if s.dependsOnRow(option) {
			written := node.Args[len(node.Args)-len(call.Options)+i]
			return errorAt(startOf(written), types.FeatureNotSupported, "this argument of %s must be the same for every row", node.Name)
		}
	}
	return nil
}

// dependsOnRow reports whether e reads a column of this level's FROM, or the result of one of its calls.
func (s *scope) dependsOnRow(e plan.Expr) bool {
	return slices.ContainsFunc(plan.ColumnsOf(e), func(column *plan.Column) bool {
		_, isResult := s.level.calls[column]
		return isResult || s.level.columns[column]
	})
}

// sameValues reports whether two lists are sure to have the same values.
func sameValues(a, b []plan.Expr) bool {
	return slices.EqualFunc(a, b, plan.Equal) && !slices.ContainsFunc(a, plan.IsVolatile)
}

func sameAggregate(a, b *plan.AggregateCall) bool {
	return a.Fn.Name == b.Fn.Name && a.Fn.Distinct == b.Fn.Distinct && sameValues(a.Args, b.Args) &&
		sameValues(a.Options, b.Options) && sameValues(a.Filter, b.Filter) && sameOrder(a.OrderBy, b.OrderBy)
}
