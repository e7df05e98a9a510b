package engine

import (
	"context"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/types"
)

// run writes all the rows of a plan.
func (w *write) run(ctx context.Context, s *session, source *running, at moment, params []*types.Vector) (pgwire.Result, error) {
	if err := s.checkWritable(w.command); err != nil {
		return nil, err
	}
	writer, err := s.writerOf(w.target, at)
	if err != nil {
		return nil, err
	}
	outcome := &source.outcome
	*outcome = readyResult{tag: "INSERT 0", counts: true}
	var returned *returnedRows
	if w.returning != nil {
		if returned, err = s.newReturnedRows(ctx, w.returning, at, params); err != nil {
			return nil, err
		}
	}
	err = source.each(ctx, func(batch *types.Batch) error {
		outcome.count += int64(batch.Len)
		if _, err := firstBadRow(batch, func(rows *types.Batch) error { return writer.add(ctx, rows) }); err != nil || returned == nil {
			return err
		}
		return returned.add(batch)
	})
	switch {
	case returned == nil:
		return outcome, err
	case err != nil:
		returned.Close()
		return nil, err
	}
	returned.tag, returned.count, returned.counts = outcome.tag, outcome.count, true
	returned.reader.Start(returned.spool)
	return returned, nil
}

// rowEnv returns the environment of expressions that a statement evaluates outside its plan.
func (s *session) rowEnv(at moment, params []*types.Vector) *eval.Env {
	env := &eval.Env{Env: scalar.Env{Zone: s.Zone(), Session: s}, Now: at.now, Params: params}
	env.Begin()
	return env
}

// returnedRows holds the rows of RETURNING, since the write ends before the client has read any.
type returnedRows struct {
	readyResult
	exprs     *eval.List
	workspace spill.Workspace
	spool     *spill.Spool
	reader    spill.Reader
}

func (s *session) newReturnedRows(ctx context.Context, list *planner.Returning, at moment, params []*types.Vector) (*returnedRows, error) {
	exprs, err := eval.CompileList(eval.NewScope(s.rowEnv(at, params), list.Columns), list.Exprs)
	r := &returnedRows{exprs: exprs, workspace: spill.Workspace{Pool: s.engine.pool, Dir: s.engine.spillDir, Context: ctx}}
	r.fields, r.spool = list.Fields, spill.NewSpool(&r.workspace, fieldTypes(list.Fields))
	return r, err
}

func (r *returnedRows) add(written *types.Batch) error {
	columns, err := r.exprs.Eval(written)
	if err != nil {
		return err
	}
	return r.spool.Append(&types.Batch{Columns: columns, Len: written.Len})
}

func (r *returnedRows) Next(ctx context.Context) (*types.Batch, error) {
	r.workspace.Context = ctx
	return r.reader.Next()
}

func (r *returnedRows) Close() { r.spool.Reset() }
