package agg

import (
	"math"

	"github.com/lookbackdb/lookback/exec/agg/exact"
	"github.com/lookbackdb/lookback/sql/types"
)

func newRegrCount(c *call) (Func, error) {
	return pairFunc(c, func(state State, _ int64, out *types.Vector) error {
		out.AppendInt(state.(*pairState).x.count)
		return nil
	}), nil
}

func regrAvgX(s *pairState, _ int64, calc *exact.Calc, out *types.Vector) error {
	return s.x.mean(calc, out)
}

func regrAvgY(s *pairState, _ int64, calc *exact.Calc, out *types.Vector) error {
	return s.y.mean(calc, out)
}

func regrSxx(s *pairState, _ int64, calc *exact.Calc, out *types.Vector) error {
	return appendRatio(out, s.x.finite(), calc, s.x.spread(calc), calc.Int(s.x.count))
}

func regrSyy(s *pairState, _ int64, calc *exact.Calc, out *types.Vector) error {
	return appendRatio(out, s.y.finite(), calc, s.y.spread(calc), calc.Int(s.y.count))
}

func regrSxy(s *pairState, _ int64, calc *exact.Calc, out *types.Vector) error {
	return appendRatio(out, s.finite(), calc, s.cospread(calc), calc.Int(s.x.count))
}

func regrSlope(s *pairState, _ int64, calc *exact.Calc, out *types.Vector) error {
	xSpread, varies := s.x.varies(calc)
	if !varies {
		return appendNull(out)
	}
	return appendRatio(out, s.finite(), calc, s.cospread(calc), xSpread)
}

// regrIntercept is (ΣyΣx² - ΣxΣxy) / (nΣx² - (Σx)²).
func regrIntercept(s *pairState, _ int64, calc *exact.Calc, out *types.Vector) error {
	xSpread, varies := s.x.varies(calc)
	if !varies {
		return appendNull(out)
	}
	dividend := calc.Sub(
		calc.Mul(calc.Total(&s.y.sum), calc.Total(&s.x.squares)),
		calc.Mul(calc.Total(&s.x.sum), calc.Total(&s.products)))
	return appendRatio(out, s.finite(), calc, dividend, xSpread)
}

func regrR2(s *pairState, _ int64, calc *exact.Calc, out *types.Vector) error {
	ySpread, yVaries := s.y.varies(calc)
	xSpread, xVaries := s.x.varies(calc)
	switch {
	case !xVaries:
		return appendNull(out)
	case !yVaries:
		return appendFloat(out, 1)
	case !s.finite():
		return appendFloat(out, math.NaN())
	}
	square, _ := s.determination(calc, ySpread, xSpread)
	return appendFinite(out, square.Float64())
}
