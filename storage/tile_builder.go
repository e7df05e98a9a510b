package storage

import (
	"bytes"
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

// tileBuilder makes one set's tiles as a run's pages pass by.
type tileBuilder struct {
	set    *TileSet
	writer *runWriter
	tiles  *runTiles
	// levels starts at the set's first level, and grows as busier keys appear.
	levels []tileLevel
	// key is the last one seen, and keyStart its first row in the run.
	key      []byte
	keyStart int64
	tile     []byte
}

// tileLevel is the tile and the block in progress at one level.
type tileLevel struct {
	state Tiler
	// The tile ends at row end, and covered of its rows are in state. A tile with a gap is dropped.
	end, covered, commit int64
	block                *tileBlock
	blockNumber          int
}

func (b *tileBuilder) firstLevel() int {
	level := 0
	for 1<<tileBits(level) < b.set.LeastRows {
		level++
	}
	return level
}

// addPage takes the next page, whose first row is row start of the run.
func (b *tileBuilder) addPage(p *Page, start int64) error {
	level := b.firstLevel()
	size := int64(1) << tileBits(level)
	last := p.keys.Len() - 1
	for i := range last + 1 {
		lo, hi := start+int64(p.starts[i]), start+int64(p.starts[i+1])
		if hi-lo < size && i > 0 && i < last {
			continue
		}
		if i > 0 || !bytes.Equal(p.keys.Bytes(0), b.key) {
			b.keyStart = lo
		}
		lo = max(lo, (b.keyStart+size-1)&^(size-1))
		// Only a page's last key can fill a tile with rows of the next page.
		if i < last {
			hi &^= size - 1
		}
		for lo < hi {
			end := min(hi, lo&^(size-1)+size)
			if err := b.addRows(p, int(lo-start), int(end-start), level, lo); err != nil {
				return err
			}
			lo = end
		}
	}
	b.key = append(b.key[:0], p.keys.Bytes(last)...)
	return nil
}

// addRows adds rows that lie within one tile of the first level. row is the position of lo in the run.
func (b *tileBuilder) addRows(p *Page, lo, hi, level int, row int64) error {
	l, err := b.enter(0, level, row)
	if err != nil {
		return err
	}
	commits, removals, err := p.history()
	if err != nil {
		return err
	}
	if len(commits) == 0 {
		l.commit = Uncommitted
	} else {
		l.commit = max(l.commit, slices.Max(commits[lo:hi]))
	}
	if len(removals) != 0 {
		l.commit = max(l.commit, slices.Max(removals[lo:hi]))
	}
	// An expression can fail on a row that is about to be removed, or under a view that
	// will not be created. That leaves a gap, and whoever reads the rows meets the error.
	if (visibility{commits, removals, Uncommitted, Uncommitted}).addVisible(l.state, p, lo, hi) == nil {
		l.covered += int64(hi - lo)
	}
	return b.leave(0, level)
}

// enter returns a level, ready for rows from a position on.
func (b *tileBuilder) enter(depth, level int, row int64) (*tileLevel, error) {
	if depth == len(b.levels) {
		state, err := b.set.NewTiler()
		if err != nil {
			return nil, err
		}
		b.levels = append(b.levels, tileLevel{state: state})
	}
	l := &b.levels[depth]
	if end := (row>>tileBits(level) + 1) << tileBits(level); end != l.end {
		l.state.Reset()
		l.end, l.covered, l.commit = end, 0, 0
	}
	return l, nil
}

// leave emits a level's tile if it is whole, and passes it up.
func (b *tileBuilder) leave(depth, level int) error {
	l, size := &b.levels[depth], int64(1)<<tileBits(level)
	if l.covered < size {
		return nil
	}
	commit, start := l.commit, l.end-size
	b.tile = l.state.AppendTile(b.tile[:0])
	if len(b.tile) > largestTile {
		return nil
	}
	if err := b.emit(l, level, int(start>>tileBits(level))); err != nil {
		return err
	}
	if level+1 == tileLevels || start&^(size<<tileLevelBits-1) < b.keyStart {
		return nil
	}
	parent, err := b.enter(depth+1, level+1, start)
	if err != nil {
		return err
	}
	parent.state.AddTile(b.tile)
	parent.covered, parent.commit = parent.covered+size, max(parent.commit, commit)
	return b.leave(depth+1, level+1)
}

func (b *tileBuilder) emit(l *tileLevel, level, number int) error {
	if l.block != nil && l.blockNumber != number/blockTiles {
		if err := b.finishBlock(l, level); err != nil {
			return err
		}
	}
	if l.block == nil {
		l.block, l.blockNumber = new(tileBlock), number/blockTiles
		l.block.tiles = types.Vector{Type: types.Bytea, Spans: make([]types.Span, blockTiles)}
		for i := range l.block.commits {
			l.block.commits[i] = l.commit // so that missing tiles widen no encoding
		}
	}
	tiles := &l.block.tiles
	tiles.Spans[number%blockTiles] = types.Span{Start: uint32(len(tiles.Data)), Len: uint32(len(b.tile))}
	tiles.Data = append(tiles.Data, b.tile...)
	l.block.commits[number%blockTiles] = l.commit
	return nil
}

func (b *tileBuilder) finishBlock(l *tileLevel, level int) error {
	w, block, slots := b.writer, l.block, &b.tiles.levels[level]
	l.block = nil
	*slots = append(*slots, make([]tileSlot, l.blockNumber+1-len(*slots))...)
	slot := &(*slots)[l.blockNumber]
	slot.exists = true
	if !w.stores() {
		slot.block.Store(block)
		return nil
	}
	w.encoder.page = block.encode(w.encoder.page[:0], &w.encoder.Encoder)
	b.tiles.bytes += int64(len(w.encoder.page))
	return w.blobs.Put(tileBlockName(b.set.Name, level, l.blockNumber), w.encoder.page)
}

// finish writes the last blocks.
func (b *tileBuilder) finish() error {
	for depth := range b.levels {
		if l := &b.levels[depth]; l.block != nil {
			if err := b.finishBlock(l, b.firstLevel()+depth); err != nil {
				return err
			}
		}
	}
	return nil
}
