// Package timeline computes a view's rows from its timeline. A window is the
// tiles that it covers plus the rows at its two edges, so nothing is rounded.
package timeline

import (
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// Batcher presents a timeline's rows as batches of a Source's columns. Only a key is copied.
type Batcher struct {
	source plan.Source
	// Values lists the timeline's values that the columns need. A Chunk has them in this order.
	Values []int

	batch    types.Batch
	views    []types.Vector
	key, one types.Vector
}

// NewBatcher returns a batcher for one goroutine.
func NewBatcher(source plan.Source) *Batcher {
	b := &Batcher{source: source, views: make([]types.Vector, len(source.Columns))}
	for i, slot := range source.Slots {
		switch b.batch.Columns = append(b.batch.Columns, &b.views[i]); slot.Kind {
		case plan.SlotValue:
			b.Values = append(b.Values, slot.Index)
		case plan.SlotKey:
			b.key.Type, b.one.Type = source.Columns[i].T, source.Columns[i].T
		}
	}
	return b
}

// OfChunk returns stored rows, borrowed until the next call.
func (b *Batcher) OfChunk(c *storage.Chunk) (*types.Batch, error) {
	values := c.Columns
	for i, slot := range b.source.Slots {
		switch slot.Kind {
		case plan.SlotValue:
			b.views[i], values = values[0].Slice(c.Lo, c.Hi), values[1:]
		case plan.SlotTime:
			b.views[i].Ints = c.Page.Times()[c.Lo:c.Hi]
		case plan.SlotArrival:
			arrivals, err := c.Page.Arrivals()
			if err != nil {
				return nil, err
			}
			b.views[i].Ints = arrivals[c.Lo:c.Hi]
		case plan.SlotKey:
			b.key.Reset()
			c.Page.EachKey(c.Lo, c.Hi, func(key []byte, rows int) {
				b.one.Reset()
				types.DecodeKey(&b.one, key)
				b.key.AppendRepeat(&b.one, 0, rows)
			})
			b.views[i] = b.key
		}
		b.views[i].Type = b.source.Columns[i].T
	}
	b.batch.Len = c.Hi - c.Lo
	return &b.batch, nil
}

// OfRows returns rows that are being written, borrowed until the next call.
func (b *Batcher) OfRows(rows *storage.Rows) *types.Batch {
	for i, slot := range b.source.Slots {
		switch slot.Kind {
		case plan.SlotValue:
			b.views[i] = *rows.Columns[slot.Index]
		case plan.SlotTime:
			b.views[i].Ints = rows.Times
		case plan.SlotArrival:
			b.views[i].Ints = rows.Arrivals
		case plan.SlotKey:
			b.key.Reset()
			for row := range rows.Times {
				types.DecodeKey(&b.key, rows.Keys.Bytes(row))
			}
			b.views[i] = b.key
		}
		b.views[i].Type = b.source.Columns[i].T
	}
	b.batch.Len = len(rows.Times)
	return &b.batch
}
