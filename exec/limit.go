package exec

import (
	"math"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

type limit struct {
	input         Operator
	q             *state
	count, offset eval.Expr
	skip, left    int64
	one, part     types.Batch
}

func (q *state) newLimit(scope *eval.Scope, n *plan.Limit) (Operator, error) {
	input, err := q.build(scope, n.Input)
	l := &limit{input: input, q: q, one: types.Batch{Len: 1}}
	if err == nil && n.Count != nil {
		l.count, err = eval.Compile(scope, n.Count)
	}
	if err == nil && n.Offset != nil {
		l.offset, err = eval.Compile(scope, n.Offset)
	}
	return l, err
}

func (l *limit) Open() (err error) {
	if l.skip, err = l.rowCount(l.offset, 0); err != nil {
		return err
	}
	if l.skip < 0 {
		return types.Errorf(types.InvalidRowCountInOffset, "OFFSET must not be negative")
	}
	if l.left, err = l.rowCount(l.count, math.MaxInt64); err != nil || l.left == 0 {
		return err
	}
	if l.left < 0 {
		return types.Errorf(types.InvalidRowCountInLimit, "LIMIT must not be negative")
	}
	if err = l.input.Open(); err == nil && l.left < math.MaxInt64-l.skip {
		passLimit(l.input, l.skip+l.left)
	}
	return err
}

func (l *limit) rowCount(e eval.Expr, absent int64) (int64, error) {
	if e == nil {
		return absent, nil
	}
	value, err := e.Eval(&l.one)
	if err != nil || value.IsNull(0) {
		return absent, err
	}
	return value.Ints[0], nil
}

func (l *limit) Next() (*types.Batch, error) {
	for l.left > 0 {
		batch, err := l.q.pull(l.input)
		if batch == nil {
			return nil, err
		}
		lo := min(l.skip, int64(batch.Len))
		n := min(l.left, int64(batch.Len)-lo)
		l.skip, l.left = l.skip-lo, l.left-n
		if int(n) == batch.Len {
			return batch, nil
		}
		if n > 0 {
			return vec.Slice(&l.part, batch, int(lo), int(lo+n)), nil
		}
	}
	return nil, nil
}

func (l *limit) Close() { l.input.Close() }
