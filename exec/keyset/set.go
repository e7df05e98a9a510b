// Package keyset numbers the distinct values of some key columns. It is the
// one hash table behind grouping, joins, DISTINCT and IN.
package keyset

import (
	"bytes"
	"math/bits"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

// Absent is the number of a key that the set lacks.
const Absent = -1

const (
	minSlots = 16
	// Up to sparseSlots, which fit the processor's cache, a table is kept emptier, so that few keys miss their first slot.
	sparseSlots, sparseness = 1 << 15, 4
	// keptSlots is the largest table that is worth keeping to use again.
	keptSlots = 1 << 17
)

// Set gives keys the numbers 0, 1, 2... in order of first appearance. NULL is a value like any other.
//
// It is an open-addressed table, at most half full. A slot holds the upper half of
// a hash above the key's number plus one, so the table grows without rehashing, and
// keys are compared only when 32 bits agree.
type Set struct {
	// Keys holds, by number, the first value seen of each key.
	Keys []*types.Vector

	hasher *Hasher
	normal []*types.Vector // Keys in the hasher's normal form; often the same vectors
	slots  []uint64
	count  int
	ids    []int32
	first  []uint64
	// expected is the count before the last Reset, which the next keys are likely to reach.
	expected int
	repeats  repeats
}

// New returns an empty set of keys of the given types.
func New(columns []types.Type) *Set {
	s := &Set{Keys: types.NewBatch(columns...).Columns, hasher: NewHasher(columns), slots: make([]uint64, minSlots)}
	s.repeats.firsts = types.NewBatch(columns...).Columns
	for i, scratch := range s.hasher.scratch {
		if scratch == nil {
			s.normal = append(s.normal, s.Keys[i])
		} else {
			s.normal = append(s.normal, types.NewVector(scratch.Type))
		}
	}
	return s
}

// Len returns the number of keys.
func (s *Set) Len() int { return s.count }

// Size estimates the bytes of memory held.
func (s *Set) Size() int {
	size := 8*len(s.slots) + vec.Footprint(s.Keys)
	for i, normal := range s.normal {
		if normal != s.Keys[i] {
			size += normal.Size()
		}
	}
	return size
}

// Full reports whether the set can safely take no more keys, however much memory there is.
func (s *Set) Full() bool { return s.count > 1<<29 || vec.Full(s.Keys) || vec.Full(s.normal) }

// Reset empties the set, and keeps its memory if that is little.
func (s *Set) Reset() {
	if s.expected = s.count; cap(s.slots) > keptSlots {
		s.slots, s.expected = make([]uint64, minSlots), 0
	}
	s.slots, s.count = s.slots[:minSlots], 0
	clear(s.slots)
	vec.Clear(s.Keys)
	vec.Clear(s.normal)
}

// Insert returns the number of each of n rows, adding the keys that are new.
// The result is the caller's to change until the next Insert or Find.
func (s *Set) Insert(keys []*types.Vector, n int) []int32 {
	return s.number(keys, n, true)
}

// Find is like Insert, but gives Absent for a new key.
func (s *Set) Find(keys []*types.Vector, n int) []int32 { return s.number(keys, n, false) }

func (s *Set) number(keys []*types.Vector, n int, insert bool) []int32 {
	if s.repeats.find(keys, n) {
		return s.repeats.spread(s.lookUp(s.repeats.firsts, len(s.repeats.starts), insert), n)
	}
	return s.lookUp(keys, n, insert)
}

func (s *Set) reserve(n int) {
	need := 2 * max(s.count+n, s.expected)
	if need = max(need, min(2*sparseness*s.count, sparseSlots)); need > len(s.slots) {
		s.grow(1 << bits.Len(uint(need-1)))
	}
	for _, column := range s.Keys {
		vec.Reserve(column, n)
	}
}

func (s *Set) lookUp(keys []*types.Vector, n int, insert bool) []int32 {
	if insert {
		s.reserve(n)
	}
	hashes := s.hasher.Hash(keys, n)
	s.ids, s.first = vec.Sized(s.ids, n), vec.Sized(s.first, n)
	ids, slots, first := s.ids, s.slots, s.first
	mask, shift := uint64(len(slots)-1), s.shift()
	// A loop of bare loads lets the processor overlap their cache misses.
	for row, hash := range hashes {
		first[row] = slots[hash>>shift]
	}
	for row, hash := range hashes {
		ids[row] = Absent
		if (first[row]^hash)>>32 == 0 {
			ids[row] = int32(first[row]) - 1
		}
	}
	for i, stored := range s.normal {
		confirm(ids, s.hasher.normal[i], stored)
	}
	for row, hash := range hashes {
		for at := hash >> shift; ids[row] == Absent; at = (at + 1) & mask {
			slot := slots[at]
			if slot == 0 {
				if insert {
					ids[row] = int32(s.count)
					s.add(keys, row)
					slots[at] = hash>>32<<32 | uint64(s.count)
				}
				break
			}
			if id := int32(slot) - 1; (slot^hash)>>32 == 0 && s.equal(row, int(id)) {
				ids[row] = id
			}
		}
	}
	return ids
}

// confirm withdraws each guess in ids whose stored key differs in one column.
func confirm(ids []int32, column, stored *types.Vector) {
	if len(column.Ints) != 0 && len(column.Nulls)+len(stored.Nulls) == 0 {
		for row, id := range ids {
			if id != Absent && column.Ints[row] != stored.Ints[id] {
				ids[row] = Absent
			}
		}
		return
	}
	plain := len(column.Spans) != 0 && len(column.Nulls)+len(stored.Nulls) == 0
	for row, id := range ids {
		if id == Absent {
			continue
		}
		if plain {
			if a, b := column.Spans[row], stored.Spans[id]; a.Len == b.Len && loadable(column.Data, a) && loadable(stored.Data, b) {
				a0, a1 := words(column.Data, a)
				if b0, b1 := words(stored.Data, b); a0^b0|(a1^b1) != 0 {
					ids[row] = Absent
				}
				continue
			}
		}
		if !same(column, row, stored, int(id)) {
			ids[row] = Absent
		}
	}
}

func same(a *types.Vector, i int, b *types.Vector, j int) bool {
	if a.IsNull(i) != b.IsNull(j) {
		return false
	}
	if len(a.Ints) != 0 {
		return a.Ints[i] == b.Ints[j]
	}
	return bytes.Equal(a.Bytes(i), b.Bytes(j))
}

func (s *Set) equal(row, id int) bool {
	for i, stored := range s.normal {
		if !same(s.hasher.normal[i], row, stored, id) {
			return false
		}
	}
	return true
}

func (s *Set) add(keys []*types.Vector, row int) {
	for i, column := range s.Keys {
		column.AppendRow(keys[i], row)
		if s.normal[i] != column {
			s.normal[i].AppendRow(s.hasher.normal[i], row)
		}
	}
	s.count++
}

// shift turns a hash into its first slot.
func (s *Set) shift() uint { return uint(bits.LeadingZeros64(uint64(len(s.slots)-1))) & 63 }

func (s *Set) grow(size int) {
	if s.count == 0 {
		s.slots = vec.Filled(s.slots, size, 0)
		return
	}
	old := s.slots
	s.slots = make([]uint64, size)
	mask, shift := uint64(size-1), s.shift()
	for _, slot := range old {
		if slot != 0 {
			at := slot >> shift
			for s.slots[at] != 0 {
				at = (at + 1) & mask
			}
			s.slots[at] = slot
		}
	}
}
