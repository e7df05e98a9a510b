package maintain

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// A join is kept by one step, used for new rows, late rows, removals, backfill and the commits
// of other transactions alike: for a key and a stretch of left times, work out the joined rows
// afresh, and write the difference from those stored. The step can be repeated without harm,
// so it is enough to run it over a stretch that covers whatever a change could have affected.

// Changes is what some commits did in a snapshot.
type Changes struct {
	Snapshot *storage.Snapshot
	Commits
	// Joined says to look at the join's own rows too: another transaction made them without this one's.
	Joined bool
}

// Rejoin is one round of keeping a join.
type Rejoin struct {
	Stage     Stage
	Committed *storage.Snapshot
	Changes   []Changes
	// Reserve returns the first of some unused numbers.
	Reserve func(count int) int64
	// Done, if set, counts the left rows joined.
	Done *atomic.Int64
	// Fills says that the join is new, and so has no history.
	Fills bool

	// rewrites says that an erasure has ended the history of some joined rows.
	rewrites bool
}

// Rejoin brings a join level with some changes, and reports whether any concerned it.
func (o *Operators) Rejoin(ctx context.Context, round Rejoin) (concerned bool, err error) {
	kept, keys := round.Stage.Join, new(touchedKeys)
	settle := func() error {
		if len(keys.keys) == 0 {
			return nil
		}
		concerned = true
		defer keys.reset()
		return o.settle(ctx, &round, keys)
	}
	for _, changes := range round.Changes {
		timelines := []catalog.ID{kept.Left.Timeline, kept.Right.Timeline, round.Stage.Timeline}
		switch {
		case round.Fills:
			timelines = timelines[:rightSide]
		case !changes.Joined:
			timelines = timelines[:joinedSide]
		}
		for side, timeline := range timelines {
			err := changes.Snapshot.Changes(ctx, storage.TimelineID(timeline), nil, changes.Since, changes.Until, func(rows *storage.Rows, _ bool) error {
				if keys.note(rows, side, kept); !keys.full() {
					return nil
				}
				return settle()
			})
			if err != nil {
				return false, err
			}
		}
	}
	if err = settle(); err == nil && (round.Fills || round.rewrites) {
		mark := storage.Rows{Keys: types.NewVector(types.Bytea), Times: []int64{0}, Arrivals: []int64{round.Reserve(1)}}
		mark.Keys.AppendBytes(nil)
		err = o.Txn.Add(ctx, storage.TimelineID(plan.RewritesOf(round.Stage.Timeline)), &mark)
	}
	return concerned, err
}

// The timelines of a join, in the order that Rejoin reads them.
const (
	leftSide = iota
	rightSide
	joinedSide
)

func (o *Operators) settle(ctx context.Context, round *Rejoin, keys *touchedKeys) (err error) {
	j := o.joins[round.Stage.Timeline]
	if j == nil {
		if j, err = o.newJoin(round.Stage); err != nil {
			return err
		}
		o.joins[round.Stage.Timeline] = j
	}
	snapshot, err := o.Txn.Over(ctx, round.Committed)
	if err != nil {
		return err
	}
	j.open(snapshot, round)
	defer j.close()
	for _, number := range keys.inOrder() {
		if err := j.settleKey(ctx, keys, number); IsBadRow(err) {
			return blame(round.Stage.Name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// settleKey takes one stretch that covers all of a key's changes, unless most of the rows in that lie between them.
func (j *join) settleKey(ctx context.Context, keys *touchedKeys, number int32) error {
	// rowsPerStretch is about as many rows as can be gone over in the time that it takes to start a stretch.
	const rowsPerStretch = 32
	key, t := keys.names.Values.Bytes(int(number)), &keys.keys[number]
	j.erases = t.erased
	whole, err := j.affected(key, t.sides)
	j.stretches = append(j.stretches[:0], whole)
	if err == nil && t.count > 1 && !t.unlisted {
		var rows int64
		if rows, err = j.leftRows.count(key, whole); rows > t.count*rowsPerStretch && err == nil {
			err = j.affectedApart(key, keys, t)
		}
	}
	for i := 0; i < len(j.stretches) && err == nil; i++ {
		err = j.reconcile(ctx, key, max(j.stretches[i].lo, j.floor), j.stretches[i].hi)
	}
	return err
}

// affectedApart fills j.stretches from each change alone, so that none overlap.
func (j *join) affectedApart(key []byte, keys *touchedKeys, t *touched) error {
	var each []stretch
	for change := range keys.changesOf(t) {
		times, err := j.affected(key, change)
		if err != nil {
			return err
		}
		each = append(each, times)
	}
	slices.SortFunc(each, func(a, b stretch) int { return cmp.Compare(a.lo, b.lo) })
	j.stretches = each[:1]
	for _, next := range each[1:] {
		if last := &j.stretches[len(j.stretches)-1]; next.lo <= last.hi {
			last.hi = max(last.hi, next.hi)
		} else {
			j.stretches = append(j.stretches, next)
		}
	}
	return nil
}

// affected returns the times of the left rows whose joined rows may have changed.
func (j *join) affected(key []byte, t sides) (stretch, error) {
	times := t.left
	if !t.right.some {
		return times, nil
	}
	pieces, err := j.rightRows.seek(key, math.MinInt64, math.MaxInt64)
	if err != nil {
		return times, err
	}
	var next int64
	var found bool
	last := plan.Before(t.right.hi, -j.Reach.Oldest)
	switch {
	case j.Nearest && !j.erases:
		// The next right row takes over from there.
		if next, found, err = storage.EventBetween(pieces, t.right.hi+1, math.MaxInt64, false); found {
			last = min(last, plan.Before(next, -j.Reach.Newest))
		}
	case j.View != nil:
		// A key's first event gives it a row in the view for ever after.
		if _, found, err = storage.EventBetween(pieces, math.MinInt64, t.right.lo-1, false); !found || j.erases {
			last = math.MaxInt64
		}
	}
	times.cover(plan.Before(t.right.lo, -j.Reach.Newest), last)
	return times, err
}
