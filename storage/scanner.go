package storage

import (
	"context"

	"github.com/lookbackdb/lookback/sql/types"
)

// Scan says what to read of a timeline.
type Scan struct {
	Timeline TimelineID
	Columns  []int
	KnownAt  int64
	// Key, if OneKey, is the only key to read.
	Key    []byte
	OneKey bool
	// Rows from Earliest to Latest are wanted. Others may come too, where skipping them is not cheap.
	Earliest, Latest int64
}

// Chunk is rows [Lo, Hi) of a page, with the scan's columns.
type Chunk struct {
	Page    *Page
	Lo, Hi  int
	Columns []*types.Vector
}

// Scanner yields a timeline's visible rows in order. It is reused from scan to scan.
type Scanner struct {
	merger merger
	merged *Page
	chunk  Chunk
}

// Open starts a scan.
func (s *Scanner) Open(snapshot *Snapshot, scan *Scan) error {
	knownAt := scan.KnownAt
	s.Close()
	s.merger.mergeOptions = mergeOptions{
		wanted:   scan.Columns,
		cached:   true,
		keepsAll: func(r *run) bool { return r.allVisible(knownAt) },
		keep:     func(commit, removal int64) bool { return commit <= knownAt && (removal == 0 || removal > knownAt) },
	}
	for _, id := range [...]TimelineID{scan.Timeline, scan.Timeline.tombstones()} {
		for _, r := range snapshot.runs(id) {
			lo, hi, err := scan.rowsOf(r)
			if err == nil {
				err = s.merger.add(r, lo, hi, id != scan.Timeline)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (scan *Scan) rowsOf(r *run) (lo, hi int64, err error) {
	if r.latest < scan.Earliest || r.earliest > scan.Latest {
		return 0, 0, nil
	}
	if !scan.OneKey {
		return 0, r.rows(), nil
	}
	p := Piece{run: r}
	if err = p.locate(scan.Key); err == nil {
		lo, err = p.From(scan.Earliest)
	}
	if err == nil {
		hi, err = p.After(scan.Latest)
	}
	return lo, hi, err
}

// Next returns the next rows, valid until the next call, or nil at the end.
func (s *Scanner) Next() (*Chunk, error) {
	m := &s.merger
	if len(m.heap) == 0 {
		return nil, nil
	}
	if c := m.heap[0]; len(m.heap) == 1 && c.keepsAll && !c.tombstones && m.tombstone.commit == 0 {
		// With nothing to interleave or hide, the page itself will do.
		s.chunk = Chunk{Page: c.source.page, Lo: c.row, Hi: c.limit, Columns: append(s.chunk.Columns[:0], c.source.vectors...)}
		return &s.chunk, m.advance(c.limit)
	}
	if s.merged == nil || len(s.merged.columns) != m.columnCount() {
		s.merged = newPage(m.columnCount())
	}
	s.merged.reset()
	if _, err := m.fill(s.merged); err != nil || s.merged.Len() == 0 {
		return nil, err
	}
	s.chunk.setWhole(s.merged)
	return &s.chunk, nil
}

func (c *Chunk) setWhole(merged *Page) {
	c.Page, c.Lo, c.Hi, c.Columns = merged, 0, merged.Len(), c.Columns[:0]
	for i := systemColumns; i < len(merged.columns); i++ {
		c.Columns = append(c.Columns, &merged.columns[i].vector)
	}
}

// Close lets go of the snapshot.
func (s *Scanner) Close() {
	clear(s.merger.heap)
	s.merger.heap, s.merger.tombstone.commit = s.merger.heap[:0], 0
}

// Change is rows that were added to a timeline or removed from it.
type Change struct {
	Chunk
	Removed bool
	// Commits holds the commit that made the change to each row.
	Commits []int64
}

// Changes calls visit with what commits after since, up to until, did to a timeline:
// first every row added, even if it was removed again, and then every row removed.
func (s *Snapshot) Changes(ctx context.Context, id TimelineID, columns []int, since, until int64, visit func(*Change) error) error {
	within := func(commit int64) bool { return since < commit && commit <= until }
	added := func(commit, _ int64) bool { return within(commit) }
	for _, pass := range []struct {
		id      TimelineID
		keep    func(commit, removal int64) bool
		column  int
		removed bool
	}{
		{id, added, commitColumn, false},
		{id, func(_, removal int64) bool { return within(removal) }, removalColumn, true},
		{id.tombstones(), added, commitColumn, true},
	} {
		m := merger{mergeOptions: mergeOptions{wanted: columns, keep: pass.keep, history: true, keepsAll: func(r *run) bool {
			return pass.column == commitColumn && since == 0 && r.commit <= until
		}}}
		for _, r := range s.runs(pass.id) {
			if r.commit > since && (pass.column == commitColumn || r.removed > 0) {
				if err := m.add(r, 0, r.rows(), false); err != nil {
					return err
				}
			}
		}
		page, change := newPage(m.columnCount()), Change{Removed: pass.removed}
		for len(m.heap) > 0 {
			page.reset()
			_, err := m.fill(page)
			if err == nil && page.Len() > 0 {
				change.setWhole(page)
				change.Commits = page.columns[pass.column].vector.Ints
				err = visit(&change)
			}
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
