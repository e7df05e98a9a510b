package agg

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/lookbackdb/lookback/sql/types"
)

// newExtreme builds min or max.
func newExtreme(end direction) func(*call) (Func, error) {
	return func(c *call) (Func, error) {
		f := Func{StateKey: c.key(end.String()), TileRows: smallTileRows}
		if c.Args[0].Layout() == types.LayoutBytes {
			order := &bytesOrder{t: c.Args[0], end: end, compare: types.Comparer(c.Args[0])}
			f.NewState = func() State { return &bytesExtremeState{order: order} }
			f.Finish = finishBytesExtreme
		} else {
			f.NewState = func() State { return &extremeState{end: end, best: math.MinInt64} }
			f.Finish = finishExtreme
		}
		return f, nil
	}
}

// extremeState is for integers and floats. It is encoded as the byte 0 if empty, and otherwise as best.
type extremeState struct {
	// best is the greatest integer or floatRank, after an XOR with end.
	best int64
	end  direction
	seen bool
}

func (s *extremeState) Reset() { s.best, s.seen = math.MinInt64, false }

func (s *extremeState) Add(rows *Rows, lo, hi int) {
	best, seen := s.scan(rows.Args[0], lo, hi)
	s.best, s.seen = max(s.best, best), s.seen || seen
}

func (s *extremeState) Remove(rows *Rows, lo, hi int) bool {
	best, seen := s.scan(rows.Args[0], lo, hi)
	return !seen || best < s.best
}

func (s *extremeState) scan(v *types.Vector, lo, hi int) (best int64, seen bool) {
	best = math.MinInt64
	flip, nulls := int64(s.end), v.Nulls
	if len(v.Floats) != 0 {
		for i, x := range v.Floats[lo:hi] {
			if len(nulls) == 0 || !nulls[lo+i] {
				best = max(best, floatRank(x)^flip)
			}
		}
	} else {
		for i, x := range v.Ints[lo:hi] {
			if len(nulls) == 0 || !nulls[lo+i] {
				best = max(best, x^flip)
			}
		}
	}
	return best, best != math.MinInt64 || nonNull(v, lo, hi) != 0
}

func (s *extremeState) Merge(encoded []byte) {
	if len(encoded) > 1 {
		best, _ := readWord(encoded)
		s.best, s.seen = max(s.best, best), true
	}
}

func (s *extremeState) Encode(dst []byte) []byte {
	if !s.seen {
		return append(dst, 0)
	}
	return appendWord(dst, s.best)
}

func (s *extremeState) Size() int { return int(unsafe.Sizeof(*s)) }

func finishExtreme(state State, _ int64, out *types.Vector) error {
	switch s := state.(*extremeState); {
	case !s.seen:
		out.AppendNull()
	case out.Type.Layout() == types.LayoutFloat:
		out.AppendFloat(rankedFloat(s.best ^ int64(s.end)))
	default:
		out.AppendInt(s.best ^ int64(s.end))
	}
	return nil
}

type bytesOrder struct {
	t       types.Type
	end     direction
	compare func(a *types.Vector, i int, b *types.Vector, j int) int
}

// prefers settles a tie, such as 1.0 against 1.00, by the stored bytes.
func (o *bytesOrder) prefers(a *types.Vector, i int, b *types.Vector, j int) bool {
	order := o.compare(a, i, b, j)
	if order == 0 {
		order = bytes.Compare(a.Bytes(i), b.Bytes(j))
	}
	return o.end.prefers(order)
}

// scan returns the best row, or -1 if all are NULL.
func (o *bytesOrder) scan(v *types.Vector, lo, hi int) int {
	best := -1
	for row := lo; row < hi; row++ {
		if !v.IsNull(row) && (best < 0 || o.prefers(v, row, v, best)) {
			best = row
		}
	}
	return best
}

// bytesExtremeState is for all other types. It is encoded by appendValue.
type bytesExtremeState struct {
	order *bytesOrder
	// best is nil until first needed, and then has at most one row between calls.
	best *types.Vector
}

func (s *bytesExtremeState) empty() bool { return s.best == nil || s.best.Len() == 0 }

func (s *bytesExtremeState) Reset() {
	if s.best != nil {
		s.best.Reset()
	}
}

func (s *bytesExtremeState) Add(rows *Rows, lo, hi int) {
	v := rows.Args[0]
	if row := s.order.scan(v, lo, hi); row >= 0 && (s.empty() || s.order.prefers(v, row, s.best, 0)) {
		s.keep(v.Bytes(row))
	}
}

func (s *bytesExtremeState) keep(value []byte) {
	if s.best == nil {
		s.best = types.NewVector(s.order.t)
	}
	s.best.Reset()
	s.best.AppendBytes(value)
}

func (s *bytesExtremeState) Remove(rows *Rows, lo, hi int) bool {
	row := s.order.scan(rows.Args[0], lo, hi)
	return row < 0 || s.order.prefers(s.best, 0, rows.Args[0], row)
}

func (s *bytesExtremeState) Merge(encoded []byte) {
	if encoded[0] == 0 {
		return
	}
	value, _ := readSized(encoded[1:])
	if !s.empty() {
		s.best.AppendBytes(value)
		value = s.best.Bytes(s.order.scan(s.best, 0, 2))
	}
	s.keep(value)
}

func (s *bytesExtremeState) Encode(dst []byte) []byte {
	if s.empty() {
		return append(dst, 0)
	}
	return appendValue(dst, s.best, 0)
}

func (s *bytesExtremeState) Size() int {
	if s.best == nil {
		return int(unsafe.Sizeof(*s))
	}
	return int(unsafe.Sizeof(*s)+unsafe.Sizeof(*s.best)) + cap(s.best.Data)
}

func finishBytesExtreme(state State, _ int64, out *types.Vector) error {
	s := state.(*bytesExtremeState)
	if s.empty() {
		return appendNull(out)
	}
	out.AppendRow(s.best, 0)
	return nil
}
