package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

const (
	// rangeBufferBytes is how far a worker gets ahead of the reader of its rows.
	rangeBufferBytes = 1 << 20
	// workerKeptBytes is what each operator of a worker keeps from one range to the next.
	workerKeptBytes = 4 << 20
)

// keyRange is the keys from least up to beyond or, if that is nil, to the end.
type keyRange struct{ least, beyond []byte }

// rangeWorker is a Query of its own, which runs once for each range that it is given.
type rangeWorker struct {
	of    *ranges
	query *Query
	keys  keyRange
	// The range is so many pages long, and has yielded so many bytes.
	pages, yielded int
	// first says that no range came before.
	first  bool
	buffer *types.Batch
	// failure waits until the rows before it have been read.
	failure error
	spilled int64
}

func (r *ranges) newWorker(m *member[*rangeWorker]) (*rangeWorker, error) {
	w := &rangeWorker{of: r, buffer: newBatch(r.node.Output())}
	w.query = &Query{plan: r.node, state: state{within: w}}
	w.query.workspace.Kept, w.query.workspace.AwaitTurn = workerKeptBytes, r.crew.turnOf(m)
	if r.q.profile != nil {
		w.query.profile = Profile{}
	}
	r.workers = append(r.workers, w)
	return w, w.query.prepare()
}

// rangeOf returns nil if a read is not to be kept to the worker's range.
func (w *rangeWorker) rangeOf(read plan.Node) *keyRange {
	if w == nil || !slices.Contains(w.of.reads, read) {
		return nil
	}
	return &w.keys
}

func (w *rangeWorker) start(keys keyRange, pages int) error {
	execution := w.of.q.Execution
	execution.Session = nil
	w.keys, w.pages, w.yielded = keys, pages, 0
	err := w.query.Start(execution)
	w.query.wanted = w.of.wanted
	return err
}

func (w *rangeWorker) run(halt func() error) (_ *types.Batch, more bool, err error) {
	if w.failure != nil {
		return nil, false, w.failure
	}
	more, w.query.workspace.Halt = true, halt
	for w.buffer.Reset(); more && w.buffer.Size()+w.buffer.Len < rangeBufferBytes; {
		var batch *types.Batch
		if batch, w.failure = w.query.Next(w.of.context); batch == nil {
			more = false
			w.close()
		} else {
			vec.Append(w.buffer.Columns, batch.Columns)
			w.buffer.Len += batch.Len
		}
	}
	if w.yielded += w.buffer.Size(); w.buffer.Len == 0 {
		return nil, false, w.failure
	}
	return w.buffer, more || w.failure != nil, nil
}

func (w *rangeWorker) size() int {
	if w.of.holds {
		return 2*rangeBufferBytes + workerKeptBytes
	}
	return 2 * rangeBufferBytes
}

func (w *rangeWorker) close() {
	if w.query.running {
		w.query.Close()
		w.spilled += w.query.Spilled()
	}
}
