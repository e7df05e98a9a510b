package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"math"
	"slices"
	"strings"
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
	watermark, kept := t.watermarks[stream.Timeline]
	if !kept {
		t.first = cmp.Or(t.first, at.committed)
		watermark = t.first.Watermark(storage.TimelineID(stream.Timeline))
	}
	return plan.Before(watermark, *stream.Options.MaxLateness)
}

// rejection is a row of lookback.rejected.
type rejection struct {
	cause          system.Cause
	reason, origin string
	// key is the text of the row's key, by which ERASE finds it, or nil if that is not known.
	key     []byte
	payload []byte
}

// keyText returns a key as a rejection holds it.
func keyText(keys *types.Vector, row int) []byte {
	if keys.IsNull(row) {
		return nil
	}
	return types.TextFormatter(keys.Type)([]byte{}, keys, row, time.UTC)
}

// appendRejection adds a row to a batch of lookback.rejected.
func (w *rowWriter) appendRejection(rejected *types.Batch, r rejection) {
	c := rejected.Columns
	c[system.RejectedStream].AppendString(w.relation.Name)
	c[system.RejectedAt].AppendInt(w.at.now)
	appendAsText(c[system.RejectedReason], []byte(r.reason))
	appendAsText(c[system.RejectedOrigin], []byte(r.origin))
	appendAsText(c[system.RejectedKey], r.key)
	appendAsText(c[system.RejectedPayload], r.payload)
	rejected.Len++
}

// appendAsText takes any bytes. Those that are not text are spelled as a bytea is.
func appendAsText(dst *types.Vector, value []byte) {
	switch kept := value[:min(len(value), types.MaxRejectedBytes)]; {
	case value == nil:
		dst.AppendNull()
	case types.CheckText(value) != nil:
		dst.AppendData(hex.AppendEncode(append(dst.Data, `\x`...), kept))
	default:
		dst.AppendBytes(bytes.ToValidUTF8(kept, nil))
	}
}

func (w *rowWriter) newRejections() *types.Batch {
	return batchOf(w.session.catalog().ByID(system.RejectedID))
}

func (w *rowWriter) writeRejections(ctx context.Context, rejected *types.Batch) error {
	writer, err := w.session.startWriting(ctx, w.session.catalog().ByID(system.RejectedID), insertCommand, w.at)
	if err != nil {
		return err
	}
	defer writer.stop()
	_, err = writer.add(ctx, rejected)
	return err
}

// earliestAccepted also names the rule that sets it. Once rows are given up, a retry of one would count twice in a running aggregate.
func (w *rowWriter) earliestAccepted() (at int64, rule string) {
	if h := w.relation.History; w.retries != nil && h.ExpiredAt != 0 && h.Floor > w.lateBefore && w.command != updateCommand {
		return h.Floor, "the oldest time at which retention lets an EVENT ID be checked"
	}
	return w.lateBefore, "the watermark less max_lateness"
}

const latePrefix = "late: before "

// LateReason is why a row is rejected whose event time is before the earliest that a rule accepts.
func LateReason(earliest int64, rule string) string {
	return latePrefix + string(types.AppendTimestamp(nil, earliest, time.UTC, ' ')) + ", " + rule
}

// causeOf sorts the error of a bad row.
func causeOf(err error) system.Cause {
	switch failure := types.AsError(err); {
	case failure.Code == types.CheckViolation && strings.HasPrefix(failure.Message, latePrefix):
		return system.Late
	case failure.Code == types.CheckViolation, failure.Code == types.NotNullViolation:
		return system.Constraint
	case failure.Code == types.UniqueViolation:
		return system.Conflict
	}
	return system.Expression
}

// rejectLate sends the rows that are too late to lookback.rejected, and returns the rest.
func (w *rowWriter) rejectLate(ctx context.Context, batch *types.Batch) (*types.Batch, error) {
	earliest, rule := w.earliestAccepted()
	if earliest == math.MinInt64 || batch.Len == 0 || slices.Min(batch.Columns[w.relation.Time].Ints) >= earliest {
		return batch, nil
	}
	reason := LateReason(earliest, rule)
	if w.rejecting {
		return nil, &types.Error{Code: types.CheckViolation, Message: reason}
	}
	times, rejected := batch.Columns[w.relation.Time].Ints, w.newRejections()
	for row, at := range times {
		if at >= earliest {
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
		w.appendRejection(rejected, rejection{reason: reason, origin: w.command, key: keyText(batch.Columns[w.relation.Key], row), payload: payload})
	}
	w.late += int64(rejected.Len)
	return w.keep(w.timely, batch, func(row int) bool { return times[row] >= earliest }), w.writeRejections(ctx, rejected)
}

func (w *rowWriter) warnOfLate() {
	if w.late > 0 {
		earliest, rule := w.earliestAccepted()
		w.session.warn(types.Errorf(types.Warning, "stream %q rejected %d late row(s)", w.relation.Name, w.late).
			WithDetail("It accepts event times from %s on, which is %s.", types.AppendTimestamp(nil, earliest, w.session.Zone(), ' '), rule).
			WithHint("They are in lookback.rejected."))
	}
}

// eraseRejected erases a stream's rejected rows: those of some entities, given their keys, or all if that is nil.
func (t *transaction) eraseRejected(ctx context.Context, snapshot *storage.Snapshot, stream *catalog.Relation, entities map[string]bool) error {
	rejected := t.schema.catalog.ByID(system.RejectedID)
	writer, err := t.operators().Writer(rejected.Timeline)
	if err != nil {
		return err
	}
	name, key := types.NewVector(types.Text), types.NewVector(stream.Columns[stream.Key].Type)
	name.AppendString(stream.Name)
	scan := maintain.Everything(rejected.Timeline, len(rejected.Values))
	scan.Key, scan.OneKey = types.AppendKey(nil, name, 0), true
	return writer.Erase(ctx, snapshot, scan, func(rows *storage.Rows, row int) bool {
		key.Reset()
		texts := rows.Columns[rejected.Columns[system.RejectedKey].Value]
		return entities == nil || !texts.IsNull(row) && types.TextParser(key.Type)(key, texts.Bytes(row), time.UTC) == nil && entities[string(types.AppendKey(nil, key, 0))]
	})
}
