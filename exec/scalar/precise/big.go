package precise

import (
	"math"
	"math/big"
)

// guardBits absorb the rounding of the intermediate steps.
const guardBits = 32

// Float returns a zero that holds the given number of bits.
func Float(bits uint) *big.Float { return new(big.Float).SetPrec(bits) }

// BigExp returns e^x with a relative error of about 2^-bits.
func BigExp(x *big.Float, bits uint) *big.Float {
	// Halving x shortens the series, and each halving costs one squaring and one bit.
	halvings := max(0, x.MantExp(nil)+int(math.Sqrt(float64(bits))))
	bits += uint(halvings) + guardBits
	small := Float(bits).SetMantExp(x, -halvings)
	total, term, n := Float(bits).SetInt64(1), Float(bits).SetInt64(1), Float(64)
	for i := int64(1); term.Sign() != 0 && term.MantExp(nil) > -int(bits); i++ {
		total.Add(total, term.Quo(term.Mul(term, small), n.SetInt64(i)))
	}
	for range halvings {
		total.Mul(total, total)
	}
	return total
}

// BigLog returns the natural logarithm of a positive x with an absolute error of about 2^-bits.
func BigLog(x *big.Float, bits uint) *big.Float {
	mantissa := new(big.Float)
	twos := x.MantExp(mantissa)
	fraction, _ := mantissa.Float64()
	y := Float(bits + guardBits).SetFloat64(math.Log(fraction) + float64(twos)*math.Ln2)
	// Each step of Halley's method triples the correct bits.
	for correct := uint(32); correct < bits; {
		correct = min(3*correct, bits)
		power := BigExp(y, correct)
		step := Float(correct+guardBits).Sub(x, power)
		step.Quo(step, power.Add(power, x))
		y.Add(y, step.SetMantExp(step, 1))
	}
	return y
}

// BigPow returns x^n with a relative error of about 2^-bits. x must hold 32 bits more than that.
func BigPow(x *big.Float, n int32, bits uint) *big.Float {
	bits += 2 * guardBits
	result, square := Float(bits).SetInt64(1), Float(bits).Set(x)
	for rest := n; rest != 0; rest /= 2 {
		if rest%2 != 0 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	if n < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	return result
}
