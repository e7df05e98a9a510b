package engine

import (
	"context"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// erasure is the keys that an ERASE took out of a stream.
type erasure struct {
	stream   catalog.ID
	entities map[string]bool
}

// erase removes the entities whose keys a plan yields, and returns the number of their rows.
// It is also a change to the schema, so that no view is being built from those rows when it commits.
func (s *session) erase(ctx context.Context, stream *catalog.Relation, keys *running, at moment) (count int64, err error) {
	t, e := &s.transaction, erasure{stream.ID, map[string]bool{}}
	err = keys.each(ctx, func(batch *types.Batch) error {
		for row := range batch.Len {
			e.entities[string(types.AppendKey(nil, batch.Columns[0], row))] = true
		}
		return nil
	})
	if err == nil && stream.Options.Retention != 0 {
		at, err = s.holdFloors(ctx)
	}
	if err == nil {
		err = s.change(ctx, changeHistory(s.schema(), stream, func(h *catalog.History) { h.ErasedAt = max(at.now, h.ErasedAt+1) }), at)
	}
	if err != nil {
		return 0, err
	}
	t.noteWrite(stream.ID, false)
	t.erasures = append(slices.Clip(t.erasures), e)
	snapshot, err := t.writes.Over(ctx, at.committed)
	if err != nil {
		return 0, err
	}
	writer, err := t.operators().Writer(stream.Timeline)
	if err == nil {
		count, err = writer.EraseEntities(ctx, snapshot, len(stream.Values), t.schema.graph.Floor(stream.Timeline), e.entities)
	}
	if err == nil {
		err = t.eraseTraces(ctx, snapshot, e, 0)
	}
	if err != nil {
		return 0, err
	}
	return count, t.keepJoins(ctx, at.committed, maintain.Commits{})
}

// eraseTraces erases the entities' carried shares and rejected rows, wherever some commit after since wrote any.
func (t *transaction) eraseTraces(ctx context.Context, snapshot *storage.Snapshot, e erasure, since int64) error {
	for _, view := range t.schema.graph.Carrying(e.stream) {
		if snapshot.ChangedSince(storage.TimelineID(view.Aggregation.Carry.Timeline), since) {
			if err := t.operators().EraseCarried(ctx, snapshot, view, e.entities); err != nil {
				return err
			}
		}
	}
	if !snapshot.ChangedSince(storage.TimelineID(system.RejectedID), since) {
		return nil
	}
	return t.eraseRejected(ctx, snapshot, t.schema.catalog.ByID(e.stream), e.entities)
}

// eraseMissed extends each erasure to what others have committed since. Otherwise a concurrent UPDATE would leave a copy behind.
func (t *transaction) eraseMissed(ctx context.Context, committed *storage.Snapshot, missed maintain.Commits) error {
	if len(t.erasures) == 0 {
		return nil
	}
	others := committed.Under(t.schema)
	for _, e := range t.erasures {
		stream := t.schema.catalog.ByID(e.stream)
		if stream == nil {
			continue
		}
		writer, err := t.operators().Writer(stream.Timeline)
		if err == nil {
			err = writer.EraseAdded(ctx, others, len(stream.Values), missed, e.entities)
		}
		if err == nil {
			err = t.eraseTraces(ctx, others, e, missed.Since)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
