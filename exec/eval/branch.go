package eval

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// branch is an expression that only some rows reach.
type branch struct {
	subset
	expr Expr
}

func (u *uses) branches(s *Scope, exprs []plan.Expr) ([]*branch, error) {
	branches := make([]*branch, len(exprs))
	for i, e := range exprs {
		var own uses
		compiled, err := own.compile(s, e)
		if err != nil {
			return nil, err
		}
		branches[i] = &branch{expr: compiled, subset: subset{columns: own.columns}}
		u.add(&own)
	}
	return branches, nil
}

// on returns a value for each of rows, which ascend.
func (b *branch) on(batch *types.Batch, rows []int32) (*types.Vector, error) {
	if len(rows) == batch.Len {
		return b.expr.Eval(batch)
	}
	return b.expr.Eval(b.of(batch, rows))
}

// verdicts folds three-valued truths with AND or OR, one result per row.
type verdicts struct {
	// decisive is the truth that settles a row: 1 for OR, 0 for AND.
	decisive int64
	out      types.Vector
}

func newVerdicts(or bool) verdicts {
	v := verdicts{out: types.Vector{Type: types.Bool}}
	if or {
		v.decisive = 1
	}
	return v
}

func (v *verdicts) reset(rows int) {
	v.out.Nulls, v.out.Ints = v.out.Nulls[:0], vec.Filled(v.out.Ints, rows, 1-v.decisive)
}

// fold takes in truth[i] for rows[i], and returns the rows still open in the memory of rows.
func (v *verdicts) fold(rows []int32, truth *types.Vector) []int32 {
	open := 0
	if len(truth.Nulls)+len(v.out.Nulls) == 0 {
		for i, row := range rows {
			v.out.Ints[row] = truth.Ints[i]
			rows[open] = row
			open += int(truth.Ints[i] ^ v.decisive)
		}
		return rows[:open]
	}
	for i, row := range rows {
		if !v.take(int(row), truth, i) {
			rows[open] = row
			open++
		}
	}
	return rows[:open]
}

// take folds one truth into a row, and reports whether that settles it.
func (v *verdicts) take(row int, truth *types.Vector, i int) bool {
	if truth.IsNull(i) {
		v.unknown(row)
		return false
	}
	if truth.Ints[i] != v.decisive {
		return false
	}
	v.out.Ints[row] = v.decisive
	if len(v.out.Nulls) != 0 {
		v.out.Nulls[row] = false
	}
	return true
}

func (v *verdicts) unknown(row int) {
	if len(v.out.Nulls) == 0 {
		v.out.Nulls = vec.Filled(v.out.Nulls, len(v.out.Ints), false)
	}
	v.out.Nulls[row], v.out.Ints[row] = true, 0
}

type logic struct {
	verdicts
	args []*branch
	rows []int32
}

func newLogic(args []*branch, or bool) *logic { return &logic{verdicts: newVerdicts(or), args: args} }

func (l *logic) Eval(batch *types.Batch) (*types.Vector, error) {
	l.reset(batch.Len)
	l.rows = vec.Sequence(l.rows, 0, batch.Len)
	open := l.rows
	for i := 0; i < len(l.args) && len(open) > 0; i++ {
		truth, err := l.args[i].on(batch, open)
		if err != nil {
			return nil, err
		}
		open = l.fold(open, truth)
	}
	return &l.out, nil
}
