package engine

import (
	"context"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// The statements that write the rows of a plan, as their tags spell them.
const (
	insertCommand = "INSERT"
	updateCommand = "UPDATE"
	deleteCommand = "DELETE"
	eraseCommand  = "ERASE"
	copyCommand   = "COPY"
)

// write is what a statement does with the rows of its plan.
type write struct {
	command   string
	target    *catalog.Relation
	returning *planner.Returning
	// rest, unless nil, is the rows of a long INSERT that follow those of the plan.
	rest *ast.Rest
}

func (w *write) run(ctx context.Context, s *session, source *running, at moment, params []*types.Vector) (_ pgwire.Result, err error) {
	if err := s.checkWritable(w.command); err != nil {
		return nil, err
	}
	outcome := &source.outcome
	switch *outcome = (readyResult{tag: w.command, counts: true}); w.command {
	case insertCommand:
		outcome.tag = "INSERT 0"
	case eraseCommand:
		outcome.count, err = s.erase(ctx, w.target, source, at)
		return outcome, err
	}
	if w.returning == nil {
		outcome.count, err = w.writeAll(ctx, s, source, at, nil)
		return outcome, err
	}
	returned, err := s.newReturnedRows(ctx, w.returning, at, params)
	if err == nil {
		returned.count, err = w.writeAll(ctx, s, source, at, returned)
	}
	if err != nil {
		returned.Close()
		return nil, err
	}
	returned.tag, returned.counts = outcome.tag, true
	returned.reader.Start(returned.spool)
	return returned, nil
}

func (w *write) writeAll(ctx context.Context, s *session, source *running, at moment, returned *returnedRows) (int64, error) {
	writer, err := s.startWriting(ctx, w.target, w.command, at)
	if err != nil {
		return 0, err
	}
	defer writer.stop()
	visit := func(batch *types.Batch) error {
		var affected *types.Batch
		_, err := firstBadRow(batch, func(rows *types.Batch) (err error) {
			affected, err = w.writeBatch(ctx, writer, rows)
			return err
		})
		if err != nil && w.command != insertCommand && s.privilegesOn(w.target)&catalog.Select == 0 {
			return withoutValues(err)
		}
		if err != nil || returned == nil || affected.Len == 0 {
			return err
		}
		return returned.add(affected)
	}
	if err = source.each(ctx, visit); err == nil && w.rest != nil {
		err = s.eachOfRest(ctx, w.rest, at, visit)
	}
	if err != nil {
		return 0, err
	}
	return writer.finish(ctx)
}

// writeBatch returns the rows that RETURNING sees.
func (w *write) writeBatch(ctx context.Context, writer *rowWriter, batch *types.Batch) (*types.Batch, error) {
	if w.command == insertCommand {
		return writer.add(ctx, batch)
	}
	width := len(w.target.Columns)
	old := &types.Batch{Columns: batch.Columns[:width], Len: batch.Len}
	if err := writer.remove(ctx, old, batch.Columns[width].Ints); err != nil || w.command == deleteCommand {
		return old, err
	}
	return writer.add(ctx, &types.Batch{Columns: batch.Columns[width+1:], Len: batch.Len})
}

// rowEnv returns the environment of expressions that a statement evaluates outside its plan.
func (s *session) rowEnv(at moment, params []*types.Vector) *eval.Env {
	env := &eval.Env{Env: scalar.Env{Zone: s.Zone(), Session: s}, Now: at.now, Params: params}
	env.Begin()
	return env
}
