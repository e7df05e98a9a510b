package scalar

import (
	"math"

	"github.com/lookbackdb/lookback/exec/scalar/precise"
	"github.com/lookbackdb/lookback/sql/types"
)

const radiansPerDegree = math.Pi / 180

func init() {
	for names, f := range map[string]func(float64) float64{
		"{ceil,ceiling}": math.Ceil, "floor": math.Floor, "round": math.RoundToEven, "trunc": math.Trunc,
		"sign": floatSign, "{||/,cbrt}": math.Cbrt, "erf": math.Erf, "erfc": math.Erfc,
		"sinh": precise.Sinh, "cosh": precise.Cosh, "tanh": math.Tanh, "asinh": math.Asinh,
	} {
		register(names+"(float8)", pure1(f))
	}
	register("round(float8, int4)", binary(roundFloat))
	register("pi()", nullary(func(*call) (float64, error) { return math.Pi, nil }))
	register("{|/,sqrt}(float8)", unary(func(_ *call, x float64) (float64, error) {
		if x < 0 {
			return 0, errNegativeRoot()
		}
		return math.Sqrt(x), nil
	}))
	register("exp(float8)", unary(func(_ *call, x float64) (float64, error) { return checkFloat(precise.Exp(x), !finite(x), !finite(x)) }))
	register("ln(float8)", logarithm(precise.Log))
	register("{log,log10}(float8)", logarithm(precise.Log10))
	register("{^,pow,power}(float8, float8)", binary(floatPower))
	register("degrees(float8)", unary(func(_ *call, x float64) (float64, error) { return checkFloat(x/radiansPerDegree, !finite(x), true) }))
	register("radians(float8)", unary(func(_ *call, x float64) (float64, error) { return checkFloat(x*radiansPerDegree, true, x == 0) }))
	register("acosh(float8)", within(1, math.Inf(1), math.Acosh))
	register("atanh(float8)", within(-1, 1, math.Atanh))
	registerTrigonometry("", precise.Radians)
	registerTrigonometry("d", precise.Degrees)
}

func registerTrigonometry(suffix string, unit precise.Unit) {
	const most = math.MaxFloat64
	tan, cot := unit.Tan, func(x float64) float64 { return 1 / unit.Tan(x) }
	if unit == precise.Degrees {
		// In degrees, PostgreSQL never gives -0, which adding zero removes.
		tan = func(x float64) float64 { return unit.Tan(x) + 0 }
		cot = func(x float64) float64 { return unit.Cos(x)/unit.Sin(x) + 0 }
	}
	register("sin"+suffix+"(float8)", within(-most, most, unit.Sin))
	register("cos"+suffix+"(float8)", within(-most, most, unit.Cos))
	register("tan"+suffix+"(float8)", within(-most, most, tan))
	register("cot"+suffix+"(float8)", within(-most, most, cot))
	register("asin"+suffix+"(float8)", within(-1, 1, unit.Asin))
	register("acos"+suffix+"(float8)", within(-1, 1, unit.Acos))
	register("atan"+suffix+"(float8)", pure1(unit.Atan))
	register("atan2"+suffix+"(float8, float8)", pure2(unit.Atan2))
}

// within lifts a function that is defined on [low, high].
func within(low, high float64, f func(float64) float64) factory {
	return unary(func(_ *call, x float64) (float64, error) {
		switch {
		case math.IsNaN(x):
			return x, nil
		case x < low || x > high:
			return 0, types.Errorf(types.NumericValueOutOfRange, "input is out of range")
		}
		return f(x), nil
	})
}

func floatSign(x float64) float64 { return float64(boolInt(x > 0) - boolInt(x < 0)) }

// roundFloat agrees with round(x::numeric, digits), the usual spelling in PostgreSQL, except
// that it keeps the digits past the 15th where they are asked for.
func roundFloat(_ *call, x float64, digits int64) (float64, error) {
	const castDigits, maxPlace = 15, 400
	if x == 0 || !finite(x) || digits > maxPlace {
		return x + 0, nil
	}
	// Away from a half, by more than the 15th digit can move it, floats give the same answer.
	if unit := math.Pow10(int(digits)); digits >= 0 && digits <= castDigits {
		scaled := float64(x * unit)
		if nearest := math.Round(scaled); 0.5-math.Abs(scaled-nearest) > math.Abs(scaled)*1e-14 {
			return nearest/unit + 0, nil // adding zero drops the sign of -0, which numeric lacks
		}
	}
	d := types.DecimalFromFloat(x, 64)
	if int64(d.Magnitude())+digits >= castDigits {
		var buffer [32]byte
		d, _ = types.ParseDecimal(types.AppendFloat(buffer[:0], x, 64)) // every float is in range
	}
	return d.Round(int32(max(digits, -maxPlace))).Float64()
}

func errNegativeRoot() error {
	return types.Errorf(types.InvalidArgumentForPower, "cannot take square root of a negative number")
}

func checkLogarithm(negative, zero bool) error {
	switch {
	case negative:
		return types.Errorf(types.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	case zero:
		return types.Errorf(types.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	}
	return nil
}

func logarithm(f func(float64) float64) factory {
	return unary(func(_ *call, x float64) (float64, error) { return f(x), checkLogarithm(x < 0, x == 0) })
}

func checkPower(zeroToNegative, negativeToFraction bool) error {
	switch {
	case zeroToNegative:
		return types.Errorf(types.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	case negativeToFraction:
		return types.Errorf(types.InvalidArgumentForPower, "a negative number raised to a non-integer power yields a complex result")
	}
	return nil
}

func floatPower(_ *call, x, y float64) (float64, error) {
	if err := checkPower(x == 0 && y < 0, x < 0 && y > math.Floor(y)); err != nil {
		return 0, err
	}
	extreme := !finite(x) || !finite(y)
	return checkFloat(precise.Pow(x, y), extreme, extreme || x == 0)
}
