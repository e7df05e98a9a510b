package agg

import (
	"slices"
	"unsafe"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/radix"
)

// sortedState keeps every float, as its floatRank. Changes wait until it is read, and then cost
// a search and a move each rather than a sort, which is what a sliding window needs.
// It is encoded as the byte 0 and the ranks, in order.
type sortedState struct {
	sorted, entering, leaving []int64
}

func (s *sortedState) Reset() {
	s.sorted, s.entering, s.leaving = s.sorted[:0], s.entering[:0], s.leaving[:0]
}

func (s *sortedState) Add(rows *Rows, lo, hi int) {
	s.entering = appendRanks(s.entering, rows.Args[0], lo, hi)
}

func (s *sortedState) Remove(rows *Rows, lo, hi int) bool {
	s.leaving = appendRanks(s.leaving, rows.Args[0], lo, hi)
	if len(s.leaving) > (len(s.sorted)+len(s.entering))/2 {
		s.settle()
	}
	return true
}

func appendRanks(dst []int64, v *types.Vector, lo, hi int) []int64 {
	for row := lo; row < hi; row++ {
		if !v.IsNull(row) {
			dst = append(dst, floatRank(v.Floats[row]))
		}
	}
	return dst
}

// settle applies the changes and returns the ranks in order.
func (s *sortedState) settle() []int64 {
	radix.Ints(s.entering)
	radix.Ints(s.leaving)
	s.sorted = deleteSorted(insertSorted(s.sorted, s.entering), s.leaving)
	s.entering, s.leaving = s.entering[:0], s.leaving[:0]
	return s.sorted
}

func insertSorted(sorted, entering []int64) []int64 {
	end := len(sorted)
	sorted = append(sorted, entering...)
	for i, rank := range slices.Backward(entering) {
		at, _ := slices.BinarySearch(sorted[:end], rank)
		copy(sorted[at+i+1:], sorted[at:end])
		sorted[at+i], end = rank, at
	}
	return sorted
}

func deleteSorted(sorted, leaving []int64) []int64 {
	if len(leaving) == 0 {
		return sorted
	}
	kept, rest := sorted[:0], sorted
	for _, rank := range leaving {
		at, _ := slices.BinarySearch(rest, rank)
		kept, rest = append(kept, rest[:at]...), rest[at+1:]
	}
	return append(kept, rest...)
}

func (s *sortedState) Merge(encoded []byte) {
	for rest := encoded[1:]; len(rest) != 0; {
		var rank int64
		rank, rest = readWord(rest)
		s.entering = append(s.entering, rank)
	}
}

func (s *sortedState) Encode(dst []byte) []byte {
	dst = append(dst, 0)
	for _, rank := range s.settle() {
		dst = appendWord(dst, rank)
	}
	return dst
}

func (s *sortedState) Size() int {
	return int(unsafe.Sizeof(*s)) + 8*(cap(s.sorted)+cap(s.entering)+cap(s.leaving))
}
