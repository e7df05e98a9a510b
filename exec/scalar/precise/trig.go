package precise

import (
	"math"
	"math/big"
	"sync"
)

var (
	// halfPi is π/2 in three parts, so that an angle close to a multiple of it keeps its digits.
	halfPi           = [...]float64{math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33}
	radiansPerDegree = wide{halfPi[0], halfPi[1]}.div(widen(90))

	// Both are series in -x².
	sinSeries = newSeries(11, func(n int) float64 { return factorial(2*n + 1) })
	cosSeries = newSeries(11, func(n int) float64 { return factorial(2 * n) })
)

// Unit is a unit of angle.
type Unit bool

// The units of angle.
const (
	Radians Unit = false
	Degrees Unit = true
)

// Sin returns the sine of a finite angle.
func (u Unit) Sin(x float64) float64 {
	sin, _ := u.sinCos(x)
	return sin.hi
}

// Cos returns the cosine of a finite angle.
func (u Unit) Cos(x float64) float64 {
	_, cos := u.sinCos(x)
	return cos.hi
}

// Tan returns the tangent of a finite angle.
func (u Unit) Tan(x float64) float64 {
	sin, cos := u.sinCos(x)
	return sin.div(cos).hi
}

// Asin returns the arcsine of x in [-1, 1].
func (u Unit) Asin(x float64) float64 { return u.angle(widen(x), otherSide(x)) }

// Acos returns the arccosine of x in [-1, 1].
func (u Unit) Acos(x float64) float64 { return u.angle(otherSide(x), widen(x)) }

// Atan returns the arctangent of x.
func (u Unit) Atan(x float64) float64 { return u.Atan2(x, 1) }

// Atan2 returns the angle of the point (x, y).
func (u Unit) Atan2(y, x float64) float64 { return u.angle(widen(y), widen(x)) }

// otherSide returns √(1 - x²).
func otherSide(x float64) wide { return sum(1, -x).mul(sum(1, x)).sqrt() }

// angle corrects package math's answer with one step of Newton's method.
func (u Unit) angle(y, x wide) float64 {
	angle := widen(math.Atan2(y.hi, x.hi))
	if angle.hi == 0 {
		return angle.hi
	}
	if size := max(math.Abs(x.hi), math.Abs(y.hi)); size > 1e-200 && size < 1e200 {
		sin, cos := Radians.sinCos(angle.hi)
		angle = sum(angle.hi, y.mul(cos).add(x.mul(sin).neg()).hi/x.mul(cos).add(y.mul(sin)).hi)
	}
	if u == Degrees {
		angle = angle.div(radiansPerDegree)
	}
	return angle.hi
}

func (u Unit) sinCos(x float64) (sin, cos wide) {
	const maxReducible = 1 << 45
	var quarters float64
	var rest wide
	switch {
	case x == 0:
		return widen(x), widen(1)
	case u == Degrees:
		x = math.Mod(x, 360)
		quarters = math.Round(x / 90)
		rest = widen(x - 90*quarters).mul(radiansPerDegree)
	case math.Abs(x) < maxReducible:
		quarters, rest = math.Round(x*(2/math.Pi)), widen(x)
		for _, part := range halfPi {
			rest = rest.add(product(-quarters, part))
		}
	default:
		quarters, rest = reduceHuge(x)
	}
	square := rest.mul(rest).neg()
	sin, cos = sinSeries.at(square).mul(rest), cosSeries.at(square)
	for range int64(quarters) & 3 {
		sin, cos = cos, wide{0 - sin.hi, -sin.lo} // subtracting keeps an exact zero positive
	}
	return sin, cos
}

// hugeBits leaves a wide's worth of fraction when the greatest float is divided by π/2.
const hugeBits = 1280

// bigHalfPi sums π/2 = 1 + 1/3 + (1·2)/(3·5) + ..., which gains a bit with each term.
var bigHalfPi = sync.OnceValue(func() *big.Float {
	total, term := Float(hugeBits).SetInt64(1), Float(hugeBits).SetInt64(1)
	for n := 1.0; n < hugeBits; n++ {
		total.Add(total, term.Quo(term.Mul(term, big.NewFloat(n)), big.NewFloat(2*n+1)))
	}
	return total
})

// reduceHuge returns x as quarter turns, modulo 4, and a rest of at most half of one.
func reduceHuge(x float64) (quarters float64, rest wide) {
	turns := Float(hugeBits).Quo(big.NewFloat(x), bigHalfPi())
	whole, _ := Float(hugeBits).Add(turns, big.NewFloat(math.Copysign(0.5, x))).Int(nil)
	turns.Mul(turns.Sub(turns, new(big.Float).SetInt(whole)), bigHalfPi())
	rest.hi, _ = turns.Float64()
	rest.lo, _ = turns.Sub(turns, big.NewFloat(rest.hi)).Float64()
	return float64(whole.Bit(1)<<1 | whole.Bit(0)), rest
}
