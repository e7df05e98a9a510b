package agg

import (
	"math"
	"sync"

	"github.com/lookbackdb/lookback/exec/agg/exact"
	"github.com/lookbackdb/lookback/sql/types"
)

// The functions here put the rows of a column of numbers, of any type, into exact sums.
// A NULL integer or float holds zero, so their loops need not look for NULLs.

// calcs lends scratch memory to states, which are too many to have their own.
var calcs = sync.Pool{New: func() any { return new(exact.Calc) }}

func addTerms(sum *exact.Sum, v *types.Vector, lo, hi int, sign exact.Sign) {
	switch {
	case len(v.Floats) != 0:
		sum.AddFloats(v.Floats[lo:hi], sign)
	case len(v.Ints) != 0:
		sum.AddInts(v.Ints[lo:hi], sign)
	default:
		for row := lo; row < hi; row++ {
			addDecimal(sum, types.DecodeDecimal(v.Bytes(row)), sign)
		}
	}
}

func addDecimal(sum *exact.Sum, d types.Decimal, sign exact.Sign) {
	switch coefficient, small := d.Coefficient(); {
	case small:
		sum.AddDecimal(coefficient, int(d.Scale()), sign)
	case d.IsNaN():
		sum.AddFloat(math.NaN(), sign)
	case d.IsInf():
		sum.AddFloat(math.Inf(d.Sign()), sign)
	default:
		sum.AddNumber(&exact.Number{Int: *d.BigCoefficient(), Scale: int(d.Scale())}, sign)
	}
}

// addProducts adds x * y for each row where both are finite.
func addProducts(sum *exact.Sum, x, y *types.Vector, lo, hi int, sign exact.Sign) {
	switch {
	case len(x.Floats) != 0 && x == y:
		sum.AddFloatSquares(x.Floats[lo:hi], sign)
	case len(x.Floats) != 0 && len(y.Floats) != 0:
		for row := lo; row < hi; row++ {
			sum.AddFloatProduct(x.Floats[row], y.Floats[row], 0, sign)
		}
	case len(x.Ints) != 0 && len(y.Ints) != 0:
		sum.AddIntProducts(x.Ints[lo:hi], y.Ints[lo:hi], sign)
	default:
		calc := calcs.Get().(*exact.Calc)
		for row := lo; row < hi; row++ {
			calc.Reset()
			sum.AddNumber(calc.Mul(term(calc, x, row), term(calc, y, row)), sign)
		}
		calcs.Put(calc)
	}
}

// term returns one row's value, or zero if it is NULL or not finite.
func term(calc *exact.Calc, v *types.Vector, row int) *exact.Number {
	switch {
	case len(v.Floats) != 0:
		return calc.Float(v.Floats[row])
	case len(v.Ints) != 0:
		return calc.Int(v.Ints[row])
	}
	d := types.DecodeDecimal(v.Bytes(row))
	n := calc.New(0, int(d.Scale()))
	if coefficient, small := d.Coefficient(); small || !d.IsFinite() {
		n.Int.SetInt64(coefficient)
	} else {
		n.Int.Set(d.BigCoefficient())
	}
	return n
}
