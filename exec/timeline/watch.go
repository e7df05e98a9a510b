package timeline

import "github.com/lookbackdb/lookback/storage"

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
	w := s.watcher
	if err := s.accumulator.AddRows(p, lo, hi); err != nil || hi < p.Len() || w.watch == nil {
		return err
	}
	size := s.state.Size()
	w.bytes, s.bytes = w.bytes+size-s.bytes, size
	return w.watch(w.bytes)
}
