package engine

import (
	"context"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/types"
)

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
	r.fields, r.spool = list.Fields, spill.NewSpool(&r.workspace, types.FieldTypes(list.Fields))
	return r, err
}

func (r *returnedRows) add(written *types.Batch) error {
	for done := 0; done < written.Len; {
		columns, rows, err := r.exprs.EvalSome(written, done, written.Len)
		if err == nil {
			err = r.spool.Append(&types.Batch{Columns: columns, Len: rows})
		}
		if done += rows; err != nil {
			return err
		}
	}
	return nil
}

func (r *returnedRows) Next(ctx context.Context) (*types.Batch, error) {
	r.workspace.Context = ctx
	return r.reader.Next()
}

func (r *returnedRows) Close() { r.spool.Reset() }
