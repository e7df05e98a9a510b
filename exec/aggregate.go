package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/keyset"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// aggregate groups rows in a hash table. When that outgrows its memory, the groups go
// to a sorter with their states encoded, and the table starts again. At the end the
// sorter brings each group's states together, to be merged.
type aggregate struct {
	aggregateCalls
	input   Operator
	q       *state
	keys    *eval.List
	nowExpr eval.Expr
	now     int64

	table   *keyset.Set // nil with no keys
	groups  int
	cluster clusterer
	claim   spill.Claim
	// The states were last measured at stateBytes for measured groups, unmeasured rows ago.
	stateBytes, measured, unmeasured int
	spilled                          *spilledGroups

	// partials, unless nil, may stand in for the input. partial says that this is one of them.
	partials *ranges
	partial  bool

	consumed bool
	emitted  int
	out      *types.Batch
	results  []*types.Vector // the columns of out that follow the keys
}

func (q *state) newAggregate(scope *eval.Scope, n *plan.Aggregate) (Operator, error) {
	a, err := q.newAggregateInto(scope, n, n.Output())
	return splitLarge(a, n.Output()), err
}

func (q *state) newAggregateInto(scope *eval.Scope, n *plan.Aggregate, output []*plan.Column) (*aggregate, error) {
	calls, node := planCalls(n)
	input, err := q.build(scope, node)
	if err != nil {
		return nil, err
	}
	rows := scope.Over(node.Output())
	a := &aggregate{aggregateCalls: calls, input: input, q: q, claim: q.newClaim(), out: newBatch(output)}
	a.results = a.out.Columns[len(n.Keys):]
	// Rows that are numbered for their order must all pass through one operator.
	if node == n.Input {
		a.partials = q.newPartials(n)
	}
	if len(n.Keys) > 0 {
		a.table = keyset.New(plan.Types(n.Groups))
	}
	if a.keys, err = eval.CompileList(rows, n.Keys); err != nil {
		return nil, err
	}
	now := n.Now
	if now == nil {
		now = &plan.Now{}
	}
	if a.nowExpr, err = eval.Compile(scope, now); err != nil {
		return nil, err
	}
	return a, a.compile(scope, rows)
}

func (a *aggregate) Open() error {
	if err := a.settle(); err != nil {
		return err
	}
	for _, c := range a.calls {
		c.fn.Zone = a.q.Zone
	}
	now, err := a.nowExpr.Eval(&a.one)
	if err != nil {
		return err
	}
	a.now = now.Ints[0]
	if a.table == nil {
		a.groups = 1
		a.begin(0, 1)
	}
	return a.input.Open()
}

func (a *aggregate) Next() (*types.Batch, error) {
	if !a.consumed {
		if err := a.consume(); err != nil {
			return nil, err
		}
	}
	if a.spilled != nil {
		return a.nextSpilled()
	}
	for _, column := range a.results {
		column.Reset()
	}
	lo := a.emitted
	for ; a.emitted < min(a.groups, lo+types.BatchRows) && !a.q.filled(a.results); a.emitted++ {
		if err := a.finish(a.emitted, a.results); err != nil {
			return nil, err
		}
	}
	if a.out.Len = a.emitted - lo; a.out.Len == 0 {
		return nil, nil
	}
	if a.table != nil {
		for i, key := range a.table.Keys {
			*a.out.Columns[i] = key.Slice(lo, a.emitted)
		}
	}
	return a.out, nil
}

func (a *aggregate) finish(group int, results []*types.Vector) error {
	if a.partial {
		a.encode(group, results)
		return nil
	}
	for i, c := range a.calls {
		if err := c.fn.Finish(c.slot.states[group], a.now, results[i]); err != nil {
			return err
		}
	}
	return nil
}

func (a *aggregate) consume() error {
	a.consumed = true
	merged, err := a.mergePartials()
	if !merged {
		err = a.q.drain(a.input, a.add)
	}
	if err != nil {
		return err
	}
	a.input.Close()
	if a.spilled == nil {
		return nil
	}
	if err := a.spill(); err != nil {
		return err
	}
	return a.spilled.sorter.Sort()
}

func (a *aggregate) add(batch *types.Batch) error {
	keys, err := a.keys.Eval(batch)
	if err != nil {
		return err
	}
	ids := a.groupsOf(keys, batch.Len)
	if err := a.checkPartial(); err != nil {
		return err
	}
	for _, sub := range a.subsets {
		if err := a.addSubset(sub, batch, ids); err != nil {
			return err
		}
	}
	return a.account(batch.Len)
}

// groupsOf returns the group of each row, which it adds if need be, or nil if there is only one.
func (a *aggregate) groupsOf(keys []*types.Vector, rows int) []int32 {
	if a.table == nil {
		return nil
	}
	ids := a.table.Insert(keys, rows)
	a.begin(a.groups, a.table.Len())
	a.groups = a.table.Len()
	return ids
}

func (a *aggregate) addSubset(sub *subset, batch *types.Batch, ids []int32) error {
	rows, err := sub.filter.Select(batch)
	if len(rows) == 0 {
		return err
	}
	rows, stretches, moved := a.cluster.arrange(rows, ids, a.groups)
	var values []*types.Vector
	if moved || len(rows) < batch.Len {
		values, err = sub.values.EvalRows(batch, rows)
	} else {
		values, err = sub.values.Eval(batch)
	}
	if err != nil {
		return err
	}
	// A state may keep its values, so a long one counts as many rows.
	const rowBytes = 32
	a.unmeasured += vec.Bytes(values, 0, len(rows)) / rowBytes
	for _, s := range sub.slots {
		s.add(values, stretches)
	}
	return nil
}

// account claims memory for the groups. It measures their states seldom enough
// to cost little for each row, and in between takes new ones to be like the old.
func (a *aggregate) account(rows int) error {
	if a.unmeasured += rows; a.unmeasured >= 4*a.measured {
		a.stateBytes, a.measured, a.unmeasured = a.size(a.groups), a.groups, 0
	}
	size := a.stateBytes / a.measured * a.groups
	if a.table == nil {
		return a.claim.Require(size, aggregateState)
	}
	if !a.table.Full() && a.claim.Try(size+a.table.Size()) {
		return nil
	}
	return a.spill()
}

func (a *aggregate) clearGroups() {
	if a.table != nil {
		a.table.Reset()
	}
	a.groups, a.measured, a.unmeasured = 0, 0, 0
	if a.claim.Release() {
		a.cluster.place = nil
		for _, s := range a.slots {
			s.states = nil
		}
	}
}

func (a *aggregate) Close() {
	if a.spilled != nil {
		a.spilled.sorter.Close()
	}
	a.clearGroups()
	a.spilled, a.consumed, a.emitted = nil, false, 0
	a.input.Close()
}
