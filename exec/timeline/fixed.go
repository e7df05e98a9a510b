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

// Span is one fixed window: the times from Start up to but not including End.
type Span struct{ Start, End int64 }

// AppendWindow adds the current key's next fixed window as of a time, if that has a
// row, and moves starts past it. It returns false once no window remains.
func (r *Reader) AppendWindow(now int64, starts *Starts) (more bool, err error) {
	span, found, err := r.NextWindow(now, starts)
	if found {
		_, err = r.AppendSpan(now, span)
	}
	return found, err
}

// NextWindow finds the current key's next fixed window as of a time, and moves starts past it.
//
// Windows are found from the events, so empty ones cost nothing, and none is ever stored.
func (r *Reader) NextWindow(now int64, starts *Starts) (span Span, found bool, err error) {
	for fixed := r.view.Fixed; ; {
		first, found, err := storage.EventBetween(r.pieces, starts.First, now, false)
		if !found || err != nil {
			return span, false, err
		}
		if fixed.Shape != plan.Session {
			span.Start = roundUp(max(starts.First, plan.Before(first, fixed.Size-1)), fixed.Slide)
			span.End, starts.First = plan.Before(span.Start, -fixed.Size), plan.Before(span.Start, -fixed.Slide)
			return span, span.Start <= starts.Last, nil
		}
		if span.Start = first; first > starts.Last {
			return span, false, nil
		}
		if span.End, err = r.sessionEnd(first, now); err != nil {
			return span, false, err
		}
		// A session this near the floor may have begun before it.
		if starts.First = span.End; first >= plan.Before(r.floor, -fixed.Size) {
			return span, true, nil
		}
	}
}

// AppendSpan adds the current key's row for a fixed window as of a time, and says whether it has one.
func (r *Reader) AppendSpan(now int64, span Span) (bool, error) {
	appended, err := r.appendWithin(now, span.Start, min(now, span.End-1))
	if appended {
		r.appended++
		appendIfUsed(r.start, span.Start)
		appendIfUsed(r.end, span.End)
		appendIfUsed(r.time, span.End)
		appendIfUsed(r.arrival, r.appended)
	}
	return appended, err
}

// StartsAround returns the current key's fixed windows that events from one time to another could
// bear on. Its bounds depend only on earlier events, so they hold with and without those.
func (r *Reader) StartsAround(earliest, latest int64) (Starts, error) {
	size := r.view.Fixed.Size
	if r.view.Fixed.Shape != plan.Session {
		return Starts{max(r.floor, plan.Before(earliest, size-1)), latest}, nil
	}
	starts := Starts{max(r.floor, earliest), plan.Before(latest, 1-size)}
	for starts.First != math.MinInt64 {
		earlier, found, err := storage.EventBetween(r.pieces, max(r.floor, plan.Before(starts.First, size-1)), starts.First-1, false)
		if !found || err != nil {
			return starts, err
		}
		starts.First = earlier
	}
	return starts, nil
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
