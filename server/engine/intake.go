package engine

import (
	"context"
	"math"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/types"
)

// Intake takes a source's rows for one commit. It copies what it is given.
type Intake struct {
	session *session
	stream  *catalog.Relation
	at      moment
	writer  *rejectingWriter

	progress         []byte
	stored, rejected int64
}

func (in *Intake) run(ctx context.Context, write func(*Intake) error) (err error) {
	if in.writer, err = in.session.startRejecting(ctx, in.stream, insertCommand, in.at); err != nil {
		return err
	}
	defer in.writer.stop()
	if err = write(in); err == nil {
		in.stored, err = in.writer.finish(ctx)
	}
	in.rejected = in.writer.rejected.AllRejected()
	return err
}

// SetProgress replaces the progress given to Commit, for a source that learns it only as it writes.
func (in *Intake) SetProgress(progress []byte) { in.progress = progress }

// AcceptLate turns off the stream's max_lateness for this commit, for a source that judges lateness itself.
func (in *Intake) AcceptLate() { in.writer.rows.lateBefore = math.MinInt64 }

// Add writes at most types.BatchRows rows that have the columns of the task's stream.
// One that fails goes to lookback.rejected, with its place in the other system and its payload.
func (in *Intake) Add(ctx context.Context, batch *types.Batch, describe func(row int) (origin string, payload []byte)) error {
	return in.writer.add(ctx, batch, describe)
}

// Reject sends a record to lookback.rejected.
func (in *Intake) Reject(ctx context.Context, r Rejection) error {
	return in.writer.reject(ctx, r)
}
