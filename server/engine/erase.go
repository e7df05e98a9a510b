package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/sql/types"
)

// erase removes the entities whose keys a plan yields, and returns the number of their rows.
// It is also a change to the schema, so that no view is being built from those rows when it commits.
func (s *session) erase(ctx context.Context, stream *catalog.Relation, keys *running, at moment) (count int64, err error) {
	entities := map[string]bool{}
	err = keys.each(ctx, func(batch *types.Batch) error {
		for row := range batch.Len {
			entities[string(types.AppendKey(nil, batch.Columns[0], row))] = true
		}
		return nil
	})
	if err == nil {
		err = s.editStream(ctx, stream, at, func(changed *catalog.Relation) { changed.History.ErasedAt = max(at.now, changed.History.ErasedAt+1) })
	}
	if err != nil {
		return 0, err
	}
	t := &s.transaction
	t.noteWrite(stream.ID, false)
	t.erases = true
	snapshot, err := t.writes.Over(ctx, at.committed)
	if err != nil {
		return 0, err
	}
	writer, err := t.operators().Writer(stream.Timeline)
	for _, key := range slices.Sorted(maps.Keys(entities)) {
		scan, erased := maintain.Everything(stream.Timeline, len(stream.Values)), int64(0)
		if scan.Key, scan.OneKey = []byte(key), true; err == nil {
			erased, err = writer.Erase(ctx, snapshot, scan, nil)
		}
		count += erased
	}
	for _, view := range t.schema.graph.Carrying(stream.ID) {
		if err == nil {
			err = t.operators().EraseCarried(ctx, snapshot, view, entities)
		}
	}
	if err == nil {
		err = s.eraseRejected(ctx, snapshot, stream, entities)
	}
	if err != nil {
		return 0, err
	}
	return count, t.keepJoins(ctx, at.committed, maintain.Commits{})
}

func (s *session) editStream(ctx context.Context, stream *catalog.Relation, at moment, edit func(*catalog.Relation)) error {
	return s.change(ctx, editUnderSameViews(s.schema(), stream, edit), at)
}
