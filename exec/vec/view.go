// Package vec rearranges column vectors for operators.
//
// A view is a vector that shares another's variable-length bytes, so it costs
// the same whatever the length of the values. It is valid while its source is,
// and is only ever refilled by the function that made it: never append to one.
package vec

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

// Gather makes view hold the given rows of src, in that order.
func Gather(view, src *types.Vector, rows []int32) {
	view.Type, view.Data = src.Type, src.Data
	view.Nulls = gather(view.Nulls, src.Nulls, rows)
	view.Ints = gather(view.Ints, src.Ints, rows)
	view.Floats = gather(view.Floats, src.Floats, rows)
	view.Spans = gather(view.Spans, src.Spans, rows)
}

// GatherAll gathers the same rows of each source into the view at its position.
func GatherAll(views, sources []*types.Vector, rows []int32) {
	for i, view := range views {
		Gather(view, sources[i], rows)
	}
}

func gather[T any](dst, src []T, rows []int32) []T {
	if len(src) == 0 {
		return dst[:0]
	}
	dst = Sized(dst, len(rows))
	for i, row := range rows {
		dst[i] = src[row]
	}
	return dst
}

// Repeat makes view hold one row of src n times. It writes nothing if view does so already.
func Repeat(view, src *types.Vector, row, n int) {
	view.Type, view.Data = src.Type, src.Data
	if src.IsNull(row) {
		view.Nulls = repeat(view.Nulls, true, n)
	} else {
		view.Nulls = view.Nulls[:0]
	}
	switch {
	case len(src.Ints) != 0:
		view.Ints = repeat(view.Ints, src.Ints[row], n)
	case len(src.Floats) != 0:
		if src.Floats[row] == 0 {
			view.Floats = view.Floats[:0] // the two zeros compare equal
		}
		view.Floats = repeat(view.Floats, src.Floats[row], n)
	default:
		view.Spans = repeat(view.Spans, src.Spans[row], n)
	}
}

func repeat[T comparable](same []T, value T, n int) []T {
	if len(same) >= n && n > 0 && same[0] == value {
		return same[:n]
	}
	return Filled(same, n, value)
}

// Slice makes part hold rows [lo, hi) of src, sharing all of its memory.
func Slice(part, src *types.Batch, lo, hi int) *types.Batch {
	for len(part.Columns) < len(src.Columns) {
		part.Columns = append(part.Columns, new(types.Vector))
	}
	for i, column := range src.Columns {
		*part.Columns[i] = column.Slice(lo, hi)
	}
	part.Len = hi - lo
	return part
}

// Sized returns a slice of n arbitrary elements, in the memory of s if it is enough.
func Sized[T any](s []T, n int) []T {
	if cap(s) >= n {
		return s[:n]
	}
	return slices.Grow(s[:0], n)[:n]
}

// Filled returns n copies of value, in the memory of s if it is enough.
func Filled[T any](s []T, n int, value T) []T {
	s = Sized(s, n)
	for i := range s {
		s[i] = value
	}
	return s
}

// Sequence returns the row numbers [lo, hi), in the memory of rows if it is enough.
func Sequence(rows []int32, lo, hi int) []int32 {
	rows = Sized(rows, hi-lo)
	for i := range rows {
		rows[i] = int32(lo + i)
	}
	return rows
}

// Nulls makes view hold n NULLs of type t.
func Nulls(view *types.Vector, t types.Type, n int) {
	view.Type, view.Data = t, nil
	view.Resize(n)
	view.Nulls = Filled(view.Nulls, n, true)
	clear(view.Ints)
	clear(view.Floats)
	clear(view.Spans)
}

// SetNulls makes the given rows of a view NULL.
func SetNulls(view *types.Vector, rows []int32) {
	if len(rows) > 0 && len(view.Nulls) == 0 {
		view.Nulls = Filled(view.Nulls, view.Len(), false)
	}
	for _, row := range rows {
		view.Nulls[row] = true
	}
	zero(view.Ints, rows)
	zero(view.Floats, rows)
	zero(view.Spans, rows)
}

func zero[T any](values []T, rows []int32) {
	for i := 0; i < len(rows) && len(values) > 0; i++ {
		values[rows[i]] = *new(T)
	}
}
