package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/sql/types"
)

// The columns that the source fills itself.
const (
	timeColumn = "_postgres_ts"
	opColumn   = "_postgres_op"
)

// op is what happened to a row, as opColumn spells it.
type op string

const (
	snapshotOp op = "snapshot"
	insertOp   op = "insert"
	updateOp   op = "update"
	deleteOp   op = "delete"
)

func isMetadata(column string) bool { return column == timeColumn || column == opColumn }

// layout has, for each of the stream's columns, its position in the upstream's rows or one of the constants below.
type layout []int

const (
	fromDefault = -1 - iota
	fromTime
	fromOp
)

// upstreamName returns the name by which a column is filled: its own or, if the table has none such, the one that it had at first.
func upstreamName(stream *catalog.Relation, column int, original connector.Names, upstream []string) string {
	name, former := stream.Columns[column].Name, original.Former(stream, column)
	known := func(name string) bool { return isMetadata(name) || slices.Contains(upstream, name) }
	if !known(name) && known(former) && stream.ColumnNamed(former) == catalog.NoColumn {
		return former
	}
	return name
}

func newLayout(stream *catalog.Relation, original connector.Names, upstream []string) (layout, error) {
	l := make(layout, len(stream.Columns))
	for i, column := range stream.Columns {
		column.Name = upstreamName(stream, i, original, upstream)
		switch l[i] = slices.Index(upstream, column.Name); {
		case column.Name == timeColumn:
			if l[i] = fromTime; column.Type.OID() != types.TimestampTZ.OID() && column.Type.OID() != types.Timestamp.OID() {
				return nil, types.Errorf(types.DatatypeMismatch, "column %q must be of type timestamptz or timestamp", column.Name)
			}
		case column.Name == opColumn:
			if l[i] = fromOp; column.Type != types.Text {
				return nil, types.Errorf(types.DatatypeMismatch, "column %q must be of type text", column.Name)
			}
		case l[i] >= 0:
		case column.Default != "":
			l[i] = fromDefault
		case i == stream.Time:
			return nil, errNoColumn(column).WithHint("Name the stream's EVENT TIME column as the table does, or %s to use the time of each commit.", timeColumn)
		default:
			return nil, errNoColumn(column).WithHint("Drop or rename the stream's column, or give it a DEFAULT.")
		}
	}
	return l, nil
}

func errNoColumn(column catalog.Column) *types.Error {
	return types.Errorf(types.UndefinedColumn, "the upstream's table has no column %q", column.Name)
}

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
