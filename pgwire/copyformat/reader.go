package copyformat

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

const (
	// batchRows is large because a load pays for each batch in every view.
	batchRows = 4 * types.BatchRows
	// batchBytes ends a batch of wide rows early.
	batchBytes = 1 << 20
	// measureRows is how often a batch is measured, for values that outgrow their input.
	measureRows = 64
)

// rowDecoder reads one format.
type rowDecoder interface {
	// decode appends rows until the target is full. It returns io.EOF at the end of the data.
	decode(t *target) error
}

// target is the batch that a decoder fills.
type target struct {
	table   string
	fields  []types.Field
	parsers []types.Parser
	zone    *time.Location
	batch   *types.Batch
	lines   []int64
	bytes   int
}

// endRow counts a row whose values have all been appended, and reports whether the batch is full.
func (t *target) endRow(line int64, bytes int) bool {
	t.lines = append(t.lines, line)
	t.batch.Len++
	t.bytes += bytes
	return t.bytes >= batchBytes || t.batch.Len%measureRows == 0 && (t.batch.Len >= batchRows || t.batch.Size() >= batchBytes)
}

// dropPartialRow removes the values that a failed row left behind.
func (t *target) dropPartialRow() {
	for _, column := range t.batch.Columns {
		*column = column.Slice(0, t.batch.Len)
		if !slices.Contains(column.Nulls, true) {
			column.Nulls = nil
		}
	}
}

// Reader turns COPY data into batches.
type Reader struct {
	target  target
	input   *input
	decoder rowDecoder
	// err ends the data, once the rows before it have been returned.
	err error
}

// NewReader reads rows of the given fields from source. Errors name the table, and
// times with no zone are read in zone.
func NewReader(source io.Reader, table string, fields []types.Field, options Options, zone *time.Location) (*Reader, error) {
	r := &Reader{target: target{table: table, fields: fields, zone: zone, batch: &types.Batch{}}}
	in, parser := &input{source: source}, types.TextParser
	r.input = in
	if options.Binary() {
		r.decoder, parser = &binaryDecoder{input: in}, types.BinaryParser
	} else {
		var err error
		if r.decoder, err = newLineDecoder(in, fields, options); err != nil {
			return nil, err
		}
	}
	if options.Rejects() {
		r.target.fields = Annotated(fields)
	}
	for _, field := range r.target.fields {
		r.target.parsers = append(r.target.parsers, parser(field.Type))
		r.target.batch.Columns = append(r.target.batch.Columns, types.NewVector(field.Type))
	}
	return r, nil
}

// OnLongRow has reserve asked for the bytes of input that the reader is about to hold.
func (r *Reader) OnLongRow(reserve func(bytes int) error) { r.input.reserve = reserve }

// Next returns the next rows, borrowed until the next call, or nil at the end.
// The rows before a bad one come first, so the caller's own checks see them and
// the error that ends a load is always that of its first bad row.
func (r *Reader) Next(ctx context.Context) (*types.Batch, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if t := &r.target; r.err == nil {
		t.batch.Reset()
		t.lines, t.bytes = t.lines[:0], 0
		if r.err = r.decoder.decode(t); r.err != nil {
			t.dropPartialRow()
		}
		if t.batch.Len > 0 {
			return t.batch, nil
		}
	}
	if errors.Is(r.err, io.EOF) {
		return nil, nil
	}
	return nil, r.err
}

// Line returns the input line of a row of the last batch.
func (r *Reader) Line(row int) int64 { return r.target.lines[row] }
