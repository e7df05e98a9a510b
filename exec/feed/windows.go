package feed

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// windowDiffer follows the closed windows of a fixed-window view. Time cannot change those,
// so both sides are read as of the later time. One that retention drops is not emitted again.
type windowDiffer struct {
	*pairs
	delay int64
}

func (f *Feed) newWindowDiffer(c *catalog.Catalog, options Options) (*windowDiffer, error) {
	p, err := f.newPairs(options)
	if err != nil {
		return nil, err
	}
	d := &windowDiffer{p, options.Delay.Microseconds()}
	if p.view.Rows != plan.AllTime || slices.ContainsFunc(p.view.Calls, func(call *plan.WindowedCall) bool { return call.Window != plan.AllTime }) {
		return nil, types.Unsupported("following a view that has a rolling window inside its fixed windows").WithDetail("Its windows go on changing after they close.")
	}
	if kept, stream := f.subject.Lineage().Retention(c); stream != nil && d.delay > kept-p.view.Fixed.Size {
		return nil, types.Errorf(types.InvalidParameterValue, "with that delay, a window would close after stream %q has dropped its rows", stream.Name)
	}
	return d, nil
}

// closed returns the latest end that a window closed at a point can have.
func (d *windowDiffer) closed(p Point) int64 {
	if p.IsZero() {
		return math.MinInt64
	}
	return plan.Before(p.Frontier, d.delay)
}

func (d *windowDiffer) diff(ctx context.Context, m *move) error {
	d.before.Open(m.before, m.from.Commit, m.to.Floor)
	d.after.Open(m.after, m.to.Commit, m.to.Floor)
	was, is := d.closed(m.from), d.closed(m.to)
	return d.run(ctx.Err, m, is, false, func(t *touch, _ bool) error {
		if err := d.after.Seek(t.key); err != nil {
			return err
		}
		until, err := d.after.NoneEndsUntil(was)
		late, closes := t.written() && t.earliest < was, until < is
		if err == nil && (late || closes) {
			err = d.compareKey(m, t, late, closes)
		}
		if err == nil && closes {
			until, err = d.after.NoneEndsUntil(is)
		}
		d.schedule.set(t.key, until)
		return err
	})
}

// compareKey looks at the windows that late rows bear on and at those that close, and not at the many that may lie between.
func (d *windowDiffer) compareKey(m *move, t *touch, late, closes bool) (err error) {
	was, is := d.closed(m.from), d.closed(m.to)
	var changed, closing timeline.Starts
	if err = d.before.Seek(t.key); late && err == nil {
		changed, err = d.after.StartsAround(t.earliest, min(t.latest, was))
	}
	if closes && err == nil {
		from := was
		if d.view.Fixed.Shape == plan.Session {
			from = plan.Before(was, d.view.Fixed.Size-1)
		}
		closing, err = d.after.StartsAround(from, is)
	}
	if late && closes && closing.First <= changed.Last {
		closing.First, late = min(closing.First, changed.First), false
	}
	if late && err == nil {
		err = d.compare(m, changed)
	}
	if closes && err == nil {
		err = d.compare(m, closing)
	}
	return err
}

// walk is one side's closed windows, in order.
type walk struct {
	*timeline.Reader
	starts      timeline.Starts
	now, closed int64
	span        timeline.Span
	found       bool
}

func (w *walk) step() (err error) {
	w.span, w.found, err = w.NextWindow(w.now, &w.starts)
	w.found = w.found && w.span.End <= w.closed
	return err
}

// appendIfAt appends the window in hand and moves on, if it has the given start.
func (w *walk) appendIfAt(start int64) (appended bool, err error) {
	if w.found && w.span.Start == start {
		if appended, err = w.AppendSpan(w.now, w.span); err == nil {
			err = w.step()
		}
	}
	return appended, err
}

func (d *windowDiffer) compare(m *move, starts timeline.Starts) error {
	before := walk{Reader: d.before.Reader, starts: starts, now: m.to.Time, closed: d.closed(m.from)}
	after := walk{Reader: d.after.Reader, starts: starts, now: m.to.Time, closed: d.closed(m.to)}
	err := errors.Join(before.step(), after.step())
	for err == nil && (before.found || after.found) {
		start := after.span.Start
		if !after.found || before.found && before.span.Start < start {
			start = before.span.Start
		}
		had, beforeErr := before.appendIfAt(start)
		has, afterErr := after.appendIfAt(start)
		if err = errors.Join(beforeErr, afterErr); err == nil {
			err = d.add(had, has)
		}
	}
	return err
}
