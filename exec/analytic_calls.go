package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/analytic"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// analyticInput plans the input of window functions: its own columns, then
// one for each value that they read, so that they evaluate nothing themselves.
type analyticInput struct {
	node    plan.Node
	columns []*plan.Column
	exprs   []plan.Expr
}

func (in *analyticInput) reset(node plan.Node) {
	in.node, in.columns = node, slices.Clone(node.Output())
	in.exprs = columnExprs(in.columns)
}

// position returns the column that holds e.
func (in *analyticInput) position(e plan.Expr) int {
	at := intern(&in.exprs, e)
	if at == len(in.columns) {
		in.columns = append(in.columns, &plan.Column{T: e.Type()})
	}
	return at
}

func (in *analyticInput) project() plan.Node {
	return &plan.Project{Input: in.node, Columns: in.columns, Exprs: in.exprs}
}

// sort orders the rows for n, and returns the positions of the partition and order keys.
func (in *analyticInput) sort(n *plan.Analytic) (keys []int) {
	order := n.Order()
	for i, key := range order {
		keys = append(keys, in.position(key.Expr))
		order[i].Expr = in.columns[keys[i]]
	}
	if len(keys) > 0 && !n.Presorted {
		in.reset(&plan.Sort{Input: in.project(), Keys: order})
	}
	return keys
}

type analyticCall struct {
	analytic.Function
	frame      analytic.Frame
	start, end eval.Expr // the frame's offsets, or nil

	// The rest is set for an aggregate.
	aggregate *analytic.Aggregate
	plan      *plan.AggregateCall
	options   *eval.List
}

func newAnalyticCall(scope *eval.Scope, n *plan.Analytic, call *plan.AnalyticCall, in *analyticInput, keys []int, arrival plan.Expr) (*analyticCall, error) {
	c := &analyticCall{frame: analytic.Frame{Unit: call.Frame.Unit}}
	if len(n.OrderBy) > 0 {
		c.frame.Key, c.frame.Descending, c.frame.NullsFirst = keys[len(n.Partition)], n.OrderBy[0].Descending, n.OrderBy[0].NullsFirst
	}
	var err error
	if c.frame.Start, c.start, err = compileBound(scope, call.Frame.Start, in); err != nil {
		return nil, err
	}
	if c.frame.End, c.end, err = compileBound(scope, call.Frame.End, in); err != nil {
		return nil, err
	}
	if call.Aggregate != nil {
		return c, c.compileAggregate(scope, call, in, arrival)
	}
	var args []int
	for _, arg := range call.Args {
		args = append(args, in.position(arg))
	}
	c.Function, err = analytic.New(call.Name, args, &c.frame, call.Result.T)
	return c, err
}

func compileBound(scope *eval.Scope, b plan.FrameBound, in *analyticInput) (bound analytic.Bound, offset eval.Expr, err error) {
	bound = analytic.Bound{Unbounded: b.Unbounded, Following: b.Following}
	if b.Edge != nil {
		bound.Edge, bound.HasEdge = in.position(b.Edge), true
	}
	if b.Offset != nil {
		offset, err = eval.Compile(scope, b.Offset)
	}
	return bound, offset, err
}

func (c *analyticCall) compileAggregate(scope *eval.Scope, call *plan.AnalyticCall, in *analyticInput, arrival plan.Expr) (err error) {
	c.plan = call.Aggregate
	if len(c.plan.OrderBy) > 0 {
		return types.Unsupported("ORDER BY in an aggregate that is a window function")
	}
	a := &analytic.Aggregate{Filter: -1, Times: -1, Arrivals: -1, Frame: &c.frame, Result: call.Result.T}
	if len(c.plan.Filter) > 0 {
		// The filter is a column of its own, so that the arguments agree with it even if it is volatile.
		a.Filter = in.position(&plan.Logic{Args: c.plan.Filter})
		in.reset(in.project())
	}
	for _, arg := range c.plan.Args {
		if _, bare := arg.(*plan.Column); a.Filter >= 0 && !bare {
			null := types.NewVector(arg.Type())
			null.AppendNull()
			arg = &plan.Case{Whens: []plan.When{{Condition: in.columns[a.Filter], Result: arg}}, Else: &plan.Const{Value: null}}
		}
		a.Args = append(a.Args, in.position(arg))
	}
	if c.plan.Fn.UsesOrder {
		a.Times, a.Arrivals = in.position(bigint(0)), in.position(arrival)
	}
	c.Function, c.aggregate = a, a
	c.options, err = eval.CompileList(scope, c.plan.Options)
	return err
}

// open evaluates what is the same for all rows.
func (c *analyticCall) open(q *state, one *types.Batch) error {
	if err := setOffset(&c.frame.Start, c.start, "starting", one); err != nil {
		return err
	}
	if err := setOffset(&c.frame.End, c.end, "ending", one); err != nil || c.aggregate == nil {
		return err
	}
	options, err := c.options.Eval(one)
	if err != nil {
		return err
	}
	fn, err := agg.New(c.plan.Fn, options)
	if err == nil {
		fn.Zone = q.Zone
		c.aggregate.Start(fn, q.Now, q.interrupted)
	}
	return err
}

func setOffset(bound *analytic.Bound, offset eval.Expr, which string, one *types.Batch) error {
	if offset == nil {
		return nil
	}
	value, err := offset.Eval(one)
	if err != nil {
		return err
	}
	return bound.SetOffset(value, which)
}
