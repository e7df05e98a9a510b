package engine

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/lookbackdb/lookback/pgwire"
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

func fieldTypes(fields []types.Field) []types.Type {
	list := make([]types.Type, len(fields))
	for i, field := range fields {
		list[i] = field.Type
	}
	return list
}

func newTextResult(tag string, fields []types.Field) *readyResult {
	return &readyResult{tag: tag, fields: fields, rows: types.NewBatch(fieldTypes(fields)...)}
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

// timedResult holds the rest of a statement to its statement_timeout.
type timedResult struct {
	pgwire.Result
	// left is the time not yet used. A suspended portal uses none.
	left time.Duration
}

func (r *timedResult) Next(ctx context.Context) (batch *types.Batch, err error) {
	err = r.run(ctx, func(ctx context.Context) error {
		batch, err = r.Result.Next(ctx)
		return err
	})
	return batch, err
}

func (r *timedResult) run(ctx context.Context, work func(context.Context) error) error {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, r.left)
	defer cancel()
	err := work(ctx)
	if r.left -= time.Since(start); err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return types.Errorf(types.QueryCanceled, "canceling statement due to statement timeout")
	}
	return err
}

// withTimeout starts a statement, under the session's statement_timeout if it has one.
func (s *session) withTimeout(ctx context.Context, start func(context.Context) (pgwire.Result, error)) (pgwire.Result, error) {
	if s.settings.timeout == 0 {
		return start(ctx)
	}
	timed := &timedResult{left: s.settings.timeout}
	err := timed.run(ctx, func(ctx context.Context) (err error) {
		timed.Result, err = start(ctx)
		return err
	})
	if err != nil || timed.Result == nil {
		return nil, err
	}
	return timed, nil
}
