package timeline

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/VictoriaMetrics/fastcache"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// Cache keeps the aggregates of keys that were read live, for all sessions. An entry holds until
// the key is written or an event enters or leaves a window, so a hit is exact and computes nothing.
type Cache struct{ entries *fastcache.Cache }

// NewCache returns a cache that takes its memory as it fills.
func NewCache(bytes int) *Cache { return &Cache{fastcache.New(bytes)} }

// Close gives the memory back.
func (c *Cache) Close() { c.entries.Reset() }

// An entry is the commit that it was read at, the first and last times that it holds for,
// whether the key has a row and, if so, each result: a length or nullLength, then its bytes.
const (
	entryHeader = 3*8 + 1
	nullLength  = math.MaxUint32
	// largestEntry is under the most that fastcache stores.
	largestEntry = 32 << 10
)

// CachedReader is a Reader for live lookups.
type CachedReader struct {
	*Reader
	// name starts with what identifies the view's results, up to prefix, and ends with a key.
	name   []byte
	prefix int
	entry  []byte
}

// NewCachedReader returns nil for a view whose rows change with no event entering or leaving, or that has several a key.
func NewCachedReader(r *Reader, floor int64) *CachedReader {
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
	return &CachedReader{Reader: r, name: sum[:nameBytes], prefix: nameBytes}
}

// LookUp is Seek and then Append, on the snapshot that the reader has open.
func (r *CachedReader) LookUp(cache *Cache, snapshot *storage.Snapshot, key []byte, now int64) error {
	timeline := storage.TimelineID(r.view.Source.Timeline)
	r.name = append(r.name[:r.prefix], key...)
	if r.entry = cache.entries.Get(r.entry[:0], r.name); len(r.entry) >= entryHeader {
		if word(r.entry[8:]) <= now && now <= word(r.entry[16:]) && snapshot.SameAsAt(word(r.entry), timeline, key) {
			r.appendEntry(key, now)
			return nil
		}
	}
	if err := r.Seek(key); err != nil {
		return err
	}
	exists, err := r.Append(now)
	if err != nil || !snapshot.SameAsAt(snapshot.Commit, timeline, key) {
		return err
	}
	until, err := r.unchangedUntil(exists)
	if r.makeEntry(snapshot.Commit, now, until, exists); err == nil && len(r.entry) <= largestEntry {
		cache.entries.Set(r.name, r.entry)
	}
	return err
}

func word(b []byte) int64 { return int64(binary.LittleEndian.Uint64(b)) }

func (r *CachedReader) makeEntry(commit, from, until int64, exists bool) {
	e := r.entry[:0]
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

func (r *CachedReader) appendEntry(key []byte, now int64) {
	if r.entry[entryHeader-1] == 0 {
		return
	}
	rest := r.entry[entryHeader:]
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
