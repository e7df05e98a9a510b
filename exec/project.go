package exec

import (
	"math"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// project evaluates no row past a limit above it, since that row could fail.
type project struct {
	input Operator
	exprs *eval.List
	// wanted is how many more rows will be read.
	wanted int64
	batch  *types.Batch
	lo     int
	out    types.Batch
}

func (q *state) newProject(scope *eval.Scope, n *plan.Project) (Operator, error) {
	input, err := q.build(scope, n.Input)
	if err != nil {
		return nil, err
	}
	exprs, err := eval.CompileList(scope.Over(n.Input.Output()), n.Exprs)
	return splitLarge(&project{input: input, exprs: exprs}, n.Columns), err
}

func (p *project) Open() error {
	p.wanted = math.MaxInt64
	return p.input.Open()
}

func (p *project) limit(rows int64) {
	p.wanted = rows
	passLimit(p.input, rows)
}

func (p *project) Next() (*types.Batch, error) {
	if p.batch == nil || p.lo == p.batch.Len {
		batch, err := p.input.Next()
		if batch == nil || err != nil {
			return nil, err
		}
		p.batch, p.lo = batch, 0
	}
	columns, rows, err := p.exprs.EvalSome(p.batch, p.lo, p.lo+int(min(int64(p.batch.Len-p.lo), p.wanted)))
	if err != nil {
		return nil, err
	}
	p.lo, p.wanted = p.lo+rows, p.wanted-int64(rows)
	p.out.Columns, p.out.Len = columns, rows
	return &p.out, nil
}

func (p *project) Close() {
	p.batch = nil
	p.input.Close()
}
