package storage

import "github.com/lookbackdb/lookback/sql/types"

// Scan says what to read of a timeline.
type Scan struct {
	Timeline TimelineID
	Columns  []int
	KnownAt  int64
	// Removed asks for the rows that have been removed too, unless no read could ever see them.
	Removed bool
	// Key, if OneKey, is the only key to read.
	Key    []byte
	OneKey bool
	// Otherwise the keys start at Least and, unless it is nil, end before Beyond.
	Least, Beyond []byte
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
	rows   Rows
}

// Open starts a scan.
func (s *Scanner) Open(snapshot *Snapshot, scan *Scan) error {
	knownAt := scan.KnownAt
	s.Close()
	s.merger.mergeOptions = mergeOptions{
		wanted:   scan.Columns,
		fillers:  snapshot.spec(scan.Timeline).Fillers,
		cached:   true,
		timed:    true,
		earliest: scan.Earliest,
		latest:   scan.Latest,
		keepsAll: func(r *run) bool { return r.allVisible(knownAt) },
		keep:     func(commit, removal int64) bool { return commit <= knownAt && (removal == 0 || removal > knownAt) },
	}
	if scan.Removed {
		// That takes each row's own commit, which is not loaded from a run that is kept whole.
		s.merger.keep, s.merger.keepsAll = everVisible, func(*run) bool { return false }
	}
	for _, id := range [...]TimelineID{scan.Timeline, scan.Timeline.tombstones()} {
		for _, r := range snapshot.runs(id) {
			lo, hi, err := scan.rowsOf(&Piece{run: r})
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

func (scan *Scan) rowsOf(p *Piece) (lo, hi int64, err error) {
	r := p.run
	if r.latest < scan.Earliest || r.earliest > scan.Latest {
		return 0, 0, nil
	}
	if !scan.OneKey {
		if hi = r.rows(); scan.Beyond != nil {
			err = p.locate(scan.Beyond)
			hi = p.Lo
		}
		if scan.Least != nil && err == nil {
			err = p.locate(scan.Least)
			lo = p.Lo
		}
		return lo, hi, err
	}
	if err = p.locate(scan.Key); err != nil {
		return 0, 0, err
	}
	return p.Between(scan.Earliest, scan.Latest)
}

// Next returns the next rows, valid until the next call, or nil at the end.
func (s *Scanner) Next() (*Chunk, error) {
	m := &s.merger
	if len(m.heap) == 0 {
		return nil, nil
	}
	if c := m.heap[0]; len(m.heap) == 1 && c.keepsAll && !c.tombstones && m.tombstone.commit == 0 {
		// With nothing to interleave or hide, the page itself will do.
		if err := m.decode(c); err != nil {
			return nil, err
		}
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
	return s.merged.whole(&s.chunk), nil
}

// whole makes c all of a page whose columns are decoded.
func (p *Page) whole(c *Chunk) *Chunk {
	*c = Chunk{Page: p, Hi: p.Len(), Columns: c.Columns[:0]}
	for i := systemColumns; i < len(p.columns); i++ {
		c.Columns = append(c.Columns, &p.columns[i].vector)
	}
	return c
}

// NextRows is Next, in the form that writes take.
func (s *Scanner) NextRows() (*Rows, error) {
	chunk, err := s.Next()
	if chunk == nil || err != nil {
		return nil, err
	}
	return &s.rows, s.rows.setChunk(chunk, s.merger.wanted)
}

// Close lets go of the snapshot.
func (s *Scanner) Close() {
	clear(s.merger.heap)
	s.merger.heap, s.merger.tombstone.commit = s.merger.heap[:0], 0
}
