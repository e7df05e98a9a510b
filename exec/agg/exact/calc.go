package exact

import (
	"math/big"
	"math/bits"
	"slices"
)

const digitsPerWord = bits.UintSize / digitBits

// Number is the value Int * 2^Exp * 10^-Scale. Scale is not negative.
type Number struct {
	Int        big.Int
	Exp, Scale int
}

// Sign returns -1, 0 or 1.
func (n *Number) Sign() int { return n.Int.Sign() }

// Calc evaluates formulas exactly. Its numbers are valid until Reset, which
// recycles them, so a formula evaluated again allocates nothing. The zero value is ready.
type Calc struct {
	numbers []*Number
	used    int
}

// Reset takes back every number.
func (c *Calc) Reset() { c.used = 0 }

// New returns a number whose Int the caller must set.
func (c *Calc) New(exp, scale int) *Number {
	if c.used == len(c.numbers) {
		c.numbers = append(c.numbers, new(Number))
	}
	n := c.numbers[c.used]
	c.used++
	n.Exp, n.Scale = exp, scale
	return n
}

// Int returns x.
func (c *Calc) Int(x int64) *Number {
	n := c.New(0, 0)
	n.Int.SetInt64(x)
	return n
}

// Float returns x, or zero if x is not finite.
func (c *Calc) Float(x float64) *Number {
	mantissa, exp, sign := split(x)
	n := c.Int(int64(mantissa) * int64(sign))
	n.Exp = exp
	return n
}

// Total returns the sum of the finite terms of s, at the greatest scale among them.
// Exp is zero if the terms were integers or decimals.
func (c *Calc) Total(s *Sum) *Number {
	digits, first, sign := s.carry()
	if len(digits) == 0 {
		first = 0
	}
	zeros := max(first, 0)
	n := c.New(digitBits*(first-zeros), 0)
	width := (zeros + len(digits) + digitsPerWord - 1) / digitsPerWord
	words := slices.Grow(n.Int.Bits()[:0], width)[:width]
	clear(words)
	for i, d := range digits {
		at := uint(zeros + i)
		words[at/digitsPerWord] |= big.Word(d*int64(sign)) << (at % digitsPerWord * digitBits)
	}
	n.Int.SetBits(words)
	if sign == Minus {
		n.Int.Neg(&n.Int)
	}
	if s.aside != nil {
		for i := range s.aside.decimals {
			if d := &s.aside.decimals[i]; d.terms != 0 {
				part := c.Total(&d.coefficients)
				part.Scale = d.scale
				n = c.Add(n, part)
			}
		}
	}
	return n
}

// Mul returns a * b.
func (c *Calc) Mul(a, b *Number) *Number {
	n := c.New(a.Exp+b.Exp, a.Scale+b.Scale)
	n.Int.Mul(&a.Int, &b.Int)
	return n
}

// Product multiplies several numbers.
func (c *Calc) Product(first *Number, others ...*Number) *Number {
	for _, factor := range others {
		first = c.Mul(first, factor)
	}
	return first
}

// Add returns a + b.
func (c *Calc) Add(a, b *Number) *Number {
	n := c.New(min(a.Exp, b.Exp), max(a.Scale, b.Scale))
	n.Int.Add(c.restate(a, n.Exp, n.Scale), c.restate(b, n.Exp, n.Scale))
	return n
}

// Sub returns a - b.
func (c *Calc) Sub(a, b *Number) *Number {
	n := c.New(min(a.Exp, b.Exp), max(a.Scale, b.Scale))
	n.Int.Sub(c.restate(a, n.Exp, n.Scale), c.restate(b, n.Exp, n.Scale))
	return n
}

// restate returns the Int that n has at an exp no greater and a scale no less than its own.
func (c *Calc) restate(n *Number, exp, scale int) *big.Int {
	x := &n.Int
	if n.Exp != exp {
		x = c.New(0, 0).Int.Lsh(x, uint(n.Exp-exp))
	}
	if n.Scale != scale {
		x = c.New(0, 0).Int.Mul(x, &c.powerOfTen(scale-n.Scale).Int)
	}
	return x
}

func (c *Calc) powerOfTen(exponent int) *Number {
	const int64Digits = 18
	if exponent > int64Digits {
		root := c.powerOfTen(exponent / 2)
		return c.Mul(c.Mul(root, root), c.powerOfTen(exponent%2))
	}
	power := int64(1)
	for range exponent {
		power *= 10
	}
	return c.Int(power)
}

// Ratio returns a / b, where b is not zero.
func (c *Calc) Ratio(a, b *Number) Real {
	if a.Sign() == 0 {
		return Real{}
	}
	scale := max(a.Scale, b.Scale)
	dividend, divisor := c.restate(a, a.Exp, scale), c.restate(b, b.Exp, scale)
	exp, sign := a.Exp-b.Exp, Sign(a.Sign()*b.Sign())
	if divisor.BitLen() <= 64 {
		return divideWords(dividend.Bits(), false, word64(divisor.Bits(), 0)).scaled(exp, sign)
	}
	up := max(divisor.BitLen()-dividend.BitLen()+65, 0)
	quotient, remainder := c.New(0, 0).Int.QuoRem(c.restate(a, a.Exp-up, scale), divisor, &c.New(0, 0).Int)
	return divideWords(quotient.Bits(), remainder.Sign() != 0, 1).scaled(exp-up, sign)
}

// divideWords is divide for a magnitude of any length.
func divideWords(words []big.Word, inexact bool, divisor uint64) Real {
	top := (len(words)*bits.UintSize - 1) / 64
	for i := range top - 2 {
		inexact = inexact || word64(words, i) != 0
	}
	return divide(word64(words, top), word64(words, top-1), word64(words, top-2), inexact, divisor).scaled(64*(top-2), Plus)
}

// word64 returns the i-th 64 bits of a magnitude, which are zero outside it.
func word64(words []big.Word, i int) (word uint64) {
	const parts = 64 / bits.UintSize
	for part := range parts {
		if at := i*parts + part; at >= 0 && at < len(words) {
			word |= uint64(words[at]) << (part * bits.UintSize)
		}
	}
	return word
}
