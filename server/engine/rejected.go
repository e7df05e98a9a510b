package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// lateBefore judges by the watermark at the start of the transaction, so that an unsorted file never rejects its own rows.
func (t *transaction) lateBefore(stream *catalog.Relation, command string, at moment) int64 {
	if stream.Options.MaxLateness == nil || command == updateCommand {
		return math.MinInt64
	}
	t.first = cmp.Or(t.first, at.committed)
	return plan.Before(t.first.Watermark(storage.TimelineID(stream.Timeline)), *stream.Options.MaxLateness)
}

// rejectLate sends the rows that are too late to lookback.rejected, and returns the rest.
func (w *rowWriter) rejectLate(ctx context.Context, batch *types.Batch) (*types.Batch, error) {
	if w.lateBefore == math.MinInt64 || slices.Min(batch.Columns[w.relation.Time].Ints) >= w.lateBefore {
		return batch, nil
	}
	s, times := w.session, batch.Columns[w.relation.Time].Ints
	relation := s.catalog().ByID(system.RejectedID)
	rejected := batchOf(relation)
	reason := "late: before " + string(types.AppendTimestamp(nil, w.lateBefore, time.UTC, ' ')) + ", the watermark less max_lateness"
	for row, at := range times {
		if at >= w.lateBefore {
			continue
		}
		values := map[string]*string{}
		for i, column := range w.relation.Columns {
			if values[column.Name] = nil; !batch.Columns[i].IsNull(row) {
				values[column.Name] = new(string(types.TextFormatter(column.Type)(nil, batch.Columns[i], row, time.UTC)))
			}
		}
		payload, err := json.Marshal(values)
		if err != nil {
			return nil, err
		}
		c := rejected.Columns
		c[system.RejectedStream].AppendString(w.relation.Name)
		c[system.RejectedAt].AppendInt(w.at.now)
		c[system.RejectedReason].AppendString(reason)
		c[system.RejectedOrigin].AppendString(w.command)
		c[system.RejectedKey].AppendString(*values[w.relation.Columns[w.relation.Key].Name])
		c[system.RejectedPayload].AppendBytes(payload)
		rejected.Len++
	}
	writer, err := s.startWriting(ctx, relation, insertCommand, w.at)
	if err != nil {
		return nil, err
	}
	defer writer.stop()
	_, err = writer.add(ctx, rejected)
	w.late += int64(rejected.Len)
	return w.keep(w.timely, batch, func(row int) bool { return times[row] >= w.lateBefore }), err
}

func (w *rowWriter) warnOfLate() {
	if w.late > 0 {
		w.session.engine.countersOf(w.relation.ID).Rejected.Add(w.late)
		w.session.warn(types.Errorf(types.Warning, "stream %q rejected %d late row(s)", w.relation.Name, w.late).
			WithDetail("Its max_lateness accepts event times from %s on.", types.AppendTimestamp(nil, w.lateBefore, w.session.Zone(), ' ')).
			WithHint("They are in lookback.rejected."))
	}
}

// eraseRejected erases a stream's rejected rows: those of some entities, given their keys, or all if that is nil.
func (s *session) eraseRejected(ctx context.Context, snapshot *storage.Snapshot, stream *catalog.Relation, entities map[string]bool) error {
	rejected := s.catalog().ByID(system.RejectedID)
	writer, err := s.transaction.operators().Writer(rejected.Timeline)
	if err != nil {
		return err
	}
	name, key := types.NewVector(types.Text), types.NewVector(stream.Columns[stream.Key].Type)
	name.AppendString(stream.Name)
	scan := maintain.Everything(rejected.Timeline, len(rejected.Values))
	scan.Key, scan.OneKey = types.AppendKey(nil, name, 0), true
	_, err = writer.Erase(ctx, snapshot, scan, func(rows *storage.Rows, row int) bool {
		key.Reset()
		text := rows.Columns[rejected.Columns[system.RejectedKey].Value].Bytes(row)
		return entities == nil || types.TextParser(key.Type)(key, text, time.UTC) == nil && entities[string(types.AppendKey(nil, key, 0))]
	})
	return err
}
