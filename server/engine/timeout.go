package engine

import (
	"context"
	"errors"
	"time"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/types"
)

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
