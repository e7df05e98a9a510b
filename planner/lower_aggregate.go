package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// aggregateLowering is the part of a viewLowering that concerns its Aggregate.
type aggregateLowering struct {
	*viewLowering
	node *plan.Aggregate
	// inputs are the branches below the Aggregate, and top the one above it.
	inputs []*branch
	top    *branch
	result *plan.Aggregation
	// keys are the expressions of result.Groups.
	keys []plan.Expr
}

func (v *viewLowering) lowerAggregate(top *branch, outputs []plan.Expr) error {
	node := top.aggregate
	inputs, err := v.branchesOf(node.Input)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(inputs, (*branch).aggregates) || top.windows != nil {
		return notIncremental("one aggregation inside another").WithHint("Make a fixed-window view of the inner one, and a second view over it.")
	}
	l := aggregateLowering{viewLowering: v, node: node, inputs: inputs, top: top, result: &plan.Aggregation{
		Now: &plan.Column{Name: "now()", T: types.TimestampTZ},
	}}
	v.relation.Aggregates, v.view.Aggregation = true, l.result
	for _, stage := range []func() error{l.takeRollingBound, l.takeGroups, l.takeCalls, l.chooseTimeline, l.fitRetention} {
		if err := stage(); err != nil {
			return err
		}
	}
	l.finish(outputs)
	return nil
}

func (l *aggregateLowering) isTime(e plan.Expr) bool { return inEvery(l.inputs, (*branch).isTime, e) }

// takeRollingBound moves a WHERE such as ts > now() - interval '7 days' out of the write path.
func (l *aggregateLowering) takeRollingBound() error {
	for i, b := range l.inputs {
		window := plan.AllTime
		for at := len(b.steps) - 1; at >= 0; at-- {
			if step := b.steps[at]; step.Column == nil && usesNow(step.Expr) && !b.onlyWindowColumns(step.Expr) {
				edge, err := windowOf(step.Expr, b.isTime)
				if err != nil {
					return err
				}
				window = window.Intersect(edge)
				b.removeStep(at)
			}
		}
		if i > 0 && window != l.result.Rows {
			return notIncremental("a different rolling bound on each arm of UNION ALL").WithHint("Put the bounds in each aggregate's FILTER.")
		}
		l.result.Rows = window
	}
	return nil
}

func (b *branch) removeStep(at int) {
	if b.steps = slices.Delete(b.steps, at, at+1); at < b.stepsBeforeWindows {
		b.stepsBeforeWindows--
	}
}

func (b *branch) windowColumns() columnSet {
	if b.windows == nil {
		return nil
	}
	return newColumnSet(b.windows.Start, b.windows.End)
}

// onlyWindowColumns reports whether e reads window_start or window_end and no other column.
func (b *branch) onlyWindowColumns(e plan.Expr) bool {
	ofWindow, others := partition(plan.ColumnsOf(e), func(c *plan.Column) bool { return b.windowColumns()[c] })
	return len(ofWindow) > 0 && len(others) == 0
}

// takeGroups makes the timeline's key of the grouping, less any fixed window.
func (l *aggregateLowering) takeGroups() error {
	b, grouped := l.inputs[0], false
	for i, key := range l.node.Keys {
		if column, ok := b.resolve(key).(*plan.Column); ok && b.windowColumns()[column] {
			l.renameOutput(l.node.Groups[i], column)
			grouped = true
		} else {
			l.keys, l.result.Groups = append(l.keys, Fold(l.ctx, key)), append(l.result.Groups, l.node.Groups[i])
		}
	}
	switch {
	case !slices.ContainsFunc(l.inputs, func(b *branch) bool { return b.windows != nil }):
		return nil
	case len(l.inputs) > 1:
		return notIncremental("fixed windows inside UNION ALL").WithHint("Make a view of the union, and take the windows of that.")
	case !grouped:
		return notIncremental("fixed windows that are not in its GROUP BY").WithHint("Group by window_start and window_end.")
	}
	return l.takeFixedWindows(b)
}

// renameOutput makes what follows the Aggregate read one column in place of another.
func (l *aggregateLowering) renameOutput(from, to *plan.Column) {
	if from == to {
		return
	}
	renaming := substitution{from: to}
	for i, step := range l.top.steps {
		l.top.steps[i].Expr = renaming.apply(step.Expr)
	}
	for column, original := range l.top.aliases {
		l.top.aliases[column] = renaming.apply(original)
	}
	l.top.aliases[from] = to
}

func (l *aggregateLowering) takeFixedWindows(b *branch) error {
	w := b.windows
	for at := len(b.steps) - 1; at >= b.stepsBeforeWindows; at-- {
		// A condition on the window alone keeps or drops whole groups.
		if step := b.steps[at]; step.Column == nil && b.onlyWindowColumns(step.Expr) {
			l.top.steps = slices.Insert(l.top.steps, 0, step)
			b.removeStep(at)
		}
	}
	used := slices.Clone(l.keys)
	for _, call := range l.node.Calls {
		used = slices.Concat(used, call.Args, call.Filter)
	}
	for column := range b.pipeline(used).Uses() {
		if b.windowColumns()[column] {
			return notIncremental(column.Name + " inside an aggregate, a grouping expression or a condition on other columns").
				WithHint("Group by it as it is. The select list and HAVING can use it freely.")
		}
	}
	if w.Shape == plan.Session && !l.sessionsFollowGroups(b) {
		return notIncremental("sessions that are formed from other rows than those of each group").
			WithHint("Put SESSION, WHERE and GROUP BY in one SELECT, and rolling bounds in FILTER.")
	}
	r := l.result
	r.Fixed, r.Start, r.End = &w.FixedWindow, w.Start, w.End
	r.Time, r.Arrival = &plan.Column{Name: "window_end", T: types.TimestampTZ}, &plan.Column{Name: "arrival", T: types.Int8}
	l.relation.Events = true
	return nil
}

func (l *aggregateLowering) sessionsFollowGroups(b *branch) bool {
	covers := func(these, those []plan.Expr) bool {
		return !slices.ContainsFunc(those, func(that plan.Expr) bool {
			return !slices.ContainsFunc(these, func(this plan.Expr) bool {
				return plan.Equal(Fold(l.ctx, b.resolve(this)), Fold(l.ctx, b.resolve(that)))
			})
		})
	}
	return l.result.Rows == plan.AllTime && covers(l.keys, b.windows.Partition) && covers(b.windows.Partition, l.keys) &&
		!slices.ContainsFunc(b.steps[b.stepsBeforeWindows:], func(s plan.Step) bool { return s.Column == nil })
}

func (l *aggregateLowering) takeCalls() error {
	calls := slices.Clone(l.node.Calls)
	for i, group := range l.result.Groups {
		// 1.0 and 1.00 are one key, so the key cannot say how the value is written. The first row does.
		if !types.KeyIsExact(group.T) {
			first, err := fn.ResolveAggregate("first", []types.Type{group.T}, false)
			if err != nil {
				return err
			}
			calls = append(calls, &plan.AggregateCall{Result: group, Fn: first, Args: []plan.Expr{l.keys[i]}})
		}
	}
	for _, call := range calls {
		windowed, err := l.lowerCall(call)
		if err != nil {
			return err
		}
		l.result.Calls = append(l.result.Calls, windowed)
	}
	return nil
}

func (l *aggregateLowering) lowerCall(call *plan.AggregateCall) (*plan.WindowedCall, error) {
	for _, slot := range call.ExprSlots() {
		*slot = Fold(l.ctx, *slot)
	}
	window, rest, err := takeWindow(call.Filter, l.isTime)
	byTime := len(call.OrderBy) == 1 && !call.OrderBy[0].Descending && l.isTime(call.OrderBy[0].Expr)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(call.Args, usesNow):
		return nil, errNowBeforeAggregation()
	case len(call.OrderBy) > 0 && call.Fn.UsesOrder && !byTime:
		return nil, notIncremental("an aggregate ordered by anything but the event time").WithHint("Use first(x, by), last(x, by), first_k or last_k.")
	}
	for _, option := range call.Options {
		if !isConstExpr(option) {
			return nil, notIncremental("an option of " + call.Fn.Name + " that is not a valid constant")
		}
	}
	lowered := &plan.AggregateCall{Result: call.Result, Fn: call.Fn, Options: call.Options, Filter: rest}
	for _, arg := range call.Args {
		lowered.Args = append(lowered.Args, withoutWidening(arg))
	}
	if call.Fn.Name == "count" && !call.Fn.Distinct && len(call.Args) == 1 && inEvery(l.inputs, (*branch).isNeverNull, lowered.Args[0]) {
		lowered.Args = nil
		lowered.Fn, err = fn.ResolveAggregate("count", nil, false)
	}
	return &plan.WindowedCall{AggregateCall: lowered, Window: window.Intersect(l.result.Rows)}, err
}

func (l *aggregateLowering) chooseTimeline() (err error) {
	var read []plan.Expr
	for _, call := range l.result.Calls {
		read = slices.Concat(read, call.Args, call.Filter)
	}
	used := plan.Pipeline{Outputs: read}.Uses()
	columns, _ := partition(l.node.Input.Output(), func(column *plan.Column) bool {
		defer delete(used, column)
		return used[column]
	})
	l.result.Source, err = l.arrange(l.inputs, l.keys, columns)
	for _, call := range l.result.Calls {
		call.Input = signatureOf(call.Pipeline(), l.result.Source)
		if b := l.inputs[0]; l.result.Source.Timeline == b.origin.source.Timeline {
			call.Input += b.fillersRead(call.Pipeline(), l.result.Source)
		}
	}
	l.view.Timeline, l.view.Lineage = l.result.Source.Timeline, lineageOfAll(l.inputs)
	return err
}

// finish plans what follows the Aggregate. now() is a column there, since each row may have its own.
func (l *aggregateLowering) finish(outputs []plan.Expr) {
	r := l.result
	if r.Fixed != nil {
		l.relation.Time = slices.IndexFunc(outputs, func(e plan.Expr) bool { return l.top.resolve(e) == r.End })
		outputs = append(outputs, r.Time, r.Arrival)
	}
	if len(r.Groups) == 1 && r.Fixed != nil {
		l.relation.Key = slices.IndexFunc(outputs, func(e plan.Expr) bool { return l.top.resolve(e) == r.Groups[0] })
	}
	for i, step := range l.top.steps {
		l.top.steps[i].Expr = withNow(step.Expr, r.Now)
	}
	r.Finish = l.top.pipeline(outputs)
}

func withNow(e, now plan.Expr) plan.Expr {
	return plan.Rewrite(e, func(e plan.Expr) plan.Expr {
		if _, ok := e.(*plan.Now); ok {
			return now
		}
		return nil
	})
}
