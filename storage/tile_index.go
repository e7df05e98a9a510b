package storage

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/codec"
)

func (r *run) tilesByName() map[TileName]*runTiles {
	if all := r.tiles.Load(); all != nil {
		return *all
	}
	return nil
}

func (r *run) tilesOf(name TileName) *runTiles { return r.tilesByName()[name] }

// tileSets returns those that the run has now, by name.
func (r *run) tileSets() []*runTiles {
	return slices.SortedFunc(maps.Values(r.tilesByName()), func(a, b *runTiles) int { return bytes.Compare(a.name[:], b.name[:]) })
}

// setTiles adds the sets that the run lacks.
func (r *run) setTiles(sets []*runTiles) {
	if len(sets) > 0 {
		r.editTiles(func(all map[TileName]*runTiles) {
			for _, tiles := range sets {
				all[tiles.name] = cmp.Or(all[tiles.name], tiles)
			}
		})
	}
}

func (r *run) editTiles(edit func(map[TileName]*runTiles)) {
	for {
		old, all := r.tiles.Load(), map[TileName]*runTiles{}
		if old != nil {
			maps.Copy(all, *old)
		}
		if edit(all); r.tiles.CompareAndSwap(old, &all) {
			return
		}
	}
}

func (r *run) tooSmallForTiles() bool { return r.rows() < 1<<smallestTileBits }

func (r *run) missingTiles(sets []*TileSet) []*TileSet {
	if r.tooSmallForTiles() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(sets), func(set *TileSet) bool { return r.tilesOf(set.Name) != nil })
}

// tileBytesBeyond measures a stored run's tiles of other sets, such as those of a dropped view.
func (r *run) tileBytesBeyond(sets []*TileSet) (size int64) {
	for name, tiles := range r.tilesByName() {
		if tiles.bytes > 0 && !name.among(sets) {
			size += tiles.bytes
		}
	}
	return size
}

func (name TileName) among(sets []*TileSet) bool {
	return slices.ContainsFunc(sets, func(set *TileSet) bool { return set.Name == name })
}

// shedSupplements retires those that hold none of some sets, and reports whether there were any.
func (r *run) shedSupplements(sets []*TileSet) (shed bool) {
	for _, supplement := range r.packs()[1:] {
		needed := slices.ContainsFunc(sets, func(set *TileSet) bool {
			tiles := r.tilesOf(set.Name)
			return tiles != nil && tiles.pack == supplement
		})
		if !needed {
			r.editTiles(func(all map[TileName]*runTiles) {
				maps.DeleteFunc(all, func(_ TileName, tiles *runTiles) bool { return tiles.pack == supplement })
			})
			supplement.Retire()
			shed = true
		}
	}
	return shed
}

// encodeTileIndex records which blocks of each set exist.
func encodeTileIndex(sets []*runTiles) (dst []byte) {
	for _, tiles := range sets {
		dst = binary.AppendVarint(append(dst, tiles.name[:]...), tiles.bytes)
		for _, slots := range tiles.levels {
			exists := make([]int64, len(slots))
			for i := range slots {
				if slots[i].exists {
					exists[i] = 1
				}
			}
			dst = codec.AppendInts(codec.AppendCount(dst, len(slots)), exists)
		}
	}
	return dst
}

func decodeTileIndex(data []byte, pack *blob.Pack) (sets []*runTiles, err error) {
	reader := codec.NewReader(data)
	for reader.More() {
		tiles := &runTiles{pack: pack}
		copy(tiles.name[:], reader.Take(len(tiles.name)))
		tiles.bytes = reader.Int()
		for level := range tiles.levels {
			exists := make([]int64, reader.Count(codec.MostInts(reader.Len())))
			reader.Ints(exists)
			tiles.levels[level] = make([]tileSlot, len(exists))
			for i := range exists {
				tiles.levels[level][i].exists = exists[i] != 0
			}
		}
		sets = append(sets, tiles)
	}
	return sets, reader.Err()
}

func (r *run) openTiles(packs []*blob.Pack) error {
	name := []byte{tileIndexBlob}
	for _, pack := range packs {
		var sets []*runTiles
		data, err := pack.Get(name)
		if err == nil {
			sets, err = decodeTileIndex(data, pack)
		}
		if err != nil {
			return r.damage(name, err)
		}
		r.setTiles(sets)
	}
	return nil
}
