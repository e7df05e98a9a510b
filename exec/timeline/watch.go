package timeline

import (
	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/storage"
)

// Watch is told what a reader's states hold, after each page that they take in. One
// row of a view can take any number of pages, so this is how its read is stopped and bounded.
type Watch func(stateBytes int) error

// watcher adds up the sizes of one reader's states.
type watcher struct {
	watch Watch
	bytes int
}

// AddRows takes in rows that enter the window.
func (s *windowState) AddRows(p *storage.Page, lo, hi int) error {
	return s.addWatched(p, lo, hi, hi == p.Len())
}

// addWatched measures the state if asked, and after each piece of rows whose values are too large to take at once.
func (s *windowState) addWatched(p *storage.Page, lo, hi int, measure bool) error {
	w, err := s.watcher, s.addAtOnce(p, lo, hi)
	if eval.IsCrowded(err) {
		return eval.Halve(lo, hi, func(lo, hi int) error { return s.addWatched(p, lo, hi, true) })
	}
	if err != nil || !measure || w.watch == nil {
		return err
	}
	size := s.state.Size()
	w.bytes, s.bytes = w.bytes+size-s.bytes, size
	return w.watch(w.bytes)
}

// watchRows counts the rows appended too, if their results have outgrown a batch.
func (r *Reader) watchRows() error {
	if size := r.resultBytes(); size > vec.BatchBytes && r.watcher.watch != nil {
		return r.watcher.watch(r.watcher.bytes + size)
	}
	return nil
}

func (r *Reader) resultBytes() (size int) {
	for _, v := range r.growing {
		size += len(v.Data)
	}
	return size
}

// StandingReader is a Reader that serves no query, and lasts from one read to the next. Its states
// take their memory from that of queries while it reads, and it keeps no large one afterwards.
type StandingReader struct {
	*Reader
	claim spill.Claim
}

// NewStandingReader returns a reader for one goroutine. A nil pool has no limit.
func NewStandingReader(view *plan.Aggregation, pool *spill.Pool) (r *StandingReader, err error) {
	r = &StandingReader{claim: spill.Claim{Workspace: &spill.Workspace{Pool: pool}}}
	r.Reader, err = NewReader(view, func(bytes int) error { return r.claim.Require(bytes, "the state of an aggregate") })
	return r, err
}

// Close ends a read.
func (r *StandingReader) Close() {
	if r.Reader.Close(); !r.claim.Release() {
		return
	}
	for _, s := range r.states {
		s.renew()
	}
	r.watcher.bytes = 0
	vec.Clear(r.rows.Columns)
	r.Clear()
}

// renew lets go of the state's memory.
func (s *windowState) renew() {
	s.state, s.held, s.bytes = s.newState(), nil, 0
	s.remover, _ = s.state.(agg.Remover)
}
