package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// windowFunction describes a function that only OVER can call.
type windowFunction struct {
	// result is Unknown where it is the type of the first argument. The second argument is always an integer.
	result      types.Type
	least, most int
}

var windowFunctions = map[string]windowFunction{
	"row_number": {result: types.Int8}, "rank": {result: types.Int8}, "dense_rank": {result: types.Int8},
	"percent_rank": {result: types.Float8}, "cume_dist": {result: types.Float8},
	"ntile": {result: types.Int4, least: 1, most: 1},
	"lag":   {least: 1, most: 3}, "lead": {least: 1, most: 3},
	"first_value": {least: 1, most: 1}, "last_value": {least: 1, most: 1}, "nth_value": {least: 2, most: 2},
}

func isWindowFunction(name string) bool {
	_, ok := windowFunctions[name]
	return ok
}

// bindWindowCall adds a call with OVER (...) to the level, and returns its result.
func (s *scope) bindWindowCall(node *ast.Call) (plan.Expr, error) {
	switch {
	case !s.rules().windows:
		return nil, types.Errorf(types.WindowingError, "window functions are not allowed in %s", s.rules().name)
	case s.inAggregate:
		return nil, types.Errorf(types.GroupingError, "aggregate function calls cannot contain window function calls")
	case s.inWindow:
		return nil, types.Errorf(types.WindowingError, "window function calls cannot be nested")
	case len(s.level.calls) >= types.MaxCalls:
		return nil, types.Errorf(types.StatementTooComplex, "a query can have at most %d window functions", types.MaxCalls)
	}
	inner := *s
	inner.inWindow = true
	bind := inner.bindFrameAggregate
	if isWindowFunction(node.Name) {
		bind = inner.bindWindowFunction
	}
	call, err := bind(node)
	if err != nil {
		return nil, err
	}
	definition, err := s.level.resolveWindow(node.Over)
	if err != nil {
		return nil, err
	}
	window, err := s.in(windowClause).bindWindow(definition, &call.Frame)
	if err != nil {
		return nil, err
	}

	level := s.level
	i := slices.IndexFunc(level.analytics, func(other *plan.Analytic) bool {
		return slices.EqualFunc(other.Partition, window.Partition, plan.Equal) && sameOrder(other.OrderBy, window.OrderBy)
	})
	if i >= 0 {
		window = level.analytics[i]
	} else {
		level.analytics = append(level.analytics, window)
	}
	for _, other := range window.Calls {
		if sameWindowCall(call, other) {
			return other.Result, nil
		}
	}
	window.Calls = append(window.Calls, call)
	level.noteCall(call.Result, node, "window")
	return call.Result, nil
}

func sameWindowCall(a, b *plan.AnalyticCall) bool {
	sameBound := func(a, b plan.FrameBound) bool {
		return a.Unbounded == b.Unbounded && a.Following == b.Following && plan.Equal(a.Offset, b.Offset)
	}
	return a.Name == b.Name && sameValues(a.Args, b.Args) && (a.Aggregate == nil || sameAggregate(a.Aggregate, b.Aggregate)) &&
		a.Frame.Unit == b.Frame.Unit && sameBound(a.Frame.Start, b.Frame.Start) && sameBound(a.Frame.End, b.Frame.End)
}

func (s *scope) bindFrameAggregate(node *ast.Call) (*plan.AnalyticCall, error) {
	switch {
	case node.Distinct:
		return nil, types.Errorf(types.FeatureNotSupported, "DISTINCT is not implemented for window functions")
	case node.WithinGroup:
		return nil, types.Errorf(types.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s", node.Name)
	case len(node.OrderBy) > 0:
		return nil, types.Errorf(types.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions")
	case node.OverLast != nil:
		return nil, types.Unsupported("OVER LAST together with OVER (...)")
	}
	call, err := s.bindAggregateCall(node)
	if err != nil {
		return nil, err
	}
	if call.Fn.NeedsEventTime {
		return nil, types.Unsupported(node.Name + " by event time with OVER (...)").
			WithHint("Use first_value or last_value, or give the order as an argument, as in last(x, ts).")
	}
	return &plan.AnalyticCall{Result: call.Result, Aggregate: call}, s.checkOptions(node, call)
}

func (s *scope) bindWindowFunction(node *ast.Call) (*plan.AnalyticCall, error) {
	args, err := s.bindExprs(node.Args)
	if err != nil {
		return nil, err
	}
	params, result, ok := windowFunctions[node.Name].resolve(plan.Types(args))
	if !ok {
		return nil, fn.ErrNoFunction(node.Name, plan.Types(args))
	}
	if node.Filter != nil {
		return nil, types.Errorf(types.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions")
	}
	if args, err = s.coerceArgs(args, params); err != nil {
		return nil, err
	}
	return &plan.AnalyticCall{Result: &plan.Column{Name: node.Name, T: result}, Name: node.Name, Args: args}, checkPlainCall(node)
}

func (f windowFunction) resolve(args []types.Type) (params []types.Type, result types.Type, ok bool) {
	if len(args) < f.least || len(args) > f.most {
		return nil, result, false
	}
	if result = f.result; result == types.Unknown {
		values := slices.Clone(args[:1])
		if len(args) == 3 {
			values = append(values, args[2])
		}
		common, err := fn.CommonType("argument", values)
		if err != nil {
			return nil, result, false
		}
		result = common.Base()
	}
	params = []types.Type{result, types.Int4, result}[:len(args)]
	return params, result, slices.EqualFunc(args, params, func(arg, param types.Type) bool { return canCoerce(arg, param, fn.Implicit) })
}

// defineWindows reads a WINDOW clause.
func (l *level) defineWindows(definitions []*ast.Window) error {
	if len(definitions) > types.MaxCalls {
		return types.Errorf(types.StatementTooComplex, "a query can have at most %d windows", types.MaxCalls)
	}
	for _, definition := range definitions {
		if _, err := l.windowNamed(definition.Name, definition); err == nil {
			return errorAt(definition, types.WindowingError, "window %q is already defined", definition.Name)
		}
		resolved, err := l.inheritWindow(definition)
		if err != nil {
			return err
		}
		l.windows = append(l.windows, resolved)
	}
	return nil
}

func (l *level) windowNamed(name string, at ast.Node) (*ast.Window, error) {
	if i := slices.IndexFunc(l.windows, func(window *ast.Window) bool { return window.Name == name }); i >= 0 {
		return l.windows[i], nil
	}
	return nil, errorAt(at, types.UndefinedObject, "window %q does not exist", name)
}

// resolveWindow returns the whole definition of what follows OVER.
func (l *level) resolveWindow(over *ast.Window) (*ast.Window, error) {
	if over.Name != "" {
		return l.windowNamed(over.Name, over)
	}
	return l.inheritWindow(over)
}

func (l *level) inheritWindow(window *ast.Window) (*ast.Window, error) {
	if window.Base == "" {
		return window, nil
	}
	base, err := l.windowNamed(window.Base, window)
	switch {
	case err != nil:
		return nil, err
	case len(window.PartitionBy) > 0:
		return nil, errorAt(window, types.WindowingError, "cannot override PARTITION BY clause of window %q", base.Name)
	case len(window.OrderBy) > 0 && len(base.OrderBy) > 0:
		return nil, errorAt(window, types.WindowingError, "cannot override ORDER BY clause of window %q", base.Name)
	case base.Frame != nil:
		return nil, errorAt(window, types.WindowingError, "cannot copy window %q because it has a frame clause", base.Name)
	}
	merged := *window
	merged.PartitionBy, merged.OrderBy = base.PartitionBy, slices.Concat(base.OrderBy, window.OrderBy)
	return &merged, nil
}
