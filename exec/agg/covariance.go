package agg

import (
	"math"
	"unsafe"

	"github.com/lookbackdb/lookback/exec/agg/exact"
	"github.com/lookbackdb/lookback/sql/types"
)

// pairedResult appends a statistic of more than ddof pairs.
type pairedResult func(s *pairState, ddof int64, calc *exact.Calc, out *types.Vector) error

func newPaired(defaultDdof int64, result pairedResult) func(*call) (Func, error) {
	return func(c *call) (Func, error) {
		ddof, err := c.ddof(defaultDdof)
		calc := new(exact.Calc)
		return pairFunc(c, func(state State, _ int64, out *types.Vector) error {
			s := state.(*pairState)
			if s.x.count <= ddof {
				return appendNull(out)
			}
			calc.Reset()
			return result(s, ddof, calc, out)
		}), err
	}
}

func pairFunc(c *call, finish func(State, int64, *types.Vector) error) Func {
	return Func{
		StateKey: c.key("comoments"),
		NewState: func() State { return new(pairState) },
		TileRows: smallTileRows,
		Finish:   finish,
	}
}

// pairState covers the rows where neither argument is NULL. As in PostgreSQL's regression
// functions, y is the first argument. It is encoded as two varianceStates and an exact.Sum.
type pairState struct {
	y, x     varianceState
	products exact.Sum
}

func (s *pairState) Reset() {
	s.y.Reset()
	s.x.Reset()
	s.products.Reset()
}

func (s *pairState) Add(rows *Rows, lo, hi int) { s.apply(rows, lo, hi, exact.Plus) }

func (s *pairState) Remove(rows *Rows, lo, hi int) bool {
	s.apply(rows, lo, hi, exact.Minus)
	return true
}

func (s *pairState) apply(rows *Rows, lo, hi int, sign exact.Sign) {
	y, x := rows.Args[0], rows.Args[1]
	for lo < hi {
		end := lo
		for end < hi && !y.IsNull(end) && !x.IsNull(end) {
			end++
		}
		if end > lo {
			s.y.apply(y, lo, end, sign)
			s.x.apply(x, lo, end, sign)
			addProducts(&s.products, y, x, lo, end, sign)
		}
		lo = end + 1
	}
}

func (s *pairState) Merge(encoded []byte) { s.products.Merge(s.x.merge(s.y.merge(encoded))) }

func (s *pairState) Encode(dst []byte) []byte { return s.products.Encode(s.x.Encode(s.y.Encode(dst))) }

func (s *pairState) Size() int {
	return s.y.Size() + s.x.Size() + int(unsafe.Sizeof(s.products)) + s.products.Size()
}

func (s *pairState) finite() bool { return s.y.finite() && s.x.finite() }

// cospread returns nΣxy - ΣxΣy, which is n times the sum of the products of deviations.
func (s *pairState) cospread(calc *exact.Calc) *exact.Number {
	return calc.Sub(
		calc.Mul(calc.Int(s.x.count), calc.Total(&s.products)),
		calc.Mul(calc.Total(&s.x.sum), calc.Total(&s.y.sum)))
}

// determination returns the square of the correlation and its sign, given the two spreads.
func (s *pairState) determination(calc *exact.Calc, ySpread, xSpread *exact.Number) (square exact.Real, sign int) {
	cospread := s.cospread(calc)
	return calc.Ratio(calc.Mul(cospread, cospread), calc.Mul(ySpread, xSpread)), cospread.Sign()
}

// varies returns the spread, and false if the values are all one finite number.
func (s *varianceState) varies(calc *exact.Calc) (spread *exact.Number, ok bool) {
	spread = s.spread(calc)
	return spread, !s.finite() || spread.Sign() != 0
}

// appendRatio adds a / b, or NaN unless the input was finite.
func appendRatio(out *types.Vector, finite bool, calc *exact.Calc, a, b *exact.Number) error {
	if !finite {
		return appendFloat(out, math.NaN())
	}
	return appendFinite(out, calc.Ratio(a, b).Float64())
}

func covariance(s *pairState, ddof int64, calc *exact.Calc, out *types.Vector) error {
	return appendRatio(out, s.finite(), calc, s.cospread(calc), s.x.spreadDivisor(calc, ddof))
}

// correlation has no use for ddof, which cancels.
func correlation(s *pairState, _ int64, calc *exact.Calc, out *types.Vector) error {
	ySpread, yVaries := s.y.varies(calc)
	xSpread, xVaries := s.x.varies(calc)
	switch {
	case !yVaries || !xVaries:
		return appendNull(out)
	case !s.finite():
		return appendFloat(out, math.NaN())
	}
	square, sign := s.determination(calc, ySpread, xSpread)
	return appendFinite(out, float64(sign)*square.Sqrt())
}
