package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/keyset"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

const recursiveRows = "the distinct rows of a recursive query"

// recursive yields rows as they are made, so a LIMIT ends a recursion that has no end of its own.
type recursive struct {
	q                   *state
	seed, step, current Operator
	previous, next      *spill.Spool
	// To the step, each round is a new outer row whose one column is marker.
	// Whatever it remembers of the round before is thereby known to be stale.
	round  *eval.Outer
	marker *plan.Column

	seen  *keyset.Set // nil for UNION ALL
	claim spill.Claim
	rows  []int32
	view  *types.Batch
}

func (q *state) newRecursive(scope *eval.Scope, n *plan.Recursive) (Operator, error) {
	columns := plan.Types(n.Columns)
	r := &recursive{
		q: q, previous: spill.NewSpool(&q.workspace, columns), next: spill.NewSpool(&q.workspace, columns),
		marker: &plan.Column{Name: "round"}, claim: q.newClaim(), view: newBatch(n.Columns),
	}
	if n.Distinct {
		r.seen = keyset.New(columns)
	}
	var err error
	if r.seed, err = q.build(scope, n.Seed); err != nil {
		return nil, err
	}
	if q.rounds == nil {
		q.rounds = map[*plan.Previous]*recursive{}
	}
	q.rounds[n.Previous] = r
	defer delete(q.rounds, n.Previous)
	scope, r.round = scope.Over([]*plan.Column{r.marker}).Nest()
	r.step, err = q.buildRepeated(scope, n.Step, true)
	return r, err
}

func (r *recursive) Open() error {
	r.current = r.seed
	return r.seed.Open()
}

func (r *recursive) Next() (*types.Batch, error) {
	for {
		batch, err := r.q.pull(r.current)
		switch {
		case err != nil || batch == nil && r.next.Len() == 0:
			return nil, err
		case batch == nil:
			err = r.nextRound()
		case r.seen == nil:
			return batch, r.next.Append(batch)
		default:
			if batch, err = r.unseen(batch); err == nil && batch.Len > 0 {
				return batch, r.next.Append(batch)
			}
		}
		if err != nil {
			return nil, err
		}
	}
}

func (r *recursive) nextRound() error {
	r.current.Close()
	r.previous, r.next, r.current = r.next, r.previous, r.step
	r.next.Reset()
	r.round.Set(nil, 0)
	return r.step.Open()
}

func (r *recursive) unseen(batch *types.Batch) (*types.Batch, error) {
	r.rows = insertNew(r.rows, r.seen, batch.Columns, batch.Len)
	if r.seen.Full() {
		return nil, spill.OutOfMemory(recursiveRows)
	}
	return choose(r.view, batch, r.rows), r.claim.Require(r.seen.Size(), recursiveRows)
}

func (r *recursive) Close() {
	r.seed.Close()
	r.step.Close()
	r.previous.Reset()
	r.next.Reset()
	if r.seen != nil {
		r.seen.Reset()
	}
	r.claim.Release()
}

// previous reads the last round of a recursion.
type previous struct {
	spill.Reader
	of *recursive
}

func (q *state) newPrevious(n *plan.Previous) (Operator, error) {
	if q.rounds[n] == nil {
		return nil, types.Errorf(types.InternalError, "a recursive reference is outside its recursion")
	}
	return &previous{of: q.rounds[n]}, nil
}

func (p *previous) Open() error {
	p.Start(p.of.previous)
	return nil
}

func (*previous) Close() {}
