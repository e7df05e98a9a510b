package engine

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/feed"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// subscription is the endless result of SUBSCRIBE.
//
// Its feed moves only while the client asks for rows, so nothing queues up. A client that stops
// taking them may leave the feed in mid-move, holding a snapshot: a timer then ends the subscription.
type subscription struct {
	session  *session
	follower *Follower
	fields   []types.Field
	// progress asks for a row that marks the end of each move.
	progress bool
	patience time.Duration
	batch    *types.Batch

	// mu is held while the feed runs, and guards the rest.
	mu   sync.Mutex
	ctx  context.Context
	next func() (*types.Batch, bool)
	stop func()
	// idle runs while the client has rows in hand.
	idle *time.Timer
	err  error
}

// The values of the column _op.
const (
	upsertOp   = "upsert"
	deleteOp   = "delete"
	progressOp = "progress"
)

var subscriptionFields = []types.Field{{Name: "_time", Type: types.TimestampTZ}, {Name: "_op", Type: types.Text}}

// planSubscription checks the statement, and returns a subscription that has yet to start.
func (s *session) planSubscription(node *ast.Subscribe) (*subscription, error) {
	relation, err := planner.ResolveVersion(s.catalog(), node.Name, node.Version)
	if err == nil {
		err = s.checkPrivilege(relation, catalog.Select)
	}
	if err != nil {
		return nil, err
	}
	committed := schemaOf(s.engine.store.Latest())
	switch {
	case relation.System || relation.Kind != catalog.Stream && relation.Kind != catalog.MaterializedView:
		return nil, types.Errorf(types.WrongObjectType, "cannot subscribe to %s %q", relation.Kind, relation.Name).
			WithHint("Subscribe to a stream or a materialized view of your own.").At(node.Name.Pos())
	case committed.catalog.ByID(relation.ID) == nil:
		return nil, types.Errorf(types.ObjectNotInPrerequisiteState, "cannot subscribe to %s %q, which is not committed", relation.Kind, relation.Name)
	}
	var given []catalog.ConnectorOption
	for _, option := range node.Options {
		if !option.HasValue {
			option.Value = "true"
		}
		given = append(given, catalog.ConnectorOption{Name: option.Name, Value: option.Value})
	}
	o := connector.NewOptions(given, nil)
	sub := &subscription{session: s, progress: o.Bool("progress", false), patience: o.Duration("stall_timeout", time.Minute)}
	if sub.patience == 0 || sub.patience > types.MaxRewriteWait {
		o.Invalid("stall_timeout", "Use a length of time that is above zero and at most "+types.MaxRewriteWait.String()+".")
	}
	if sub.follower, err = s.engine.newFollower(s.newID(), committed, relation, o); err != nil {
		return nil, err
	}
	if err := sub.checkAddedGroups(); err != nil {
		return nil, err
	}
	sub.fields = slices.Concat(subscriptionFields, sub.follower.Fields)
	return sub, o.Err()
}

// describeSubscription gives a prepared SUBSCRIBE its columns.
func (s *session) describeSubscription(node *ast.Subscribe, p *prepared) error {
	if _, err := s.startStatement(context.Background()); err != nil {
		return err
	}
	sub, err := s.planSubscription(node)
	if err == nil {
		p.fields = sub.fields
	}
	return err
}

func (s *session) subscribe(node *ast.Subscribe) (pgwire.Result, error) {
	sub, err := s.planSubscription(node)
	if err != nil {
		return nil, err
	}
	f := sub.follower
	s.engine.rewrites.subscribe(f.id, f.relation.ID)
	sub.batch = types.NewBatch(types.FieldTypes(sub.fields)...)
	sub.next, sub.stop = iter.Pull(sub.run)
	sub.idle = time.AfterFunc(sub.patience, sub.cutOff)
	_, reading := s.engine.readFor(f.id)
	if err := f.check(reading.Catalog); err != nil {
		sub.Close()
		return nil, err
	}
	if !f.Snapshot {
		f.Resume(feed.PointAt(schemaOf(reading.Snapshot).subject(f.relation.ID), reading), false)
	}
	return sub, nil
}

// declareSubscription hands the subscription to the connection, which closes it even if it refuses the name.
func (s *session) declareSubscription(node *ast.Declare) (pgwire.Result, error) {
	sub, err := s.subscribe(node.Subscribe)
	if err == nil {
		err = s.client.Declare(node.Name, sub, false)
	}
	return &readyResult{tag: "DECLARE CURSOR"}, err
}

var errUnsubscribed = errors.New("the subscription has ended")

// run yields batches until something fails.
func (sub *subscription) run(yield func(*types.Batch) bool) {
	f := sub.follower
	emit := func(changes *feed.Changes) error {
		if !yield(sub.rowsOf(changes)) {
			return errUnsubscribed
		}
		return sub.poll()
	}
	var err error
	for err == nil {
		if err = f.CatchUp(currentContext{sub}, emit); err != nil {
			break
		}
		if f.Confirm(); sub.progress && !yield(sub.progressRow()) {
			return
		}
		err = f.Rest(sub.ctx, sub.poll)
	}
	if sub.err == nil {
		sub.err = err
	}
}

// currentContext is that of whichever statement is taking rows, since one move can span several.
type currentContext struct{ sub *subscription }

func (c currentContext) Deadline() (time.Time, bool) { return c.sub.ctx.Deadline() }
func (c currentContext) Done() <-chan struct{}       { return c.sub.ctx.Done() }
func (c currentContext) Err() error                  { return c.sub.ctx.Err() }
func (c currentContext) Value(key any) any           { return c.sub.ctx.Value(key) }

// poll ends a subscription whose role has lost the right to it.
func (sub *subscription) poll() error {
	s := sub.session
	s.refreshRights(s.engine.store.Latest())
	if err := sub.follower.check(s.rightsFrom.catalog); err != nil {
		return err
	}
	if err := s.checkPrivilege(s.rightsFrom.catalog.ByID(sub.follower.relation.ID), catalog.Select); err != nil {
		return err
	}
	return sub.checkAddedGroups()
}

// checkAddedGroups keeps the grouping values that a view leaves out from a role that cannot read them in its inputs.
func (sub *subscription) checkAddedGroups() error {
	s, view := sub.session, sub.follower.relation
	hidden := func(input catalog.Input) bool {
		return s.privilegesOn(s.rightsFrom.catalog.ByID(input.ID))&catalog.Select == 0
	}
	if s.rights.Superuser || !sub.follower.AddsGroups || !slices.ContainsFunc(view.Inputs, hidden) {
		return nil
	}
	return types.Errorf(types.InsufficientPrivilege, "permission denied to subscribe to %s %s", view.Kind, view.Name).
		WithDetail("Its changes are keyed by grouping values that it does not show, so they need SELECT on its inputs too.")
}

func (sub *subscription) rowsOf(changes *feed.Changes) *types.Batch {
	b := sub.batch
	times, ops := b.Columns[0], b.Columns[1]
	times.Ints, b.Len = vec.Filled(times.Ints, changes.Len, changes.Time), changes.Len
	ops.Reset()
	for _, deleted := range changes.Deleted {
		if deleted {
			ops.AppendString(deleteOp)
		} else {
			ops.AppendString(upsertOp)
		}
	}
	copy(b.Columns[len(subscriptionFields):], changes.Columns)
	return b
}

func (sub *subscription) progressRow() *types.Batch {
	b := types.NewBatch(types.FieldTypes(sub.fields)...)
	b.Columns[0].AppendInt(sub.follower.Point().Time)
	b.Columns[1].AppendString(progressOp)
	for _, column := range b.Columns[len(subscriptionFields):] {
		column.AppendNull()
	}
	b.Len = 1
	return b
}

func (sub *subscription) Fields() []types.Field { return sub.fields }

// Next first sends the rows that wait, since more may be long in coming.
func (sub *subscription) Next(ctx context.Context) (*types.Batch, error) {
	if err := sub.session.client.Flush(); err != nil {
		return nil, err
	}
	sub.idle.Stop()
	sub.mu.Lock()
	defer sub.mu.Unlock()
	sub.ctx = ctx
	batch, more := sub.next()
	if !more {
		return nil, sub.err
	}
	sub.idle.Reset(sub.patience)
	return batch, nil
}

func (sub *subscription) cutOff() {
	sub.end(types.Errorf(types.InsufficientResources, "the subscription was cut off: its client took no rows for %v", sub.patience).
		WithHint("Subscribe again WITH (snapshot), and read faster or raise stall_timeout."))
}

// end leaves the last batch as it is, since the connection may be sending it.
func (sub *subscription) end(cause error) {
	sub.mu.Lock()
	defer sub.mu.Unlock()
	e := sub.session.engine
	defer e.rewrites.unsubscribe(sub.follower.id)
	// Stopping runs the rest of the feed's move, perhaps on a timer's goroutine.
	defer func() { notePanic(e.logger, "subscription panicked", recover(), &sub.err) }()
	if sub.err == nil {
		sub.err = cause
	}
	sub.stop()
}

func (sub *subscription) AppendTag(dst []byte, sent int64) []byte {
	return appendCountedTag(dst, "SUBSCRIBE", sent)
}

func (sub *subscription) Close() {
	sub.idle.Stop()
	sub.end(errUnsubscribed)
}
