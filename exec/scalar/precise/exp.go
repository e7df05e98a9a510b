package precise

import "math"

var (
	ln2    = wide{math.Ln2, 2.3190468138462996e-17}
	log10E = wide{math.Log10E, 1.098319650216765e-17}

	expSeries   = newSeries(17, factorial)
	atanhSeries = newSeries(14, func(n int) float64 { return float64(2*n + 1) })
)

// maxExponent is past the x at which e^x overflows and e^-x vanishes.
const maxExponent = 750

// exp returns e^x as a fraction near 1 and a power of two.
func exp(x wide) (wide, int) {
	twos := math.Round(x.hi * math.Log2E)
	return expSeries.at(x.add(ln2.mul(widen(-twos)))), int(twos)
}

// log takes a finite, positive x.
func log(x float64) wide {
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, twos = 2*fraction, twos-1
	}
	s := widen(2 * (fraction - 1)).div(sum(fraction, 1))
	square := s.mul(s)
	return atanhSeries.at(wide{square.hi / 4, square.lo / 4}).mul(s).add(ln2.mul(widen(float64(twos))))
}

// Exp returns e^x.
func Exp(x float64) float64 {
	if !(math.Abs(x) < maxExponent) {
		return math.Exp(x)
	}
	fraction, twos := exp(widen(x))
	return math.Ldexp(fraction.hi, twos)
}

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if x <= 0 || !finite(x) {
		return math.Log(x)
	}
	return log(x).hi
}

// Log10 returns the decimal logarithm of x.
func Log10(x float64) float64 {
	if x <= 0 || !finite(x) {
		return math.Log(x)
	}
	return log(x).mul(log10E).hi
}

// Pow returns x^y, with the special cases of math.Pow.
func Pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case x == 0 || !finite(x) || !finite(y) || x < 0 && y != math.Floor(y):
		return math.Pow(x, y)
	}
	sign, logarithm := 1.0, log(math.Abs(x))
	if x < 0 && math.Mod(y, 2) != 0 {
		sign = -1
	}
	if rough := logarithm.hi * y; math.Abs(rough) > maxExponent {
		return sign * math.Exp(rough)
	}
	fraction, twos := exp(logarithm.mul(widen(y)))
	return sign * math.Ldexp(fraction.hi, twos)
}

// halfExpSum returns (e^x + sign × e^-x) / 2 for 0 <= x < maxExponent.
func halfExpSum(x, sign float64) float64 {
	fraction, twos := exp(widen(x))
	inverse := widen(math.Ldexp(sign, -2*twos)).div(fraction)
	return math.Ldexp(fraction.add(inverse).hi, twos-1)
}

// Sinh returns the hyperbolic sine of x.
func Sinh(x float64) float64 {
	if size := math.Abs(x); size > 0.5 && size < maxExponent {
		return math.Copysign(halfExpSum(size, -1), x)
	}
	return math.Sinh(x)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float64) float64 {
	if size := math.Abs(x); size < maxExponent {
		return halfExpSum(size, 1)
	}
	return math.Cosh(x)
}
