package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// Operator yields the rows of one plan node. After Close it can be opened
// again, for the next execution or the next outer row.
type Operator interface {
	Open() error
	// Next returns a read-only batch, borrowed until the next call, or nil at the end, after
	// which it is not called again. A batch is not empty, and is within vec.BatchBytes.
	Next() (*types.Batch, error)
	// Close is safe at any time: twice, before Open, and after an error.
	Close()
}

// limiter is an Operator that can save work if it is told, right after Open, the most rows that will be read.
type limiter interface{ limit(rows int64) }

func passLimit(op Operator, rows int64) {
	if l, ok := op.(limiter); ok {
		l.limit(rows)
	}
}

// build makes the operator for a node. scope has the outer rows and no columns.
func (q *state) build(scope *eval.Scope, node plan.Node) (Operator, error) {
	if q.repeating && q.isStable(node) {
		return q.buildStable(scope, node)
	}
	op, err := q.buildNode(scope, node)
	if err != nil {
		return nil, err
	}
	return q.profile.measure(q, node, q.inParallel(node, op)), nil
}

func (q *state) buildNode(scope *eval.Scope, node plan.Node) (Operator, error) {
	switch n := node.(type) {
	case *plan.ReadRows:
		return q.newReadRows(scope, n)
	case *plan.ReadSystem:
		return &readSystem{q: q, node: n}, nil
	case *plan.ReadView:
		return q.newReadView(scope, n)
	case *plan.ViewJoin:
		return q.newViewJoin(scope, n)
	case *plan.PassKeys:
		return q.newKeyPasser(scope, n)
	case *plan.Values:
		return newValues(scope, n)
	case *plan.Filter:
		return q.newFilter(scope, n)
	case *plan.Project:
		return q.newProject(scope, n)
	case *plan.Expand:
		return q.newExpand(scope, n)
	case *plan.Limit:
		return q.newLimit(scope, n)
	case *plan.Sort:
		return q.newSort(scope, n)
	case *plan.Aggregate:
		return q.newAggregate(scope, n)
	case *plan.Distinct:
		return q.newDistinct(scope, n)
	case *plan.Append:
		return q.newAppend(scope, n)
	case *plan.SetOp:
		return q.newSetOp(scope, n)
	case *plan.Join:
		return q.newJoin(scope, n)
	case *plan.Shared:
		return q.newShared(scope, n)
	case *plan.Recursive:
		return q.newRecursive(scope, n)
	case *plan.Previous:
		return q.newPrevious(n)
	case *plan.Analytic:
		return q.newAnalytic(scope, n)
	case *plan.Windows:
		return q.newWindows(scope, n)
	case *partialAggregate:
		return q.newPartialAggregate(scope, n)
	case *numbering:
		return q.newNumberer(scope, n)
	}
	return nil, types.Errorf(types.InternalError, "no operator runs %T", node)
}

// drain passes each remaining batch of source to visit.
func (q *state) drain(source vec.Source, visit func(*types.Batch) error) error {
	for {
		batch, err := q.pull(source)
		if batch == nil {
			return err
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
}

// pull is Next for a loop: it notices cancellation, and returns no batch with an error.
func (q *state) pull(source vec.Source) (*types.Batch, error) {
	if err := q.interrupted(); err != nil {
		return nil, err
	}
	batch, err := source.Next()
	if err == nil && batch != nil && batch.Len == 1 {
		err = q.admit(vec.Bytes(batch.Columns, 0, 1))
	}
	if err != nil {
		return nil, err
	}
	return batch, nil
}

// admit makes room for a row that comes alone, as one too large for a batch does. An operator
// copies a row before it can know that it must spill, and then again to write it and to merge it.
func (q *state) admit(rowBytes int) error {
	const copies = 4
	switch {
	case rowBytes <= vec.BatchBytes:
		return nil
	case rowBytes > types.MaxRowBytes:
		return types.Errorf(types.ProgramLimitExceeded, "a row is longer than %d bytes", types.MaxRowBytes)
	}
	q.workspace.Grown = true
	return q.largest.Raise(q.workspace.Context, copies*rowBytes, "a large row")
}

func columnExprs(columns []*plan.Column) []plan.Expr {
	exprs := make([]plan.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column
	}
	return exprs
}

// newBatch returns a batch with a vector of its own for each column.
func newBatch(columns []*plan.Column) *types.Batch { return types.NewBatch(plan.Types(columns)...) }

// choose returns the given rows of batch, which ascend. Unless they are all of it, view holds them.
func choose(view, batch *types.Batch, rows []int32) *types.Batch {
	if len(rows) == batch.Len {
		return batch
	}
	vec.GatherAll(view.Columns, batch.Columns, rows)
	view.Len = len(rows)
	return view
}

// splitter keeps the batches of an operator that repeats or makes values within vec.BatchBytes.
type splitter struct {
	Operator
	batch *types.Batch
	lo    int
	part  types.Batch
}

func splitLarge(op Operator, columns []*plan.Column) Operator {
	for _, column := range columns {
		if column.T.Layout() == types.LayoutBytes {
			return &splitter{Operator: op}
		}
	}
	return op
}

func (s *splitter) limit(rows int64) { passLimit(s.Operator, rows) }

func (s *splitter) Next() (*types.Batch, error) {
	if s.batch == nil {
		batch, err := s.Operator.Next()
		if batch == nil || err != nil || batch.Len == 1 {
			return batch, err
		}
		s.batch, s.lo = batch, 0
	}
	batch, lo := s.batch, s.lo
	if s.lo = vec.Fit(batch.Columns, lo, batch.Len, vec.BatchBytes); s.lo == batch.Len {
		if s.batch = nil; lo == 0 {
			return batch, nil
		}
	}
	return vec.Slice(&s.part, batch, lo, s.lo), nil
}

func (s *splitter) Close() {
	s.batch = nil
	s.Operator.Close()
}

// filled reports whether vectors that an operator appends to hold a batch's worth of bytes.
func (q *state) filled(columns []*types.Vector) bool {
	size := 0
	for _, column := range columns {
		size += len(column.Data)
	}
	if size > vec.KeptBytes {
		q.workspace.Grown = true
	}
	return size > vec.BatchBytes
}
