package spill

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/pace"
)

// A short run fits the processor's cache. After every runsPerDoubling of them
// they grow twice as long, so that one pass can merge tens of millions of rows.
const shortRunRows, runsPerDoubling = 1 << 16, 32

// runSorter sorts one short run at a time into memory, on a goroutine of its own.
type runSorter struct {
	buffer, view *types.Batch
	radix        Radix
	done         chan error
}

// endShortRun hands the buffer over to be sorted while the next fills. Without the memory for that, the run goes to the file.
func (s *Sorter) endShortRun() error {
	size, reuses := s.buffer.Size(), len(s.busy) >= pace.Cores()
	if !reuses {
		size += s.bufferBytes()
	}
	if !s.kept.Try(s.keptBytes + size) {
		return s.endRun()
	}
	s.keptBytes += size
	var r *runSorter
	if reuses {
		r, s.busy = s.busy[0], s.busy[1:]
		if err := <-r.done; err != nil {
			return err
		}
	} else {
		r = &runSorter{buffer: types.NewBatch(s.columns...), view: types.NewBatch(s.columns...), done: make(chan error, 1)}
	}
	spool := s.file.NewSpool(s.columns)
	s.spools, s.busy = append(s.spools, spool), append(s.busy, r)
	r.buffer, s.buffer = s.buffer, r.buffer
	s.keys = s.buffer.Columns[len(s.columns)-1]
	go func() { r.done <- r.sortInto(spool) }()
	return nil
}

func (r *runSorter) sortInto(spool *Spool) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = types.PanicError(bug)
		}
	}()
	for order := r.radix.Sort(r.buffer.Columns[len(spool.columns)-1]); len(order) > 0; {
		rows := order[:min(len(order), types.BatchRows)]
		vec.GatherAll(r.view.Columns, r.buffer.Columns, rows)
		rows = rows[:vec.Fit(r.view.Columns, 0, len(rows), blockBytes)]
		sorted := types.NewBatch(spool.columns...)
		sorted.AppendRows(r.buffer, rows)
		spool.adopt(sorted)
		order = order[len(rows):]
	}
	r.buffer.Reset()
	return nil
}

func (s *Sorter) awaitShortRuns() (err error) {
	for _, r := range s.busy {
		if failure := <-r.done; err == nil {
			err = failure
		}
	}
	s.busy = nil
	return err
}
