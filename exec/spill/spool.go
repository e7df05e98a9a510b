package spill

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

// blockBytes ends a block early where the rows are wide.
const blockBytes = 256 << 10

// Spool is a sequence of rows that can be read any number of times, even as it grows.
// It keeps them in blocks: in memory while the pool allows, and then in a file.
type Spool struct {
	file    *File
	private bool // the file is the spool's own, and it may claim memory
	claim   Claim
	held    int
	columns []types.Type
	blocks  []block
	tail    *types.Batch // the block being filled
	rows    int
	widest  int // bytes of the largest block
}

type block struct {
	batch  *types.Batch // nil if stored
	stored extent
}

// NewSpool returns an empty spool.
func NewSpool(w *Workspace, columns []types.Type) *Spool {
	s := (&File{Workspace: w}).NewSpool(columns)
	s.private, s.claim.Workspace = true, w
	return s
}

// NewSpool returns a spool that writes each block to f, for a caller that is
// out of memory already. It must be complete before it is read.
func (f *File) NewSpool(columns []types.Type) *Spool {
	return &Spool{file: f, columns: columns, tail: types.NewBatch(columns...)}
}

// Len returns the number of rows.
func (s *Spool) Len() int { return s.rows }

// Append adds a copy of batch.
func (s *Spool) Append(batch *types.Batch) error {
	for lo := 0; lo < batch.Len; {
		hi := vec.Fit(batch.Columns, lo, min(batch.Len, lo+types.BatchRows-s.tail.Len), blockBytes)
		s.tail.AppendRange(batch, lo, hi)
		s.rows += hi - lo
		if lo = hi; s.tail.Len == types.BatchRows || s.tail.Size() >= blockBytes {
			if err := s.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Spool) flush() error {
	if s.tail.Len == 0 {
		return nil
	}
	full, size := block{batch: s.tail}, s.tail.Size()
	if s.private && s.claim.Try(s.held+size) {
		s.held += size
	} else {
		stored, err := s.file.write(s.tail)
		if err != nil {
			return err
		}
		full = block{stored: stored}
	}
	s.blocks, s.widest = append(s.blocks, full), max(s.widest, size)
	if s.private {
		s.tail = types.NewBatch(s.columns...) // a reader may still borrow the old one
	} else {
		s.tail.Reset()
	}
	return nil
}

// adopt adds a block whose memory the caller has claimed. The spool must have no rows from Append.
func (s *Spool) adopt(batch *types.Batch) {
	s.blocks, s.rows, s.widest = append(s.blocks, block{batch: batch}), s.rows+batch.Len, max(s.widest, batch.Size())
}

// Finish ends a spool that will wait to be read, so that it holds no buffer meanwhile.
func (s *Spool) Finish() error {
	err := s.flush()
	s.tail = types.NewBatch(s.columns...)
	return err
}

// Reset empties the spool and gives back its memory and any file of its own.
func (s *Spool) Reset() {
	clear(s.blocks)
	s.blocks, s.rows, s.held, s.widest = s.blocks[:0], 0, 0, 0
	s.tail.Reset()
	if s.private {
		s.claim.Release()
		s.file.Close()
	}
}

// Reader is a position in a spool.
type Reader struct {
	spool      *Spool
	block, row int
	loaded     *types.Batch
	part       types.Batch
}

// Start moves to the first row of a spool. A reader serves spools with the same columns.
func (r *Reader) Start(s *Spool) { r.spool, r.block, r.row = s, 0, 0 }

// Next returns the next rows, borrowed until the next call, or nil if there are none yet.
func (r *Reader) Next() (*types.Batch, error) {
	s := r.spool
	if err := s.file.Workspace.Interrupted(); err != nil {
		return nil, err
	}
	for r.block < len(s.blocks) {
		batch, err := r.load(s.blocks[r.block])
		if err != nil {
			return nil, err
		}
		lo := r.row
		r.block, r.row = r.block+1, 0
		if lo < batch.Len {
			return vec.Slice(&r.part, batch, lo, batch.Len), nil
		}
	}
	lo := r.row
	if r.row = s.tail.Len; lo == r.row {
		return nil, nil
	}
	return vec.Slice(&r.part, s.tail, lo, r.row), nil
}

func (r *Reader) load(b block) (*types.Batch, error) {
	if b.batch != nil {
		return b.batch, nil
	}
	if r.loaded == nil {
		r.loaded = types.NewBatch(r.spool.columns...)
	}
	return r.loaded, r.spool.file.read(b.stored, r.loaded)
}
