package kafka

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/types"
)

const (
	// longestCommit is how long a source that is behind adds to one commit. Large commits leave less to merge.
	longestCommit = time.Second
	// longestPause is how long a commit waits for records that are known to be there.
	longestPause = 100 * time.Millisecond
)

// committer writes chunks in their order. It keeps none: a commit that must be made again is read again.
type committer struct {
	*source
	line    *conveyor
	offsets offsets
	// failure is that of the last chunk.
	failure error

	kept   []int32
	timely *types.Batch
}

func (s *source) commitAll(ctx context.Context, line *conveyor, start offsets) error {
	w := &committer{source: s, line: line, offsets: start.clone(), timely: s.task.Relation.NewBatch()}
	for w.failure == nil {
		first, err := receive(ctx, line.ordered)
		if err == nil {
			_, err = receive(ctx, first.decoded)
		}
		if err != nil {
			return err
		} else if len(first.records) == 0 && first.unreadable == nil {
			return first.failure
		}
		again := false
		err = s.task.Commit(ctx, nil, func(in *engine.Intake) error {
			if again {
				return errReread
			}
			again = true
			return w.fill(ctx, in, first)
		})
		if err != nil {
			return err
		}
		s.noteCommit(w.offsets)
	}
	return w.failure
}

// fill writes a chunk, and then others for as long as the source is behind.
func (w *committer) fill(ctx context.Context, in *engine.Intake, c *chunk) (err error) {
	in.AcceptLate()
	for began := time.Now(); c != nil; {
		if err := w.write(ctx, in, c); err != nil {
			return err
		}
		more := c.more || len(w.line.ordered) > 0
		w.failure = c.failure
		if w.line.release(c); !more || w.failure != nil || time.Since(began) > longestCommit {
			break
		}
		select {
		case c = <-w.line.ordered:
			_, err = receive(ctx, c.decoded)
		case <-time.After(longestPause):
			c = nil
		}
		if err != nil {
			return err
		}
	}
	in.SetProgress(w.offsets.encode())
	return nil
}

func (w *committer) write(ctx context.Context, in *engine.Intake, c *chunk) error {
	at := w.offsets.at(c.partition)
	if batch := c.unreadable; batch != nil {
		at.Next, at.Epoch = batch.NextOffset, batch.Epoch
		return in.Reject(ctx, engine.Rejection{
			Reason: fmt.Sprintf("the batch of records decompresses to more than %d bytes", types.MaxRecordBatchBytes),
			Origin: fmt.Sprintf("topic %s, partition %d, offsets %d to %d", w.topic, c.partition, batch.Offset, batch.NextOffset-1),
		})
	} else if len(c.records) == 0 {
		return nil
	}
	last := c.records[len(c.records)-1]
	at.Next, at.Epoch = last.Offset+1, last.LeaderEpoch
	rows := w.sift(c, at)
	for _, rejection := range c.rejections {
		if err := in.Reject(ctx, rejection); err != nil {
			return err
		}
	}
	return in.Add(ctx, rows, func(row int) (string, []byte) {
		r := c.sources[w.kept[row]]
		return originOf(r), r.Value
	})
}

// sift drops the rows before the source's start, and rejects those that are late in their own partition.
func (w *committer) sift(c *chunk, at *position) *types.Batch {
	stream := w.task.Relation
	times, lateness := c.rows.Columns[stream.Time], stream.Options.MaxLateness
	w.kept = w.kept[:0]
	for row, t := range times.Ints {
		switch {
		case times.IsNull(row) || types.IsInfinite(t):
			// The stream will refuse it.
		case t < w.from:
			continue
		case lateness == nil:
		case t < plan.Before(at.Watermark, *lateness):
			c.rejections = append(c.rejections, w.late(c, row, plan.Before(at.Watermark, *lateness)))
			continue
		case t > at.Watermark && !isFromTheFuture(t, c.sources[row], c.now):
			at.Watermark = t
		}
		w.kept = append(w.kept, int32(row))
	}
	if len(w.kept) == c.rows.Len {
		return c.rows
	}
	vec.GatherAll(w.timely.Columns, c.rows.Columns, w.kept)
	w.timely.Len = len(w.kept)
	return w.timely
}

// isFromTheFuture keeps one wrong clock from making every later event late. It goes by the record's own
// timestamp, which a replay sees too. The server's clock serves only where that is missing or as wrong.
func isFromTheFuture(eventTime int64, r *kgo.Record, now int64) bool {
	const aheadOfRecord, aheadOfServer = time.Minute, 24 * time.Hour
	sent := r.Timestamp.UnixMilli()
	if sent <= 0 {
		sent = math.MaxInt64
	}
	return eventTime/1000-aheadOfRecord.Milliseconds() > sent || eventTime > now+aheadOfServer.Microseconds()
}

func (w *committer) late(c *chunk, row int, before int64) engine.Rejection {
	return engine.Rejection{
		Cause: system.Late, Reason: engine.LateReason(before, "the partition's watermark less max_lateness"),
		Origin: originOf(c.sources[row]), Key: connector.Text(c.rows.Columns[w.task.Relation.Key], row), Payload: c.sources[row].Value,
	}
}
