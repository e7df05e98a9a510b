package maintain

import (
	"context"
	"maps"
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
	// Rewrites says that the joined rows' history ends here. The round sets it too, if it must.
	Rewrites bool
}

// stretch is the times from lo to hi, both included. The zero value is empty.
type stretch struct {
	lo, hi int64
	some   bool
}

func (s *stretch) cover(lo, hi int64) {
	if !s.some {
		*s = stretch{lo, hi, true}
	}
	s.lo, s.hi = min(s.lo, lo), max(s.hi, hi)
}

// touched is the times at which one key's rows changed on each side.
type touched struct {
	left, right stretch
	// erased says that rows have left all history, so that of the affected joined rows must be rewritten.
	erased bool
}

// mostTouchedKeys bounds the memory of a round.
const mostTouchedKeys = 1 << 18

// Rejoin brings a join level with some changes, and reports whether any concerned it.
func (o *Operators) Rejoin(ctx context.Context, round Rejoin) (concerned bool, err error) {
	kept, keys := round.Stage.Join, map[string]*touched{}
	settle := func() error {
		if len(keys) == 0 {
			return nil
		}
		concerned = true
		defer clear(keys)
		return o.settle(ctx, &round, keys)
	}
	for _, changes := range round.Changes {
		timelines := []catalog.ID{kept.Left.Timeline, kept.Right.Timeline, round.Stage.Timeline}
		if !changes.Joined {
			timelines = timelines[:2]
		}
		for side, timeline := range timelines {
			err := changes.Snapshot.Changes(ctx, storage.TimelineID(timeline), nil, changes.Since, changes.Until, func(rows *storage.Rows, _ bool) error {
				if noteTouched(keys, rows, side, kept); len(keys) < mostTouchedKeys {
					return nil
				}
				return settle()
			})
			if err != nil {
				return false, err
			}
		}
	}
	if err = settle(); err == nil && round.Rewrites {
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

func noteTouched(keys map[string]*touched, rows *storage.Rows, side int, kept *plan.KeptJoin) {
	for row, time := range rows.Times {
		t := keys[string(rows.Keys.Bytes(row))]
		if t == nil {
			t = new(touched)
			keys[string(rows.Keys.Bytes(row))] = t
		}
		t.erased = t.erased || side != joinedSide && rows.Commits[row] == storage.Erased
		switch side {
		case leftSide:
			t.left.cover(time, time)
		case rightSide:
			t.right.cover(time, time)
		case joinedSide:
			t.left.cover(plan.Before(time, max(0, -kept.Reach.Newest)), time)
		}
	}
}

func (o *Operators) settle(ctx context.Context, round *Rejoin, keys map[string]*touched) (err error) {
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
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		j.erases = keys[key].erased
		times, err := j.affected([]byte(key), keys[key])
		if err == nil {
			err = j.reconcile(ctx, []byte(key), max(times.lo, j.floor), times.hi)
		}
		if IsBadRow(err) {
			return blame(round.Stage.Name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// affected returns the times of the left rows whose joined rows may have changed.
func (j *join) affected(key []byte, t *touched) (stretch, error) {
	times := t.left
	if !t.right.some {
		return times, nil
	}
	pieces, err := j.rightRows.seek(key)
	if err != nil {
		return times, err
	}
	last, found, next := plan.Before(t.right.hi, -j.Reach.Oldest), false, int64(0)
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
