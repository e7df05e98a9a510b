package eval

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/keyset"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// quantified is ANY or ALL. Its elements come from an array or, with no array
// made in between and so no limit on one, straight from a subquery.
type quantified struct {
	verdicts
	env      *Env
	kernel   scalar.Kernel
	left     Expr
	array    Expr
	subplan  *subplan
	elements *types.Vector // nil for a NULL array

	// The rest serves elements that are the same for all rows.
	shared   bool
	watch    Watch
	compared int         // rows since the elements changed
	set      *keyset.Set // nil unless a match settles the result
	hasNull  bool
	memory   claim

	one                           types.Batch
	args                          [2]*types.Vector
	decoded, part, truth          types.Vector
	repeatedLeft, repeatedElement types.Vector
}

func (u *uses) quantified(s *Scope, e *plan.Quantified) (Expr, error) {
	q := &quantified{verdicts: newVerdicts(!e.All), env: s.env, memory: claim{env: s.env}}
	q.truth.Type, q.decoded.Type, q.one.Len = types.Bool, e.Array.Type().Elem(), 1
	var err error
	if q.left, err = u.compile(s, e.Left); err != nil {
		return nil, err
	}
	var own uses
	if sub, ok := e.Array.(*plan.Subquery); ok && sub.Kind == plan.SubqueryArray {
		q.subplan, err = own.subplan(s, sub)
	} else {
		q.array, err = own.compile(s, e.Array)
	}
	if err != nil {
		return nil, err
	}
	u.add(&own)
	q.shared, q.watch = !own.perRow(), Watch{env: s.env, outers: own.outers}
	if q.shared && isMembership(e) {
		q.set = keyset.New(e.Op.Args[:1])
	}
	q.kernel, err = scalar.New(e.Op)
	return q, err
}

// isMembership reports whether e is IN or NOT IN over values that are held alike.
func isMembership(e *plan.Quantified) bool {
	left, right := e.Op.Args[0].Base(), e.Op.Args[1].Base()
	integers := []types.Type{types.Int2, types.Int4, types.Int8}
	alike := left == right || slices.Contains(integers, left) && slices.Contains(integers, right)
	return alike && (e.Op.Name == "=" && !e.All || e.Op.Name == "<>" && e.All)
}

func (q *quantified) Eval(batch *types.Batch) (*types.Vector, error) {
	q.reset(batch.Len)
	left, err := q.left.Eval(batch)
	switch {
	case err != nil || batch.Len == 0:
	case q.shared:
		err = q.evalShared(left, batch.Len)
	default:
		err = q.evalEach(left, batch)
	}
	return &q.out, err
}

func (q *quantified) evalEach(left *types.Vector, batch *types.Batch) error {
	arrays, err := q.arrays(batch)
	for row := 0; row < batch.Len && err == nil; row++ {
		if err = q.load(batch, arrays, row); err == nil {
			err = q.compareRow(left, row)
		}
	}
	return err
}

func (q *quantified) arrays(batch *types.Batch) (*types.Vector, error) {
	if q.array == nil {
		return nil, nil
	}
	return q.array.Eval(batch)
}

func (q *quantified) load(batch *types.Batch, arrays *types.Vector, row int) (err error) {
	switch {
	case arrays == nil:
		q.elements, err = q.subplan.all(batch, row)
	case arrays.IsNull(row):
		q.elements = nil
	default:
		q.decoded.Reset()
		types.AppendElements(&q.decoded, arrays.Bytes(row))
		q.elements, err = &q.decoded, q.memory.raise(q.decoded.Size())
	}
	return err
}

func (q *quantified) evalShared(left *types.Vector, rows int) error {
	if q.watch.Stale() {
		arrays, err := q.arrays(&q.one)
		if err == nil {
			err = q.load(&q.one, arrays, 0)
		}
		if err != nil {
			return err
		}
		q.watch.Refresh()
		if q.compared = 0; q.set != nil {
			q.set.Reset()
		}
	}
	q.compared += rows
	if q.elements != nil && q.elements.Len() > 0 {
		// Hashing the elements costs more than a few passes over them.
		if q.set != nil && q.compared > 4 {
			return q.probe(left, rows)
		}
		if q.elements.Len() < rows {
			return q.compareElements(left, rows)
		}
	}
	for row := range rows {
		if err := q.compareRow(left, row); err != nil {
			return err
		}
	}
	return nil
}

// compareRow compares one row with every element.
func (q *quantified) compareRow(left *types.Vector, row int) error {
	if q.elements == nil {
		q.unknown(row)
		return nil
	}
	for lo, n := 0, q.elements.Len(); lo < n; lo += types.BatchRows {
		q.part = q.elements.Slice(lo, min(n, lo+types.BatchRows))
		vec.Repeat(&q.repeatedLeft, left, row, q.part.Len())
		if err := q.apply(&q.repeatedLeft, &q.part); err != nil {
			return err
		}
		for i := range q.truth.Ints {
			if q.take(row, &q.truth, i) {
				return nil
			}
		}
	}
	return nil
}

// compareElements compares each of a few elements with every row.
func (q *quantified) compareElements(left *types.Vector, rows int) error {
	for i := range q.elements.Len() {
		vec.Repeat(&q.repeatedElement, q.elements, i, rows)
		if err := q.apply(left, &q.repeatedElement); err != nil {
			return err
		}
		for row := range rows {
			if q.out.Ints[row] != q.decisive || q.out.IsNull(row) {
				q.take(row, &q.truth, row)
			}
		}
	}
	return nil
}

func (q *quantified) apply(left, right *types.Vector) error {
	q.args = [2]*types.Vector{left, right}
	return q.kernel(&q.env.Env, q.args[:], left.Len(), &q.truth)
}

func (q *quantified) probe(left *types.Vector, rows int) error {
	if q.set.Len() == 0 {
		if err := q.fillSet(); err != nil {
			return err
		}
	}
	q.args[0] = left
	for row, id := range q.set.Find(q.args[:1], rows) {
		switch {
		case left.IsNull(row) || id == keyset.Absent && q.hasNull:
			q.unknown(row)
		case id != keyset.Absent:
			q.out.Ints[row] = q.decisive
		}
	}
	return nil
}

func (q *quantified) fillSet() error {
	q.hasNull, q.args[0] = slices.Contains(q.elements.Nulls, true), &q.part
	for lo, n := 0, q.elements.Len(); lo < n; lo += types.BatchRows {
		q.part = q.elements.Slice(lo, min(n, lo+types.BatchRows))
		q.set.Insert(q.args[:1], q.part.Len())
		if err := q.memory.raise(q.set.Size()); err != nil {
			return err
		}
	}
	return nil
}
