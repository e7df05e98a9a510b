package exec

import (
	"bytes"
	"slices"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/keyset"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// distinct passes on each row whose key is new. Once the keys seen outgrow its memory
// it adds no more: rows with other keys are set aside, and thinned out by sorting.
type distinct struct {
	input Operator
	q     *state
	node  *plan.Distinct
	keys  *eval.List
	seen  *keyset.Set
	claim spill.Claim
	rest  *overflow
	rows  []int32
	view  *types.Batch
}

func (q *state) newDistinct(scope *eval.Scope, n *plan.Distinct) (Operator, error) {
	input, err := q.build(scope, n.Input)
	if err != nil {
		return nil, err
	}
	columns := n.Output()
	keys, err := eval.CompileList(scope.Over(columns), n.Keys)
	return &distinct{input: input, q: q, node: n, keys: keys, seen: keyset.New(plan.Types(n.Keys)), claim: q.newClaim(), view: newBatch(columns)}, err
}

func (d *distinct) Open() error { return d.input.Open() }

func (d *distinct) Next() (*types.Batch, error) {
	for d.rest == nil {
		batch, err := d.q.pull(d.input)
		if batch == nil {
			return nil, err
		}
		keys, err := d.keys.Eval(batch)
		if err != nil {
			return nil, err
		}
		if d.rows = insertNew(d.rows, d.seen, keys, batch.Len); len(d.rows) == 0 {
			continue
		}
		if d.seen.Full() || !d.claim.Try(d.seen.Size()) {
			d.rest = d.newOverflow()
		}
		return choose(d.view, batch, d.rows), nil
	}
	if d.rest.source == nil {
		if err := d.q.drain(d.input, d.setAside); err != nil {
			return nil, err
		}
		if err := d.rest.finish(d.q); err != nil {
			return nil, err
		}
	}
	batch, err := d.rest.source.Next()
	if batch == nil {
		return nil, err
	}
	d.rest.out.Columns, d.rest.out.Len = batch.Columns[:len(d.view.Columns)], batch.Len
	return &d.rest.out, nil
}

// insertNew adds n keys to set, and returns the first row of each new one in the memory of rows.
func insertNew(rows []int32, set *keyset.Set, keys []*types.Vector, n int) []int32 {
	next := int32(set.Len())
	rows = rows[:0]
	for row, id := range set.Insert(keys, n) {
		if id == next {
			rows, next = append(rows, int32(row)), next+1
		}
	}
	return rows
}

func (d *distinct) setAside(batch *types.Batch) error {
	keys, err := d.keys.Eval(batch)
	if err != nil {
		return err
	}
	o := d.rest
	d.rows, o.positions.Ints = d.rows[:0], o.positions.Ints[:0]
	for row, id := range d.seen.Find(keys, batch.Len) {
		if id == keyset.Absent {
			d.rows, o.positions.Ints = append(d.rows, int32(row)), append(o.positions.Ints, o.count)
			o.count++
		}
	}
	vec.GatherAll(o.keys, keys, d.rows)
	columns := slices.Concat(choose(d.view, batch, d.rows).Columns, []*types.Vector{&o.positions})
	return o.byKey.Add(&types.Batch{Columns: columns, Len: len(d.rows)}, o.keys)
}

func (d *distinct) Close() {
	if d.rest != nil {
		d.rest.close()
		d.rest = nil
	}
	d.seen.Reset()
	d.claim.Release()
	d.input.Close()
}

// overflow holds the rows set aside, each followed by its position among them.
type overflow struct {
	byKey, byPosition *spill.Sorter // the second is nil if any order will do
	source            vec.Source    // nil until the input has ended
	keys              []*types.Vector
	positions         types.Vector
	count             int64
	last              keyChange
	rows              []int32
	view              *types.Batch
	out               types.Batch
}

func (d *distinct) newOverflow() *overflow {
	columns := append(vec.Types(d.view.Columns), types.Int8)
	o := &overflow{
		byKey:     spill.NewSorter(&d.q.workspace, columns, make([]spill.Order, len(d.node.Keys))),
		keys:      types.NewBatch(plan.Types(d.node.Keys)...).Columns,
		positions: types.Vector{Type: types.Int8},
		view:      types.NewBatch(columns...),
	}
	if d.node.KeepOrder {
		o.byPosition = spill.NewSorter(&d.q.workspace, columns, make([]spill.Order, 1))
	}
	return o
}

func (o *overflow) finish(q *state) error {
	o.source = o
	if err := o.byKey.Sort(); err != nil || o.byPosition == nil {
		return err
	}
	err := q.drain(o, func(batch *types.Batch) error {
		return o.byPosition.Add(batch, batch.Columns[len(batch.Columns)-1:])
	})
	if err != nil {
		return err
	}
	o.byKey.Close()
	o.source = o.byPosition
	return o.byPosition.Sort()
}

// Next returns the first row of each key.
func (o *overflow) Next() (*types.Batch, error) {
	for {
		batch, err := o.byKey.Next()
		if batch == nil {
			return nil, err
		}
		o.rows = o.rows[:0]
		for row := range batch.Len {
			if o.last.to(o.byKey.Keys().Bytes(row)) {
				o.rows = append(o.rows, int32(row))
			}
		}
		if len(o.rows) > 0 {
			return choose(o.view, batch, o.rows), nil
		}
	}
}

func (o *overflow) close() {
	o.byKey.Close()
	if o.byPosition != nil {
		o.byPosition.Close()
	}
}

// keyChange finds where one key ends and the next begins in sorted rows.
type keyChange struct {
	key  []byte
	seen bool
}

// to moves to a key, and reports whether it differs from the last.
func (k *keyChange) to(key []byte) bool {
	if k.seen && bytes.Equal(k.key, key) {
		return false
	}
	k.key, k.seen = append(k.key[:0], key...), true
	return true
}
