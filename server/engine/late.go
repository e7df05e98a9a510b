package engine

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/server/connector"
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
		payload := connector.Payload(w.relation, func(column int) []byte { return connector.Text(batch.Columns[column], row) })
		w.appendRejection(rejected, Rejection{Reason: reason, Origin: w.command, Key: connector.Text(batch.Columns[w.relation.Key], row), Payload: payload})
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
