package storage

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/blob"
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
	// pack and bytes say where the blocks are and what they take, if the run is stored.
	pack  *blob.Pack
	bytes int64
}

// empty says that the run has no key busy enough for the set.
func (t *runTiles) empty() bool {
	for level := range t.levels {
		if len(t.levels[level]) > 0 {
			return false
		}
	}
	return true
}

type tileSlot struct {
	exists bool
	// block is always present if the run is resident, and otherwise while cached.
	block atomic.Pointer[tileBlock]
}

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
		if block, err = r.readTileBlock(tiles.pack, tileBlockName(tiles.name, level, number/blockTiles)); err != nil {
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

func (r *run) readTileBlock(pack *blob.Pack, name []byte) (*tileBlock, error) {
	block := new(tileBlock)
	data, err := pack.Get(name)
	if err == nil {
		err = block.decode(data)
	}
	if err != nil {
		return nil, r.damage(name, err)
	}
	return block, nil
}
