package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

// rejectingCopy is a COPY with ON_ERROR reject.
type rejectingCopy struct {
	*load
	to *rejectingWriter
	in pgwire.CopyReader
	// key is the place of the stream's key among the fields, or -1.
	key int
}

func (s *session) copyInRejecting(ctx context.Context, l *load, stream *catalog.Relation, options pgwire.CopyOptions, at moment) (int64, error) {
	if stream.Kind != catalog.Stream {
		return 0, types.Unsupported("ON_ERROR reject for a table").WithHint("lookback.rejected holds the rows of streams.")
	}
	to, err := s.startRejecting(ctx, stream, copyCommand, at)
	if err != nil {
		return 0, err
	}
	defer to.stop()
	l.writer = to.rows
	c := rejectingCopy{load: l, to: to, key: slices.IndexFunc(l.fields, func(f types.Field) bool { return f.Name == stream.Columns[stream.Key].Name })}
	if c.in, err = s.client.CopyIn(stream.Name, l.fields, options); err != nil {
		return 0, err
	}
	for {
		batch, err := c.in.Next(ctx)
		if batch != nil {
			err = c.addAnnotated(ctx, batch)
		}
		if err != nil {
			return 0, err
		} else if batch == nil {
			break
		}
	}
	count, err := to.finish(ctx)
	if rejected := to.rejected.AllRejected(); err == nil && rejected > 0 {
		s.warn(types.Errorf(types.Warning, "stream %q rejected %d row(s)", stream.Name, rejected).WithHint("They are in lookback.rejected."))
	}
	return count, err
}

// addAnnotated rejects the rows that could not be read, and tries the others.
func (c *rejectingCopy) addAnnotated(ctx context.Context, batch *types.Batch) error {
	given, notes := batch.Columns[:len(c.fields)], batch.Columns[len(c.fields):]
	describe := func(row int) Rejection {
		r := Rejection{Origin: string(notes[copyformat.Origin].Bytes(row)), Payload: notes[copyformat.Payload].Bytes(row)}
		if r.Origin == "" {
			r.Origin = fmt.Sprintf("COPY, line %d", c.in.Line(row))
		}
		if c.key >= 0 {
			r.Key = connector.Text(given[c.key], row)
		}
		return r
	}
	rows := make([]int32, 0, batch.Len)
	for row := range batch.Len {
		if notes[copyformat.Fault].IsNull(row) {
			rows = append(rows, int32(row))
			continue
		}
		r := describe(row)
		r.Reason = string(notes[copyformat.Fault].Bytes(row))
		if err := c.to.reject(ctx, r); err != nil {
			return err
		}
	}
	readable := &types.Batch{Columns: given, Len: len(rows)}
	if len(rows) < batch.Len {
		readable.Columns = make([]*types.Vector, len(given))
		for i, column := range given {
			readable.Columns[i] = new(types.Vector)
			vec.Gather(readable.Columns[i], column, rows)
		}
	}
	return c.to.apply(ctx, readable, c.add, func(row int) Rejection { return describe(int(rows[row])) })
}
