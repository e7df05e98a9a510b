package spill

import (
	"cmp"
	"slices"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

// maxBufferRows keeps one sort in memory short enough for a cancellation to be noticed soon.
const maxBufferRows = 1 << 23

// Sorter is a stable external sort. Add the rows, call Sort, read them with Next, and then
// Close it, after which it can be used again. Whenever it is refused memory it sorts
// the rows that it holds and writes them out, and at the end it merges those spools.
type Sorter struct {
	// ShortRuns sorts a few rows at a time and leaves the rest to the merge, which is done as the rows
	// are read. That is faster for long keys, and for a reader whose own work is on other goroutines.
	ShortRuns bool
	// kept is the memory of the short runs that did not need the file, and of those who sort them.
	kept      Claim
	keptBytes int
	busy      []*runSorter // oldest first

	orders  []Order
	columns []types.Type // the caller's, then the key
	claim   Claim
	file    File
	radix   Radix

	buffer *types.Batch
	keys   *types.Vector // the buffer's last column
	order  []int32       // the buffer's rows still to be read
	spools []*Spool
	merger *merger

	limit  int
	cutoff cutoff

	view, part, out types.Batch
	lastKeys        *types.Vector
}

// NewSorter returns a sorter of rows that have the given columns.
func NewSorter(w *Workspace, columns []types.Type, orders []Order) *Sorter {
	s := &Sorter{orders: orders, claim: Claim{Workspace: w}, kept: Claim{Workspace: w}, file: File{Workspace: w}}
	s.columns = append(slices.Clone(columns), types.Bytea)
	s.dropBuffers()
	return s
}

func (s *Sorter) dropBuffers() {
	s.buffer, s.view, s.part, s.radix = types.NewBatch(s.columns...), *types.NewBatch(s.columns...), types.Batch{}, Radix{}
	s.keys, s.order, s.out.Columns, s.lastKeys = s.buffer.Columns[len(s.columns)-1], nil, nil, nil
}

// Limit says that no more than the first n rows will be read before Close, so later ones may be dropped.
func (s *Sorter) Limit(n int64) {
	if n <= maxBufferRows {
		s.limit = int(n)
	}
}

// Add takes in a copy of batch. keys has a vector for each Order.
func (s *Sorter) Add(batch *types.Batch, keys []*types.Vector) error {
	if s.cutoff.key != nil {
		s.addBeforeCutoff(batch, keys)
	} else {
		vec.Append(s.buffer.Columns[:len(s.columns)-1], batch.Columns)
		vec.Reserve(s.keys, batch.Len)
		AppendKeys(s.keys, keys, s.orders, batch.Len)
		s.buffer.Len += batch.Len
	}
	if s.limit > 0 && s.buffer.Len >= max(2*s.limit, types.BatchRows) {
		s.trim()
	}
	if s.buffer.Len >= maxBufferRows || vec.Full(s.buffer.Columns) || !s.claim.Try(s.bufferBytes()) {
		return s.endRun()
	}
	if s.ShortRuns && s.buffer.Len>>(len(s.spools)/runsPerDoubling) >= shortRunRows {
		return s.endShortRun()
	}
	return nil
}

func (s *Sorter) bufferBytes() int { return vec.Footprint(s.buffer.Columns) + s.buffer.Len*entryBytes }

func (s *Sorter) addBeforeCutoff(batch *types.Batch, keys []*types.Vector) {
	rows := s.cutoff.admit(s.keys, keys, s.orders, batch.Len)
	for i, column := range s.buffer.Columns[:len(s.columns)-1] {
		column.AppendRows(batch.Columns[i], rows)
	}
	s.buffer.Len += len(rows)
}

func (s *Sorter) trim() {
	kept := types.NewBatch(s.columns...)
	kept.AppendRows(s.buffer, s.radix.Sort(s.keys)[:s.limit])
	s.buffer.Reset()
	s.buffer.AppendRange(kept, 0, kept.Len)
	s.cutoff.key = append(s.cutoff.key[:0], s.keys.Bytes(s.limit-1)...)
}

// endRun sorts the buffer into a spool in the file.
func (s *Sorter) endRun() error {
	s.order = s.radix.Sort(s.keys)
	spool, err := s.write(s.nextBuffered)
	s.spools = append(s.spools, spool)
	s.buffer.Reset()
	return err
}

func (s *Sorter) write(next func() (*types.Batch, error)) (*Spool, error) {
	spool := s.file.NewSpool(s.columns)
	for {
		batch, err := next()
		if err != nil {
			return nil, err
		}
		if batch == nil {
			return spool, spool.Finish()
		}
		if err := spool.Append(batch); err != nil {
			return nil, err
		}
	}
}

// Sort ends the input.
func (s *Sorter) Sort() error {
	if len(s.spools) == 0 {
		s.order = s.radix.Sort(s.keys)
		return nil
	}
	end := s.endRun
	if s.keptBytes > 0 {
		end = s.endShortRun
	}
	if err := cmp.Or(end(), s.awaitShortRuns()); err != nil {
		return err
	}
	s.dropBuffers()
	s.claim.Release()
	for width := fanIn(s.spools); len(s.spools) > width; {
		var merged []*Spool
		for group := range slices.Chunk(s.spools, width) {
			spool, err := s.write(newMerger(group, s.columns).next)
			if err != nil {
				return err
			}
			merged = append(merged, spool)
		}
		s.spools = merged
	}
	s.merger = newMerger(s.spools, s.columns)
	return nil
}

// Next returns the next rows in order, borrowed until the next call, or nil at the end.
func (s *Sorter) Next() (batch *types.Batch, err error) {
	if s.merger != nil {
		batch, err = s.merger.next()
	} else {
		batch, err = s.nextBuffered()
	}
	if batch == nil {
		return nil, err
	}
	last := len(s.columns) - 1
	s.out.Columns, s.out.Len, s.lastKeys = batch.Columns[:last], batch.Len, batch.Columns[last]
	return &s.out, nil
}

// Keys returns, for the rows that Next last returned, bytes that are equal where rows tie.
func (s *Sorter) Keys() *types.Vector { return s.lastKeys }

func (s *Sorter) nextBuffered() (*types.Batch, error) {
	if err := s.claim.Workspace.Interrupted(); err != nil || len(s.order) == 0 {
		return nil, err
	}
	s.view.Len = min(len(s.order), types.BatchRows)
	vec.GatherAll(s.view.Columns, s.buffer.Columns, s.order[:s.view.Len])
	n := vec.Fit(s.view.Columns, 0, s.view.Len, vec.BatchBytes)
	s.order = s.order[n:]
	return vec.Slice(&s.part, &s.view, 0, n), nil
}

// Close empties the sorter and gives back its memory and its file.
func (s *Sorter) Close() {
	// Sort has reported any failure that matters.
	_ = s.awaitShortRuns()
	s.buffer.Reset()
	s.order, s.spools, s.merger, s.limit = nil, nil, nil, 0
	s.cutoff.reset()
	if s.claim.Release() {
		s.dropBuffers()
	}
	s.kept.Release()
	s.keptBytes = 0
	s.file.Close()
}
