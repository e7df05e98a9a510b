package exec

import (
	"math"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// smallJoinRows is the largest left side that is looked up as it comes, on the query's own goroutine.
const smallJoinRows = 2 * types.BatchRows

// viewJoin is the point-in-time join. It sorts a large left side by key and time and hands
// it out a batch at a time, so that each task slides along a stretch of the timeline once.
type viewJoin struct {
	q    *state
	node *plan.ViewJoin
	// left ends after the most rows that will be read, since each left row gives one.
	left limit
	// values computes the parts of the key, and then AS OF and KNOWN AT where there are any.
	values *eval.List
	phase  viewJoinPhase

	// own holds the first rows, until it is known whether the left side is small.
	own   *lookups
	halt  func() error
	claim spill.Claim

	sorter *spill.Sorter
	// source gives the crew its rows, after those in pending.
	source  vec.Source
	pending []*types.Batch
	crew    crew[*lookups]
}

type viewJoinPhase uint8

const (
	viewJoinUnread viewJoinPhase = iota
	viewJoinSmall
	viewJoinLarge
	viewJoinDone
)

func (q *state) newViewJoin(scope *eval.Scope, n *plan.ViewJoin) (Operator, error) {
	input, err := q.build(scope, n.Input)
	if err != nil {
		return nil, err
	}
	j := &viewJoin{q: q, node: n, left: limit{q: q, input: input}, halt: q.interrupted}
	exprs := accessExprs(&n.Read.Access)
	if j.values, err = eval.CompileList(scope.Over(n.Input.Output()), exprs); err != nil {
		return nil, err
	}
	if j.own, err = newLookups(n, q.watchOf(&j.claim)); err != nil {
		return nil, err
	}
	if n.Read.AsOf == nil {
		j.own.cached = timeline.NewCachedReader(j.own.reader, n.Read.Past.Floor, &q.lookups)
	}
	j.sorter = spill.NewSorter(&q.workspace, plan.Types(n.Input.Output()), make([]spill.Order, len(exprs)))
	j.sorter.ShortRuns = true
	j.crew.q, j.crew.claim, j.crew.assign = q, q.newClaim(), j.assign
	j.crew.newTask = func(m *member[*lookups]) (*lookups, error) { return newLookups(n, j.crew.watchOf(m)) }
	return splitLarge(j, n.Output()), nil
}

func (j *viewJoin) Open() error {
	j.phase = viewJoinUnread
	return j.left.Open()
}

func (j *viewJoin) limit(rows int64) {
	j.left.left = rows
	passLimit(j.left.input, rows)
}

func (j *viewJoin) Next() (*types.Batch, error) {
	if j.phase == viewJoinUnread {
		if err := j.readLeft(); err != nil {
			return nil, err
		}
	}
	switch j.phase {
	case viewJoinSmall:
		batch, more, err := j.own.run(j.halt)
		if !more {
			j.phase = viewJoinDone
		}
		return batch, err
	case viewJoinLarge:
		return j.crew.next()
	default:
		return nil, nil
	}
}

// readLeft reads until the left side ends or proves large.
func (j *viewJoin) readLeft() error {
	first := j.own.left
	for first.Reset(); ; {
		batch, err := j.left.Next()
		if err != nil {
			return err
		}
		if batch == nil {
			break
		}
		if first.Len+batch.Len > smallJoinRows || j.q.filled(first.Columns) {
			return j.startLarge(first, batch)
		}
		first.AppendRange(batch, 0, batch.Len)
	}
	if j.phase = viewJoinDone; first.Len == 0 {
		return nil
	}
	j.phase, j.own.cache = viewJoinSmall, j.q.Cache
	return j.aim(j.own)
}

// startLarge takes the rows that have been read.
func (j *viewJoin) startLarge(read ...*types.Batch) error {
	j.phase, j.source, j.pending, j.q.workspace.Grown = viewJoinLarge, &j.left, nil, true
	for _, batch := range read {
		if batch.Len > 0 {
			j.pending = append(j.pending, batch)
		}
	}
	if j.node.Sorted {
		return nil
	}
	for _, batch := range j.pending {
		if err := j.addToSort(batch); err != nil {
			return err
		}
	}
	if err := j.q.drain(&j.left, j.addToSort); err != nil {
		return err
	}
	j.left.Close()
	j.source, j.pending = j.sorter, nil
	return j.sorter.Sort()
}

func (j *viewJoin) addToSort(batch *types.Batch) error {
	values, err := j.values.Eval(batch)
	if err != nil {
		return err
	}
	return j.sorter.Add(batch, values)
}

func (j *viewJoin) assign(l *lookups) (assigned bool, err error) {
	var batch *types.Batch
	if len(j.pending) > 0 {
		batch, j.pending = j.pending[0], j.pending[1:]
	} else if batch, err = j.q.pull(j.source); batch == nil {
		return false, err
	}
	l.left.Reset()
	l.left.AppendRange(batch, 0, batch.Len)
	return true, j.aim(l)
}

// aim works out the key and the times of each left row.
func (j *viewJoin) aim(l *lookups) error {
	values, err := j.values.Eval(l.left)
	if err != nil {
		return err
	}
	read, rows := j.node.Read, l.left.Len
	parts, times := values[:len(read.Keys)], values[len(read.Keys):]
	l.asOf, l.knownAt = vec.Filled(l.asOf, rows, j.q.Now), vec.Filled(l.knownAt, rows, storage.Uncommitted)
	asOf, knownAt := j.q.Now, int64(storage.Uncommitted)
	if read.AsOf != nil {
		asOf = copyTimes(l.asOf, times[0])
	}
	if read.KnownAt != nil {
		knownAt = copyTimes(l.knownAt, times[1])
	}
	l.start(j.q.Snapshot, parts)
	return j.q.checkPast(read.Relation.Name, &read.Past, asOf, knownAt)
}

// copyTimes returns the earliest time that reads anything, which is the one that a check of the past would fail.
func copyTimes(dst []int64, times *types.Vector) (earliest int64) {
	earliest = math.MaxInt64
	for row := range dst {
		if dst[row] = timeOrNever(times, row); dst[row] != math.MinInt64 {
			earliest = min(earliest, dst[row])
		}
	}
	return earliest
}

func (j *viewJoin) Close() {
	if j.phase == viewJoinLarge {
		j.crew.close()
		j.sorter.Close()
	}
	if j.own.close(); j.own.size() > keptStateBytes {
		j.q.workspace.Grown = true
	}
	j.claim.Release()
	j.phase, j.pending = viewJoinDone, nil
	j.left.Close()
}
