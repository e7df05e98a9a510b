package exec

import (
	"math"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// project evaluates no row past a limit above it, since that row could fail.
// Where a batch's values outgrow a vector, it tries again with fewer rows.
type project struct {
	input Operator
	exprs *eval.List
	// step is the most rows to evaluate at once, and wanted how many more will be read.
	step      int
	wanted    int64
	batch     *types.Batch
	lo        int
	part, out types.Batch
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
	p.step, p.wanted = math.MaxInt32, math.MaxInt64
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
	for {
		rows := p.batch
		if n := int(min(int64(min(rows.Len-p.lo, p.step)), p.wanted)); n < rows.Len {
			rows = vec.Slice(&p.part, rows, p.lo, p.lo+n)
		}
		columns, err := p.exprs.Eval(rows)
		if err == nil {
			p.lo, p.wanted = p.lo+rows.Len, p.wanted-int64(rows.Len)
			p.out.Columns, p.out.Len = columns, rows.Len
			return &p.out, nil
		}
		if rows.Len == 1 || types.AsError(err).Code != types.ProgramLimitExceeded {
			return nil, err
		}
		p.step = max(1, rows.Len/16)
	}
}

func (p *project) Close() {
	p.batch = nil
	p.input.Close()
}
