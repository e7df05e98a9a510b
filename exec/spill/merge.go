package spill

import (
	"bytes"
	"math/bits"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/radix"
)

// fanIn returns how many spools to merge at once, each with a block in memory.
func fanIn(spools []*Spool) int {
	const mergeBytes, most = 16 << 20, 128
	widest := 1
	for _, spool := range spools {
		widest = max(widest, spool.widest)
	}
	return max(2, min(mergeBytes/widest, most))
}

// merger reads sorted spools as one. The key is their last column, and the earlier spool wins a tie.
//
// It first decides the order of a batch of rows by their keys alone. Each spool has
// then given one range of rows, so the other columns are copied a range at a time.
type merger struct {
	cursors []*cursor
	heap    []*cursor
	started bool
	picks   []*cursor
	order   []int32
	staged  *types.Batch
	view    *types.Batch
	part    types.Batch
}

type cursor struct {
	reader Reader
	rank   int
	batch  *types.Batch
	// Rows [lo, row) are picked, and lo is staged at position at.
	lo, row, at int
	key         []byte
	// words are the key's first sixteen bytes, which most often settle a comparison.
	words [2]uint64
}

func newMerger(spools []*Spool, columns []types.Type) *merger {
	m := &merger{staged: types.NewBatch(columns...), view: types.NewBatch(columns...)}
	for rank, spool := range spools {
		c := &cursor{rank: rank}
		c.reader.Start(spool)
		m.cursors = append(m.cursors, c)
	}
	return m
}

func (c *cursor) readKey() {
	c.key = c.batch.Columns[len(c.batch.Columns)-1].Bytes(c.row)
	c.words = [2]uint64{radix.BytesRank(c.key), radix.BytesRank(c.key[min(8, len(c.key)):])}
}

// refill reads the next block, and reports whether there was one.
func (c *cursor) refill() (bool, error) {
	batch, err := c.reader.Next()
	if c.lo, c.row = 0, 0; batch == nil {
		return false, err
	}
	c.batch = batch
	c.readKey()
	return true, nil
}

func (c *cursor) before(other *cursor) bool {
	if c.words == other.words {
		return c.beforeByBytes(other)
	}
	_, borrow := bits.Sub64(c.words[1], other.words[1], 0)
	_, borrow = bits.Sub64(c.words[0], other.words[0], borrow)
	return borrow != 0
}

func (c *cursor) beforeByBytes(other *cursor) bool {
	order := bytes.Compare(c.key, other.key)
	return order < 0 || order == 0 && c.rank < other.rank
}

func (m *merger) siftDown(at int) {
	for heap := m.heap; ; {
		child := 2*at + 1
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if child >= len(heap) || heap[at].before(heap[child]) {
			return
		}
		heap[at], heap[child], at = heap[child], heap[at], child
	}
}

func (m *merger) start() error {
	m.started = true
	for _, c := range m.cursors {
		if more, err := c.refill(); err != nil {
			return err
		} else if more {
			m.heap = append(m.heap, c)
		}
	}
	for at := len(m.heap) / 2; at >= 0; at-- {
		m.siftDown(at)
	}
	return nil
}

func (m *merger) next() (*types.Batch, error) {
	if !m.started {
		if err := m.start(); err != nil {
			return nil, err
		}
	}
	if len(m.order) == 0 {
		if err := m.merge(); err != nil || len(m.order) == 0 {
			return nil, err
		}
	}
	vec.GatherAll(m.view.Columns, m.staged.Columns, m.order)
	n := vec.Fit(m.view.Columns, 0, len(m.order), vec.BatchBytes)
	m.order = m.order[:copy(m.order, m.order[n:])]
	return vec.Slice(&m.part, m.view, 0, n), nil
}

// merge stages rows until they fill a batch or a block runs out.
func (m *merger) merge() error {
	if len(m.heap) == 0 {
		return nil
	}
	m.picks = m.picks[:0]
	for len(m.picks) < types.BatchRows {
		c := m.heap[0]
		m.picks = append(m.picks, c)
		if c.row++; c.row == c.batch.Len {
			break
		}
		c.readKey()
		m.siftDown(0)
	}
	m.staged.Reset()
	for _, c := range m.heap {
		if c.lo < c.row {
			c.at = m.staged.Len
			m.staged.AppendRange(c.batch, c.lo, c.row)
			c.lo = c.row
		}
	}
	for _, c := range m.picks {
		m.order = append(m.order, int32(c.at))
		c.at++
	}
	if c := m.heap[0]; c.row == c.batch.Len {
		if more, err := c.refill(); err != nil {
			return err
		} else if last := len(m.heap) - 1; !more {
			m.heap[0], m.heap = m.heap[last], m.heap[:last]
		}
		m.siftDown(0)
	}
	return nil
}
