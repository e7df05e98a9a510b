package agg

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"unsafe"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func newHistogram(c *call) (Func, error) {
	if len(c.options) == 0 {
		return newValueHistogram(c)
	}
	bounds, err := c.floats("the bounds")
	switch {
	case err != nil:
		return Func{}, err
	case len(bounds) > types.MaxHistogramBounds:
		return Func{}, c.errOptionLimit("the number of bounds", types.MaxHistogramBounds)
	case !slices.IsSorted(bounds) || slices.ContainsFunc(bounds, math.IsNaN):
		return Func{}, c.errOption("the bounds", "be numbers in ascending order")
	}
	counts := types.NewVector(types.Int8)
	return Func{
		StateKey: c.key(fmt.Sprint("buckets", bounds)),
		NewState: func() State { return &bucketState{bounds: bounds} },
		TileRows: max(smallTileRows, 4*len(bounds)),
		Finish: func(state State, _ int64, out *types.Vector) error {
			counts.Ints = append(counts.Ints[:0], state.(*bucketState).counts...)
			if !slices.ContainsFunc(counts.Ints, func(count int64) bool { return count != 0 }) {
				return appendNull(out)
			}
			return appendResults(out, counts)
		},
	}, nil
}

// newValueHistogram keys each count by its value cast to text.
func newValueHistogram(c *call) (Func, error) {
	toText, err := c.function(fn.ResolveCast(c.Args[0], types.Text, fn.Explicit))
	value, object := types.NewVector(c.Args[0]), newObjectWriter(types.JSONB)
	var digits []byte
	return tallyFunc(c, false, func(s *tallyState, groups []tallyEntry, out *types.Vector) error {
		object.reset()
		for _, e := range groups {
			value.Reset()
			s.read(e, value)
			text, err := toText.apply(value)
			if err != nil {
				return err
			}
			digits = strconv.AppendInt(digits[:0], e.count, 10)
			object.add(text.Bytes(0), digits)
		}
		return object.appendTo(out)
	}), err
}

// bucketState counts rows by width_bucket(x, bounds). It is encoded as a uvarint for each bucket.
type bucketState struct {
	bounds []float64
	// counts is nil until first needed.
	counts []int64
}

func (s *bucketState) buckets() []int64 {
	if s.counts == nil {
		s.counts = make([]int64, len(s.bounds)+1)
	}
	return s.counts
}

func (s *bucketState) Reset() { clear(s.counts) }

func (s *bucketState) Add(rows *Rows, lo, hi int) { s.apply(rows.Args[0], lo, hi, 1) }

func (s *bucketState) Remove(rows *Rows, lo, hi int) bool {
	s.apply(rows.Args[0], lo, hi, -1)
	return true
}

func (s *bucketState) apply(v *types.Vector, lo, hi int, step int64) {
	counts := s.buckets()
	for row := lo; row < hi; row++ {
		if !v.IsNull(row) {
			// NaN is below no bound, so it lands in the last bucket.
			x := v.Floats[row]
			counts[sort.Search(len(s.bounds), func(i int) bool { return x < s.bounds[i] })] += step
		}
	}
}

func (s *bucketState) Merge(encoded []byte) {
	for i := range s.buckets() {
		var count int64
		count, encoded = readCount(encoded)
		s.counts[i] += count
	}
}

func (s *bucketState) Encode(dst []byte) []byte {
	for _, count := range s.buckets() {
		dst = appendCount(dst, count)
	}
	return dst
}

func (s *bucketState) Size() int { return int(unsafe.Sizeof(*s)) + 8*cap(s.counts) }
