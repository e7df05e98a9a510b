package maintain

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/storage"
)

// Commits is those after Since, up to Until.
type Commits struct{ Since, Until int64 }

// AllCommits includes the transaction's own, and OwnCommit is that alone.
var (
	AllCommits = Commits{0, storage.Uncommitted}
	OwnCommit  = Commits{storage.Uncommitted - 1, storage.Uncommitted}
)

// Backfill brings new stages and views up to date with what some commits did to their inputs. Rows
// keep their commits, so a view reads as known at an earlier one as if it had always existed.
type Backfill struct {
	Txn       *storage.Txn
	Committed *storage.Snapshot
	Commits
	// Done, if set, counts the rows read.
	Done *atomic.Int64
}

// Stage fills a stage's timeline from its inlets. A join has none.
func (b Backfill) Stage(ctx context.Context, stage Stage) error {
	for branch, from := range stage.Inlets {
		in, err := newInlet(stage, branch)
		if err != nil {
			return err
		}
		err = b.replay(ctx, from.From.Timeline, in.batcher.Values, func(rows *storage.Rows, removed bool, excuse excuse) error {
			return in.applyExcusing(rows, excuse, func(derived *storage.Rows) error {
				if removed {
					return b.Txn.Remove(ctx, storage.TimelineID(stage.Timeline), derived)
				}
				return b.Txn.Add(ctx, storage.TimelineID(stage.Timeline), derived)
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Check proves that a view's aggregates can be computed on the rows of its timeline.
func (b Backfill) Check(ctx context.Context, view View) error {
	checks, err := newChecks(view, map[string]bool{})
	if len(checks) == 0 {
		return err
	}
	var columns []int
	for _, c := range checks {
		columns = append(columns, c.batcher.Values...)
	}
	return b.replay(ctx, view.Timeline, columns, func(rows *storage.Rows, removed bool, excuse excuse) error {
		if removed {
			return nil
		}
		return excusing(rows, excuse, func(rows *storage.Rows) error { return runChecks(checks, rows) })
	})
}

// replay excuses the rows that have been removed: that is how a user gets rid of one on which a view fails.
func (b Backfill) replay(ctx context.Context, from catalog.ID, columns []int, apply func(rows *storage.Rows, removed bool, excuse excuse) error) error {
	snapshot, err := b.Txn.Over(ctx, b.Committed)
	if err != nil {
		return err
	}
	current := newPresence(snapshot, from)
	columns = slices.Compact(slices.Sorted(slices.Values(columns)))
	return snapshot.Changes(ctx, storage.TimelineID(from), columns, b.Since, b.Until, func(rows *storage.Rows, removed bool) error {
		if b.Done != nil && !removed {
			b.Done.Add(int64(len(rows.Times)))
		}
		return apply(rows, removed, func(row int) (bool, error) {
			_, visible, err := current.find(rows, row)
			return !visible, err
		})
	})
}

// excuse says whether a row that fails may be passed over.
type excuse func(row int) (bool, error)

// excusing applies a step to rows and, if that fails on their values, to each row alone.
func excusing(rows *storage.Rows, excuse excuse, step func(*storage.Rows) error) error {
	if err := step(rows); !IsBadRow(err) {
		return err
	}
	for row := range rows.Times {
		failure := step(rows.Slice(row, row+1))
		if IsBadRow(failure) {
			if excused, err := excuse(row); excused || err != nil {
				failure = err
			}
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}
