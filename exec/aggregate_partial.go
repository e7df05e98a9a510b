package exec

import (
	"errors"
	"slices"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

const (
	// An input is aggregated in about partialRanges parts, each of at most mostPartialPages.
	partialRanges, mostPartialPages = 16, 1024
	// With fewer rows to a group than this, merging the parts costs more than the other cores save.
	rowsPerPartialGroup = 8
)

var errTooManyGroups = errors.New("the groups are too many to be worth merging")

// partialAggregate is a node of exec's own, which yields each group's keys and then its encoded states.
// Calls that share a state leave the last columns empty.
type partialAggregate struct {
	of      *plan.Aggregate
	columns []*plan.Column
}

func (n *partialAggregate) Output() []*plan.Column { return n.columns }

// newPartials returns the parts of an aggregate whose groups span the ranges of its input, or nil if it cannot have any.
func (q *state) newPartials(n *plan.Aggregate) *ranges {
	if q.within != nil || plan.HasSubquery(n) || plan.HasVolatile(n) || len(plan.OuterColumns(n)) > 0 {
		return nil
	}
	d := divisionOf(n.Input)
	if d == nil || slices.ContainsFunc(n.Keys, d.isKey) {
		return nil
	}
	partial := &partialAggregate{of: n, columns: slices.Clone(n.Groups)}
	for range n.Calls {
		partial.columns = append(partial.columns, &plan.Column{T: types.Bytea})
	}
	return q.newRanges(partial, d)
}

func (q *state) newPartialAggregate(scope *eval.Scope, n *partialAggregate) (Operator, error) {
	a, err := q.newAggregateInto(scope, n.of, n.columns)
	if err == nil {
		a.partial = true
	}
	return a, err
}

// mergePartials reports whether it has consumed the input. If it has not, it has done nothing.
func (a *aggregate) mergePartials() (bool, error) {
	r := a.partials
	grows := func(s *slot) bool { return s.fn.TileRows == 0 }
	if r == nil || slices.ContainsFunc(a.slots, grows) || !r.start() {
		return false, nil
	}
	defer r.close()
	// Where the input sorts or hashes, short ranges gain more than few merges would.
	if !r.holds {
		r.most = min(int(a.q.Snapshot.Rows(r.timeline)/types.BatchRows/partialRanges), mostPartialPages)
	}
	r.fewest = max(r.fewest, r.most)
	r.pages = r.fewest
	err := a.q.drain(r, a.merge)
	if errors.Is(err, errTooManyGroups) {
		return false, nil
	}
	return true, err
}

// checkPartial gives up in the first range, before anything has been merged, or never.
func (a *aggregate) checkPartial() error {
	if w := a.q.within; a.partial && w.first && (a.spilled != nil || a.groups*rowsPerPartialGroup > w.pages*types.BatchRows) {
		return errTooManyGroups
	}
	return nil
}

func (a *aggregate) merge(batch *types.Batch) error {
	keys := len(batch.Columns) - len(a.calls)
	ids := a.groupsOf(batch.Columns[:keys], batch.Len)
	for i, s := range a.slots {
		for row := range batch.Len {
			group := int32(0)
			if ids != nil {
				group = ids[row]
			}
			s.states[group].Merge(batch.Columns[keys+i].Bytes(row))
		}
	}
	return a.account(batch.Len * rowsPerPartialGroup)
}

// encode appends a group's states to the first columns, and an empty value to any others.
func (a *aggregateCalls) encode(group int, columns []*types.Vector) {
	for i, column := range columns {
		data := column.Data
		if i < len(a.slots) {
			data = a.slots[i].states[group].Encode(data)
		}
		column.AppendData(data)
	}
}
