package maintain

import (
	"context"
	"maps"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// RowTest picks rows.
type RowTest func(rows *storage.Rows, row int) bool

// Erase takes the rows of a scan that pass a test out of all history, removed ones too.
func (w *Writer) Erase(ctx context.Context, snapshot *storage.Snapshot, scan *storage.Scan, test RowTest) error {
	scan.Removed = true
	return eachRows(ctx, new(storage.Scanner), snapshot, scan, func(rows *storage.Rows) error { return w.eraseWhere(ctx, rows, test) })
}

func (w *Writer) eraseWhere(ctx context.Context, rows *storage.Rows, test RowTest) error {
	return eachStretch(rows, func(row int) bool { return test(rows, row) }, func(doomed *storage.Rows) error { return w.Remove(ctx, asErased(doomed)) })
}

// EraseEntities erases a stream's rows under some keys. It returns how many a read would have seen.
func (w *Writer) EraseEntities(ctx context.Context, snapshot *storage.Snapshot, values int, floor int64, entities map[string]bool) (count int64, err error) {
	var scanner storage.Scanner
	seen, all := Everything(catalog.ID(w.timeline), 0), Everything(catalog.ID(w.timeline), values)
	seen.OneKey, seen.Earliest, all.OneKey, all.Removed = true, floor, true, true
	for _, key := range slices.Sorted(maps.Keys(entities)) {
		seen.Key, all.Key = []byte(key), []byte(key)
		err = eachRows(ctx, &scanner, snapshot, seen, func(rows *storage.Rows) error {
			count += int64(len(rows.Times))
			return nil
		})
		if err == nil {
			err = eachRows(ctx, &scanner, snapshot, all, func(rows *storage.Rows) error { return w.Remove(ctx, asErased(rows)) })
		}
		if err != nil {
			return 0, err
		}
	}
	return count, nil
}

// EraseAdded erases the rows that some commits added to a stream under some keys.
func (w *Writer) EraseAdded(ctx context.Context, snapshot *storage.Snapshot, values int, commits Commits, entities map[string]bool) error {
	return snapshot.Changes(ctx, w.timeline, storage.AllColumns(values), commits.Since, commits.Until, func(rows *storage.Rows, removed bool) error {
		return w.eraseWhere(ctx, rows, func(rows *storage.Rows, row int) bool { return !removed && entities[string(rows.Keys.Bytes(row))] })
	})
}

func asErased(rows *storage.Rows) *storage.Rows {
	erased := *rows
	erased.Commits = vec.Filled(nil, len(rows.Times), int64(storage.Erased))
	return &erased
}

// EraseCarried takes out of a view the share of some entities, given their keys, in rows that retention dropped.
func (o *Operators) EraseCarried(ctx context.Context, snapshot *storage.Snapshot, view View, entities map[string]bool) error {
	a := view.Aggregation
	w := Writer{txn: o.Txn, timeline: storage.TimelineID(a.Carry.Timeline)}
	return w.Erase(ctx, snapshot, Everything(a.Carry.Timeline, len(a.Carry.Calls)), func(rows *storage.Rows, row int) bool {
		key := rows.Keys.Bytes(row)
		for _, group := range a.Groups[:a.Carry.EntityPart] {
			key = types.SkipKey(group.T, key)
		}
		return entities[string(key[:len(key)-len(types.SkipKey(a.Groups[a.Carry.EntityPart].T, key))])]
	})
}
