package timeline

import (
	"math"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/storage"
)

// UnchangedUntil returns the last time, from now on, before one of the current key's events enters or leaves a rolling window.
func (r *Reader) UnchangedUntil(now int64) (int64, error) {
	err := r.placeEnds(now)
	for i := 0; i < len(r.windows) && err == nil; i++ {
		err = r.place(r.windows[i], now, r.floor, now)
	}
	if err != nil {
		return 0, err
	}
	return r.unchangedUntil(true)
}

// unchangedUntil is UnchangedUntil for the windows just placed. Of a key with no row, only the first was.
func (r *Reader) unchangedUntil(exists bool) (int64, error) {
	until, windows := int64(math.MaxInt64), r.windows
	if !exists {
		windows = windows[:1]
	}
	for _, w := range windows {
		for i, p := range r.pieces {
			rows := w.ranges[i]
			if w.Oldest != math.MaxInt64 {
				oldest, err := firstTime(p, rows.lo, rows.hi)
				if until = min(until, plan.Before(oldest, -w.Oldest)); err != nil {
					return 0, err
				}
			}
			next, err := firstTime(p, rows.hi, p.Hi)
			if until = min(until, plan.Before(plan.Before(next, 1), -w.Newest)); err != nil {
				return 0, err
			}
		}
	}
	return until, nil
}

// firstTime returns the time of the first visible row in [lo, hi), or the greatest int64.
func firstTime(p *storage.Piece, lo, hi int64) (int64, error) {
	row, err := p.Visible(lo, hi, false)
	if row < 0 || err != nil {
		return math.MaxInt64, err
	}
	return p.Time(row)
}

// NoneEndsUntil returns a time up to which none of the current key's fixed windows ends, after the given one.
func (r *Reader) NoneEndsUntil(after int64) (int64, error) {
	starts := StartsFrom(max(r.floor, plan.Before(after, r.view.Fixed.Size-1)))
	span, found, err := r.NextWindow(math.MaxInt64, &starts)
	if !found {
		return math.MaxInt64, err
	}
	return span.End - 1, nil
}
