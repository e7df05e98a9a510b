package postgres

import (
	"context"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/sql/types"
)

// op is what happened to a row, as opColumn spells it.
type op string

const (
	snapshotOp op = "snapshot"
	insertOp   op = "insert"
	updateOp   op = "update"
	deleteOp   op = "delete"
)

// rows gathers upstream rows, whose values are text or nil for NULL, into batches of the stream's.
type rows struct {
	stream   *catalog.Relation
	original connector.Names
	table    string
	parsers  []types.Parser
	defaults *engine.Defaults
	layout   layout
	// width is the number of values in an upstream row.
	width int

	// time is the text of the current transaction's time, and commit its position, or 0 in the snapshot.
	time   []byte
	commit pglogrepl.LSN
	op     []byte

	batch types.Batch
	// commits has that of each row in the batch, and bytes the size of their text, which stays near most.
	commits     []pglogrepl.LSN
	bytes, most int
}

func (s *source) newRows() *rows {
	const mostBytes = 4 << 20
	r := &rows{stream: s.task.Relation, original: s.original, table: s.table, defaults: s.defaults, most: int(min(mostBytes, s.task.Memory/4))}
	for _, column := range r.stream.Columns {
		r.parsers, r.batch.Columns = append(r.parsers, types.TextParser(column.Type)), append(r.batch.Columns, types.NewVector(column.Type))
	}
	return r
}

// describe gives the columns of the rows that follow.
func (r *rows) describe(upstream []string) (err error) {
	r.width = len(upstream)
	r.layout, err = newLayout(r.stream, r.original, upstream)
	return err
}

func (r *rows) startTransaction(at int64, commit pglogrepl.LSN) {
	r.defaults.Begin()
	r.time, r.commit = types.AppendTimestamp(r.time[:0], at, time.UTC, ' '), commit
}

// text returns the value for one of the stream's columns.
func (r *rows) text(column int, what op, values [][]byte) []byte {
	switch from := r.layout[column]; from {
	case fromDefault:
		return nil
	case fromTime:
		return r.time
	case fromOp:
		r.op = append(r.op[:0], what...)
		return r.op
	default:
		return values[from]
	}
}

func (r *rows) add(ctx context.Context, in *engine.Intake, what op, values [][]byte) error {
	for i, dst := range r.batch.Columns {
		var err error
		switch text := r.text(i, what, values); {
		case text != nil:
			r.bytes, err = r.bytes+len(text), r.parsers[i](dst, text, time.UTC)
		case r.layout[i] == fromDefault:
			err = r.defaults.Append(dst, i)
		default:
			dst.AppendNull()
		}
		if err != nil {
			for _, filled := range r.batch.Columns[:i] {
				filled.Truncate(r.batch.Len)
			}
			if err = r.reject(ctx, in, "column "+r.stream.Columns[i].Name+": "+types.AsError(err).Message, what, values); err != nil {
				return err
			}
			return r.flushIfFull(ctx, in)
		}
	}
	r.batch.Len, r.commits = r.batch.Len+1, append(r.commits, r.commit)
	return r.flushIfFull(ctx, in)
}

func (r *rows) flushIfFull(ctx context.Context, in *engine.Intake) error {
	if r.batch.Len < types.BatchRows && r.bytes < r.most {
		return nil
	}
	return r.flush(ctx, in)
}

func (r *rows) flush(ctx context.Context, in *engine.Intake) error {
	err := in.Add(ctx, &r.batch, func(row int) (string, []byte) {
		return r.origin(r.commits[row]), connector.Payload(r.stream, func(column int) []byte { return connector.Text(r.batch.Columns[column], row) })
	})
	r.batch.Reset()
	r.commits, r.bytes = r.commits[:0], 0
	return err
}

func (r *rows) reject(ctx context.Context, in *engine.Intake, reason string, what op, values [][]byte) error {
	payload := connector.Payload(r.stream, func(column int) []byte { return r.text(column, what, values) })
	return in.Reject(ctx, engine.Rejection{Reason: reason, Origin: r.origin(r.commit), Key: r.text(r.stream.Key, what, values), Payload: payload})
}

func (r *rows) origin(commit pglogrepl.LSN) string {
	if commit == 0 {
		return "postgres table " + r.table + ", snapshot"
	}
	return "postgres table " + r.table + ", commit at " + commit.String()
}
