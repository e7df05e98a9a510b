package storage

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/codec"
)

// sortItem is a row or key to be sorted by rank.
type sortItem struct {
	rank uint64
	id   int32
}

func signedRank(x int64) uint64 { return uint64(x) ^ 1<<63 }

// radixSort sorts items stably. scratch is as long as items. It splits on the top
// bits of the ranks' spread, so times and keys take a pass or two whatever their range.
func radixSort(items, scratch []sortItem) {
	const fewForInsertion, mostBits = 32, 11
	if len(items) <= fewForInsertion {
		insertionSort(items)
		return
	}
	least, greatest := items[0].rank, items[0].rank
	for _, item := range items {
		least, greatest = min(least, item.rank), max(greatest, item.rank)
	}
	if least == greatest {
		return
	}
	digitBits := min(mostBits, bits.Len(uint(len(items)))-2)
	shift := max(0, bits.Len64(greatest-least)-digitBits)
	var allEnds [1 << mostBits]int32
	ends := allEnds[:1<<digitBits]
	for _, item := range items {
		ends[(item.rank-least)>>shift]++
	}
	var start int32
	for digit, count := range ends {
		ends[digit], start = start, start+count
	}
	for _, item := range items {
		end := &ends[(item.rank-least)>>shift]
		scratch[*end] = item
		*end++
	}
	copy(items, scratch)
	start = 0
	for _, end := range ends {
		if size := end - start; size > fewForInsertion {
			radixSort(items[start:end], scratch[start:end])
		} else if size > 1 {
			insertionSort(items[start:end])
		}
		start = end
	}
}

func insertionSort(items []sortItem) {
	for i := 1; i < len(items); i++ {
		item, at := items[i], i
		for ; at > 0 && items[at-1].rank > item.rank; at-- {
			items[at] = items[at-1]
		}
		items[at] = item
	}
}

// eachTie calls visit with the bounds of each stretch of two or more sorted items of equal rank.
func eachTie(items []sortItem, visit func(lo, hi int)) {
	for lo, hi := 0, 1; lo < len(items); lo, hi = hi, hi+1 {
		for hi < len(items) && items[hi].rank == items[lo].rank {
			hi++
		}
		if hi-lo > 1 {
			visit(lo, hi)
		}
	}
}

// sortKeys fills items with the positions of distinct keys, in the keys' order.
func sortKeys(keys *types.Vector, items, scratch []sortItem) {
	for i := range items {
		items[i].id = int32(i)
	}
	if len(items) > 1 {
		sortKeysFrom(keys, len(codec.SharedPrefix(keys)), items, scratch)
	}
}

// sortKeysFrom sorts keys that agree before an offset, eight bytes at a time.
func sortKeysFrom(keys *types.Vector, offset int, items, scratch []sortItem) {
	longest := 0
	for i, item := range items {
		key := keys.Bytes(int(item.id))
		longest = max(longest, len(key))
		var word [8]byte
		copy(word[:], key[min(offset, len(key)):])
		items[i].rank = binary.BigEndian.Uint64(word[:])
	}
	if offset >= longest {
		// What is left differs only in trailing zero bytes.
		slices.SortFunc(items, func(a, b sortItem) int { return bytes.Compare(keys.Bytes(int(a.id)), keys.Bytes(int(b.id))) })
		return
	}
	radixSort(items, scratch)
	eachTie(items, func(lo, hi int) { sortKeysFrom(keys, offset+8, items[lo:hi], scratch[lo:hi]) })
}
