package engine

import (
	"context"
	"strconv"

	"github.com/lookbackdb/lookback/sql/types"
)

// readyResult is the outcome of a statement that has already done its work.
type readyResult struct {
	tag string
	// count ends the tag if counts is set.
	count  int64
	counts bool
	fields []types.Field
	rows   *types.Batch
}

func textFields(names ...string) []types.Field {
	fields := make([]types.Field, len(names))
	for i, name := range names {
		fields[i] = types.Field{Name: name, Type: types.Text}
	}
	return fields
}

func newTextResult(tag string, fields []types.Field) *readyResult {
	return &readyResult{tag: tag, fields: fields, rows: types.NewBatch(types.FieldTypes(fields)...)}
}

func (r *readyResult) addRow(values ...string) {
	for i, value := range values {
		r.rows.Columns[i].AppendString(value)
	}
	r.rows.Len++
}

func (r *readyResult) Fields() []types.Field { return r.fields }
func (r *readyResult) Close()                {}

func (r *readyResult) Next(context.Context) (*types.Batch, error) {
	rows := r.rows
	r.rows = nil
	return rows, nil
}

func (r *readyResult) AppendTag(dst []byte, _ int64) []byte {
	if r.counts {
		return appendCountedTag(dst, r.tag, r.count)
	}
	return append(dst, r.tag...)
}

func appendCountedTag(dst []byte, tag string, count int64) []byte {
	return strconv.AppendInt(append(append(dst, tag...), ' '), count, 10)
}
