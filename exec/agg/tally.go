package agg

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/lookbackdb/lookback/sql/types"
)

// tallyRule says how a row is spelled: the keys of its arguments, then its moment if byMoment, then
// each argument that its key does not determine. Sorted spellings thus put equal rows together,
// and the first of them stands for the others whatever order they came in.
type tallyRule struct {
	// keepNulls counts rows whose first argument is NULL. keysOnly is for a state that is only counted.
	keepNulls, keysOnly bool
	// byMoment puts first, among equal rows, the one nearest an end of time.
	byMoment bool
	end      direction
}

// spell appends a row's spelling and returns the length of its keys.
func (r tallyRule) spell(dst []byte, rows *Rows, row int) (spelled []byte, keySize int) {
	start := len(dst)
	for _, v := range rows.Args {
		dst = types.AppendKey(dst, v, row)
	}
	keySize = len(dst) - start
	if r.byMoment {
		at := rows.moment(row).from(r.end)
		dst = types.AppendIntKey(types.AppendIntKey(dst, at.time), at.arrival)
	}
	for _, v := range rows.Args {
		if !r.keysOnly && !types.KeyIsExact(v.Type) {
			dst = appendValue(dst, v, row)
		}
	}
	return dst, keySize
}

// tallyState counts the rows of each spelling, in a hash table that holds no pointers. It is
// encoded as the byte 0 and, for each spelling, its count, the length of its keys, its length and its bytes.
type tallyState struct {
	rule    tallyRule
	data    []byte
	entries []tallyEntry
	// slots holds indexes into entries, plus one. Its length is zero or a power of two.
	slots []uint32
	// live counts the entries whose rows have not all left.
	live int
}

type tallyEntry struct {
	count int64
	// head is the spelling's first eight bytes, which settle most comparisons.
	head          uint64
	start         int
	size, keySize uint32
	hash          uint32
}

func (s *tallyState) spelling(e tallyEntry) []byte { return s.data[e.start:][:e.size] }

func (s *tallyState) key(e tallyEntry) []byte { return s.data[e.start:][:e.keySize] }

func (s *tallyState) Reset() {
	s.data, s.entries, s.slots, s.live = s.data[:0], s.entries[:0], s.slots[:0], 0
}

func (s *tallyState) Add(rows *Rows, lo, hi int) { s.apply(rows, lo, hi, 1) }

func (s *tallyState) Remove(rows *Rows, lo, hi int) bool {
	s.apply(rows, lo, hi, -1)
	if s.live < len(s.entries)/2 {
		s.dropUnused()
	}
	return true
}

func (s *tallyState) apply(rows *Rows, lo, hi int, count int64) {
	first := rows.Args[0]
	// A timeline's key repeats one span from row to row.
	repeats := len(rows.Args) == 1 && !s.rule.byMoment && len(first.Spans) > 0 && len(first.Nulls) == 0
	for row, end := lo, 0; row < hi; row = end {
		for end = row + 1; repeats && end < hi && first.Spans[end] == first.Spans[row]; {
			end++
		}
		if s.rule.keepNulls || !first.IsNull(row) {
			start, keySize := len(s.data), 0
			s.data, keySize = s.rule.spell(s.data, rows, row)
			s.count(start, keySize, count*int64(end-row))
		}
	}
}

// count adds to the count of the spelling data[start:], which stays in data only if it is new.
func (s *tallyState) count(start, keySize int, count int64) {
	if 2*len(s.entries) >= len(s.slots) {
		s.index(max(8, 2*len(s.slots)))
	}
	spelled := s.data[start:]
	hash, mask := uint32(xxhash.Sum64(spelled)), uint32(len(s.slots)-1)
	slot := hash & mask
	for ; s.slots[slot] != 0; slot = (slot + 1) & mask {
		if e := &s.entries[s.slots[slot]-1]; e.hash == hash && bytes.Equal(s.spelling(*e), spelled) {
			if e.count == 0 {
				s.live++
			}
			if e.count += count; e.count == 0 {
				s.live--
			}
			s.data = s.data[:start]
			return
		}
	}
	var head [8]byte
	copy(head[:], spelled)
	s.entries = append(s.entries, tallyEntry{count, binary.BigEndian.Uint64(head[:]), start, uint32(len(spelled)), uint32(keySize), hash})
	s.slots[slot] = uint32(len(s.entries))
	s.live++
}

func (s *tallyState) index(size int) {
	s.slots = slices.Grow(s.slots[:0], size)[:size]
	clear(s.slots)
	mask := uint32(size - 1)
	for i, e := range s.entries {
		slot := e.hash & mask
		for s.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		s.slots[slot] = uint32(i + 1)
	}
}

// dropUnused keeps a sliding window's memory in step with the rows inside it.
func (s *tallyState) dropUnused() {
	s.entries = slices.DeleteFunc(s.entries, func(e tallyEntry) bool { return e.count == 0 })
	end := 0
	for i, e := range s.entries {
		s.entries[i].start = end
		end += copy(s.data[end:], s.spelling(e))
	}
	s.data = s.data[:end]
	size := len(s.slots)
	for size > 8*(len(s.entries)+1) {
		size /= 2
	}
	s.index(size)
}

func (s *tallyState) Merge(encoded []byte) {
	for rest := encoded[1:]; len(rest) != 0; {
		var count, keySize int64
		var spelled []byte
		count, rest = readCount(rest)
		keySize, rest = readCount(rest)
		spelled, rest = readSized(rest)
		s.data = append(s.data, spelled...)
		s.count(len(s.data)-len(spelled), int(keySize), count)
	}
}

func (s *tallyState) Encode(dst []byte) []byte {
	dst = append(dst, 0)
	for _, e := range s.entries {
		if e.count != 0 {
			dst = appendSized(appendCount(appendCount(dst, e.count), int64(e.keySize)), s.spelling(e))
		}
	}
	return dst
}

func (s *tallyState) Size() int {
	return int(unsafe.Sizeof(*s)) + cap(s.data) + cap(s.entries)*int(unsafe.Sizeof(tallyEntry{})) + 4*cap(s.slots)
}

// groups replaces the contents of dst with one entry for each set of equal rows,
// which counts them all. They are in order of value if sorted is set.
func (s *tallyState) groups(dst []tallyEntry, sorted bool) []tallyEntry {
	dst = dst[:0]
	for _, e := range s.entries {
		if e.count != 0 {
			dst, sorted = append(dst, e), sorted || e.size != e.keySize
		}
	}
	if !sorted {
		return dst
	}
	slices.SortFunc(dst, func(a, b tallyEntry) int { return s.bySpelling(&a, &b) })
	groups := dst[:0]
	for _, e := range dst {
		if last := len(groups) - 1; last >= 0 && bytes.Equal(s.key(groups[last]), s.key(e)) {
			groups[last].count += e.count
		} else {
			groups = append(groups, e)
		}
	}
	return groups
}

func (s *tallyState) bySpelling(a, b *tallyEntry) int {
	if a.head != b.head {
		return cmp.Compare(a.head, b.head)
	}
	return bytes.Compare(s.spelling(*a), s.spelling(*b))
}

// read adds an entry's arguments to the columns, and returns its moment if the rule keeps one.
func (s *tallyState) read(e tallyEntry, columns ...*types.Vector) (at moment) {
	keys, rest := s.key(e), s.spelling(e)[e.keySize:]
	if s.rule.byMoment {
		var fields [2]int64
		v := types.Vector{Type: types.Int8, Ints: fields[:0]}
		rest = types.DecodeKey(&v, types.DecodeKey(&v, rest))
		at = moment{v.Ints[0], v.Ints[1]}.from(s.rule.end)
	}
	for _, column := range columns {
		if types.KeyIsExact(column.Type) {
			keys = types.DecodeKey(column, keys)
		} else {
			keys, rest = types.SkipKey(column.Type, keys), readValue(column, rest)
		}
	}
	return at
}

// tallyFunc builds an aggregate of the groups of one argument. result is not called for none.
func tallyFunc(c *call, sorted bool, result func(s *tallyState, groups []tallyEntry, out *types.Vector) error) Func {
	var groups []tallyEntry
	return Func{
		StateKey: c.key("tally"),
		NewState: func() State { return new(tallyState) },
		Finish: func(state State, _ int64, out *types.Vector) error {
			s := state.(*tallyState)
			if groups = s.groups(groups, sorted); len(groups) == 0 {
				return appendNull(out)
			}
			return result(s, groups, out)
		},
	}
}
