package scalar

import (
	"math"
	"math/big"

	"github.com/lookbackdb/lookback/exec/scalar/precise"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("sqrt(numeric)", decimal1(decimalSqrt))
	register("exp(numeric)", decimal1(decimalExp))
	register("ln(numeric)", decimal1(decimalLn))
	register("{log,log10}(numeric)", decimal1(func(d types.Decimal) (types.Decimal, error) { return decimalLog(types.DecimalFromInt(10), d) }))
	register("log(numeric, numeric)", decimal2(decimalLog))
	register("{^,pow,power}(numeric, numeric)", decimal2(decimalPower))
}

// PostgreSQL chooses the scale of each result from an estimate of its size. The scale shows in
// the output, so the estimates here are the same.
const (
	significantDigits = 16
	maxResultScale    = 1000
	// maxExponent is the x at which e^x is said to overflow.
	maxExponent = 6000
	// estimateDigits are those of the logarithm from which the size of a power is estimated.
	estimateDigits = 8
	// guardDigits are computed past the result's scale.
	guardDigits = 24
)

var one = types.DecimalFromInt(1)

// resultScale gives a result near 10^weight its significant digits, and no fewer decimals than its inputs.
func resultScale(weight, inputScale int32) int32 {
	return min(max(significantDigits-weight, inputScale, 0), maxResultScale)
}

func bitsFor(digits int32) uint { return uint(max(digits, 0)+guardDigits) * 10 / 3 }

func powerOfTen(n int32) *big.Int { return types.NewDecimal(1, -n).BigCoefficient() }

func toBigFloat(d types.Decimal, bits uint) *big.Float {
	return precise.Float(bits).Quo(new(big.Float).SetInt(d.BigCoefficient()), new(big.Float).SetInt(powerOfTen(d.Scale())))
}

func fromBigFloat(x *big.Float, scale int32) types.Decimal {
	x.Mul(x, new(big.Float).SetInt(powerOfTen(scale)))
	digits, _ := x.Add(x, big.NewFloat(float64(x.Sign())/2)).Int(nil)
	return types.DecimalFromBig(digits, scale)
}

// roughly returns a finite d as a float, which may overflow or vanish.
func roughly(d types.Decimal) float64 {
	x, _ := toBigFloat(d, 64).Float64()
	return x
}

// roughLog10 returns the decimal logarithm of |d|, for a finite d other than 0.
func roughLog10(d types.Decimal) float64 {
	weight := d.Magnitude() - 1
	leading := types.DecimalFromBig(d.Abs().BigCoefficient(), d.Scale()+weight)
	return float64(weight) + math.Log10(roughly(leading))
}

// lnWeight estimates the power of ten of the natural logarithm of a positive d.
func lnWeight(d types.Decimal) int32 {
	if d.Cmp(types.NewDecimal(9, 1)) < 0 || d.Cmp(types.NewDecimal(11, 1)) > 0 {
		return int32(math.Log10(math.Abs(roughLog10(d) * math.Ln10)))
	}
	excess, _ := d.Sub(one) // small, so it cannot overflow
	if excess.IsZero() {
		return 0
	}
	return excess.Magnitude() - 1
}

// lnTo returns the natural logarithm of a positive d, to the given decimals.
func lnTo(d types.Decimal, decimals int32) *big.Float {
	return precise.BigLog(toBigFloat(d, bitsFor(decimals)), bitsFor(decimals))
}

func decimalSqrt(d types.Decimal) (types.Decimal, error) {
	switch {
	case d.Sign() < 0:
		return d, errNegativeRoot()
	case !d.IsFinite():
		return d, nil
	}
	weight := int32(1)
	if !d.IsZero() {
		weight += (d.Magnitude() - 1) >> 2 * 2
	}
	scale := resultScale(weight, d.Scale())
	square := d.Trunc(2 * (scale + 1)).BigCoefficient()
	return types.DecimalFromBig(new(big.Int).Sqrt(square), scale+1).Round(scale), nil
}

func decimalExp(d types.Decimal) (types.Decimal, error) {
	switch {
	case d.IsInf() && d.Sign() < 0:
		return types.Decimal{}, nil
	case !d.IsFinite():
		return d, nil
	}
	return exponential(roughly(d), d.Scale(), func(decimals int32) *big.Float { return toBigFloat(d, bitsFor(decimals)) })
}

// exponential returns e^x, given x both roughly and to any number of decimals.
func exponential(rough float64, inputScale int32, x func(decimals int32) *big.Float) (types.Decimal, error) {
	switch {
	case rough >= maxExponent:
		return types.Decimal{}, types.ErrNumericOverflow()
	case rough <= -maxExponent:
		return types.NewDecimal(0, maxResultScale), nil
	}
	weight := int32(rough * math.Log10E)
	scale := resultScale(weight, inputScale)
	return fromBigFloat(precise.BigExp(x(max(weight+scale, 0)), bitsFor(weight+scale)), scale).Checked()
}

func decimalLn(d types.Decimal) (types.Decimal, error) {
	if err := checkLogarithm(d.Sign() < 0, d.IsZero()); err != nil || !d.IsFinite() {
		return d, err
	}
	scale := resultScale(lnWeight(d), d.Scale())
	return fromBigFloat(lnTo(d, scale), scale).Checked()
}

func decimalLog(base, d types.Decimal) (types.Decimal, error) {
	if base.IsNaN() || d.IsNaN() {
		return types.DecimalNaN(), nil
	}
	switch err := checkLogarithm(base.Sign() < 0 || d.Sign() < 0, base.IsZero() || d.IsZero()); {
	case err != nil:
		return d, err
	case base.IsInf() && d.IsInf():
		return types.DecimalNaN(), nil
	case base.IsInf():
		return types.Decimal{}, nil
	case d.IsInf():
		return d, nil
	case base.Cmp(one) == 0:
		return d, types.ErrDivisionByZero()
	}
	baseWeight, weight := lnWeight(base), lnWeight(d)
	scale := resultScale(weight-baseWeight, max(base.Scale(), d.Scale()))
	decimals := scale + max(weight, 0) + 2*max(-baseWeight, 0)
	quotient := lnTo(d, decimals)
	return fromBigFloat(quotient.Quo(quotient, lnTo(base, decimals)), scale).Checked()
}

func decimalPower(base, exponent types.Decimal) (types.Decimal, error) {
	whole := exponent.Trunc(0).Cmp(exponent) == 0
	if err := checkPower(base.IsZero() && exponent.Sign() < 0, base.Sign() < 0 && !whole); err != nil {
		return base, err
	}
	power := finitePower
	if !base.IsFinite() || !exponent.IsFinite() {
		power = limitPower
	}
	result, err := power(base.Abs(), exponent)
	if base.Sign() < 0 && exponent.IsFinite() && exponent.Trunc(0).BigCoefficient().Bit(0) == 1 {
		result = result.Neg()
	}
	if exponent.IsNaN() && base.Sign() < 0 {
		result = exponent // unlike 1 ^ NaN, -1 ^ NaN is not 1
	}
	return result, err
}

// limitPower handles a base that is not negative where either operand is NaN or infinite.
func limitPower(base, exponent types.Decimal) (types.Decimal, error) {
	switch {
	case exponent.IsZero() || base.Cmp(one) == 0:
		return one, nil
	case base.IsNaN() || exponent.IsNaN():
		return types.DecimalNaN(), nil
	case base.Cmp(one) == exponent.Sign():
		return types.DecimalInf(1), nil
	}
	return types.Decimal{}, nil
}

// finitePower takes a base that is not negative.
func finitePower(base, exponent types.Decimal) (types.Decimal, error) {
	inputScale := max(base.Scale(), exponent.Scale())
	if n, ok := exponent.Int64(); ok && !exceeds(n, math.MaxInt32) && exponent.Cmp(types.DecimalFromInt(n)) == 0 {
		return integerPower(base, int32(n), inputScale)
	}
	if base.IsZero() {
		return types.NewDecimal(0, significantDigits), nil
	}
	if base.Cmp(one) == 0 {
		return one.Round(resultScale(0, inputScale)), nil
	}
	weight := lnWeight(base)
	roughScale := max(estimateDigits-weight, 0)
	roughLn := fromBigFloat(lnTo(base, roughScale), roughScale)
	rough := types.DecimalFromBig(new(big.Int).Mul(roughLn.BigCoefficient(), exponent.BigCoefficient()), roughScale+exponent.Scale())
	return exponential(roughly(rough.Round(roughScale)), inputScale, func(decimals int32) *big.Float {
		x := lnTo(base, decimals+max(-weight, 0))
		return x.Mul(x, toBigFloat(exponent, x.Prec()))
	})
}

func integerPower(base types.Decimal, n, inputScale int32) (types.Decimal, error) {
	weight := 0.0
	if !base.IsZero() {
		weight = float64(n) * roughLog10(base)
	}
	switch {
	case weight > types.MaxNumericWeight:
		return base, types.ErrNumericOverflow()
	case weight+1 < -maxResultScale:
		return types.NewDecimal(0, maxResultScale), nil
	}
	scale := resultScale(int32(weight), inputScale)
	bits := bitsFor(int32(weight) + scale)
	// Such a power can end in an exact half, which binary misses by a hair. Rounding twice restores it.
	power := fromBigFloat(precise.BigPow(toBigFloat(base, bits+32), n, bits), scale+guardDigits/2)
	return power.Round(scale).Checked()
}
