package storage

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/radix"
)

// merger interleaves stretches of runs into pages in timeline order. Scans,
// flushes, merges and backfills are all this, with different rows kept.
//
// It moves rows in picks, as many as can come from one page before another run's
// turn, and then copies each column in one pass over the picks.
type merger struct {
	mergeOptions
	heap   []*cursor
	picks  []pick
	picked int
	size   int
	// tombstone is the last one passed. It sorts just before the row that it removes.
	tombstone struct {
		key    []byte
		id     RowID
		commit int64
	}
}

type mergeOptions struct {
	// wanted lists the timeline's columns to copy.
	wanted  []int
	fillers []Filler
	// floor, if dropsOld, is the earliest event time to keep.
	floor    int64
	dropsOld bool
	// If timed, pages with no row from earliest to latest are passed over.
	timed            bool
	earliest, latest int64
	// keep chooses rows by their history, and keepsAll spares asking it about a run. Nil keeps every row.
	keep     func(commit, removal int64) bool
	keepsAll func(*run) bool
	// history asks for the commit and removal columns. A run of commit needs none for rows of that commit.
	history bool
	commit  int64
	cached  bool
}

// cursor is a position in a stretch of one run.
type cursor struct {
	run        *run
	tombstones bool
	keepsAll   bool
	pageNumber int
	end        int64

	source *source
	// row is in the page, and has key number keyNumber. The stretch leaves the page at limit.
	row, limit, keyNumber int
	key                   []byte
	// rank is the key's first bytes, which mostly settle its order.
	rank uint64
}

func (c *cursor) moveToKey(number int) {
	c.keyNumber, c.key = number, c.source.page.keys.Bytes(number)
	c.rank = radix.BytesRank(c.key)
}

// source is a page with its needed columns at hand.
type source struct {
	page *Page
	visibility
	identities
	vectors []*types.Vector
	wide    bool
}

type pick struct {
	from   *source
	lo, hi int32
	// removal is set on a single row that met its tombstone.
	removal int64
}

// add brings rows [lo, hi) of a run into the merge. Every add comes before the first fill.
func (m *merger) add(r *run, lo, hi int64, tombstones bool) error {
	if lo >= hi {
		return nil
	}
	c := &cursor{run: r, tombstones: tombstones, end: hi, keepsAll: m.keep == nil || m.keepsAll(r)}
	c.pageNumber = r.pageOfRow(lo, 0, len(r.pages)-1)
	if !m.toWantedPage(c) {
		return nil
	}
	if err := m.load(c, int(max(0, lo-r.starts[c.pageNumber]))); err != nil {
		return err
	}
	at, _ := slices.BinarySearchFunc(m.heap, c, compareCursors)
	m.heap = slices.Insert(m.heap, at, c) // a sorted list is a heap
	return nil
}

// toWantedPage moves a cursor on to the first page that may have a wanted row, and reports whether there is one.
func (m *merger) toWantedPage(c *cursor) bool {
	for r := c.run; r.starts[c.pageNumber] < c.end; c.pageNumber++ {
		if !m.timed || r.earliestTimes[c.pageNumber] <= m.latest && r.latestTimes[c.pageNumber] >= m.earliest {
			return true
		}
	}
	return false
}

func (m *merger) toNextPage(c *cursor) bool {
	c.pageNumber++
	return m.toWantedPage(c)
}

func (m *merger) addWhole(runs []*run, tombstones bool) error {
	for _, r := range runs {
		if err := m.add(r, 0, r.rows(), tombstones); err != nil {
			return err
		}
	}
	return nil
}

// decode gets the wanted columns of a cursor's page. It is put off until the cursor's turn, so that pages of large values wait compressed.
func (m *merger) decode(c *cursor) (err error) {
	s := c.source
	if s.vectors != nil || c.tombstones {
		return nil
	}
	vectors, large := make([]*types.Vector, len(m.wanted)), false
	for i, column := range m.wanted {
		if vectors[i], err = s.page.Column(column); err != nil {
			return err
		}
		if spans := vectors[i].Spans; len(spans) > 0 {
			s.wide = s.wide || slices.ContainsFunc(spans[c.row:c.limit], func(span types.Span) bool { return span.Len > pageBytes/pageRows })
			large = large || len(vectors[i].Data) > pageBytes
		}
	}
	if s.vectors = vectors; s.wide || large {
		c.run.notePage(s.page)
	}
	return nil
}

func (m *merger) load(c *cursor, row int) error {
	read := c.run.peekPage
	if m.cached {
		read = c.run.page
	}
	p, err := read(c.pageNumber)
	if err != nil {
		return err
	}
	p = p.widened(m.fillers)
	s := &source{page: p, visibility: visibility{runCommit: c.run.commit}}
	if s.identities, err = p.identities(); err != nil {
		return err
	}
	if m.history || !c.keepsAll || c.tombstones {
		if s.commits, s.removals, err = p.history(); err != nil {
			return err
		}
	}
	c.source, c.row, c.limit = s, row, int(min(int64(p.Len()), c.end-c.run.starts[c.pageNumber]))
	c.moveToKey(p.keyOfRow(row))
	return nil
}

func compareCursors(a, b *cursor) int {
	if a.rank != b.rank {
		return cmp.Compare(a.rank, b.rank)
	}
	return compareRests(a, b)
}

func compareRests(a, b *cursor) int {
	if order := bytes.Compare(a.key, b.key); order != 0 {
		return order
	}
	return a.compareRow(a.row, b)
}

// compareRow orders one of c's rows against another cursor at the same key.
func (c *cursor) compareRow(row int, other *cursor) int {
	if order := cmp.Compare(c.source.times[row], other.source.times[other.row]); order != 0 {
		return order
	}
	if order := c.source.id(row).compare(other.source.id(other.row)); order != 0 || c.tombstones == other.tombstones {
		return order
	}
	if c.tombstones {
		return -1
	}
	return 1
}

// turn returns the row at which the first cursor's key ends or another cursor takes over.
func (m *merger) turn() int {
	c := m.heap[0]
	end := min(c.limit, int(c.source.page.starts[c.keyNumber+1]))
	for _, rival := range m.heap[1:min(3, len(m.heap))] {
		if c.row+1 < end && c.rank == rival.rank && c.compareRow(end-1, rival) > 0 && bytes.Equal(c.key, rival.key) {
			for end = c.row + 1; c.compareRow(end, rival) <= 0; {
				end++
			}
		}
	}
	return end
}

// advance moves the first cursor to a row and restores the heap.
func (m *merger) advance(row int) error {
	c := m.heap[0]
	switch c.row = row; {
	case row < c.limit:
		if row == int(c.source.page.starts[c.keyNumber+1]) {
			c.moveToKey(c.keyNumber + 1)
		}
	case m.toNextPage(c):
		if err := m.load(c, 0); err != nil {
			return err
		}
	default:
		last := len(m.heap) - 1
		m.heap[0], m.heap[last] = m.heap[last], nil
		m.heap = m.heap[:last]
	}
	heap := m.heap
	for at := 0; ; {
		child := 2*at + 1
		if child+1 < len(heap) && compareCursors(heap[child+1], heap[child]) < 0 {
			child++
		}
		if child >= len(heap) || compareCursors(heap[at], heap[child]) <= 0 {
			return nil
		}
		heap[at], heap[child], at = heap[child], heap[at], child
	}
}

func (m *merger) columnCount() int { return systemColumns + len(m.wanted) }

func (m *merger) fill(p *Page) (more bool, err error) {
	m.picked, m.size = 0, 0
	for most := rowsPerPage(m.columnCount()); len(m.heap) > 0 && m.picked < most && m.size < pageBytes; {
		c := m.heap[0]
		if c.source.vectors == nil {
			if err := m.decode(c); err != nil {
				return false, err
			}
		}
		end, removal := c.row+1, int64(0)
		switch t := &m.tombstone; {
		case c.tombstones || t.commit != 0:
			if t.id == c.source.id(c.row) && bytes.Equal(t.key, c.key) {
				removal = t.commit
			}
			if t.commit = 0; c.tombstones {
				t.key, t.id, t.commit = c.key, c.source.id(c.row), earlier(removal, c.source.commit(c.row))
			} else {
				m.take(p, c, end, removal)
			}
		default:
			end = m.take(p, c, min(m.turn(), c.row+most-m.picked), 0)
		}
		if err := m.advance(end); err != nil {
			return false, err
		}
	}
	m.copyPicks(p)
	return len(m.heap) > 0, nil
}

// take picks the kept rows from a cursor up to end, or until the page is full, and returns where it stopped.
func (m *merger) take(p *Page, c *cursor, end int, removal int64) int {
	s, row := c.source, c.row
	for m.dropsOld && row < end && s.times[row] < m.floor {
		row++
	}
	if c.keepsAll && removal == 0 && !s.wide && row < end {
		m.pick(p, c, row, end, 0)
		return end
	}
	for ; row < end && m.size < pageBytes; row++ {
		if m.keep != nil && !m.keep(s.commit(row), earlier(s.removal(row), removal)) {
			continue
		}
		m.pick(p, c, row, row+1, removal)
		for _, v := range s.vectors {
			if len(v.Spans) > 0 {
				m.size += int(v.Spans[row].Len)
			}
		}
	}
	return row
}

func (m *merger) pick(p *Page, c *cursor, lo, hi int, removal int64) {
	if m.picked == 0 || !bytes.Equal(c.key, p.keys.Bytes(len(p.starts)-1)) {
		p.addKey(c.key, m.picked)
	}
	m.picked += hi - lo
	if n := len(m.picks); n > 0 && removal == 0 {
		if last := &m.picks[n-1]; last.from == c.source && int(last.hi) == lo && last.removal == 0 {
			last.hi = int32(hi)
			return
		}
	}
	m.picks = append(m.picks, pick{c.source, int32(lo), int32(hi), removal})
}
