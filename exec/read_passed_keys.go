package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// mostPassedRows bounds how far one side of a join is read in the hope that it is small.
const mostPassedRows = 1 << 16

// passedKeys is how a plan.PassKeys reaches the reads that name it.
type passedKeys struct {
	// complete says that values has the key of every row.
	complete bool
	values   *types.Vector
}

func (q *state) passedBy(n *plan.PassKeys) *passedKeys {
	if q.passed == nil {
		q.passed = map[*plan.PassKeys]*passedKeys{}
	}
	if q.passed[n] == nil {
		q.passed[n] = &passedKeys{values: types.NewVector(n.Key.Type())}
	}
	return q.passed[n]
}

// keyPasser reads ahead when it is opened, which its join does before it opens the other side.
type keyPasser struct {
	q      *state
	input  Operator
	key    *eval.List
	passed *passedKeys
	ahead  *spill.Spool
	joinRows
}

func (q *state) newKeyPasser(scope *eval.Scope, n *plan.PassKeys) (Operator, error) {
	input, err := q.build(scope, n.Input)
	// A join that is opened over and over keeps the other side's rows, and so needs them all. A range of keys is narrow already.
	if err != nil || q.repeating || q.within != nil {
		return input, err
	}
	key, err := eval.CompileList(scope.Over(n.Output()), []plan.Expr{n.Key})
	return &keyPasser{q: q, input: input, key: key, passed: q.passedBy(n), ahead: spill.NewSpool(&q.workspace, plan.Types(n.Output()))}, err
}

func (p *keyPasser) Open() error {
	if err := p.input.Open(); err != nil {
		return err
	}
	p.start(p.ahead, p.input)
	values := p.passed.values
	for values.Reset(); p.ahead.Len() <= mostPassedRows && len(values.Data) <= vec.BatchBytes; {
		batch, err := p.q.pull(p.input)
		if batch == nil {
			p.rest, p.passed.complete = nil, err == nil
			return err
		}
		keys, err := p.key.Eval(batch)
		if err == nil {
			err = p.ahead.Append(batch)
		}
		if err != nil {
			return err
		}
		if values.AppendRange(keys[0], 0, batch.Len); values.Size() > vec.KeptBytes {
			p.q.workspace.Grown = true
		}
	}
	return nil
}

func (p *keyPasser) Close() {
	p.passed.complete = false
	p.ahead.Reset()
	p.input.Close()
}
