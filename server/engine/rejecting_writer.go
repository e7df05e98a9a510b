package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/types"
)

// rejectingWriter writes to a stream, and sends each row that fails to lookback.rejected in the same transaction:
// one that is late or breaks a constraint, conflicts on an EVENT ID, or fails an expression of a view or a join.
// Rows are judged in order, so of two that cannot both be stored the later is rejected.
//
// It writes stretches of a batch, each whole or not at all. A stretch is twice as long after a success and half as long
// after a failure, so a clean batch is one stretch and a batch of bad rows takes linear time. Most failures are found before
// anything is written. Only a stream that reaches a join or a carried state pays for a savepoint, which sorts the rows so far.
//
// A conflict with a transaction that commits meanwhile is found at commit, and fails it. Writing the rows again then rejects that one.
type rejectingWriter struct {
	// rows is the writer underneath. A source that judges lateness itself sets its lateBefore to the least int64.
	rows *rowWriter
	// rejected counts the rejections so far, and pending holds those not yet written.
	rejected system.Counters
	pending  *types.Batch
	undoes   bool
	stretch  types.Batch
}

// startRejecting returns a writer for the current statement, which then calls finish if all went well, and stop.
func (s *session) startRejecting(ctx context.Context, stream *catalog.Relation, command string, at moment) (*rejectingWriter, error) {
	rows, err := s.startWriting(ctx, stream, command, at)
	if err != nil {
		return nil, err
	}
	rows.rejecting = true
	joins := slices.ContainsFunc(s.schema().graph.Joins, func(join maintain.Stage) bool {
		_, reads := join.Lineage.Streams[stream.ID]
		return reads
	})
	return &rejectingWriter{rows: rows, pending: rows.newRejections(), undoes: joins || rows.views.Carries()}, nil
}

// add writes rows that have the stream's columns. It calls describe only for those that fail.
func (w *rejectingWriter) add(ctx context.Context, batch *types.Batch, describe func(row int) (origin string, payload []byte)) error {
	return w.apply(ctx, batch, func(ctx context.Context, rows *types.Batch) error {
		_, err := w.rows.add(ctx, rows)
		return err
	}, func(row int) Rejection {
		origin, payload := describe(row)
		return Rejection{Origin: origin, Key: connector.Text(batch.Columns[w.rows.relation.Key], row), Payload: payload}
	})
}

// writeStep makes the stream's rows from a batch, which may fail, and passes them to the writer underneath in one call.
type writeStep func(context.Context, *types.Batch) error

// apply is add for rows of any columns. It fills in the reason of each rejection.
func (w *rejectingWriter) apply(ctx context.Context, batch *types.Batch, step writeStep, describe func(row int) Rejection) error {
	for lo, size := 0, batch.Len; lo < batch.Len; {
		size = min(size, batch.Len-lo)
		err := w.attempt(ctx, vec.Slice(&w.stretch, batch, lo, lo+size), step)
		switch {
		case err == nil:
			lo, size = lo+size, 2*size
		case !maintain.IsBadRow(err) && !eval.IsCrowded(err):
			return err
		case size > 1:
			size /= 2
		default:
			r := describe(lo)
			r.Cause, r.Reason = causeOf(err), reasonOf(err)
			if err := w.reject(ctx, r); err != nil {
				return err
			}
			lo++
		}
	}
	return ctx.Err()
}

func reasonOf(err error) string {
	failure := types.AsError(err)
	if failure.Where == "" {
		return failure.Message
	}
	return failure.Message + " (" + strings.ReplaceAll(failure.Where, "\n", ", ") + ")"
}

// attempt leaves no trace of the rows if one is bad.
func (w *rejectingWriter) attempt(ctx context.Context, rows *types.Batch, step writeStep) (err error) {
	t, before := &w.rows.session.transaction, w.rows.writing
	var point savepoint
	if w.undoes {
		if point, err = t.savepoint(ctx); err != nil {
			return err
		}
	}
	if err = step(ctx, rows); err == nil && w.undoes {
		err = t.keepJoins(ctx, before.at.committed, maintain.Commits{})
	}
	switch {
	case err != nil:
		// A stretch that failed before it was numbered has written nothing.
		if w.undoes && w.rows.batches > before.batches {
			t.rollbackTo(point)
		}
		// The snapshot has nothing of this stretch, and may have been brought up to the earlier ones.
		before.before = w.rows.before
		w.rows.writing = before
	case w.rows.retries != nil:
		// Each stretch is compared with the earlier ones, which leaves finish nothing to withdraw.
		w.rows.batches = 0
	}
	return err
}

// reject records a bad row, such as one that could not be decoded. It copies what it is given.
func (w *rejectingWriter) reject(ctx context.Context, r Rejection) error {
	w.rows.appendRejection(w.pending, r)
	if w.rejected.Rejected[r.Cause]++; w.pending.Len < types.BatchRows && !vec.Full(w.pending.Columns) {
		return nil
	}
	return w.flush(ctx)
}

func (w *rejectingWriter) flush(ctx context.Context) error {
	defer w.pending.Reset()
	return w.rows.writeRejections(ctx, w.pending)
}

// finish returns the number of rows stored.
func (w *rejectingWriter) finish(ctx context.Context) (int64, error) {
	if w.pending.Len > 0 {
		if err := w.flush(ctx); err != nil {
			return 0, err
		}
	}
	w.rows.session.transaction.tally(w.rows.relation.ID, &w.rejected)
	return w.rows.finish(ctx)
}

func (w *rejectingWriter) stop() { w.rows.stop() }
