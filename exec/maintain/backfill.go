package maintain

import (
	"bytes"
	"context"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/storage"
)

// Backfill brings one view up to date with what some commits did to its input. Rows keep
// their commits, so the view reads as known at an earlier one as if it had always existed.
type Backfill struct {
	View
	// Derives says that the view's timeline is new, and must be filled. Otherwise its rows are only checked.
	Derives bool
	// The commits are those after Since, up to Until.
	Since, Until int64
}

// Run reads the input from snapshot, and writes to txn.
func (b Backfill) Run(ctx context.Context, txn *storage.Txn, snapshot *storage.Snapshot) error {
	checks, err := newChecks(b.View, map[string]bool{})
	if err != nil {
		return err
	}
	target := &Writer{timeline: storage.TimelineID(b.Timeline), checks: checks}
	if !b.Derives {
		var columns []int
		for _, c := range checks {
			columns = append(columns, c.batcher.Values...)
		}
		if len(checks) == 0 {
			return nil
		}
		return b.replay(ctx, snapshot, b.Timeline, columns, func(rows *storage.Rows, removed bool) error {
			if removed {
				return nil
			}
			return target.check(rows)
		})
	}
	for branch, from := range b.Derivation.Feeds {
		f, err := newFeed(b.View, branch)
		if err != nil {
			return err
		}
		err = b.replay(ctx, snapshot, from.From.Timeline, f.batcher.Values, func(rows *storage.Rows, removed bool) error {
			derived, err := f.apply(rows)
			switch {
			case err != nil || len(derived.Times) == 0:
				return err
			case removed:
				return target.Remove(ctx, txn, derived)
			}
			return target.Add(ctx, txn, derived)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// replay applies the changes of a timeline. A row on which the view's expressions
// fail is passed over if it has been removed: that is how a user gets rid of it.
func (b Backfill) replay(ctx context.Context, snapshot *storage.Snapshot, from catalog.ID, columns []int, apply func(*storage.Rows, bool) error) error {
	current := newPresence(snapshot, from)
	columns = slices.Compact(slices.Sorted(slices.Values(columns)))
	return snapshot.Changes(ctx, storage.TimelineID(from), columns, b.Since, b.Until, func(rows *storage.Rows, removed bool) error {
		if err := apply(rows, removed); !IsBadRow(err) {
			return err
		}
		for row := range rows.Times {
			failure := apply(rows.Slice(row, row+1), removed)
			if IsBadRow(failure) {
				if held, err := current.holds(rows, row); err != nil || !held {
					failure = err
				}
			}
			if failure != nil {
				return failure
			}
		}
		return nil
	})
}

// presence tells whether a snapshot has given rows. It is quickest if they come key by key.
type presence struct {
	reader storage.KeyReader
	key    []byte
	pieces []*storage.Piece
}

func newPresence(snapshot *storage.Snapshot, timeline catalog.ID) *presence {
	p := new(presence)
	p.reader.Open(snapshot, storage.TimelineID(timeline), storage.Uncommitted)
	return p
}

func (p *presence) holds(rows *storage.Rows, row int) (held bool, err error) {
	if key := rows.Keys.Bytes(row); p.pieces == nil || !bytes.Equal(key, p.key) {
		p.key = append(p.key[:0], key...)
		if p.pieces, err = p.reader.Seek(key); err != nil {
			return false, err
		}
	}
	_, held, err = storage.Find(p.pieces, rows.ID(row))
	return held, err
}
