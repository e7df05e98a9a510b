package engine

import (
	"bytes"
	"context"
	"encoding/hex"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// Rejection is a row of lookback.rejected: a record that was not stored.
type Rejection struct {
	Cause          system.Cause
	Reason, Origin string
	// Key is the text of its key, by which ERASE finds it, or nil if that is not known.
	Key, Payload []byte
}

// appendRejection adds a row to a batch of lookback.rejected.
func (w *rowWriter) appendRejection(rejected *types.Batch, r Rejection) {
	c := rejected.Columns
	c[system.RejectedStream].AppendString(w.relation.Name)
	c[system.RejectedAt].AppendInt(w.at.now)
	appendAsText(c[system.RejectedReason], []byte(r.Reason))
	appendAsText(c[system.RejectedOrigin], []byte(r.Origin))
	appendAsText(c[system.RejectedKey], r.Key)
	appendAsText(c[system.RejectedPayload], r.Payload)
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
	return w.session.catalog().ByID(system.RejectedID).NewBatch()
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
