package exact

import (
	"math"
	"math/bits"
)

// Floats are summed in registers for as long as their exponents stay inside one window of 64,
// which starts on a digit boundary. A float outside it flushes the registers and moves the window.
const (
	fractionBits = 52
	implicitBit  = 1 << fractionBits
	// exponentBias turns a stored exponent into the weight of the mantissa's lowest bit.
	exponentBias = 1075
	maxExponent  = 2047
	windowWidth  = 64
	// blockRows terms of 53+63 bits fit a signed 128-bit total.
	blockRows = 1024
)

// windowAround returns the lowest stored exponent of a window that holds x with room on both
// sides. There is none for zero, NaN, the infinities and the far ends of the range.
func windowAround(x float64) (low uint64, ok bool) {
	stored := int(math.Float64bits(x) << 1 >> (fractionBits + 1))
	start := (stored-exponentBias-digitBits/2)&^(digitBits-1) + exponentBias
	return uint64(start), start > 0 && start+windowWidth <= maxExponent
}

// split returns a finite x as sign * mantissa * 2^exp. The mantissa of any other is zero.
func split(x float64) (mantissa uint64, exp int, sign Sign) {
	b := math.Float64bits(x)
	mantissa, sign = b&(implicitBit-1), Sign(int64(b)>>63|1)
	switch stored := int(b << 1 >> (fractionBits + 1)); stored {
	case 0:
		return mantissa, 1 - exponentBias, sign
	case maxExponent:
		return 0, 0, sign
	default:
		return mantissa | implicitBit, stored - exponentBias, sign
	}
}

// AddFloats adds each of xs.
func (s *Sum) AddFloats(xs []float64, sign Sign) {
	for len(xs) > 0 {
		low, ok := windowAround(xs[0])
		if !ok {
			s.AddFloat(xs[0], sign)
			xs = xs[1:]
			continue
		}
		hi, lo, taken := sumWindow(xs[:min(len(xs), blockRows)], low)
		s.addSigned((int(low)-exponentBias)>>5, sign, int64(hi), lo)
		xs = xs[taken:]
	}
}

func sumWindow(xs []float64, low uint64) (hi, lo uint64, taken int) {
	for i, x := range xs {
		b := math.Float64bits(x)
		shift := b<<1>>(fractionBits+1) - low
		if shift >= windowWidth {
			if b == 0 {
				continue
			}
			return hi, lo, i
		}
		negative := int64(b) >> 63
		mantissa := (int64(b&(implicitBit-1)|implicitBit) ^ negative) - negative
		var carry uint64
		lo, carry = bits.Add64(lo, uint64(mantissa)<<shift, 0)
		hi, _ = bits.Add64(hi, uint64(mantissa>>1>>(^shift%64)), carry)
	}
	return hi, lo, len(xs)
}

// AddFloat adds one term.
func (s *Sum) AddFloat(x float64, sign Sign) {
	switch {
	case math.IsNaN(x):
		s.setAside().specials[notANumber] += int64(sign)
	case math.IsInf(x, 1):
		s.setAside().specials[positiveInfinity] += int64(sign)
	case math.IsInf(x, -1):
		s.setAside().specials[negativeInfinity] += int64(sign)
	case x != 0:
		mantissa, exp, own := split(x)
		s.addProduct(mantissa, 1, exp, sign*own)
	case math.Signbit(x):
		s.setAside().specials[negativeZero] += int64(sign)
	}
}

// AddFloatSquares adds the square of each of xs that is finite.
func (s *Sum) AddFloatSquares(xs []float64, sign Sign) {
	for len(xs) > 0 {
		low, ok := windowAround(xs[0])
		if !ok {
			s.AddFloatProduct(xs[0], xs[0], 0, sign)
			xs = xs[1:]
			continue
		}
		w0, w1, w2, w3, taken := squareWindow(xs[:min(len(xs), blockRows)], low)
		s.addWords((int(low)-exponentBias)>>4, sign, w0, w1, w2, w3)
		xs = xs[taken:]
	}
}

func squareWindow(xs []float64, low uint64) (w0, w1, w2, w3 uint64, taken int) {
	for i, x := range xs {
		b := math.Float64bits(x)
		shift := b<<1>>(fractionBits+1) - low
		if shift >= windowWidth {
			if b == 0 {
				continue
			}
			return w0, w1, w2, w3, i
		}
		mantissa := b&(implicitBit-1) | implicitBit
		hi, lo := mantissa>>1>>(^shift%64), mantissa<<shift
		var carry uint64
		p1, p0 := bits.Mul64(lo, lo)
		p3, p2 := bits.Mul64(hi, hi)
		w0, carry = bits.Add64(w0, p0, 0)
		w1, carry = bits.Add64(w1, p1, carry)
		w2, carry = bits.Add64(w2, p2, carry)
		w3, _ = bits.Add64(w3, p3, carry)
		p2, p1 = bits.Mul64(2*hi, lo)
		w1, carry = bits.Add64(w1, p1, 0)
		w2, carry = bits.Add64(w2, p2, carry)
		w3, _ = bits.Add64(w3, 0, carry)
	}
	return w0, w1, w2, w3, len(xs)
}

// AddFloatProduct adds x * y * 2^exp, if x and y are finite.
func (s *Sum) AddFloatProduct(x, y float64, exp int, sign Sign) {
	a, aExp, aSign := split(x)
	b, bExp, bSign := split(y)
	s.addProduct(a, b, aExp+bExp+exp, sign*aSign*bSign)
}

// AddInts adds each of xs.
func (s *Sum) AddInts(xs []int64, sign Sign) {
	var hi, lo, carry uint64
	for _, x := range xs {
		lo, carry = bits.Add64(lo, uint64(x), 0)
		hi, _ = bits.Add64(hi, uint64(x>>63), carry)
	}
	s.addSigned(0, sign, int64(hi), lo)
}

// AddIntProducts adds xs[i] * ys[i] for each i.
func (s *Sum) AddIntProducts(xs, ys []int64, sign Sign) {
	var w0, w1, w2, carry uint64
	for i, x := range xs {
		y := ys[i]
		hi, lo := bits.Mul64(uint64(x), uint64(y))
		hi -= uint64(x>>63&y + y>>63&x)
		w0, carry = bits.Add64(w0, lo, 0)
		w1, carry = bits.Add64(w1, hi, carry)
		w2, _ = bits.Add64(w2, uint64(int64(hi)>>63), carry)
	}
	s.addWords(0, sign, w0)
	s.addSigned(2, sign, int64(w2), w1)
}
