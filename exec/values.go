package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

type values struct {
	columns    []*eval.Cells
	rows, next int
	out, part  types.Batch
}

func newValues(scope *eval.Scope, n *plan.Values) (Operator, error) {
	v := &values{rows: len(n.Rows)}
	v.out.Columns = make([]*types.Vector, len(n.Columns))
	for i, column := range n.Columns {
		cells, err := eval.CompileCells(scope, n.Rows, i, column.T)
		if err != nil {
			return nil, err
		}
		v.columns = append(v.columns, cells)
	}
	return splitLarge(v, n.Columns), nil
}

func (v *values) Open() error {
	v.next = 0
	return nil
}

func (v *values) Next() (*types.Batch, error) {
	lo := v.next
	if lo == v.rows {
		return nil, nil
	}
	wanted := min(v.rows-lo, types.BatchRows)
	v.next = lo + wanted
	for i, cells := range v.columns {
		column, err := cells.Eval(lo, v.next)
		if err != nil {
			return nil, err
		}
		v.out.Columns[i], v.next = column, lo+column.Len()
	}
	// A column with large values may have ended the batch before those ahead of it did.
	if v.out.Len = v.next - lo; v.out.Len < wanted {
		return vec.Slice(&v.part, &v.out, 0, v.out.Len), nil
	}
	return &v.out, nil
}

func (*values) Close() {}
