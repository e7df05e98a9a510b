package storage

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"sync/atomic"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/codec"
)

// The first byte of a blob's name says what it holds.
const (
	indexBlob     = 'I'
	pageBlob      = 'P'
	tileIndexBlob = 'D'
	tileBlockBlob = 'T'
)

// run is rows of one timeline, sorted by key, event time and arrival, in pages. Its rows
// never change; only tiles are added. It is either resident in memory or stored in a pack.
type run struct {
	// commit is the latest commit that added or removed a row here. It is
	// Uncommitted, and the run private, until its transaction commits.
	commit int64
	runIndex
	// pages are always present if the run is resident, and otherwise while cached.
	pages []atomic.Pointer[Page]
	tiles atomic.Pointer[map[TileName]*runTiles]

	// pack has the pages and the tiles that were built with them. Later tiles are in supplements.
	pack  *blob.Pack
	cache *cache
	owner owner
	// damaged says that a read has failed, so that background work leaves the timeline alone.
	damaged atomic.Bool
	// residentBytes is the memory that a resident run holds.
	residentBytes int
	// largestPage is the memory of the largest page that has been stored or scanned since the store opened.
	largestPage atomic.Int64
	// newestKept, in a private run, is the latest commit that any row brought with it.
	newestKept int64

	// outgrewRoom says that a merge of the run ran out of room, so that the next counts on none of it having expired.
	// It is guarded by Store.merging.
	outgrewRoom bool

	// These are guarded by Store.editing.
	claimed      bool // a merge or flush is replacing the run
	checkpointed bool // the manifest lists the run
}

// runIndex finds a row's page without reading any.
type runIndex struct {
	// Page i starts at row starts[i], which has firstKeys[i] and firstTimes[i]. One more start ends the run.
	firstKeys  types.Vector
	firstTimes []int64
	starts     []int64
	// The times in page i are from earliestTimes[i] to latestTimes[i].
	earliestTimes, latestTimes []int64

	// present is the latest time that was not in the future when the run was written.
	earliest, latest, present int64
	// columns counts a page's columns, the system's included.
	columns int
	// removed counts the rows that have a removal.
	removed int64
	// firstCommit is the earliest of the runs that were merged into this one.
	firstCommit int64
}

func (r *run) rows() int64 { return r.starts[len(r.starts)-1] }

func (r *run) notePage(p *Page) {
	if size := int64(p.size()); size > r.largestPage.Load() {
		r.largestPage.Store(size)
	}
}

func largestPage(runs []*run) (size int) {
	for _, r := range runs {
		size = max(size, int(r.largestPage.Load()))
	}
	return size
}

func (r *run) stored() bool { return r.pack != nil }

// packs returns the run's own and its supplements, or nil if it is resident.
func (r *run) packs() []*blob.Pack {
	if !r.stored() {
		return nil
	}
	packs := []*blob.Pack{r.pack}
	for _, tiles := range r.tilesByName() {
		if !slices.Contains(packs, tiles.pack) {
			packs = append(packs, tiles.pack)
		}
	}
	return packs
}

func (r *run) storedBytes() (size int64) {
	for _, pack := range r.packs() {
		size += pack.Size()
	}
	return size
}

func pageName(i int) []byte { return binary.BigEndian.AppendUint32([]byte{pageBlob}, uint32(i)) }

func pageNumber(name []byte) int { return int(binary.BigEndian.Uint32(name[1:])) }

// page returns a page through the cache.
func (r *run) page(i int) (*Page, error) {
	if p := r.pages[i].Load(); p != nil {
		p.touch()
		return p, nil
	}
	p, err := r.peekPage(i)
	if err == nil && p.cache == nil {
		p.detach()
		admit(r.cache, &r.pages[i], p, &p.cacheEntry, p.size())
	}
	return p, err
}

// peekPage returns a page and leaves the cache as it is, for reads that pass once.
func (r *run) peekPage(i int) (*Page, error) {
	if p := r.pages[i].Load(); p != nil {
		return p, nil
	}
	var p *Page
	data, err := r.pack.Get(pageName(i))
	if err == nil {
		p, err = decodePage(data)
	}
	if err == nil && (int64(p.Len()) != r.starts[i+1]-r.starts[i] || len(p.columns) != r.columns) {
		err = codec.ErrMalformed
	}
	if err != nil {
		return nil, r.damage(pageName(i), err)
	}
	return p, nil
}

// pageOfRow returns which of pages first to last holds a row.
func (r *run) pageOfRow(row int64, first, last int) int {
	// No page is longer than pageRows, so this guess is never late, and right if all are full.
	if guess := first + int((row-r.starts[first])/pageRows); row < r.starts[guess+1] {
		return guess
	}
	return first + countUpTo(r.starts[first+1:last+1], row)
}

// pagesOfKey returns the first and last pages that may hold a key; last is -1 if none does.
// All that lie between them hold nothing else.
func (x *runIndex) pagesOfKey(key []byte) (first, last int) {
	pages := len(x.firstTimes)
	lo := searchKeys(&x.firstKeys, 0, pages, key)
	first = max(lo-1, 0)
	if lo == pages || !bytes.Equal(x.firstKeys.Bytes(lo), key) {
		return first, lo - 1
	}
	for hi := pages; hi-lo > 1; {
		if mid := int(uint(lo+hi) / 2); bytes.Equal(x.firstKeys.Bytes(mid), key) {
			lo = mid
		} else {
			hi = mid
		}
	}
	return first, lo
}

func (x *runIndex) addPage(p *Page, future int64) {
	if len(x.starts) == 0 {
		x.starts, x.columns = append(make([]int64, 0, 2), 0), len(p.columns)
		x.firstKeys.Type, x.earliest, x.latest, x.present = types.Bytea, p.times[0], p.times[0], math.MinInt64
	}
	x.firstKeys.AppendBytes(p.keys.Bytes(0))
	x.firstTimes = append(x.firstTimes, p.times[0])
	x.starts = append(x.starts, x.starts[len(x.starts)-1]+int64(p.Len()))
	earliest, latest := p.times[0], p.times[0]
	for i, end := range p.starts[1:] {
		times := p.times[p.starts[i]:end]
		earliest, latest = min(earliest, times[0]), max(latest, times[len(times)-1])
		if past := countUpTo(times, future); past > 0 {
			x.present = max(x.present, times[past-1])
		}
	}
	x.earliestTimes, x.latestTimes = append(x.earliestTimes, earliest), append(x.latestTimes, latest)
	x.earliest, x.latest = min(x.earliest, earliest), max(x.latest, latest)
	for _, removal := range p.columns[removalColumn].vector.Ints {
		if removal != 0 {
			x.removed++
		}
	}
}

func (x *runIndex) encode(e *codec.Encoder) []byte {
	dst := codec.AppendInts(nil, []int64{int64(len(x.firstTimes)), x.earliest, x.latest, x.present, int64(x.columns), x.removed, x.firstCommit})
	dst = codec.AppendInts(codec.AppendInts(dst, x.starts), x.firstTimes)
	dst = codec.AppendInts(codec.AppendInts(dst, x.earliestTimes), x.latestTimes)
	for lo := 0; lo < len(x.firstTimes); lo += pageRows {
		keys := x.firstKeys.Slice(lo, min(lo+pageRows, len(x.firstTimes)))
		dst = e.AppendVector(dst, &keys)
	}
	return dst
}

// blobNames lists the pack and name of the run's pages, its index, and then the blocks of some of its tile sets.
func (r *run) blobNames(sets []*runTiles) iter.Seq2[*blob.Pack, []byte] {
	return func(yield func(*blob.Pack, []byte) bool) {
		for i := range r.pages {
			if !yield(r.pack, pageName(i)) {
				return
			}
		}
		if !yield(r.pack, []byte{indexBlob}) {
			return
		}
		for _, tiles := range sets {
			for level, slots := range tiles.levels {
				for i := range slots {
					if slots[i].exists && !yield(tiles.pack, tileBlockName(tiles.name, level, i)) {
						return
					}
				}
			}
		}
	}
}

// open reads the index and the tile indexes of a stored run.
func (r *run) open(blobs *blob.Store, id uint64) error {
	packs, err := blobs.Claim(id)
	if err != nil {
		return r.damage([]byte{indexBlob}, err)
	}
	r.pack = packs[0]
	data, err := r.pack.Get([]byte{indexBlob})
	if err == nil {
		err = r.decode(data)
	}
	if err != nil {
		return r.damage([]byte{indexBlob}, err)
	}
	r.pages = make([]atomic.Pointer[Page], len(r.firstTimes))
	return r.openTiles(packs)
}

func (x *runIndex) decode(data []byte) error {
	reader := codec.NewReader(data)
	var header [7]int64
	reader.Ints(header[:])
	if header[0] < 1 || header[0] > int64(codec.MostInts(reader.Len())) || header[4] < systemColumns {
		return codec.ErrMalformed
	}
	pages := int(header[0])
	x.earliest, x.latest, x.present, x.columns = header[1], header[2], header[3], int(header[4])
	x.removed, x.firstCommit = header[5], header[6]
	x.starts, x.firstTimes, x.firstKeys.Type = make([]int64, pages+1), make([]int64, pages), types.Bytea
	x.earliestTimes, x.latestTimes = make([]int64, pages), make([]int64, pages)
	for _, list := range [...][]int64{x.starts, x.firstTimes, x.earliestTimes, x.latestTimes} {
		reader.Ints(list)
	}
	for i, end := range x.starts[1:] {
		if rows := end - x.starts[i]; rows < 1 || rows > pageRows || x.starts[0] != 0 {
			reader.Fail()
		}
	}
	for lo := 0; lo < pages && reader.Err() == nil; lo += pageRows {
		keys := reader.ByteStrings(min(pageRows, pages-lo))
		x.firstKeys.AppendRange(&keys, 0, keys.Len())
	}
	return reader.Err()
}
