package exact

import (
	"math"
	"math/bits"
)

// Real is a quotient on its way to a float: enough bits to round correctly,
// and an exponent that cannot overflow.
type Real struct {
	// mantissa is zero or has its top bit set. Its lowest bit is set if any lower one would be.
	mantissa uint64
	exp      int
	negative bool
}

// divide returns the 192-bit number w2:w1:w0 over a divisor. w2 is not zero,
// and inexact says that a fraction follows w0.
func divide(w2, w1, w0 uint64, inexact bool, divisor uint64) Real {
	up, divisorUp := uint(bits.LeadingZeros64(w2)), bits.LeadingZeros64(divisor)
	hi, lo := w2<<up|w1>>(64-up), w1<<up|w0>>(64-up)
	// Halving the dividend keeps the quotient to 63 or 64 bits. A power of two, as a plain sum's 1 is, needs no division.
	quotient, remainder := hi, lo>>1
	if divisor&(divisor-1) != 0 {
		quotient, remainder = bits.Div64(hi>>1, hi<<63|lo>>1, divisor<<divisorUp)
	}
	short := bits.LeadingZeros64(quotient)
	quotient <<= short
	if inexact || remainder|lo&1|w0<<up != 0 {
		quotient |= 1
	}
	return Real{mantissa: quotient, exp: 65 - int(up) + divisorUp - short}
}

func (r Real) scaled(exp int, sign Sign) Real {
	return Real{mantissa: r.mantissa, exp: r.exp + exp, negative: sign == Minus}
}

// round returns the nearest whole * 2^exp, ties to even, that has
// at most precision bits and an exp of at least minExp.
func (r Real) round(precision, minExp int) (whole float64, exp int) {
	exp = max(r.exp+64-precision, minExp)
	drop := uint(exp - r.exp)
	if drop > 64 {
		return 0, 0
	}
	const half = 1 << 63
	kept, rest := r.mantissa>>drop, r.mantissa<<(64-drop)
	_, up := bits.Add64(rest, half-1, kept&1)
	whole = float64(int64(kept + up))
	if r.negative {
		whole = -whole
	}
	return whole, exp
}

// Float64 returns the nearest float64, or an infinity past the greatest.
func (r Real) Float64() float64 { return ldexp(r.round(53, -1074)) }

// Float32 returns the nearest float32, or an infinity past the greatest.
func (r Real) Float32() float32 { return float32(ldexp(r.round(24, -149))) }

// Sqrt returns the square root of r rounded to 53 bits, even where r is out of float64's range.
func (r Real) Sqrt() float64 {
	whole, exp := r.round(53, math.MinInt32)
	return ldexp(math.Sqrt(whole*float64(1+exp&1)), exp>>1)
}

// ldexp is math.Ldexp, in one multiplication where 2^exp is a normal float.
func ldexp(x float64, exp int) float64 {
	if stored := exp + exponentBias - fractionBits; stored > 0 && stored < maxExponent {
		return x * math.Float64frombits(uint64(stored)<<fractionBits)
	}
	return math.Ldexp(x, exp)
}
