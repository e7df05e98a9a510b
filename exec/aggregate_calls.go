package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// subset is the rows that pass one FILTER, and all that the aggregates with that filter read of them.
type subset struct {
	conditions []plan.Expr
	exprs      []plan.Expr
	filter     *eval.Filter
	values     *eval.List
	slots      []*slot
}

// slot is a state for each group, which serves every call of equal StateKey and input.
type slot struct {
	fn *agg.Func
	// inputs are positions in the subset's values: the arguments, then time and arrival if they are used.
	inputs []int
	rows   agg.Rows
	// states past the last group are left from earlier, to be used again.
	states []agg.State
}

type aggregateCall struct {
	*plan.AggregateCall
	subset  *subset
	inputs  []int
	options *eval.List
	fn      *agg.Func
	slot    *slot
}

// aggregateCalls is the calls of one Aggregate, arranged so that nothing is computed twice.
type aggregateCalls struct {
	calls   []*aggregateCall
	subsets []*subset
	slots   []*slot
	// settings holds the keys of the options' values, which decide what can be shared.
	settings, scratch []byte
	one               types.Batch
}

// planCalls arranges the calls of n, and returns the input with the columns that order its rows.
func planCalls(n *plan.Aggregate) (aggregateCalls, plan.Node) {
	a := aggregateCalls{one: types.Batch{Len: 1}}
	numbers := positions{node: n.Input}
	time, arrival := n.Time, n.Arrival
	if time == nil {
		time = bigint(0)
	}
	if arrival == nil && slices.ContainsFunc(n.Calls, func(c *plan.AggregateCall) bool { return c.Fn.UsesOrder && len(c.OrderBy) == 0 }) {
		arrival = numbers.in(nil)
	}
	for _, call := range n.Calls {
		exprs := call.Args
		if call.Fn.UsesOrder && len(call.OrderBy) > 0 {
			exprs = append(slices.Clone(exprs), bigint(0), numbers.in(call.OrderBy))
		} else if call.Fn.UsesOrder {
			exprs = append(slices.Clone(exprs), time, arrival)
		}
		c := &aggregateCall{AggregateCall: call, subset: a.subsetFor(call.Filter)}
		for _, e := range exprs {
			c.inputs = append(c.inputs, intern(&c.subset.exprs, e))
		}
		a.calls = append(a.calls, c)
	}
	return a, numbers.node
}

func bigint(x int64) plan.Expr {
	return &plan.Const{Value: &types.Vector{Type: types.Int8, Ints: []int64{x}}}
}

// interchangeable reports whether one evaluation can stand for both expressions.
func interchangeable(a, b plan.Expr) bool { return plan.Equal(a, b) && !plan.IsVolatile(a) }

// intern returns the position of e in a list, adding it if need be.
func intern(list *[]plan.Expr, e plan.Expr) int {
	at := slices.IndexFunc(*list, func(known plan.Expr) bool { return interchangeable(known, e) })
	if at < 0 {
		at, *list = len(*list), append(*list, e)
	}
	return at
}

func (a *aggregateCalls) subsetFor(conditions []plan.Expr) *subset {
	for _, sub := range a.subsets {
		if slices.EqualFunc(sub.conditions, conditions, interchangeable) {
			return sub
		}
	}
	a.subsets = append(a.subsets, &subset{conditions: conditions})
	return a.subsets[len(a.subsets)-1]
}

func (a *aggregateCalls) compile(outer, input *eval.Scope) (err error) {
	for _, sub := range a.subsets {
		if sub.filter, err = eval.CompileFilter(input, sub.conditions); err != nil {
			return err
		}
		if sub.values, err = eval.CompileList(input, sub.exprs); err != nil {
			return err
		}
	}
	for _, c := range a.calls {
		// An order of the call's own takes the place of event times, which this one measures.
		if c.Fn.Name == "decayed_sum" && len(c.OrderBy) > 0 {
			return types.Unsupported("ORDER BY in decayed_sum")
		}
		if c.options, err = eval.CompileList(outer, c.Options); err != nil {
			return err
		}
	}
	return nil
}

// settle makes the functions and their slots, unless the options are those of last time.
func (a *aggregateCalls) settle() error {
	a.scratch = append(a.scratch[:0], 0)
	for _, c := range a.calls {
		options, err := c.options.Eval(&a.one)
		if err != nil {
			return err
		}
		for _, option := range options {
			a.scratch = types.AppendKey(a.scratch, option, 0)
		}
	}
	if slices.Equal(a.scratch, a.settings) {
		return nil
	}
	a.slots, a.settings = nil, a.settings[:0]
	for _, sub := range a.subsets {
		sub.slots = nil
	}
	for _, c := range a.calls {
		options, err := c.options.Eval(&a.one)
		if err != nil {
			return err
		}
		if c.fn, err = agg.New(c.Fn, options); err != nil {
			return err
		}
		c.slot = a.slotFor(c)
	}
	a.settings = append(a.settings, a.scratch...)
	return nil
}

func (a *aggregateCalls) slotFor(c *aggregateCall) *slot {
	for _, s := range c.subset.slots {
		if s.fn.StateKey == c.fn.StateKey && slices.Equal(s.inputs, c.inputs) {
			return s
		}
	}
	s := &slot{fn: c.fn, inputs: c.inputs, rows: agg.Rows{Args: make([]*types.Vector, len(c.Args))}}
	c.subset.slots, a.slots = append(c.subset.slots, s), append(a.slots, s)
	return s
}

// begin gives groups [lo, hi) empty states.
func (a *aggregateCalls) begin(lo, hi int) {
	for _, s := range a.slots {
		s.states = vec.Room(s.states, hi-len(s.states))
		for group := lo; group < hi; group++ {
			if group < len(s.states) {
				s.states[group].Reset()
			} else {
				s.states = append(s.states, s.fn.NewState())
			}
		}
	}
}

// size returns the memory of the first n groups.
func (a *aggregateCalls) size(n int) int {
	const interfaceBytes = 16
	size := 0
	for _, s := range a.slots {
		for _, state := range s.states[:n] {
			size += interfaceBytes + state.Size()
		}
	}
	return size
}

// add takes in the subset's values, whose rows come in the given stretches.
func (s *slot) add(values []*types.Vector, stretches []stretch) {
	args := len(s.rows.Args)
	for i := range args {
		s.rows.Args[i] = values[s.inputs[i]]
	}
	if len(s.inputs) > args {
		s.rows.Times, s.rows.Arrivals = values[s.inputs[args]].Ints, values[s.inputs[args+1]].Ints
	}
	lo := 0
	for _, next := range stretches {
		s.states[next.group].Add(&s.rows, lo, int(next.end))
		lo = int(next.end)
	}
}
