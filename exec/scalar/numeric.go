package scalar

import (
	"math/big"

	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("+(numeric, numeric)", decimal2(types.Decimal.Add))
	register("-(numeric, numeric)", decimal2(types.Decimal.Sub))
	register("*(numeric, numeric)", decimal2(types.Decimal.Mul))
	register("/(numeric, numeric)", decimal2(types.Decimal.Div))
	register("{%,mod}(numeric, numeric)", decimal2(types.Decimal.Mod))
	register("div(numeric, numeric)", decimal2(types.Decimal.DivTrunc))
	register("gcd(numeric, numeric)", pure2(decimalGCD))
	register("lcm(numeric, numeric)", decimal2(decimalLCM))
	register("-(numeric)", pure1(types.Decimal.Neg))
	register("{@,abs}(numeric)", pure1(types.Decimal.Abs))
	register("{ceil,ceiling}(numeric)", decimal1(types.Decimal.Ceil))
	register("floor(numeric)", decimal1(types.Decimal.Floor))
	register("round(numeric)\nround(numeric, int4)", rescale(types.Decimal.Round))
	register("trunc(numeric)\ntrunc(numeric, int4)", rescale(types.Decimal.Trunc))
	register("trim_scale(numeric)", pure1(types.Decimal.TrimScale))
	register("scale(numeric)", unary(decimalScale))
	register("min_scale(numeric)", unary(func(c *call, d types.Decimal) (int64, error) { return decimalScale(c, d.TrimScale()) }))
	register("sign(numeric)", pure1(func(d types.Decimal) types.Decimal {
		if d.IsNaN() {
			return d
		}
		return types.DecimalFromInt(int64(d.Sign()))
	}))
	register("factorial(int8)", unary(factorial))
}

func decimal2(f func(a, b types.Decimal) (types.Decimal, error)) factory {
	return binary(func(_ *call, a, b types.Decimal) (types.Decimal, error) { return f(a, b) })
}

func decimalGCD(a, b types.Decimal) types.Decimal {
	if !a.IsFinite() || !b.IsFinite() {
		return types.DecimalNaN()
	}
	scale := max(a.Scale(), b.Scale())
	return types.DecimalFromBig(new(big.Int).GCD(nil, nil, a.Round(scale).BigCoefficient(), b.Round(scale).BigCoefficient()), scale)
}

func decimalLCM(a, b types.Decimal) (types.Decimal, error) {
	divisor := decimalGCD(a, b)
	if divisor.IsNaN() || divisor.IsZero() {
		return divisor, nil
	}
	factor, err := a.DivTrunc(divisor)
	if err != nil {
		return factor, err
	}
	multiple, err := factor.Mul(b)
	return multiple.Abs().Round(divisor.Scale()), err
}

func decimal1(f func(types.Decimal) (types.Decimal, error)) factory {
	return unary(func(_ *call, d types.Decimal) (types.Decimal, error) { return f(d) })
}

func rescale(f func(types.Decimal, int32) types.Decimal) factory {
	return unary(func(c *call, d types.Decimal) (types.Decimal, error) { return f(d, int32(c.intOr(1, 0))).Checked() })
}

func decimalScale(_ *call, d types.Decimal) (int64, error) {
	if !d.IsFinite() {
		return 0, errNull
	}
	return int64(d.Scale()), nil
}

func factorial(_ *call, n int64) (types.Decimal, error) {
	const largest = 32177 // the next factorial has more than MaxNumericWeight digits
	switch {
	case n < 0:
		return types.Decimal{}, types.Errorf(types.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > largest:
		return types.Decimal{}, types.ErrNumericOverflow()
	}
	return types.DecimalFromBig(new(big.Int).MulRange(1, n), 0), nil
}
