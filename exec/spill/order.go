package spill

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/radix"
)

// Order is the direction of one sort key.
type Order struct{ Descending, NullsFirst bool }

// AppendKeys adds a row to the bytea vector dst for each of n rows of keys, such
// that the bytes sort as the rows do. No result is a prefix of another.
func AppendKeys(dst *types.Vector, keys []*types.Vector, orders []Order, n int) {
	for row := range n {
		data := dst.Data
		for i, order := range orders {
			start := len(data)
			// A key puts NULL last, and so first once inverted. The other two orders need a mark.
			if order.NullsFirst != order.Descending {
				if keys[i].IsNull(row) {
					data = append(data, 0)
				} else {
					data = append(data, 1)
				}
			}
			data = types.AppendKey(data, keys[i], row)
			if order.Descending {
				for j := start; j < len(data); j++ {
					data[j] = ^data[j]
				}
			}
		}
		dst.AppendData(data)
	}
}

const (
	// radixBits keeps the buckets of one pass few enough to stay in the processor's cache.
	radixBits = 8
	// fewEntries are sorted faster by insertion than by counting.
	fewEntries = 48
	// radixDepth is how many bytes of a key are sorted by radix, which bounds the recursion.
	radixDepth = 64
	// entryBytes is the memory that sorting takes for each row.
	entryBytes = 36
)

// Radix sorts rows by keys from AppendKeys, eight bytes at a time and the most significant
// first. Each pass starts at the first bit that differs, so shared prefixes cost little.
type Radix struct {
	keys           *types.Vector
	entries, spare []entry
	rows           []int32
}

type entry struct {
	word uint64
	row  int32
}

// Sort returns the row numbers in order, borrowed until the next call. Rows that tie keep their order.
func (r *Radix) Sort(keys *types.Vector) []int32 {
	n := keys.Len()
	r.keys, r.entries, r.spare, r.rows = keys, vec.Sized(r.entries, n), vec.Sized(r.spare, n), vec.Sized(r.rows, n)
	for i := range r.entries {
		r.entries[i].row = int32(i)
	}
	r.sortFrom(r.entries, 0)
	for i, e := range r.entries {
		r.rows[i] = e.row
	}
	return r.rows
}

// sortFrom orders entries whose keys agree in their first depth bytes.
func (r *Radix) sortFrom(entries []entry, depth int) {
	if len(entries) < 2 || int(r.keys.Spans[entries[0].row].Len) <= depth {
		return
	}
	if depth == radixDepth {
		slices.SortFunc(entries, func(a, b entry) int {
			return cmp.Or(bytes.Compare(r.keys.Bytes(int(a.row)), r.keys.Bytes(int(b.row))), cmp.Compare(a.row, b.row))
		})
		return
	}
	for i := range entries {
		entries[i].word = radix.BytesRank(r.keys.Bytes(int(entries[i].row))[depth:])
	}
	sortWords(entries, r.spare[:len(entries)])
	for lo, hi := 0, 1; lo < len(entries); lo, hi = hi, hi+1 {
		for hi < len(entries) && entries[hi].word == entries[lo].word {
			hi++
		}
		if hi-lo > 1 {
			r.sortFrom(entries[lo:hi], depth+8)
		}
	}
}

func sortWords(entries, spare []entry) {
	if len(entries) <= fewEntries {
		for i := 1; i < len(entries); i++ {
			e, at := entries[i], i
			for ; at > 0 && entries[at-1].word > e.word; at-- {
				entries[at] = entries[at-1]
			}
			entries[at] = e
		}
		return
	}
	var differ, descents uint64
	for i, e := range entries[1:] {
		differ |= e.word ^ entries[0].word
		_, descent := bits.Sub64(e.word, entries[i].word, 0)
		descents |= descent
	}
	if descents == 0 {
		return
	}
	shift := uint(max(0, bits.Len64(differ)-radixBits)) & 63
	var next [1 << radixBits]int32
	for _, e := range entries {
		next[uint8(e.word>>shift)]++
	}
	var total int32
	for i, count := range next {
		next[i], total = total, total+count
	}
	for _, e := range entries {
		bucket := uint8(e.word >> shift)
		spare[next[bucket]] = e
		next[bucket]++
	}
	copy(entries, spare)
	var lo int32
	for _, hi := range next {
		if hi-lo > 1 && shift > 0 {
			sortWords(entries[lo:hi], spare[lo:hi])
		}
		lo = hi
	}
}
