package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

type values struct {
	columns    []*eval.Cells
	rows, next int
	out        types.Batch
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
	v.next = min(v.rows, lo+types.BatchRows)
	for i, cells := range v.columns {
		var err error
		if v.out.Columns[i], err = cells.Eval(lo, v.next); err != nil {
			return nil, err
		}
	}
	v.out.Len = v.next - lo
	return &v.out, nil
}

func (*values) Close() {}
