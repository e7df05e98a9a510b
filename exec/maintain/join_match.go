package maintain

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// side is rows of one side of a join, copied out of storage.
type side struct {
	batcher         *timeline.Batcher
	scanner         storage.Scanner
	scan            storage.Scan
	rows            *types.Batch
	times, arrivals []int64
}

func newSide(source plan.Source) *side {
	s := &side{batcher: timeline.NewBatcher(source), rows: new(types.Batch)}
	s.scan = storage.Scan{Timeline: storage.TimelineID(source.Timeline), Columns: s.batcher.Values, KnownAt: storage.Uncommitted, OneKey: true}
	for _, column := range source.Columns {
		s.rows.Columns = append(s.rows.Columns, types.NewVector(column.T))
	}
	return s
}

func (s *side) reset() {
	s.rows.Reset()
	s.times, s.arrivals = s.times[:0], s.arrivals[:0]
}

// each visits a key's rows from one time to another.
func (s *side) each(ctx context.Context, snapshot *storage.Snapshot, key []byte, from, to int64, visit func(*storage.Rows) error) error {
	s.scan.Key, s.scan.Earliest, s.scan.Latest = key, from, to
	return eachRows(ctx, &s.scanner, snapshot, &s.scan, visit)
}

// keep copies rows [lo, hi), and returns the number that the first of them gets.
func (s *side) keep(rows *storage.Rows, lo, hi int) (int32, error) {
	first := int32(len(s.times))
	s.rows.AppendRange(s.batcher.OfRows(rows), lo, hi)
	s.times, s.arrivals = append(s.times, rows.Times[lo:hi]...), append(s.arrivals, rows.Arrivals[lo:hi]...)
	if vec.Full(s.rows.Columns) {
		return 0, vec.TooLarge()
	}
	return first, nil
}

// pair is a left row and a right row that may join, by their places in the sides.
type pair struct{ left, right int32 }

// match fills j.right and j.pairs for the left rows in hand, in the order of the left rows and then the right.
func (j *join) match(ctx context.Context, key []byte) (err error) {
	j.right.reset()
	j.pairs = j.pairs[:0]
	switch {
	case len(j.left.times) == 0:
	case j.View != nil:
		err = j.matchView(key)
	case j.Nearest:
		err = j.matchNearest(ctx, key)
	default:
		err = j.matchWithin(ctx, key)
		slices.SortStableFunc(j.pairs, func(a, b pair) int { return int(a.left - b.left) })
	}
	return err
}

// reach returns the times of the right rows that left rows lo to hi can match.
func (j *join) reach(lo, hi int) (from, to int64) {
	return plan.Before(j.left.times[lo], j.Reach.Oldest), plan.Before(j.left.times[hi], j.Reach.Newest)
}

func (j *join) matchView(key []byte) error {
	if err := j.view.Seek(key); err != nil {
		return err
	}
	j.view.Clear()
	var lefts []int32
	for left := range j.left.times {
		_, asOf := j.reach(left, left)
		if exists, err := j.view.Append(asOf); err != nil {
			return err
		} else if exists {
			lefts = append(lefts, int32(left))
		}
	}
	rows, kept, err := j.view.Finish()
	if err != nil || rows.Len == 0 {
		return err
	}
	j.right.rows.AppendRange(rows, 0, rows.Len)
	for right := range rows.Len {
		left := lefts[right]
		if kept != nil {
			left = lefts[kept[right]]
		}
		j.pairs, j.right.times = append(j.pairs, pair{left, int32(right)}), append(j.right.times, math.MinInt64)
	}
	return nil
}

// matchNearest passes over the right rows once, and keeps only those that are some left row's nearest.
func (j *join) matchNearest(ctx context.Context, key []byte) error {
	count := len(j.left.times)
	from, first := j.reach(0, 0)
	_, to := j.reach(0, count-1)
	pieces, err := j.rightRows.seek(key, math.MinInt64, math.MaxInt64)
	if err != nil {
		return err
	}
	if nearest, found, err := storage.EventBetween(pieces, from, first, true); err != nil {
		return err
	} else if found {
		from = nearest
	}
	left, latest := 0, int32(-1)
	// settle pairs with the latest row kept each left row that cannot see a right row at a later time.
	settle := func(later int64) {
		for ; left < count; left++ {
			oldest, newest := j.reach(left, left)
			if newest >= later {
				break
			}
			if latest >= 0 && j.right.times[latest] >= oldest {
				j.pairs = append(j.pairs, pair{int32(left), latest})
			}
		}
	}
	err = j.right.each(ctx, j.snapshot, key, from, to, func(rows *storage.Rows) (err error) {
		for row := 0; row < len(rows.Times) && err == nil; {
			if settle(rows.Times[row]); left == count {
				break
			}
			_, newest := j.reach(left, left)
			row += sort.Search(len(rows.Times)-row, func(i int) bool { return rows.Times[row+i] > newest })
			latest, err = j.right.keep(rows, row-1, row)
		}
		return err
	})
	settle(math.MaxInt64)
	return err
}

func (j *join) matchWithin(ctx context.Context, key []byte) error {
	count := len(j.left.times)
	from, to := j.reach(0, count-1)
	return j.right.each(ctx, j.snapshot, key, from, to, func(rows *storage.Rows) error {
		times := rows.Times
		left := sort.Search(count, func(i int) bool { _, newest := j.reach(i, i); return newest >= times[0] })
		// The rows that the last left row matched end at copied, and are the last of j.right.
		lo, hi, copied := 0, 0, 0
		for ; left < count && lo < len(times); left++ {
			oldest, newest := j.reach(left, left)
			for lo < len(times) && times[lo] < oldest {
				lo++
			}
			for hi = max(hi, lo); hi < len(times) && times[hi] <= newest; {
				hi++
			}
			if _, err := j.right.keep(rows, max(lo, copied), hi); err != nil {
				return err
			}
			copied = hi
			for row := lo; row < hi; row++ {
				j.pairs = append(j.pairs, pair{int32(left), int32(len(j.right.times) - (hi - row))})
			}
			if len(j.pairs) > types.MaxJoinPairs {
				return errTooManyMatches()
			}
		}
		return nil
	})
}

func errTooManyMatches() error {
	return types.Errorf(types.ProgramLimitExceeded, "too many rows join: the limit is %d for one row, and %d for the rows of one key and time", types.MaxJoinMatches, types.MaxJoinPairs).
		WithHint("Narrow the time bound, or join an aggregate: JOIN v AS OF TIMESTAMP e.ts.")
}
