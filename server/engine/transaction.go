package engine

import (
	"context"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// transaction is a session's uncommitted work. It takes no locks until it commits.
//
// Its definitions are a list of changes, applied again whenever another session commits
// some. Two kinds of catching up then keep every view whole. A view created here is fed
// what others have committed since, and one that others created is fed the rows written here.
type transaction struct {
	engine *Engine
	writes *storage.Txn
	progress
}

// progress is the part of a transaction that a savepoint restores along with its rows.
type progress struct {
	// schema is base with the changes applied.
	base, schema *schema
	changes      []schemaChange
	// written lists the relations that have rows here.
	written []*catalog.Relation
	// fedTo is the last commit that the views created here have been fed.
	fedTo int64
}

// schemaChange creates a relation or drops one.
type schemaChange struct {
	relation *catalog.Relation
	drops    bool
	view     *plan.View
	// ownsTimeline says that the relation's timeline came into being with it.
	ownsTimeline bool
}

func errConcurrent(format string, args ...any) error {
	return types.Errorf(types.SerializationFailure, format, args...).WithHint("Run the transaction again.")
}

// apply returns the schema with the change made, if it still can be.
func (c schemaChange) apply(s *schema) (*schema, error) {
	r := c.relation
	switch {
	case c.drops && s.catalog.ByID(r.ID) == nil:
		return nil, errConcurrent("%s %q was dropped by a concurrent transaction", r.Kind, r.Name)
	case c.drops && len(s.catalog.Dependents(r.ID)) > 0:
		return nil, errConcurrent("a concurrent transaction created a view on %s %q", r.Kind, r.Name)
	case c.drops:
		return s.without(r.ID)
	case s.catalog.Named(r.Name) != nil:
		return nil, errExists(r.Name)
	case slices.ContainsFunc(r.Inputs, func(id catalog.ID) bool { return s.catalog.ByID(id) == nil }),
		r.Timeline != 0 && !c.ownsTimeline && !s.hasTimeline(r.Timeline):
		return nil, errConcurrent("a concurrent transaction dropped a relation that %s %q needs", r.Kind, r.Name)
	}
	return s.with(r, c.view)
}

// change makes a change to the schema. A new view is filled from committed, to which the transaction has caught up.
func (t *transaction) change(ctx context.Context, c schemaChange, committed *storage.Snapshot) error {
	changed, err := c.apply(t.schema)
	if err != nil {
		return err
	}
	t.changes = append(slices.Clip(t.changes), c)
	t.setSchema(changed)
	if c.drops || c.view == nil || c.view.Timeline == 0 {
		return nil
	}
	if err := t.backfill(ctx, committed, c.backfill(0, storage.Uncommitted)); err != nil {
		return err
	}
	timeline := storage.TimelineID(c.view.Timeline)
	return t.engine.store.BuildTiles(ctx, timeline, changed.Timeline(timeline))
}

func (c schemaChange) backfill(since, until int64) maintain.Backfill {
	return maintain.Backfill{View: maintain.View{Name: c.relation.Name, View: c.view}, Derives: c.ownsTimeline, Since: since, Until: until}
}

func (t *transaction) setSchema(s *schema) { t.schema, t.writes.Schema = s, s }

func (t *transaction) backfill(ctx context.Context, committed *storage.Snapshot, job maintain.Backfill) error {
	snapshot, err := t.writes.Over(ctx, committed)
	if err != nil {
		return err
	}
	return job.Run(ctx, t.writes, snapshot)
}

// catchUp brings the transaction's schema and views level with a snapshot.
func (t *transaction) catchUp(ctx context.Context, committed *storage.Snapshot) error {
	if base := schemaOf(committed); base != t.base {
		if err := t.rebase(ctx, committed); err != nil {
			return err
		}
	}
	if committed.Commit == t.fedTo {
		return nil
	}
	for _, c := range t.changes {
		// A timeline lives on after the view that made it if a later view shares it.
		if !c.drops && c.view != nil && (t.schema.plans[c.relation.ID] != nil || c.ownsTimeline) && t.schema.hasTimeline(c.view.Timeline) {
			if err := t.backfill(ctx, committed, c.backfill(t.fedTo, committed.Commit)); err != nil {
				return err
			}
		}
	}
	t.fedTo = committed.Commit
	return nil
}

func (t *transaction) rebase(ctx context.Context, committed *storage.Snapshot) (err error) {
	before, rebased := t.progress, schemaOf(committed)
	for _, c := range t.changes {
		if rebased, err = c.apply(rebased); err != nil {
			return err
		}
	}
	for _, r := range t.written {
		if before.schema.catalog.ByID(r.ID) != nil && rebased.catalog.ByID(r.ID) == nil {
			return errConcurrent("%s %q was dropped by a concurrent transaction", r.Kind, r.Name)
		}
	}
	t.base = schemaOf(committed)
	if t.setSchema(rebased); len(t.written) == 0 {
		return nil
	}
	derived := map[catalog.ID]bool{}
	for _, view := range rebased.views {
		if slices.Contains(before.schema.views, view) {
			continue
		}
		isNew := !before.schema.hasTimeline(view.Timeline) && !derived[view.Timeline]
		if isNew && before.base.hasTimeline(view.Timeline) {
			return errConcurrent("a concurrent transaction created view %q on the rows of one that this transaction drops", view.Name)
		}
		derived[view.Timeline] = true
		job := maintain.Backfill{View: view, Derives: isNew, Since: storage.Uncommitted - 1, Until: storage.Uncommitted}
		if err := t.backfill(ctx, committed, job); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) noteWrite(relation *catalog.Relation) {
	if !slices.Contains(t.written, relation) {
		t.written = append(t.written, relation)
	}
}

// commit ends the transaction, whether or not it succeeds.
func (t *transaction) commit(ctx context.Context) error {
	defer t.rollback()
	if len(t.changes) > 0 {
		return t.commitChanges(ctx)
	}
	for !t.writes.Empty() {
		if err := t.prepare(ctx); err != nil {
			return err
		}
		if err := t.commitRows(ctx); err != nil {
			return err
		}
	}
	return nil
}

// prepare does all that can be done before taking the gate.
func (t *transaction) prepare(ctx context.Context) error {
	if err := t.catchUp(ctx, t.engine.store.Latest()); err != nil {
		return err
	}
	return t.writes.Prepare(ctx)
}

// commitRows does nothing if the schema has changed since prepare.
func (t *transaction) commitRows(ctx context.Context) error {
	t.engine.schemaGate.RLock()
	defer t.engine.schemaGate.RUnlock()
	if schemaOf(t.engine.store.Latest()) != t.base {
		return nil
	}
	return t.writes.Commit(ctx, false)
}

// commitChanges catches up until little is left, and only then stops other commits to do the rest.
func (t *transaction) commitChanges(ctx context.Context) error {
	const brief, mostRounds = 10 * time.Millisecond, 16
	for range mostRounds {
		start := time.Now()
		if err := t.prepare(ctx); err != nil {
			return err
		}
		if time.Since(start) < brief {
			break
		}
	}
	t.engine.schemaGate.Lock()
	defer t.engine.schemaGate.Unlock()
	if err := t.prepare(ctx); err != nil {
		return err
	}
	return t.writes.Commit(ctx, true)
}

func (t *transaction) rollback() {
	t.writes.Rollback()
	t.progress = progress{written: t.written[:0]}
}

// savepoint is a transaction at some moment.
type savepoint struct {
	rows storage.Savepoint
	progress
}

func (t *transaction) savepoint(ctx context.Context) (savepoint, error) {
	rows, err := t.writes.Savepoint(ctx)
	return savepoint{rows, t.progress}, err
}

func (t *transaction) rollbackTo(point savepoint) {
	t.writes.RollbackTo(point.rows)
	t.progress = point.progress
	t.setSchema(point.schema)
}
