package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// sharedRows is the rows of a WITH query, computed only as far as some reader has asked.
// They last until the execution ends, or until an outer row that they depend on changes.
type sharedRows struct {
	input        Operator
	watch        eval.Watch
	spool        *spill.Spool
	opened, done bool
}

func (s *sharedRows) release() {
	s.opened, s.done = false, false
	s.spool.Reset()
	s.input.Close()
}

type sharedReader struct {
	q      *state
	rows   *sharedRows
	reader spill.Reader
}

func (q *state) newShared(scope *eval.Scope, n *plan.Shared) (Operator, error) {
	watch, err := scope.Watch(q.dependencies(n.Query))
	if err != nil {
		return nil, err
	}
	for _, rows := range q.shared[n.Query] {
		if rows.watch.Same(&watch) {
			return &sharedReader{q: q, rows: rows}, nil
		}
	}
	input, err := q.build(scope, n.Query)
	if err != nil {
		return nil, err
	}
	rows := &sharedRows{input: input, watch: watch, spool: spill.NewSpool(&q.workspace, plan.Types(n.Columns))}
	if q.shared == nil {
		q.shared = map[plan.Node][]*sharedRows{}
	}
	q.shared[n.Query] = append(q.shared[n.Query], rows)
	return &sharedReader{q: q, rows: rows}, nil
}

func (r *sharedReader) Open() error {
	rows := r.rows
	r.reader.Start(rows.spool)
	if !rows.opened {
		r.q.lasting = append(r.q.lasting, rows)
	} else if !rows.watch.Stale() {
		return nil
	}
	rows.release()
	rows.opened = true
	rows.watch.Refresh()
	return rows.input.Open()
}

func (r *sharedReader) Next() (*types.Batch, error) {
	for rows := r.rows; ; {
		if batch, err := r.reader.Next(); batch != nil || err != nil || rows.done {
			return batch, err
		}
		batch, err := rows.input.Next()
		if err != nil {
			return nil, err
		}
		if rows.done = batch == nil; rows.done {
			rows.input.Close()
		} else if err := rows.spool.Append(batch); err != nil {
			return nil, err
		}
	}
}

func (*sharedReader) Close() {}
