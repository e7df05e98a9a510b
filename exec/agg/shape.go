package agg

import (
	"math"
	"unsafe"

	"github.com/lookbackdb/lookback/exec/agg/exact"
	"github.com/lookbackdb/lookback/sql/types"
)

func newSkewness(c *call) (Func, error) { return newShape(c, 3, (*shapeState).skewness), nil }

func newKurtosis(c *call) (Func, error) { return newShape(c, 4, (*shapeState).kurtosis), nil }

func newShape(c *call, fewestRows int64, result func(s *shapeState, calc *exact.Calc, spread *exact.Number) float64) Func {
	calc := new(exact.Calc)
	return Func{
		StateKey: c.key("moments4"),
		NewState: func() State { return new(shapeState) },
		TileRows: smallTileRows,
		Finish: func(state State, _ int64, out *types.Vector) error {
			s := state.(*shapeState)
			calc.Reset()
			switch spread := s.spread(calc); {
			case s.count < fewestRows, s.finite() && spread.Sign() == 0:
				return appendNull(out)
			case !s.finite():
				return appendFloat(out, math.NaN())
			default:
				return appendFinite(out, result(s, calc, spread))
			}
		},
	}
}

// shapeState is encoded as a varianceState and two more exact.Sums.
type shapeState struct {
	varianceState
	cubes, fourths exact.Sum
}

func (s *shapeState) Reset() {
	s.varianceState.Reset()
	s.cubes.Reset()
	s.fourths.Reset()
}

func (s *shapeState) Add(rows *Rows, lo, hi int) { s.apply(rows.Args[0], lo, hi, exact.Plus) }

func (s *shapeState) Remove(rows *Rows, lo, hi int) bool {
	s.apply(rows.Args[0], lo, hi, exact.Minus)
	return true
}

func (s *shapeState) apply(v *types.Vector, lo, hi int, sign exact.Sign) {
	s.varianceState.apply(v, lo, hi, sign)
	calc := calcs.Get().(*exact.Calc)
	for row := lo; row < hi; row++ {
		calc.Reset()
		x := term(calc, v, row)
		cube := calc.Mul(calc.Mul(x, x), x)
		s.cubes.AddNumber(cube, sign)
		s.fourths.AddNumber(calc.Mul(cube, x), sign)
	}
	calcs.Put(calc)
}

func (s *shapeState) Merge(encoded []byte) { s.fourths.Merge(s.cubes.Merge(s.merge(encoded))) }

func (s *shapeState) Encode(dst []byte) []byte {
	return s.fourths.Encode(s.cubes.Encode(s.varianceState.Encode(dst)))
}

func (s *shapeState) Size() int {
	return s.varianceState.Size() + 2*int(unsafe.Sizeof(s.cubes)) + s.cubes.Size() + s.fourths.Size()
}

// skewness is sqrt(n(n-1)) / (n-2) * third / spread^1.5, where third = n²Σx³ - 3nΣxΣx² + 2(Σx)³.
func (s *shapeState) skewness(calc *exact.Calc, spread *exact.Number) float64 {
	n, sum, nLess2 := calc.Int(s.count), calc.Total(&s.sum), calc.Int(s.count-2)
	third := calc.Add(
		calc.Sub(calc.Product(n, n, calc.Total(&s.cubes)), calc.Product(calc.Int(3), n, sum, calc.Total(&s.squares))),
		calc.Product(calc.Int(2), sum, sum, sum))
	square := calc.Ratio(
		calc.Product(n, calc.Int(s.count-1), third, third),
		calc.Product(nLess2, nLess2, spread, spread, spread))
	return float64(third.Sign()) * square.Sqrt()
}

// kurtosis is (n-1) / ((n-2)(n-3)) * ((n+1) * fourth / spread² - 3(n-1)),
// where fourth = n³Σx⁴ - 4n²ΣxΣx³ + 6n(Σx)²Σx² - 3(Σx)⁴.
func (s *shapeState) kurtosis(calc *exact.Calc, spread *exact.Number) float64 {
	n, sum, nLess1 := calc.Int(s.count), calc.Total(&s.sum), calc.Int(s.count-1)
	fourth := calc.Add(
		calc.Sub(calc.Product(n, n, n, calc.Total(&s.fourths)), calc.Product(calc.Int(4), n, n, sum, calc.Total(&s.cubes))),
		calc.Sub(calc.Product(calc.Int(6), n, sum, sum, calc.Total(&s.squares)), calc.Product(calc.Int(3), sum, sum, sum, sum)))
	excess := calc.Sub(calc.Mul(calc.Int(s.count+1), fourth), calc.Product(calc.Int(3), nLess1, spread, spread))
	return calc.Ratio(calc.Mul(nLess1, excess), calc.Product(calc.Int(s.count-2), calc.Int(s.count-3), spread, spread)).Float64()
}
