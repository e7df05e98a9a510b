package storage

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/codec"
)

// A tile is an aggregate's state over an aligned stretch of a run's rows that all have one
// key. Level 0 tiles cover 64 rows, and each level's cover eight of the level below.
// Tiles leave out removed rows. Any of them may be missing, which costs only speed.
const (
	smallestTileBits = 6
	tileLevelBits    = 3
	tileLevels       = 10
	// blockTiles of one level are stored and cached together.
	blockTiles = 64
	// largestTile bounds a block. Only a state that holds huge values goes without tiles for it.
	largestTile = 1 << 20
)

func tileBits(level int) int { return smallestTileBits + tileLevelBits*level }

// TileName identifies what a set of tiles computes.
type TileName [16]byte

// TileSet describes the tiles of one aggregate state over one timeline.
type TileSet struct {
	Name TileName
	// LeastRows is the fewest rows that are worth a tile.
	LeastRows int
	// NewTiler returns an empty state. It is called from any goroutine.
	NewTiler func() (Tiler, error)
}

// Visitor takes in a set of rows, some of them as tiles, in no particular order.
type Visitor interface {
	AddRows(p *Page, lo, hi int) error
	AddTile(tile []byte)
}

// Tiler is a state that can be stored as a tile.
type Tiler interface {
	Visitor
	Reset()
	// AppendTile appends at least one byte.
	AppendTile(dst []byte) []byte
}

// runTiles is one set's tiles in one run.
type runTiles struct {
	name   TileName
	levels [tileLevels][]tileSlot
}

type tileSlot struct {
	exists bool
	// block is always present if the run is resident, and otherwise while cached.
	block atomic.Pointer[tileBlock]
}

// noTiles marks a run as having no key busy enough for a set.
var noTiles = new(runTiles)

type tileBlock struct {
	cacheEntry
	// tiles has an empty value for each missing tile.
	tiles types.Vector
	// commits is the latest commit that added or removed one of each tile's rows.
	commits [blockTiles]int64
}

func (b *tileBlock) size() int { return 8*blockTiles + 192 + b.tiles.Size() }

func tileBlockName(name TileName, level, block int) []byte {
	return binary.BigEndian.AppendUint32(append(append([]byte{tileBlockBlob}, name[:]...), byte(level)), uint32(block))
}

func (r *run) tilesOf(name TileName) *runTiles {
	if all := r.tiles.Load(); all != nil {
		return (*all)[name]
	}
	return nil
}

func (r *run) tooSmallForTiles() bool { return r.rows() < 1<<smallestTileBits }

func (r *run) missingTiles(sets []*TileSet) []*TileSet {
	if r.tooSmallForTiles() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(sets), func(set *TileSet) bool { return r.tilesOf(set.Name) != nil })
}

// hasTilesBeyond reports whether the run has tiles of some other set, such as that of a dropped view.
func (r *run) hasTilesBeyond(sets []*TileSet) bool {
	if all := r.tiles.Load(); all != nil {
		for name, tiles := range *all {
			if !slices.ContainsFunc(sets, func(set *TileSet) bool { return set.Name == name }) && tiles.any() {
				return true
			}
		}
	}
	return false
}

func (t *runTiles) any() bool {
	return slices.ContainsFunc(t.levels[:], func(slots []tileSlot) bool { return len(slots) > 0 })
}

func (r *run) setTiles(name TileName, tiles *runTiles) {
	if tiles == nil {
		tiles = noTiles
	}
	for {
		old, all := r.tiles.Load(), map[TileName]*runTiles{name: tiles}
		if old != nil {
			maps.Copy(all, *old)
		}
		if r.tiles.CompareAndSwap(old, &all) {
			return
		}
	}
}

// tile returns the tile that starts at a row, or nil if it is missing or has changes after knownAt.
func (r *run) tile(tiles *runTiles, level int, row, knownAt int64) ([]byte, error) {
	number := int(row >> tileBits(level))
	slots := tiles.levels[level]
	if number/blockTiles >= len(slots) || !slots[number/blockTiles].exists {
		return nil, nil
	}
	slot := &slots[number/blockTiles]
	block := slot.block.Load()
	if block != nil {
		block.touch()
	} else {
		var err error
		if block, err = r.readTileBlock(r.bundle, tileBlockName(tiles.name, level, number/blockTiles)); err != nil {
			return nil, err
		}
		admit(r.cache, &slot.block, block, &block.cacheEntry, block.size())
	}
	tile := block.tiles.Bytes(number % blockTiles)
	if len(tile) == 0 || r.commit > knownAt && block.commits[number%blockTiles] > knownAt {
		return nil, nil
	}
	return tile, nil
}

func (b *tileBlock) encode(dst []byte, e *codec.Encoder) []byte {
	e.Uncompressed = true
	dst = e.AppendVector(codec.AppendInts(dst, b.commits[:]), &b.tiles)
	e.Uncompressed = false
	return dst
}

func (b *tileBlock) decode(data []byte) error {
	reader := codec.NewReader(data)
	reader.Ints(b.commits[:])
	b.tiles = reader.ByteStrings(blockTiles)
	return reader.Err()
}

func (r *run) readTileBlock(from blobSource, name []byte) (*tileBlock, error) {
	block := new(tileBlock)
	data, err := from.Get(name)
	if err == nil {
		err = block.decode(data)
	}
	if err != nil {
		return nil, r.damage(name, err)
	}
	return block, nil
}

// encodeIndex records which blocks exist.
func (t *runTiles) encodeIndex() []byte {
	var dst []byte
	for _, slots := range t.levels {
		exists := make([]int64, len(slots))
		for i := range slots {
			if slots[i].exists {
				exists[i] = 1
			}
		}
		dst = codec.AppendInts(codec.AppendCount(dst, len(slots)), exists)
	}
	return dst
}

func (t *runTiles) decodeIndex(data []byte) error {
	reader := codec.NewReader(data)
	for level := range t.levels {
		exists := make([]int64, reader.Count(codec.MostInts(reader.Len())))
		reader.Ints(exists)
		t.levels[level] = make([]tileSlot, len(exists))
		for i := range exists {
			t.levels[level][i].exists = exists[i] != 0
		}
	}
	return reader.Err()
}

func tileIndexName(name TileName) []byte { return append([]byte{tileIndexBlob}, name[:]...) }

func (r *run) openTiles(from blobSource) error {
	names, err := from.Names([]byte{tileIndexBlob})
	if err != nil {
		return r.damage([]byte{tileIndexBlob}, err)
	}
	for _, name := range names {
		tiles := new(runTiles)
		copy(tiles.name[:], name[1:])
		data, err := from.Get(name)
		if err == nil {
			err = tiles.decodeIndex(data)
		}
		if err != nil {
			return r.damage(name, err)
		}
		r.setTiles(tiles.name, tiles)
	}
	return nil
}
