package maintain

import (
	"context"
	"math"
	"slices"

	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// join runs one plan.KeptJoin.
type join struct {
	*plan.KeptJoin
	out *Writer
	// floor is the time of the earliest left row that can be part of a joined row which is kept.
	floor, rightFloor int64
	view              *timeline.StandingReader
	// conditions and values read a batch of the left's columns and then the right's.
	conditions, values *timeline.Pipeline

	round               *Rejoin
	snapshot            *storage.Snapshot
	leftRows, rightRows presence
	stretches           []stretch
	// variant tells the rows written now from earlier ones in the same places.
	variant int64
	// erases is touched.erased of the key in hand.
	erases bool

	left, right   *side
	pairs         []pair
	both          *types.Batch
	lefts, rights []int32
	// wanted is the joined rows of the left rows in hand, and byArrival finds those not yet seen among the stored.
	wanted    storage.Rows
	byArrival map[int64]int
	stored    storage.Scanner
}

func (o *Operators) newJoin(stage Stage) (j *join, err error) {
	kept := stage.Join
	j = &join{
		KeptJoin: kept, floor: plan.Before(o.Graph.Floor(stage.Timeline), max(0, -kept.Reach.Newest)),
		rightFloor: o.Graph.Floor(kept.Right.Timeline),
		left:       newSide(kept.Left), right: newSide(kept.Right), both: new(types.Batch), byArrival: map[int64]int{},
	}
	columns, filter := slices.Concat(kept.Left.Columns, kept.Right.Columns), plan.Pipeline{}
	for _, column := range columns {
		j.both.Columns = append(j.both.Columns, types.NewVector(column.T))
	}
	for _, condition := range kept.Conditions {
		filter.Steps = append(filter.Steps, plan.Step{Expr: condition})
	}
	if j.conditions, err = timeline.NewPipeline(columns, filter); err == nil {
		j.values, err = timeline.NewPipeline(columns, plan.Pipeline{Outputs: kept.Values})
	}
	if err == nil && kept.View != nil {
		j.view, err = timeline.NewStandingReader(kept.View, o.pool)
	}
	if err == nil {
		j.out, err = o.Writer(stage.Timeline)
	}
	j.wanted.Keys = types.NewVector(types.Bytea)
	return j, err
}

func (j *join) open(snapshot *storage.Snapshot, round *Rejoin) {
	j.snapshot, j.round, j.variant = snapshot, round, round.Reserve(1)
	j.leftRows.open(snapshot, j.Left.Timeline)
	if j.rightRows.open(snapshot, j.Right.Timeline); j.view != nil {
		j.view.Open(snapshot, storage.Uncommitted, j.rightFloor)
	}
}

func (j *join) close() {
	j.snapshot, j.round = nil, nil
	j.leftRows.reader.Close()
	if j.rightRows.reader.Close(); j.view != nil {
		j.view.Close()
	}
}

// reconcile puts right the joined rows of a key's left rows from one time to another.
// It takes them in slabs that end between two times, so that each stored row belongs to one.
func (j *join) reconcile(ctx context.Context, key []byte, from, to int64) error {
	slabRows := types.BatchRows
	if j.View == nil && !j.Nearest {
		slabRows = types.MaxJoinPairs / types.MaxJoinMatches
	}
	if err := j.noteRewrite(ctx, key, from, to); err != nil {
		return err
	}
	j.left.reset()
	err := j.left.each(ctx, j.snapshot, key, from, to, func(rows *storage.Rows) (err error) {
		for lo := 0; lo < len(rows.Times) && err == nil; {
			if held := j.left.times; len(held) >= slabRows && held[len(held)-1] < rows.Times[lo] {
				err = j.reconcileSlab(ctx, key, from, rows.Times[lo]-1)
				from = rows.Times[lo]
				j.left.reset()
			}
			hi := min(len(rows.Times), lo+max(1, slabRows-len(j.left.times)))
			if err == nil {
				_, err = j.left.keep(rows, lo, hi)
			}
			lo = hi
		}
		return err
	})
	if err != nil || from > to {
		return err
	}
	return j.reconcileSlab(ctx, key, from, to)
}

// noteRewrite finds whether an erasure reaches left rows that outlive it. What those
// were joined to in the past cannot be worked out again, so the join's history has to end.
func (j *join) noteRewrite(ctx context.Context, key []byte, from, to int64) error {
	if !j.erases || j.round.rewrites {
		return nil
	}
	scan := Everything(j.Left.Timeline, 0)
	scan.Key, scan.OneKey, scan.Removed, scan.Earliest, scan.Latest = key, true, true, from, to
	return eachRows(ctx, &j.stored, j.snapshot, scan, func(*storage.Rows) error {
		j.round.rewrites = true
		return nil
	})
}

func (j *join) reconcileSlab(ctx context.Context, key []byte, from, to int64) error {
	if j.round.Done != nil {
		j.round.Done.Add(int64(len(j.left.times)))
	}
	if err := j.match(ctx, key); err != nil {
		return err
	}
	if err := j.makeWanted(key); err != nil {
		return err
	}
	scan := Everything(j.round.Stage.Timeline, 1+len(j.Values))
	scan.Key, scan.OneKey, scan.Removed = key, true, j.erases
	scan.Earliest, scan.Latest = from, plan.Before(to, min(0, j.Reach.Newest))
	err := eachRows(ctx, &j.stored, j.snapshot, scan, func(stored *storage.Rows) error {
		leftTimes := stored.Columns[0].Ints
		return eachStretch(stored, func(row int) bool { return from <= leftTimes[row] && leftTimes[row] <= to && !j.claim(stored, row) },
			func(stale *storage.Rows) error { return j.out.Remove(ctx, j.stamped(stale)) })
	})
	if err != nil || len(j.byArrival) == 0 {
		return err
	}
	j.wanted.Variants = vec.Filled(j.wanted.Variants, len(j.wanted.Times), j.variant)
	return eachStretch(&j.wanted, func(row int) bool { _, missing := j.byArrival[j.wanted.Arrivals[row]]; return missing },
		func(missing *storage.Rows) error { return j.out.Add(ctx, j.stamped(missing)) })
}

func (j *join) stamped(rows *storage.Rows) *storage.Rows {
	if j.erases {
		return asErased(rows)
	}
	return rows
}

// claim reports whether a stored row is one of those wanted, which then need not be added.
func (j *join) claim(stored *storage.Rows, row int) bool {
	arrival := stored.Arrivals[row]
	wanted, found := j.byArrival[arrival]
	if !found || j.erases || j.wanted.Times[wanted] != stored.Times[row] {
		return false
	}
	for i, values := range j.wanted.Columns {
		if !vec.Same(values, wanted, stored.Columns[i], row) {
			return false
		}
	}
	delete(j.byArrival, arrival)
	return true
}

// gatherPairs makes j.both the columns of the pairs.
func (j *join) gatherPairs() *types.Batch {
	j.lefts, j.rights = j.lefts[:0], j.rights[:0]
	for _, p := range j.pairs {
		j.lefts, j.rights = append(j.lefts, p.left), append(j.rights, p.right)
	}
	width := len(j.Left.Columns)
	vec.GatherAll(j.both.Columns[:width], j.left.rows.Columns, j.lefts)
	vec.GatherAll(j.both.Columns[width:], j.right.rows.Columns, j.rights)
	j.both.Len = len(j.pairs)
	return j.both
}

// choosePairs applies the conditions and, for an outer join, pairs each left row that is left over with NULLs.
func (j *join) choosePairs() error {
	if len(j.Conditions) > 0 && len(j.pairs) > 0 {
		passed, kept, err := j.conditions.Run(j.gatherPairs())
		if err != nil {
			return err
		}
		for i, row := range kept {
			j.pairs[i] = j.pairs[row]
		}
		j.pairs = j.pairs[:passed.Len]
	}
	if !j.Outer {
		return nil
	}
	nulls, matched := int32(len(j.right.times)), j.pairs
	for _, column := range j.right.rows.Columns {
		column.AppendNull()
	}
	j.right.times, j.pairs = append(j.right.times, math.MinInt64), make([]pair, 0, len(matched)+len(j.left.times))
	for left := range int32(len(j.left.times)) {
		if len(matched) == 0 || matched[0].left != left {
			j.pairs = append(j.pairs, pair{left, nulls})
		}
		for ; len(matched) > 0 && matched[0].left == left; matched = matched[1:] {
			j.pairs = append(j.pairs, matched[0])
		}
	}
	return nil
}

func (j *join) makeWanted(key []byte) error {
	w := &j.wanted
	clear(j.byArrival)
	if err := j.choosePairs(); err != nil || len(j.pairs) == 0 {
		return err
	}
	values, _, err := j.values.Run(j.gatherPairs())
	if err != nil {
		return err
	}
	leftTimes := types.NewVector(types.TimestampTZ)
	w.Times, w.Arrivals, w.Columns = w.Times[:0], w.Arrivals[:0], append(append(w.Columns[:0], leftTimes), values.Columns...)
	var place int64
	for row, p := range j.pairs {
		if place++; row == 0 || j.pairs[row-1].left != p.left {
			place = 0
		}
		arrival := j.left.arrivals[p.left]
		if j.View == nil && !j.Nearest {
			// The factor is odd, so the numbers stay distinct even if a chain of joins makes them wrap.
			arrival = arrival*(types.MaxJoinMatches+1) + place
		}
		if place >= types.MaxJoinMatches {
			return errTooManyMatches()
		}
		leftTimes.AppendInt(j.left.times[p.left])
		w.Times, w.Arrivals = append(w.Times, max(j.left.times[p.left], j.right.times[p.right])), append(w.Arrivals, arrival)
		j.byArrival[arrival] = row
	}
	w.Keys.Reset()
	w.Keys.AppendBytes(key)
	w.Keys.Spans = vec.Filled(w.Keys.Spans, len(j.pairs), w.Keys.Spans[0])
	return nil
}
