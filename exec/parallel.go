package exec

import (
	"bytes"
	"context"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

const (
	// parallelPages is the shortest read that is worth all cores.
	parallelPages = 64
	// A range has at most mostRangePages, or cachedRangePages if its rows are to be sorted or hashed in the processor's cache.
	mostRangePages, cachedRangePages = 64, 16
	// Each range reads the tables that it joins, which must be small beside it and the whole.
	rowsPerTableRow, mostTableRows = 8, 64 * types.BatchRows
)

// parallel runs a plan that divides by key on all cores if it turns out large, and otherwise as it is.
// Since a range is small, that also makes its sorts and hash tables small.
type parallel struct {
	Operator // the plan as it is
	ranges   *ranges
	decided  bool
	// divided says that the rows come from ranges.
	divided bool
}

func (q *state) inParallel(node plan.Node, whole Operator) Operator {
	if q.within != nil {
		return whole
	}
	if d := divide(node); d != nil && d.computes {
		return &parallel{Operator: whole, ranges: q.newRanges(node, d)}
	}
	return whole
}

// limit leaves to one core the plans that must not compute a row too many.
func (p *parallel) limit(rows int64) {
	switch p.ranges.node.(type) {
	case *plan.Project, *plan.ReadView:
		p.decided = true
	}
	p.ranges.wanted = rows
	passLimit(p.Operator, rows)
}

func (p *parallel) Next() (*types.Batch, error) {
	if !p.decided {
		if p.decided, p.divided = true, p.ranges.start(); p.divided {
			p.Operator.Close()
		}
	}
	if p.divided {
		return p.ranges.Next()
	}
	return p.Operator.Next()
}

func (p *parallel) Close() {
	p.ranges.close()
	p.Operator.Close()
	p.decided, p.divided = false, false
}

// ranges yields a plan's rows for one range of keys after another, and has a crew compute them.
type ranges struct {
	*division
	q    *state
	node plan.Node
	// wanted is the most rows that will be read, or 0.
	wanted int64
	// Unless fewest is most, a range is as many pages of timeline as fill a worker's buffer.
	timeline            storage.TimelineID
	fewest, most, pages int
	// from starts the next range, or is nil after the last. Unless it is nil, beyond ends them all.
	from, beyond []byte
	first        bool

	crew    crew[*rangeWorker]
	context context.Context
	cancel  context.CancelFunc // nil unless started
	workers []*rangeWorker

	batch *types.Batch
	lo    int
	part  types.Batch
}

func (q *state) newRanges(node plan.Node, d *division) *ranges {
	r := &ranges{division: d, q: q, node: node}
	r.crew.q, r.crew.claim, r.crew.assign, r.crew.newTask = q, q.newClaim(), r.assign, r.newWorker
	return r
}

// start reports whether the plan is worth dividing. Its own operators must be open, since their reads know what is wanted.
func (r *ranges) start() bool {
	snapshot := r.q.Snapshot
	var largest *access
	for _, node := range r.reads {
		read := r.q.reads[node]
		if read.parts > 0 || snapshot.LargestPage(read.timeline) > vec.BatchBytes {
			return false
		}
		if largest == nil || snapshot.Rows(read.timeline) > snapshot.Rows(largest.timeline) {
			largest = read
		}
	}
	if r.timeline, r.from, r.beyond = largest.timeline, []byte{}, nil; len(r.reads) == 1 {
		r.from, r.beyond = append(r.from, largest.least...), largest.beyond
	}
	var tableRows int64
	for _, table := range r.tables {
		tableRows += snapshot.Rows(storage.TimelineID(table.Source.Timeline))
	}
	if r.fewest, r.most = 1+int(tableRows*rowsPerTableRow/types.BatchRows), mostRangePages; r.holds {
		r.most = cachedRangePages
	}
	if tableRows > mostTableRows || r.keyAfter(max(parallelPages, 4*r.fewest)) == nil {
		return false
	}
	r.pages, r.first = r.fewest, true
	r.context, r.cancel = context.WithCancel(context.Background())
	return true
}

// keyAfter returns nil if no more than so many pages remain.
func (r *ranges) keyAfter(pages int) []byte {
	key := r.q.Snapshot.KeyAfter(r.timeline, r.from, pages)
	if r.beyond != nil && bytes.Compare(key, r.beyond) >= 0 {
		return nil
	}
	return key
}

func (r *ranges) assign(w *rangeWorker) (bool, error) {
	if r.from == nil {
		return false, nil
	}
	// A worker waits once its buffer is full, so a longer range would leave cores idle.
	if w.pages > 0 {
		r.pages = max(r.fewest, min(w.pages*rangeBufferBytes/2/max(w.yielded, 1), 4*w.pages, r.most))
	}
	keys := keyRange{r.from, r.keyAfter(r.pages)}
	w.first, r.first, r.from = r.first, false, keys.beyond
	return true, w.start(keys, r.pages)
}

func (r *ranges) Next() (batch *types.Batch, err error) {
	if r.batch == nil || r.lo == r.batch.Len {
		if r.batch, err = r.crew.next(); r.batch == nil {
			r.close()
			return nil, err
		}
		r.lo = 0
	}
	lo := r.lo
	r.lo = vec.Fit(r.batch.Columns, lo, min(lo+types.BatchRows, r.batch.Len), vec.BatchBytes)
	return vec.Slice(&r.part, r.batch, lo, r.lo), nil
}

func (r *ranges) close() {
	if r.wanted = 0; r.cancel == nil {
		return
	}
	r.cancel()
	r.crew.close()
	for _, w := range r.workers {
		r.q.workspace.Spilled += w.spilled
		r.q.profile.absorb(w.query.profile, r.node)
	}
	r.cancel, r.workers, r.batch, r.part = nil, nil, nil, types.Batch{}
}
