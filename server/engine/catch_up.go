package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/storage"
)

// catchUp brings the transaction's schema, views and joins level with a snapshot.
func (t *transaction) catchUp(ctx context.Context, committed *storage.Snapshot) error {
	if t.base == nil {
		t.base, t.levelWith = schemaOf(committed), committed.Commit
		if t.setSchema(t.base); t.base.limitsLateness {
			t.first = committed
		}
	}
	if committed.Commit == t.levelWith {
		return nil
	}
	if schemaOf(committed) != t.base {
		if err := t.rebase(ctx, committed); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(t.quiet, func(id catalog.ID) bool { return committed.ChangedSince(storage.TimelineID(id), t.levelWith) }) {
		return errConcurrent("wrote rows that a new constraint has not been checked on")
	}
	missed := maintain.Commits{Since: t.levelWith, Until: committed.Commit}
	if t.levelWith = committed.Commit; t.schema != t.base {
		if err := t.feed(ctx, t.base, maintain.Backfill{Txn: t.writes, Committed: committed, Commits: missed}); err != nil {
			return err
		}
	}
	return t.keepJoins(ctx, committed, missed)
}

func (t *transaction) rebase(ctx context.Context, committed *storage.Snapshot) (err error) {
	before, base := t.progress, schemaOf(committed)
	rebased := base
	for _, change := range t.changes {
		if rebased, err = change(rebased); err != nil {
			return err
		}
	}
	for _, w := range t.written {
		switch old, r := before.schema.catalog.ByID(w.id), rebased.catalog.ByID(w.id); {
		case old == nil:
		case r == nil || r.Version != old.Version || r.Timeline != old.Timeline:
			return errConcurrent("dropped or changed %s %q", old.Kind, old.Name)
		case w.removes && r.History.ErasedAt != old.History.ErasedAt:
			return errConcurrent("erased rows of %s %q", old.Kind, old.Name)
		}
	}
	for _, stage := range rebased.graph.Stages {
		id := stage.Timeline
		// A shared timeline is whole only if neither transaction stopped feeding it.
		if before.base.specs[id] != nil && (base.specs[id] == nil || before.schema.specs[id] == nil) {
			return errConcurrent("changed a view that shares its rows with %q", stage.Name)
		}
		if _, joining := t.joins[id]; joining && stage.Lineage.History(rebased.catalog).ErasedAt != stage.Lineage.History(before.schema.catalog).ErasedAt {
			return errConcurrent("erased rows that view %q joins", stage.Name)
		}
	}
	t.base = base
	if t.setSchema(rebased); len(t.written) == 0 {
		return nil
	}
	return t.feed(ctx, before.schema, maintain.Backfill{Txn: t.writes, Committed: committed, Commits: maintain.OwnCommit})
}

// feed applies some commits to whatever the transaction's schema has that an earlier one lacks.
func (t *transaction) feed(ctx context.Context, earlier *schema, fill maintain.Backfill) error {
	graph := &t.schema.graph
	for _, stage := range graph.Stages {
		if earlier.specs[stage.Timeline] == nil {
			if err := fill.Stage(ctx, stage); err != nil {
				return err
			}
		}
	}
	for _, view := range graph.Views {
		var err error
		switch from, to := earlier.graph.Floor(view.Timeline), graph.Floor(view.Timeline); {
		case !slices.Contains(earlier.graph.Views, view):
			err = fill.Check(ctx, view)
		case view.Carries() && from < to:
			err = fill.Carry(ctx, view, from, to)
		}
		if errors.Is(err, maintain.ErrRemovedBelowFloor) {
			return errConcurrent("removed or gave up, for retention, the same rows of view %q", view.Name)
		} else if err != nil {
			return err
		}
	}
	if fill.Commits != maintain.AllCommits {
		return nil
	}
	// Joins come last, since they send their rows on to the stages after them as they go.
	for _, join := range graph.Joins {
		if earlier.specs[join.Timeline] == nil {
			if err := t.fillJoin(ctx, join, fill.Committed); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *transaction) fillJoin(ctx context.Context, join maintain.Stage, committed *storage.Snapshot) error {
	all, err := t.writes.Over(ctx, committed)
	if err == nil {
		_, err = t.rejoin(ctx, join, committed, maintain.Changes{Snapshot: all, Commits: maintain.AllCommits})
	}
	if err != nil {
		return err
	}
	return t.markJoined(ctx, join)
}

// keepJoins brings each join level with the transaction's writes. One that
// they concern is also brought level with the commits that it has missed.
func (t *transaction) keepJoins(ctx context.Context, committed *storage.Snapshot, missed maintain.Commits) error {
	if len(t.written) == 0 && len(t.joins) == 0 {
		return nil
	}
	for _, join := range t.schema.graph.Joins {
		mark, joining := t.joins[join.Timeline]
		own, err := t.writes.Since(ctx, mark)
		if err != nil {
			return err
		}
		changes := []maintain.Changes{{Snapshot: own, Commits: maintain.AllCommits}}
		if joining && missed.Since < missed.Until {
			changes = append(changes, maintain.Changes{Snapshot: committed, Commits: missed, Joined: true})
		}
		concerned, err := t.rejoin(ctx, join, committed, changes...)
		if concerned && err == nil {
			err = t.markJoined(ctx, join)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) rejoin(ctx context.Context, join maintain.Stage, committed *storage.Snapshot, changes ...maintain.Changes) (bool, error) {
	return t.operators().Rejoin(ctx, maintain.Rejoin{Stage: join, Committed: committed, Changes: changes, Erases: t.erases, Reserve: t.engine.store.Reserve})
}

func (t *transaction) markJoined(ctx context.Context, join maintain.Stage) error {
	mark, err := t.writes.Savepoint(ctx)
	marks := map[catalog.ID]storage.Savepoint{}
	maps.Copy(marks, t.joins)
	t.joins, marks[join.Timeline] = marks, mark
	return err
}
