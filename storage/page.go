package storage

import (
	"bytes"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/codec"
	"github.com/lookbackdb/lookback/storage/disk"
)

const (
	// A page ends at pageRows, or sooner once its variable-length values pass pageBytes.
	pageRows  = types.BatchRows
	pageBytes = 256 << 10
)

// rowsPerPage is fewer than pageRows where there are hundreds of columns, so that a page stays a small part of the memory.
func rowsPerPage(columns int) int {
	const mostCells = 256 << 10
	return min(pageRows, mostCells/columns)
}

// Uncommitted stands for the commit of a transaction that has none yet. It is
// later than every real one, so reading as known at Uncommitted hides nothing.
const Uncommitted = math.MaxInt64

// Erased stands for a commit before every real one. A row removed by it was never there, and merges drop it.
const Erased = 1

// The columns that come before a timeline's own. All but the first two are often absent.
const (
	timeColumn = iota
	arrivalColumn
	variantColumn
	// commitColumn is the commit that added each row. Its run's commit applies where that is earlier.
	commitColumn
	// removalColumn is the commit that removed each row, or 0.
	removalColumn
	systemColumns
)

// Page is consecutive rows of a run, for any number of keys. It is immutable.
// A stored page decodes each column when it is first asked for.
type Page struct {
	cacheEntry
	// keys holds each key once. Key i has rows starts[i] to starts[i+1].
	keys    types.Vector
	starts  []int32
	times   []int64
	columns []pageColumn
	// decoding is held to decode a column, or to read its encoded form.
	decoding sync.Mutex

	// A page from before columns were added is read through one that has no columns of its own, but these.
	narrow  *Page
	fillers []Filler
	// filled keeps what the fillers gave. Such a page is used by one goroutine.
	filled []*types.Vector
}

type pageColumn struct {
	ready   atomic.Bool
	vector  types.Vector // empty if the column is absent
	encoded []byte
}

// newPage returns a page to be filled through its vectors and addKey, and then sealed.
func newPage(columns int) *Page {
	p := &Page{columns: make([]pageColumn, columns)}
	for i := range p.columns {
		p.columns[i].ready.Store(true)
	}
	for i := range systemColumns {
		p.columns[i].vector.Type = types.Int8
	}
	p.keys.Type = types.Bytea
	return p
}

// reset empties a page that was never shared, to fill it again.
func (p *Page) reset() {
	p.keys.Reset()
	p.starts = p.starts[:0]
	for i := range p.columns {
		p.columns[i].vector.Reset()
	}
}

func (p *Page) addKey(key []byte, start int) {
	p.keys.AppendBytes(key)
	p.starts = append(p.starts, int32(start))
}

func (p *Page) seal() {
	p.times = p.columns[timeColumn].vector.Ints
	p.starts = append(p.starts, int32(len(p.times)))
}

// Len returns the number of rows.
func (p *Page) Len() int { return len(p.times) }

// Times returns each row's event time.
func (p *Page) Times() []int64 { return p.times }

// Arrivals returns each row's arrival number.
func (p *Page) Arrivals() ([]int64, error) { return p.ints(arrivalColumn) }

// Column returns one of the timeline's columns.
func (p *Page) Column(i int) (*types.Vector, error) { return p.column(systemColumns + i) }

// EachKey calls visit for the keys of rows [lo, hi), in order, each with its number of rows there.
func (p *Page) EachKey(lo, hi int, visit func(key []byte, rows int)) {
	for i := p.keyOfRow(lo); lo < hi; i++ {
		end := min(hi, int(p.starts[i+1]))
		visit(p.keys.Bytes(i), end-lo)
		lo = end
	}
}

func (p *Page) ints(i int) ([]int64, error) {
	v, err := p.column(i)
	if err != nil {
		return nil, err
	}
	return v.Ints, nil
}

func (p *Page) column(i int) (*types.Vector, error) {
	switch {
	case p.narrow == nil && p.columns[i].ready.Load():
		return &p.columns[i].vector, nil
	case p.narrow == nil:
		return p.decodeColumn(i)
	case i < len(p.narrow.columns):
		return p.narrow.column(i)
	}
	return p.fill(i - systemColumns)
}

func (p *Page) fill(i int) (_ *types.Vector, err error) {
	if p.filled == nil {
		p.filled = make([]*types.Vector, len(p.fillers))
	}
	if p.filled[i] == nil {
		p.filled[i], err = p.fillers[i](p)
	}
	return p.filled[i], err
}

// widened returns the page with a column for each filler.
func (p *Page) widened(fillers []Filler) *Page {
	if len(p.columns) >= systemColumns+len(fillers) {
		return p
	}
	return &Page{keys: p.keys, starts: p.starts, times: p.times, narrow: p, fillers: fillers}
}

// identities returns what tells apart a page's rows of one key.
func (p *Page) identities() (ids identities, err error) {
	ids.times = p.times
	if ids.arrivals, err = p.ints(arrivalColumn); err == nil {
		ids.variants, err = p.ints(variantColumn)
	}
	return ids, err
}

func (p *Page) decodeColumn(i int) (*types.Vector, error) {
	c := &p.columns[i]
	p.decoding.Lock()
	defer p.decoding.Unlock()
	if !c.ready.Load() {
		reader := codec.NewReader(c.encoded)
		vector := reader.Vector(int(p.starts[len(p.starts)-1]))
		if i < systemColumns && vector.Ints == nil {
			reader.Fail()
		}
		if err := reader.Err(); err != nil {
			return nil, disk.Corrupt("could not read a column of a page: %v", err)
		}
		p.grow(vector.Size() - cap(c.encoded))
		c.vector, c.encoded = vector, nil
		c.ready.Store(true)
	}
	return &c.vector, nil
}

func (p *Page) keyOfRow(row int) int {
	lo, hi := 0, len(p.starts)-1
	for hi-lo > 1 {
		if mid := int(uint(lo+hi) / 2); int(p.starts[mid]) <= row {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}

// searchKeys returns the position of the first of keys[lo:hi] that is not below key.
func searchKeys(keys *types.Vector, lo, hi int, key []byte) int {
	for lo < hi {
		if mid := int(uint(lo+hi) / 2); bytes.Compare(keys.Bytes(mid), key) < 0 {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// countUpTo returns how many of the sorted values are at most limit.
func countUpTo(values []int64, limit int64) int {
	lo, hi := 0, len(values)
	if hi == 0 || values[hi-1] <= limit {
		return hi
	}
	for lo < hi {
		if mid := int(uint(lo+hi) / 2); values[mid] <= limit {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// size estimates the memory that the page holds.
func (p *Page) size() int {
	const pageOverhead, columnOverhead = 320, 176
	p.decoding.Lock()
	defer p.decoding.Unlock()
	size := pageOverhead + p.keys.Size() + 4*len(p.starts)
	for i := range p.columns {
		c := &p.columns[i]
		size += columnOverhead + cap(c.encoded)
		if c.ready.Load() {
			size += c.vector.Size()
		}
	}
	return size
}

// pageEncoder holds the scratch memory for encoding pages.
type pageEncoder struct {
	codec.Encoder
	counts []int64
	column []byte
	// page is for the caller to encode into.
	page []byte
}

// appendPage encodes a page that was built in memory.
func (e *pageEncoder) appendPage(dst []byte, p *Page) []byte {
	e.counts = e.counts[:0]
	for i, end := range p.starts[1:] {
		e.counts = append(e.counts, int64(end-p.starts[i]))
	}
	dst = codec.AppendInts(codec.AppendCount(dst, len(e.counts)), e.counts)
	dst = codec.AppendCount(e.AppendKeys(dst, &p.keys), len(p.columns))
	for i := range p.columns {
		e.column = e.column[:0]
		if v := &p.columns[i].vector; v.Len() > 0 {
			e.column = e.AppendVector(e.column, v)
		}
		dst = codec.AppendBytes(dst, e.column)
	}
	return dst
}

// decodePage returns a page that keeps data for its undecoded columns.
func decodePage(data []byte) (*Page, error) {
	reader := codec.NewReader(data)
	counts := make([]int64, reader.Count(pageRows))
	reader.Ints(counts)
	p := &Page{keys: reader.Keys(len(counts)), starts: make([]int32, len(counts)+1)}
	for i, count := range counts {
		if count < 1 || count > pageRows-int64(p.starts[i]) {
			reader.Fail()
		}
		p.starts[i+1] = p.starts[i] + int32(count)
	}
	p.columns = make([]pageColumn, reader.Items())
	for i := range p.columns {
		p.columns[i].encoded = slices.Clip(reader.Bytes())
		p.columns[i].ready.Store(len(p.columns[i].encoded) == 0)
	}
	if reader.Err() != nil || len(counts) == 0 || len(p.columns) < systemColumns ||
		p.columns[timeColumn].ready.Load() || p.columns[arrivalColumn].ready.Load() {
		return nil, codec.ErrMalformed
	}
	var err error
	p.times, err = p.ints(timeColumn)
	return p, err
}

// detach copies the undecoded columns out of the page's data, so that a cached page holds no column in two forms.
func (p *Page) detach() {
	for i := range p.columns {
		c := &p.columns[i]
		c.encoded = append([]byte(nil), c.encoded...)
	}
}

// decodeAll decodes every column.
func (p *Page) decodeAll() error {
	for i := range p.columns {
		if v, err := p.column(i); err != nil {
			return err
		} else if i >= systemColumns && v.Len() != p.Len() {
			return codec.ErrMalformed
		}
	}
	return nil
}
