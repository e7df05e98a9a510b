package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/analytic"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

const windowPartition = "one partition of a window function"

// windowFunctions reads sorted rows until it holds one or more whole partitions, and yields
// them beside the functions' values. The sort can spill, but a partition must fit in memory.
type windowFunctions struct {
	input Operator
	q     *state
	calls []*analyticCall
	keys  []boundaryKey
	width int // of the node's input
	claim spill.Claim

	// buffer holds the partitions in rows, and then the start of the next.
	buffer, spare *types.Batch
	boundaries    []analytic.Boundary
	rows          analytic.Rows
	next          int
	ended         bool

	one types.Batch
	out *types.Batch
}

type boundaryKey struct {
	position int
	boundary analytic.Boundary
	compare  func(a *types.Vector, i int, b *types.Vector, j int) int
}

func (q *state) newAnalytic(scope *eval.Scope, n *plan.Analytic) (Operator, error) {
	var in analyticInput
	in.reset(n.Input)
	w := &windowFunctions{q: q, width: len(in.columns), claim: q.newClaim(), one: types.Batch{Len: 1}}
	keys := in.sort(n)
	for i, position := range keys {
		key := boundaryKey{position: position, boundary: analytic.NewPeers, compare: types.Comparer(in.columns[position].T)}
		if i < len(n.Partition) {
			key.boundary = analytic.NewPartition
		}
		w.keys = append(w.keys, key)
	}
	var arrival plan.Expr
	if slices.ContainsFunc(n.Calls, func(c *plan.AnalyticCall) bool { return c.Aggregate != nil && c.Aggregate.Fn.UsesOrder }) {
		numbered := number(in.node)
		in.reset(numbered)
		arrival = numbered.number
	}
	for _, call := range n.Calls {
		c, err := newAnalyticCall(scope, n, call, &in, keys, arrival)
		if err != nil {
			return nil, err
		}
		w.calls = append(w.calls, c)
	}
	w.buffer, w.spare, w.out = newBatch(in.columns), newBatch(in.columns), newBatch(n.Output())
	var err error
	w.input, err = q.build(scope, in.project())
	return splitLarge(w, n.Output()), err
}

func (w *windowFunctions) Open() error {
	for _, c := range w.calls {
		if err := c.open(w.q, &w.one); err != nil {
			return err
		}
	}
	return w.input.Open()
}

func (w *windowFunctions) Next() (*types.Batch, error) {
	if w.next == w.rows.Len() {
		if err := w.load(); err != nil || w.rows.Len() == 0 {
			return nil, err
		}
	}
	lo, hi := w.next, min(w.rows.Len(), w.next+types.BatchRows)
	for i, c := range w.calls {
		values, err := c.Fill(lo, hi)
		if err != nil {
			return nil, err
		}
		*w.out.Columns[w.width+i], hi = *values, lo+values.Len()
	}
	for i, column := range w.out.Columns {
		if i < w.width {
			*column = w.buffer.Columns[i].Slice(lo, hi)
		} else {
			*column = column.Slice(0, hi-lo)
		}
	}
	w.next, w.out.Len = hi, hi-lo
	return w.out, w.account()
}

// load drops the partitions that have been yielded, and reads to the end of another.
func (w *windowFunctions) load() error {
	w.spare.Reset()
	w.spare.AppendRange(w.buffer, w.next, w.buffer.Len)
	w.buffer, w.spare = w.spare, w.buffer
	w.boundaries, w.next = slices.Delete(w.boundaries, 0, w.next), 0
	whole := 0
	for whole == 0 && !w.ended {
		batch, err := w.q.pull(w.input)
		if err != nil {
			return err
		}
		if w.ended = batch == nil; !w.ended {
			whole = w.add(batch)
		}
		if err := w.account(); err != nil {
			return err
		}
	}
	if w.ended {
		whole = w.buffer.Len
	}
	w.rows.Load(w.buffer.Columns, w.boundaries[:whole])
	for _, c := range w.calls {
		c.Load(&w.rows)
	}
	return nil
}

// add appends batch to the buffer, and returns where the last partition in it starts, or 0.
func (w *windowFunctions) add(batch *types.Batch) (start int) {
	lo := w.buffer.Len
	vec.Append(w.buffer.Columns, batch.Columns)
	w.buffer.Len += batch.Len
	w.boundaries = append(w.boundaries, make([]analytic.Boundary, batch.Len)...)
	w.boundaries[0] = analytic.NewPartition
	for _, key := range w.keys {
		column := w.buffer.Columns[key.position]
		for row := max(1, lo); row < w.buffer.Len; row++ {
			if w.boundaries[row] == analytic.SamePeers && key.differs(column, row) {
				if w.boundaries[row] = key.boundary; key.boundary == analytic.NewPartition {
					start = max(start, row)
				}
			}
		}
	}
	return start
}

// differs reports whether a row's key is not that of the row before.
func (k *boundaryKey) differs(column *types.Vector, row int) bool {
	if null, before := column.IsNull(row), column.IsNull(row-1); null || before {
		return null != before
	}
	if len(column.Ints) != 0 {
		return column.Ints[row] != column.Ints[row-1]
	}
	return k.compare(column, row, column, row-1) != 0
}

func (w *windowFunctions) account() error {
	if vec.Full(w.buffer.Columns) || w.buffer.Len > 1<<30 {
		return spill.OutOfMemory(windowPartition)
	}
	size := vec.Footprint(w.buffer.Columns) + vec.Footprint(w.out.Columns[w.width:]) + analytic.RowBytes*w.buffer.Len
	for _, c := range w.calls {
		if c.aggregate != nil {
			size += c.aggregate.Size()
		}
	}
	return w.claim.Require(size, windowPartition)
}

func (w *windowFunctions) Close() {
	w.buffer.Reset()
	w.rows.Load(nil, nil)
	w.boundaries, w.next, w.ended = w.boundaries[:0], 0, false
	if w.claim.Release() {
		vec.Clear(w.buffer.Columns)
		vec.Clear(w.spare.Columns)
		w.rows, w.boundaries = analytic.Rows{}, nil
	}
	w.input.Close()
}
