package keyset

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

// repeats finds the stretches of rows that plainly have one key, as a timeline's rows do, so that each is looked up once.
type repeats struct {
	// starts has the first row of each stretch, and firsts the keys there.
	starts []int32
	firsts []*types.Vector
	ids    []int32
}

// find reports whether the stretches are few enough to be worth it.
func (r *repeats) find(keys []*types.Vector, n int) bool {
	const leastRows, rowsPerStretch = 64, 4
	if n < leastRows {
		return false
	}
	r.starts = append(r.starts[:0], 0)
	for row := 0; len(r.starts) <= (leastRows+row)/rowsPerStretch; r.starts = append(r.starts, int32(row)) {
		end := n
		for _, key := range keys {
			end = endOfRepeat(key.Nulls, row, endOfRepeat(key.Ints, row, endOfRepeat(key.Floats, row, endOfRepeat(key.Spans, row, end))))
		}
		if row = end; row == n {
			vec.GatherAll(r.firsts, keys, r.starts)
			return true
		}
	}
	return false
}

// endOfRepeat returns the first later row that differs, or at most end.
func endOfRepeat[T comparable](values []T, row, end int) int {
	if len(values) > 0 {
		for i, value := range values[row+1 : end] {
			if value != values[row] {
				return row + 1 + i
			}
		}
	}
	return end
}

// spread gives each of n rows the number of its stretch's key.
func (r *repeats) spread(ids []int32, n int) []int32 {
	r.ids, r.starts = vec.Sized(r.ids, n), append(r.starts, int32(n))
	for i, id := range ids {
		stretch := r.ids[r.starts[i]:r.starts[i+1]]
		for row := range stretch {
			stretch[row] = id
		}
	}
	return r.ids
}
