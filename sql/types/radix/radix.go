// Package radix sorts by 64-bit ranks, several times faster than comparisons do.
package radix

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

// Item is a row or key to be sorted by rank.
type Item struct {
	Rank uint64
	ID   int32
}

// SignedRank returns a rank that sorts as x does.
func SignedRank(x int64) uint64 { return uint64(x) ^ 1<<63 }

// BytesRank returns a key's first eight bytes, padded with zeros. Keys whose ranks differ sort as those do.
func BytesRank(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)
	}
	if n := len(key); n >= 4 {
		// The two halves may overlap, and then agree.
		return uint64(binary.BigEndian.Uint32(key))<<32 | uint64(binary.BigEndian.Uint32(key[n-4:]))<<(64-8*n)
	}
	var word uint64
	for i, b := range key {
		word |= uint64(b) << (56 - 8*i)
	}
	return word
}

// Sort sorts items stably. scratch is as long as items. It splits on the top
// bits of the ranks' spread, so times and keys take a pass or two whatever their range.
func Sort(items, scratch []Item) {
	const fewForInsertion, mostBits = 32, 11
	if len(items) <= fewForInsertion {
		insertionSort(items)
		return
	}
	least, greatest := items[0].Rank, items[0].Rank
	for _, item := range items {
		least, greatest = min(least, item.Rank), max(greatest, item.Rank)
	}
	if least == greatest {
		return
	}
	digitBits := min(mostBits, bits.Len(uint(len(items)))-2)
	shift := max(0, bits.Len64(greatest-least)-digitBits)
	var allEnds [1 << mostBits]int32
	ends := allEnds[:1<<digitBits]
	for _, item := range items {
		ends[(item.Rank-least)>>shift]++
	}
	var start int32
	for digit, count := range ends {
		ends[digit], start = start, start+count
	}
	for _, item := range items {
		end := &ends[(item.Rank-least)>>shift]
		scratch[*end] = item
		*end++
	}
	copy(items, scratch)
	start = 0
	for _, end := range ends {
		if size := end - start; size > fewForInsertion {
			Sort(items[start:end], scratch[start:end])
		} else if size > 1 {
			insertionSort(items[start:end])
		}
		start = end
	}
}

func insertionSort(items []Item) {
	for i := 1; i < len(items); i++ {
		item, at := items[i], i
		for ; at > 0 && items[at-1].Rank > item.Rank; at-- {
			items[at] = items[at-1]
		}
		items[at] = item
	}
}

// EachTie calls visit with the bounds of each stretch of two or more sorted items of equal rank.
func EachTie(items []Item, visit func(lo, hi int)) {
	for lo, hi := 0, 1; lo < len(items); lo, hi = hi, hi+1 {
		for hi < len(items) && items[hi].Rank == items[lo].Rank {
			hi++
		}
		if hi-lo > 1 {
			visit(lo, hi)
		}
	}
}

var intScratch = sync.Pool{New: func() any { return new([]Item) }}

// Ints sorts integers.
func Ints(values []int64) {
	const fewForComparisons = 128
	count := len(values)
	if count <= fewForComparisons {
		slices.Sort(values)
		return
	}
	scratch := intScratch.Get().(*[]Item)
	defer intScratch.Put(scratch)
	*scratch = slices.Grow((*scratch)[:0], 2*count)[:2*count]
	items := (*scratch)[:count]
	for i, x := range values {
		items[i].Rank = SignedRank(x)
	}
	Sort(items, (*scratch)[count:])
	for i, item := range items {
		values[i] = int64(SignedRank(int64(item.Rank)))
	}
}
