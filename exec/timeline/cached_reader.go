package timeline

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// A cached value is the commit that it was read at, the first and last times that it holds for,
// whether the key has a row and, if so, each result: a length or nullLength, then its bytes.
const (
	valueHeader = 3*8 + 1
	nullLength  = math.MaxUint32
)

// CachedReader is a Reader for live lookups. What it caches for a key holds until the key is
// written or an event enters or leaves a window, so a hit is exact and computes nothing.
type CachedReader struct {
	*Reader
	// name starts with what identifies the view's results, up to prefix, and ends with a key.
	name   []byte
	prefix int
	entry  []byte
	hashes []uint64
	counts *CacheCounts
}

// NewCachedReader returns nil for a view whose rows change with no event entering or leaving, or that has several a key.
func NewCachedReader(r *Reader, floor int64, counts *CacheCounts) *CachedReader {
	if r.view.Fixed != nil || r.view.Carry != nil {
		return nil
	}
	description := fmt.Sprint(r.view.Source.Timeline, r.view.Rows, floor, len(r.view.Groups))
	for _, call := range r.view.Calls {
		if call.Fn.Decays {
			return nil
		}
		// Input leaves out casts that only widen, yet they pick the overload and so the result.
		f := call.Fn
		description += fmt.Sprintf("%q %v %v %v %v %v %q", f.Name, f.Args, f.Result, f.Distinct, f.UsesOrder, call.Window, call.Input)
		for _, option := range call.Options {
			description += fmt.Sprintf("%q", plan.FormatExpr(option))
		}
	}
	const nameBytes = 12
	sum := sha256.Sum256([]byte(description))
	return &CachedReader{Reader: r, name: sum[:nameBytes], prefix: nameBytes, counts: counts}
}

// prefetchKeys is how many keys wait for memory together.
const prefetchKeys = 32

func (r *CachedReader) nameOf(key []byte) []byte {
	r.name = append(r.name[:r.prefix], key...)
	return r.name
}

// LookUp is Seek and then Append for one of keys, on the snapshot that the reader has open. It expects the rest to follow.
func (r *CachedReader) LookUp(cache *Cache, snapshot *storage.Snapshot, keys *types.Vector, row int, now int64) error {
	timeline, key := storage.TimelineID(r.view.Source.Timeline), keys.Bytes(row)
	if row%prefetchKeys == 0 && row+1 < keys.Len() {
		ahead := keys.Slice(row, min(row+prefetchKeys, keys.Len()))
		r.hashes = r.hashes[:0]
		for i := range ahead.Spans {
			r.hashes = append(r.hashes, cache.hash(r.nameOf(ahead.Bytes(i))))
		}
		cache.prefetch(r.hashes)
		snapshot.ExpectKeys(timeline, &ahead)
	}
	var value []byte
	if r.entry, value = cache.get(r.entry, r.nameOf(key)); value != nil {
		if word(value[8:]) <= now && now <= word(value[16:]) && snapshot.SameAsAt(word(value), timeline, key) {
			r.counts.Hits++
			r.appendCached(value, key, now)
			return nil
		}
	}
	r.counts.Misses++
	if err := r.Seek(key); err != nil {
		return err
	}
	exists, err := r.Append(now)
	if err != nil || !snapshot.SameAsAt(snapshot.Commit, timeline, key) {
		return err
	}
	until, err := r.unchangedUntil(exists)
	if r.makeEntry(snapshot.Commit, now, until, exists); err == nil {
		cache.set(r.entry, len(r.name))
	}
	return err
}

func word(b []byte) int64 { return int64(binary.LittleEndian.Uint64(b)) }

func (r *CachedReader) makeEntry(commit, from, until int64, exists bool) {
	e := append(r.entry[:0], r.name...)
	for _, x := range [...]int64{commit, from, until} {
		e = binary.LittleEndian.AppendUint64(e, uint64(x))
	}
	if r.entry = append(e, 0); !exists {
		return
	}
	e, row := append(e, 1), r.rows.Len-1
	for _, result := range r.results {
		switch out := result.out; {
		case out.IsNull(row):
			e = binary.LittleEndian.AppendUint32(e, nullLength)
		case len(out.Ints) > 0:
			e = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(e, 8), uint64(out.Ints[row]))
		case len(out.Floats) > 0:
			e = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(e, 8), math.Float64bits(out.Floats[row]))
		default:
			value := out.Bytes(row)
			e = append(binary.LittleEndian.AppendUint32(e, uint32(len(value))), value[:min(len(value), largestEntry)]...)
		}
	}
	r.entry = e
}

func (r *CachedReader) appendCached(value, key []byte, now int64) {
	if value[valueHeader-1] == 0 {
		return
	}
	rest := value[valueHeader:]
	for _, result := range r.results {
		length, out := binary.LittleEndian.Uint32(rest), result.out
		if rest = rest[4:]; length == nullLength {
			out.AppendNull()
			continue
		}
		switch out.Type.Layout() {
		case types.LayoutInt:
			out.AppendInt(word(rest))
		case types.LayoutFloat:
			out.AppendFloat(math.Float64frombits(uint64(word(rest))))
		default:
			out.AppendBytes(rest[:length])
		}
		rest = rest[length:]
	}
	r.key = key
	r.completeRow(now)
}
