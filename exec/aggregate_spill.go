package exec

import (
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

const aggregateState = "the state of an aggregate"

// spilledGroups holds rows of a group's keys and then its encoded states.
type spilledGroups struct {
	sorter  *spill.Sorter
	encoded *types.Batch

	// Reading back, the states of group 0 collect those of the key at hand.
	batch   *types.Batch
	row     int
	ended   bool
	key     keyChange
	pending *types.Batch // that key's values, or no row
	out     *types.Batch
}

func (a *aggregate) newSpilledGroups() *spilledGroups {
	keys := vec.Types(a.table.Keys)
	columns := vec.Types(a.table.Keys)
	for range a.slots {
		columns = append(columns, types.Bytea)
	}
	return &spilledGroups{
		sorter:  spill.NewSorter(&a.q.workspace, columns, make([]spill.Order, len(keys))),
		encoded: types.NewBatch(columns...),
		pending: types.NewBatch(keys...),
		out:     types.NewBatch(vec.Types(a.out.Columns)...),
	}
}

// spill moves every group to the sorter.
func (a *aggregate) spill() error {
	if a.spilled == nil {
		a.spilled = a.newSpilledGroups()
	}
	batch := a.spilled.encoded
	keys, states := batch.Columns[:len(a.table.Keys)], batch.Columns[len(a.table.Keys):]
	for group := range a.groups {
		for i, key := range keys {
			key.AppendRow(a.table.Keys[i], group)
		}
		a.encode(group, states)
		if batch.Len++; batch.Len < types.BatchRows && group+1 < a.groups && !a.q.filled(batch.Columns) {
			continue
		}
		if vec.Full(states) {
			return spill.OutOfMemory(aggregateState)
		}
		if err := a.spilled.sorter.Add(batch, keys); err != nil {
			return err
		}
		batch.Reset()
	}
	a.clearGroups()
	return a.q.interrupted()
}

func (a *aggregate) nextSpilled() (*types.Batch, error) {
	s := a.spilled
	for s.out.Reset(); !s.ended && s.out.Len < types.BatchRows && !a.q.filled(s.out.Columns); {
		if err := a.mergeRow(); err != nil {
			return nil, err
		}
	}
	if s.out.Len == 0 {
		return nil, nil
	}
	return s.out, nil
}

func (a *aggregate) mergeRow() (err error) {
	s := a.spilled
	if s.batch == nil || s.row == s.batch.Len {
		if err := a.claim.Require(a.size(s.pending.Len), aggregateState); err != nil {
			return err
		}
		if s.batch, err = s.sorter.Next(); err != nil {
			return err
		}
		if s.row, s.ended = 0, s.batch == nil; s.ended {
			return a.finishPending()
		}
	}
	if s.key.to(s.sorter.Keys().Bytes(s.row)) {
		if err := a.finishPending(); err != nil {
			return err
		}
		s.pending.AppendRange(s.batch, s.row, s.row+1)
		a.begin(0, 1)
	}
	for i, encoded := range s.batch.Columns[len(s.pending.Columns):] {
		a.slots[i].states[0].Merge(encoded.Bytes(s.row))
	}
	s.row++
	return nil
}

func (a *aggregate) finishPending() error {
	s := a.spilled
	if s.pending.Len == 0 {
		return nil
	}
	for i, key := range s.pending.Columns {
		s.out.Columns[i].AppendRow(key, 0)
	}
	s.pending.Reset()
	s.out.Len++
	return a.finish(0, s.out.Columns[len(s.pending.Columns):])
}
