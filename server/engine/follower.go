package engine

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/feed"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// Follower keeps a feed level with the database, for a sink or a subscription. It polls, so that commits wake nobody.
type Follower struct {
	*feed.Feed
	// Snapshot says that every row was asked for, before any change.
	Snapshot bool

	engine *Engine
	// id is that of the sink or the subscription.
	id       catalog.ID
	relation *catalog.Relation
	// rested is when the feed may move again.
	rested time.Time
}

// Polls are at least fastestPoll apart, and at most slowestPoll.
const fastestPoll, slowestPoll = 5 * time.Millisecond, 100 * time.Millisecond

// readFeedOptions leaves its errors in the options.
func (e *Engine) readFeedOptions(o *connector.Options) feed.Options {
	// A feed's share is that of one of many queries.
	const share = 8
	options := feed.Options{Snapshot: o.Bool("snapshot", false), Delay: o.Duration("delay", 0), Memory: e.connectors.memory / share, Pool: e.pool}
	if o.Has("every") {
		options.Every = max(fastestPoll, o.Duration("every", 0))
	}
	return options
}

func (e *Engine) newFollower(id catalog.ID, s *schema, relation *catalog.Relation, o *connector.Options) (*Follower, error) {
	options := e.readFeedOptions(o)
	f, err := feed.New(s.catalog, feed.Subject{Relation: relation, Plan: s.plans[relation.ID]}, options)
	return &Follower{Feed: f, Snapshot: options.Snapshot, engine: e, id: id, relation: relation}, err
}

// defineSink checks a new sink, and returns its first progress: the point of the statement, as JSON.
func (s *session) defineSink(driver Driver, options *connector.Options, input *catalog.Relation) ([]byte, error) {
	f, err := s.engine.newFollower(0, s.schema(), input, options)
	if err == nil {
		err = driver.DefineSink(options, input, &f.Layout)
	}
	if err != nil {
		return nil, err
	}
	reading := s.engine.reading()
	reading.Catalog = s.schema().catalog
	return json.Marshal(feed.PointAt(s.schema().subject(input.ID), reading))
}

// Follow returns the feed of a sink, which stands before any row until it is resumed.
func (t *Task) Follow() (*Follower, error) {
	current := schemaOf(t.engine.store.Latest())
	if !t.assignment.same(assignmentOf(current.catalog, t.Connector.ID)) {
		return nil, errReassigned
	}
	return t.engine.newFollower(t.Connector.ID, current, t.Relation, t.Options)
}

// check fails once the relation no longer has the feed's columns.
func (f *Follower) check(c *catalog.Catalog) error {
	switch now := c.ByID(f.relation.ID); {
	case now == nil:
		return types.Errorf(types.UndefinedTable, "%s %q was dropped", f.relation.Kind, f.relation.Name)
	case now.Timeline != f.relation.Timeline || !slices.EqualFunc(now.Columns, f.relation.Columns, func(a, b catalog.Column) bool { return sameColumn(a, b) && a.Value == b.Value }):
		return types.Errorf(types.ObjectNotInPrerequisiteState, "the columns of %s %q have changed", now.Kind, now.Name).WithHint("Subscribe again.")
	}
	return nil
}

// CatchUp moves the feed to the present, and passes each batch of changes to emit, which borrows it.
func (f *Follower) CatchUp(ctx context.Context, emit func(*feed.Changes) error) error {
	rewrites, reading := f.engine.readFor(f.id)
	if err := f.check(reading.Catalog); err != nil {
		return err
	}
	began := time.Now()
	f.rested = began.Add(min(f.Every, slowestPoll))
	return f.Advance(ctx, rewrites, reading, func(changes *feed.Changes) error {
		f.rested = began.Add(f.Every)
		return emit(changes)
	})
}

// Confirm says that the feed will never be resumed from before its present point.
func (f *Follower) Confirm() { f.engine.rewrites.release(f.id, f.Point().Commit) }

// Rest waits until the feed should move again, and calls poll now and then. A rewrite cuts it short.
func (f *Follower) Rest(ctx context.Context, poll func() error) error {
	for {
		if err := poll(); err != nil {
			return err
		}
		if err := f.check(schemaOf(f.engine.store.Latest()).catalog); err != nil {
			return err
		}
		left := time.Until(f.rested)
		if left <= 0 || f.engine.rewrites.awaits(f.id) {
			return ctx.Err()
		}
		select {
		case <-time.After(min(left, slowestPoll)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Lag returns the age of the feed's point in milliseconds, or 0 if no later commit has written to its relation.
func (f *Follower) Lag() int64 {
	snapshot, now := f.engine.store.Read()
	if !snapshot.ChangedSince(storage.TimelineID(f.relation.Timeline), f.Point().Commit) {
		return 0
	}
	return max(1, (now-f.Point().Time)/1000)
}
