package vec

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

// BatchBytes bounds the variable-length values of a batch that passes between
// operators, unless it has one row. Any such batch is therefore safe to copy.
const BatchBytes = 4 << 20

// KeptBytes is the largest buffer that is worth keeping to use again.
const KeptBytes = 256 << 10

// Clear empties vectors, and lets go of the memory of large ones.
func Clear(columns []*types.Vector) {
	for _, v := range columns {
		if 8*(cap(v.Ints)+cap(v.Floats)+cap(v.Spans))+cap(v.Data) > KeptBytes {
			*v = types.Vector{Type: v.Type}
		}
		v.Reset()
	}
}

// Bytes returns the variable-length bytes that a copy of rows [lo, hi) would hold.
// It can far exceed the size of a view, whose rows may share their bytes.
func Bytes(columns []*types.Vector, lo, hi int) int {
	size := 0
	for _, column := range columns {
		if len(column.Spans) != 0 {
			for _, span := range column.Spans[lo:hi] {
				size += int(span.Len)
			}
		}
	}
	return size
}

// Fit returns the end of a range that starts at lo, stops by hi, and has either
// one row or at most limit bytes of variable-length values.
func Fit(columns []*types.Vector, lo, hi, limit int) int {
	for hi-lo > 1 {
		size := Bytes(columns, lo, hi)
		if size <= limit {
			break
		}
		hi = lo + max(1, min((hi-lo)/2, (hi-lo)*limit/size))
	}
	return hi
}

// TooLarge is the error for values that outgrow one vector.
func TooLarge() error {
	return types.Errorf(types.ProgramLimitExceeded, "the values of one batch of rows exceed %d bytes", types.MaxVectorBytes)
}

// Full reports whether a growing set of rows must stop, lest its offsets overflow.
func Full(columns []*types.Vector) bool {
	return slices.ContainsFunc(columns, func(v *types.Vector) bool { return len(v.Data) > types.MaxVectorBytes })
}

// Footprint estimates the memory behind vectors that grow by doubling.
func Footprint(columns []*types.Vector) int {
	size := 0
	for _, column := range columns {
		size += column.Size()
	}
	return size + size/2
}

// Append copies all rows of the first len(dst) sources to the end of dst.
func Append(dst, sources []*types.Vector) {
	for i, v := range dst {
		src := sources[i]
		Reserve(v, src.Len())
		v.AppendRange(src, 0, src.Len())
	}
}

// Reserve makes room for n more rows like those that v has.
func Reserve(v *types.Vector, n int) {
	if rows := v.Len(); rows >= types.BatchRows {
		v.Ints, v.Floats, v.Spans = Room(v.Ints, n), Room(v.Floats, n), Room(v.Spans, n)
		v.Data = Room(v.Data, min((len(v.Data)/rows+1)*n*2, BatchBytes))
	}
}

// Room doubles a non-empty slice that lacks room for n more elements. Left to itself,
// append grows a large slice by a quarter, and so copies each element five times.
func Room[T any](s []T, n int) []T {
	if len(s) == 0 || cap(s)-len(s) >= n {
		return s
	}
	return append(make([]T, 0, len(s)+max(len(s), n)), s...)
}

// Types returns the type of each vector.
func Types(columns []*types.Vector) []types.Type {
	list := make([]types.Type, len(columns))
	for i, column := range columns {
		list[i] = column.Type
	}
	return list
}

// Source yields batches, each borrowed until the next call, and then nil.
type Source interface {
	Next() (*types.Batch, error)
}
