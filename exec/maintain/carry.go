package maintain

import (
	"bytes"
	"context"
	"errors"
	"math"

	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// carrier moves the share of rows below a floor into a view's plan.Carry.
type carrier struct {
	txn   *storage.Txn
	view  View
	floor int64
	share *timeline.Share
	// key is the one whose rows share holds, if open. id names the carried row after the first of them.
	key    []byte
	id     storage.RowID
	commit int64
	open   bool
	// absorb, if set, has the key's earlier carried rows to fold in, so that they do not pile up.
	absorb *storage.Snapshot
}

func newCarrier(txn *storage.Txn, view View, floor int64) (*carrier, error) {
	share, err := timeline.NewShare(view.Aggregation)
	return &carrier{txn: txn, view: view, floor: floor, share: share}, err
}

// addLate carries rows that arrive below the floor.
func (c *carrier) addLate(ctx context.Context, rows *storage.Rows) error {
	err := c.addFrom(ctx, rows, math.MinInt64)
	return errors.Join(err, c.flush(ctx))
}

// addFrom takes in the rows from one time up to the floor.
func (c *carrier) addFrom(ctx context.Context, rows *storage.Rows, from int64) error {
	return eachStretch(rows, func(row int) bool { return from <= rows.Times[row] && rows.Times[row] < c.floor }, func(rows *storage.Rows) error {
		for lo, hi := 0, 0; lo < len(rows.Times); lo = hi {
			key, commit := rows.Keys.Bytes(lo), c.commitOf(rows, lo)
			for hi < len(rows.Times) && bytes.Equal(rows.Keys.Bytes(hi), key) && c.commitOf(rows, hi) == commit {
				hi++
			}
			if !c.open || !bytes.Equal(key, c.key) || commit != c.commit {
				if err := c.flush(ctx); err != nil {
					return err
				}
				c.key, c.id, c.commit, c.open = append(c.key[:0], key...), rows.ID(lo), commit, true
			}
			if err := c.share.Add(rows.Slice(lo, hi)); err != nil {
				return err
			}
		}
		return nil
	})
}

// commitOf keeps KNOWN AT right from the moment of the snapshot on, which is as far back as it may then go.
func (c *carrier) commitOf(rows *storage.Rows, row int) int64 {
	switch {
	case c.absorb != nil:
		return storage.Erased
	case len(rows.Commits) > 0:
		return rows.Commits[row]
	}
	return storage.Uncommitted
}

func (c *carrier) flush(ctx context.Context) (err error) {
	if !c.open {
		return nil
	}
	carry := c.view.Aggregation.Carry
	id := storage.TimelineID(carry.Timeline)
	if c.open = false; c.absorb != nil {
		scan := Everything(carry.Timeline, len(carry.Calls))
		scan.Key, scan.OneKey = c.key, true
		err = eachRows(ctx, new(storage.Scanner), c.absorb, scan, func(earlier *storage.Rows) error {
			c.share.Merge(earlier)
			return c.txn.Remove(ctx, id, asErased(earlier))
		})
	}
	row := storage.Rows{Keys: types.NewVector(types.Bytea), Times: []int64{c.id.Time}, Arrivals: []int64{c.id.Arrival}, Commits: []int64{c.commit}, Columns: c.share.Take()}
	row.Keys.AppendBytes(c.key)
	return errors.Join(err, c.txn.Add(ctx, id, &row))
}

// ErrRemovedBelowFloor says that a row was removed while its share was being carried.
var ErrRemovedBelowFloor = errors.New("a row below the floor was removed")

// Carry keeps, for a view, the share of the rows that the commits added from one floor up to the next.
func (b Backfill) Carry(ctx context.Context, view View, from, to int64) error {
	c, err := newCarrier(b.Txn, view, to)
	if err != nil {
		return err
	}
	snapshot, err := b.Txn.Over(ctx, b.Committed)
	if err != nil {
		return err
	}
	scan := Everything(view.Timeline, valuesOf(view.Aggregation.Source))
	add := func(rows *storage.Rows) error { return c.addFrom(ctx, rows, from) }
	if b.Commits == AllCommits {
		c.absorb, scan.Earliest, scan.Latest = snapshot, from, to-1
		err = eachRows(ctx, new(storage.Scanner), snapshot, scan, add)
	} else {
		err = snapshot.Changes(ctx, scan.Timeline, scan.Columns, b.Since, b.Until, func(rows *storage.Rows, removed bool) error {
			if !removed {
				return add(rows)
			}
			return eachStretch(rows, func(row int) bool { return rows.Times[row] < to }, func(*storage.Rows) error { return ErrRemovedBelowFloor })
		})
	}
	return errors.Join(err, c.flush(ctx))
}

// valuesOf returns how many of a timeline's values it takes to include all of a source's.
func valuesOf(source plan.Source) int {
	count := 0
	for _, slot := range source.Slots {
		if slot.Kind == plan.SlotValue {
			count = max(count, slot.Index+1)
		}
	}
	return count
}
