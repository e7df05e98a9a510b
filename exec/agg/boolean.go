package agg

import (
	"unsafe"

	"github.com/lookbackdb/lookback/exec/agg/exact"
	"github.com/lookbackdb/lookback/sql/types"
)

func newBoolOr(c *call) (Func, error) {
	return newBoolean(c, func(s *booleanState) bool { return s.trues > 0 }), nil
}

func newBoolAnd(c *call) (Func, error) {
	return newBoolean(c, func(s *booleanState) bool { return s.trues == s.count }), nil
}

func newBoolean(c *call, holds func(*booleanState) bool) Func {
	return Func{
		StateKey: c.key("truth"),
		NewState: func() State { return new(booleanState) },
		TileRows: smallTileRows,
		Finish: func(state State, _ int64, out *types.Vector) error {
			s := state.(*booleanState)
			if s.count == 0 {
				return appendNull(out)
			}
			out.AppendBool(holds(s))
			return nil
		},
	}
}

// booleanState counts, so that rows can leave. It is encoded as two uvarints.
type booleanState struct{ count, trues int64 }

func (s *booleanState) Reset() { *s = booleanState{} }

func (s *booleanState) Add(rows *Rows, lo, hi int) { s.apply(rows.Args[0], lo, hi, exact.Plus) }

func (s *booleanState) Remove(rows *Rows, lo, hi int) bool {
	s.apply(rows.Args[0], lo, hi, exact.Minus)
	return true
}

func (s *booleanState) apply(v *types.Vector, lo, hi int, sign exact.Sign) {
	var trues int64
	for _, x := range v.Ints[lo:hi] {
		trues += x
	}
	s.count += int64(sign) * nonNull(v, lo, hi)
	s.trues += int64(sign) * trues
}

func (s *booleanState) Merge(encoded []byte) {
	count, rest := readCount(encoded)
	trues, _ := readCount(rest)
	s.count += count
	s.trues += trues
}

func (s *booleanState) Encode(dst []byte) []byte {
	return appendCount(appendCount(dst, s.count), s.trues)
}

func (s *booleanState) Size() int { return int(unsafe.Sizeof(*s)) }
