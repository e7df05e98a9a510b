package exec

import (
	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// System computes the rows of the server's own relations.
type System interface {
	// SystemRows returns all of a relation's rows, with all of its columns.
	SystemRows(relation *catalog.Relation, snapshot *storage.Snapshot) (*types.Batch, error)
}

type readSystem struct {
	q    *state
	node *plan.ReadSystem
	rows *types.Batch
	sent int
}

func (r *readSystem) Open() error {
	all, err := r.q.System.SystemRows(r.node.Relation, r.q.Snapshot)
	if err != nil || all.Len == 0 {
		return err
	}
	r.rows = &types.Batch{Len: all.Len}
	for _, ordinal := range r.node.Ordinals {
		r.rows.Columns = append(r.rows.Columns, all.Columns[ordinal])
	}
	return nil
}

func (r *readSystem) Next() (*types.Batch, error) {
	if r.rows == nil || r.sent == r.rows.Len {
		return nil, nil
	}
	part := &types.Batch{Len: min(r.rows.Len-r.sent, types.BatchRows)}
	for _, column := range r.rows.Columns {
		part.Columns = append(part.Columns, new(column.Slice(r.sent, r.sent+part.Len)))
	}
	r.sent += part.Len
	return part, nil
}

func (r *readSystem) Close() { r.rows, r.sent = nil, 0 }
