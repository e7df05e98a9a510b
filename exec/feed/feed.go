// Package feed works out how a stream or a materialized view has changed, for sinks and subscriptions.
//
// A feed stands at a Point, and moves by comparing the rows there with those at a later one. Storage
// keeps the history of commits, so both are read from the latest snapshot: a feed holds nothing
// between moves, commits do nothing for it, and a Point is all that it takes to resume. Only keys
// that were written, or whose time has come, are compared.
//
// ERASE and retention rewrite that history. A feed gets past one with its Rewrite, which has the
// snapshot from before. Without it the feed stops, since it cannot tell what is gone.
package feed

import (
	"context"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// Subject is what a feed follows.
type Subject struct {
	*catalog.Relation
	// Plan is nil for a stream.
	Plan *plan.View
}

// Lineage returns the streams that the subject's rows stem from.
func (s Subject) Lineage() plan.Lineage {
	if s.Plan == nil {
		return plan.StreamLineage(s.ID)
	}
	return s.Plan.Lineage
}

// Options says what a feed emits, and how often its user should move it.
type Options struct {
	// Snapshot asks for every row there is before any change.
	Snapshot bool
	// Every is the least time between two moves that emit. Zero means a default that suits the subject.
	Every time.Duration
	// Delay is how long after its end a fixed window closes.
	Delay time.Duration
	// Memory bounds the bytes that the feed keeps between moves.
	Memory int64
	// Pool bounds the states of aggregates during a move.
	Pool *spill.Pool
}

// Feed is used by one goroutine at a time, and not again after an error.
type Feed struct {
	Layout
	Every time.Duration

	subject Subject
	differ  differ
	out     output
	point   Point
	// forgives lets the next move pass over a gap.
	forgives bool
}

// differ compares two points of one kind of subject.
type differ interface {
	diff(ctx context.Context, m *move) error
}

// move is a comparison of two points, each read from its own snapshot.
type move struct {
	from, to      Point
	before, after *storage.Snapshot
	// writes is nil unless the move is a Rewrite.
	writes *storage.Snapshot
	// unsure says that rows at from are no longer stored as they were.
	unsure bool
}

// New returns a feed that stands before the subject's first row, or says why it can have none.
func New(c *catalog.Catalog, subject Subject, options Options) (*Feed, error) {
	f := &Feed{subject: subject, Every: options.Every}
	for _, column := range subject.Columns {
		f.Fields = append(f.Fields, types.Field{Name: column.Name, Type: column.Type})
	}
	f.Shown = len(f.Fields)
	var err error
	usual := 100 * time.Millisecond
	switch {
	case subject.Computed:
		err = types.Unsupported("following a view over a fixed-window view").WithHint("Follow the fixed-window view itself.")
	case options.Delay != 0 && (!subject.Aggregates || subject.Plan.Aggregation.Fixed == nil):
		err = types.Errorf(types.InvalidParameterValue, "option \"delay\" is for fixed windows, and %q has none", subject.Name)
	case !subject.Aggregates:
		f.differ = f.newRowDiffer()
	case subject.Plan.Aggregation.Fixed != nil:
		f.differ, err = f.newWindowDiffer(c, options)
	default:
		usual = time.Second
		f.differ, err = f.newGroupDiffer(options)
	}
	if f.Every == 0 {
		f.Every = usual
	}
	f.out.init(&f.Layout)
	return f, err
}

// Point returns where the feed stands.
func (f *Feed) Point() Point { return f.point }

// Resume puts a new feed at a point. If skipsLost, its first move passes over any gap.
func (f *Feed) Resume(at Point, skipsLost bool) { f.point, f.forgives = at, skipsLost }

// Advance moves through some rewrites to a reading, which is later than they are, and passes each batch of changes to emit.
func (f *Feed) Advance(ctx context.Context, rewrites []Rewrite, to Reading, emit func(*Changes) error) error {
	f.out.emit = emit
	for _, r := range rewrites {
		if f.point.IsZero() || r.After.Snapshot.Commit <= f.point.Commit {
			continue
		}
		if err := f.moveTo(ctx, r.Before); err != nil {
			return err
		}
		m := move{from: f.point, to: f.point.next(f.subject, r.After), before: r.Before.Snapshot, after: r.After.Snapshot, writes: r.Writes}
		if err := f.make(ctx, &m); err != nil {
			return err
		}
	}
	return f.moveTo(ctx, to)
}

func (f *Feed) moveTo(ctx context.Context, to Reading) error {
	m := move{from: f.point, to: f.point.next(f.subject, to), before: to.Snapshot, after: to.Snapshot}
	m.unsure = !m.from.IsZero() && (m.from.Erasures != m.to.Erasures || m.from.Floor != m.to.Floor)
	return f.make(ctx, &m)
}

func (f *Feed) make(ctx context.Context, m *move) error {
	if err := f.checkGap(m); err != nil && !f.forgives {
		return err
	}
	f.out.Time = m.to.Time
	if err := f.differ.diff(ctx, m); err != nil {
		return err
	}
	if err := f.out.flush(); err != nil {
		return err
	}
	f.point, f.forgives = m.to, false
	return nil
}

// checkGap refuses a move that might leave out a change.
func (f *Feed) checkGap(m *move) error {
	var cause string
	switch {
	case m.from.IsZero():
		return nil
	case m.to.Commit < m.from.Commit:
		cause = "the store has gone back to an earlier commit"
	case m.unsure && m.from.Erasures != m.to.Erasures:
		cause = "an ERASE has rewritten its history"
	case m.unsure:
		cause = "retention has dropped rows that they may depend on"
	default:
		return nil
	}
	return types.Errorf(types.SnapshotTooOld, "the changes to %q since %s are no longer known: %s",
		f.subject.Name, types.AppendTimestamp(nil, m.from.Time, time.UTC, ' '), cause)
}
