package timeline

import (
	"math"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/storage"
)

// Starts is the fixed windows of one key that remain to be read: those that start from First to Last.
type Starts struct{ First, Last int64 }

// StartsFrom returns every window that has lost no rows to a floor.
func StartsFrom(floor int64) Starts { return Starts{floor, math.MaxInt64} }

// Narrow leaves out windows that cannot meet a bound on their start or end. Some that miss it may stay.
func (s *Starts) Narrow(fixed *plan.FixedWindow, bound plan.Bound, time int64) {
	if bound.OfEnd {
		// A window ends Size after its start, and a session at least that.
		time = plan.Before(time, fixed.Size)
	}
	switch {
	case bound.Upper:
		s.Last = min(s.Last, time)
	case fixed.Shape != plan.Session:
		s.First = max(s.First, time)
	case !bound.OfEnd:
		// Looking one gap back shows whether the first event there continues an earlier session.
		s.First = max(s.First, plan.Before(time, fixed.Size))
	}
}

// AppendWindow adds the current key's next fixed window as of a time, if that has a
// row, and moves starts past it. It returns false once no window remains.
//
// Windows are found from the events, so empty ones cost nothing, and none is ever stored.
func (r *Reader) AppendWindow(now int64, starts *Starts) (more bool, err error) {
	first, found, err := storage.EventBetween(r.pieces, starts.First, now, false)
	if !found || err != nil {
		return false, err
	}
	fixed := r.view.Fixed
	start, end := first, int64(0)
	if fixed.Shape == plan.Session {
		if end, err = r.sessionEnd(first, now); err != nil {
			return false, err
		}
		// A session this near the floor may have begun before it.
		if starts.First = end; start < plan.Before(r.floor, -fixed.Size) {
			return true, nil
		}
	} else {
		start = roundUp(max(starts.First, plan.Before(first, fixed.Size-1)), fixed.Slide)
		end, starts.First = plan.Before(start, -fixed.Size), plan.Before(start, -fixed.Slide)
	}
	if start > starts.Last {
		return false, nil
	}
	appended, err := r.appendWithin(now, start, min(now, end-1))
	if appended {
		r.appended++
		appendIfUsed(r.start, start)
		appendIfUsed(r.end, end)
		appendIfUsed(r.time, end)
		appendIfUsed(r.arrival, r.appended)
	}
	return true, err
}

// roundUp returns the least multiple of step that is not below x.
func roundUp(x, step int64) int64 {
	if rest := x % step; rest > 0 {
		return plan.Before(x, rest-step)
	}
	return x - x%step
}

// sessionEnd jumps to the last event within one gap until there is no later one.
func (r *Reader) sessionEnd(first, now int64) (int64, error) {
	for last := first; ; {
		end := plan.Before(last, -r.view.Fixed.Size)
		next, found, err := storage.EventBetween(r.pieces, last+1, min(now, end-1), true)
		if !found || err != nil {
			return end, err
		}
		last = next
	}
}
