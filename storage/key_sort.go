package storage

import (
	"bytes"
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/radix"
	"github.com/lookbackdb/lookback/storage/codec"
)

// sortKeys fills items with the positions of distinct keys, in the keys' order.
func sortKeys(keys *types.Vector, items, scratch []radix.Item) {
	for i := range items {
		items[i].ID = int32(i)
	}
	if len(items) > 1 {
		sortKeysFrom(keys, len(codec.SharedPrefix(keys)), items, scratch)
	}
}

// sortKeysFrom sorts keys that agree before an offset, eight bytes at a time.
func sortKeysFrom(keys *types.Vector, offset int, items, scratch []radix.Item) {
	longest := 0
	for i, item := range items {
		key := keys.Bytes(int(item.ID))
		longest = max(longest, len(key))
		items[i].Rank = radix.BytesRank(key[min(offset, len(key)):])
	}
	if offset >= longest {
		// What is left differs only in trailing zero bytes.
		slices.SortFunc(items, func(a, b radix.Item) int { return bytes.Compare(keys.Bytes(int(a.ID)), keys.Bytes(int(b.ID))) })
		return
	}
	radix.Sort(items, scratch)
	radix.EachTie(items, func(lo, hi int) { sortKeysFrom(keys, offset+8, items[lo:hi], scratch[lo:hi]) })
}
