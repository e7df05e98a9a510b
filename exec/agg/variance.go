package agg

import (
	"math"
	"unsafe"

	"github.com/lookbackdb/lookback/exec/agg/exact"
	"github.com/lookbackdb/lookback/sql/types"
)

func newVariance(ddof int64) func(*call) (Func, error) { return newSpread(ddof, exact.Real.Float64) }

func newStddev(ddof int64) func(*call) (Func, error) { return newSpread(ddof, exact.Real.Sqrt) }

func newSpread(defaultDdof int64, result func(variance exact.Real) float64) func(*call) (Func, error) {
	return func(c *call) (Func, error) {
		ddof, err := c.ddof(defaultDdof)
		calc := new(exact.Calc)
		return Func{
			StateKey: c.key("moments2"),
			NewState: func() State { return new(varianceState) },
			TileRows: smallTileRows,
			Finish: func(state State, _ int64, out *types.Vector) error {
				s := state.(*varianceState)
				switch {
				case s.count <= ddof:
					return appendNull(out)
				case !s.finite():
					return appendFloat(out, math.NaN())
				}
				calc.Reset()
				return appendFinite(out, result(calc.Ratio(s.spread(calc), s.spreadDivisor(calc, ddof))))
			},
		}, err
	}
}

// varianceState is encoded as a sumState and an exact.Sum.
type varianceState struct {
	sumState
	squares exact.Sum
}

func (s *varianceState) Reset() {
	s.sumState.Reset()
	s.squares.Reset()
}

func (s *varianceState) Add(rows *Rows, lo, hi int) { s.apply(rows.Args[0], lo, hi, exact.Plus) }

func (s *varianceState) Remove(rows *Rows, lo, hi int) bool {
	s.apply(rows.Args[0], lo, hi, exact.Minus)
	return true
}

func (s *varianceState) apply(v *types.Vector, lo, hi int, sign exact.Sign) {
	s.sumState.apply(v, lo, hi, sign)
	addProducts(&s.squares, v, v, lo, hi, sign)
}

func (s *varianceState) Merge(encoded []byte) { s.merge(encoded) }

func (s *varianceState) merge(src []byte) (rest []byte) {
	return s.squares.Merge(s.sumState.merge(src))
}

func (s *varianceState) Encode(dst []byte) []byte { return s.squares.Encode(s.sumState.Encode(dst)) }

func (s *varianceState) Size() int {
	return s.sumState.Size() + int(unsafe.Sizeof(s.squares)) + s.squares.Size()
}

// spread returns nΣx² - (Σx)², which is n times the sum of squared deviations.
func (s *varianceState) spread(calc *exact.Calc) *exact.Number {
	sum := calc.Total(&s.sum)
	return calc.Sub(calc.Mul(calc.Int(s.count), calc.Total(&s.squares)), calc.Mul(sum, sum))
}

// spreadDivisor returns n(n - ddof), which turns a spread into a variance.
func (s *varianceState) spreadDivisor(calc *exact.Calc, ddof int64) *exact.Number {
	return calc.Mul(calc.Int(s.count), calc.Int(s.count-ddof))
}
