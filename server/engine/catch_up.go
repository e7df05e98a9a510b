package engine

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/planner/plan"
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
		if err := t.backfill(ctx, t.base, maintain.Backfill{Txn: t.writes, Committed: committed, Commits: missed}); err != nil {
			return err
		}
	}
	if err := t.eraseMissed(ctx, committed, missed); err != nil {
		return err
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
		if old := before.schema.catalog.ByID(w.id); old != nil {
			if err := t.checkRowsFit(ctx, w, old, rebased.catalog.ByID(w.id), committed); err != nil {
				return err
			}
		}
	}
	for _, stage := range rebased.graph.Stages {
		id := stage.Timeline
		// A shared timeline is whole only if neither transaction stopped feeding it.
		if before.base.specs[id] != nil && (base.specs[id] == nil || before.schema.specs[id] == nil) {
			return errConcurrent("changed a view that shares its rows with %q", stage.Name)
		}
		// What an erasure rewrote is in no later commit, so all of the joining done here is gone over.
		if _, joining := t.joins[id]; joining && erasedBetween(before.base, base, stage.Lineage) {
			t.setJoinMark(id, storage.Savepoint{})
		}
	}
	t.base = base
	if t.setSchema(rebased); len(t.written) == 0 {
		return nil
	}
	return t.backfill(ctx, before.schema, maintain.Backfill{Txn: t.writes, Committed: committed, Commits: maintain.OwnCommit})
}

func erasedBetween(earlier, later *schema, lineage plan.Lineage) bool {
	for id := range lineage.Streams {
		if was, is := earlier.catalog.ByID(id), later.catalog.ByID(id); was != nil && is != nil && was.History.ErasedAt != is.History.ErasedAt {
			return true
		}
	}
	return false
}

// checkRowsFit holds the rows written to a relation against what other transactions have done to its definition.
func (t *transaction) checkRowsFit(ctx context.Context, w written, old, r *catalog.Relation, committed *storage.Snapshot) error {
	// A connector's new version is a PAUSE or a RESUME, which no commit of the earlier run may follow.
	if r == nil || r.Timeline != old.Timeline || addsConstraint(old, r) || r.Connector != nil && r.Version != old.Version {
		return errChanged(old)
	}
	if r.History.Floor != old.History.Floor && r.EventID() != catalog.NoColumn {
		own, err := t.writes.Since(ctx, storage.Savepoint{})
		if err != nil {
			return err
		}
		if earliest, _ := own.Span(storage.TimelineID(r.Timeline)); earliest < r.History.Floor {
			return errConcurrent("gave up, for retention, the rows of %q that an EVENT ID must be checked against", r.Name)
		}
	}
	if w.removes && r.History.ErasedAt != old.History.ErasedAt {
		return t.checkNotOvertaken(ctx, r, committed)
	}
	return nil
}

// addsConstraint reports whether a row that one version of a relation accepts may break a later one. Any other reads as an old row does.
func addsConstraint(old, r *catalog.Relation) bool {
	for i, column := range r.Columns {
		if !column.NotNull || !r.IsStored(i) {
			continue
		}
		value := r.FirstValue(i)
		if value >= len(old.Values) && r.Values[value].Missing == nil {
			return true
		}
		for j, was := range old.Columns {
			if !was.NotNull && old.FirstValue(j) == value {
				return true
			}
		}
	}
	return slices.ContainsFunc(r.Checks, func(check catalog.Check) bool { return !slices.Contains(old.Checks, check) })
}

// backfill applies some commits to whatever the transaction's schema has that an earlier one lacks.
func (t *transaction) backfill(ctx context.Context, earlier *schema, fill maintain.Backfill) error {
	if t.rehearsing {
		return nil
	}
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
			// Late rows that commit after a view was made count in it.
			if err = fill.Check(ctx, view); err == nil && fill.Commits == maintain.OwnCommit && view.Carries() && to != math.MinInt64 {
				err = fill.Carry(ctx, view, math.MinInt64, to)
			}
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
			if err := t.fillJoin(ctx, join, fill); err != nil {
				return err
			}
		}
	}
	return nil
}
