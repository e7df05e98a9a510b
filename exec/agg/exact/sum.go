// Package exact adds and multiplies floats, integers and decimals with no rounding,
// and rounds once at the end. Its results cannot depend on the order of their terms.
package exact

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// Sign says whether terms enter a sum or leave it.
type Sign int64

// The two directions.
const (
	Plus  Sign = 1
	Minus Sign = -1
)

const (
	digitBits = 32
	digitMask = 1<<digitBits - 1
	// maxLoad is how many terms a digit takes between carries; 2^31 would overflow it.
	maxLoad = 1 << 30
	// usualDigits holds the squares of ordinary data.
	usualDigits = 14
)

// Sum is an exact total. The zero value is empty.
//
// It is a fixed-point number of 32-bit digits, each kept in an int64, so that a term
// is added digit by digit and carries wait until the total is read. The digits cover
// only the magnitudes seen so far: about four for ordinary data, seventy for all of float64.
// Reading a Sum may change its digits but never its value.
type Sum struct {
	// digits[i] has the weight 2^(32*(base+i)).
	digits []int64
	base   int32
	// load counts the terms added since the last carry.
	load  int32
	aside *aside
}

// aside holds the terms that binary digits cannot.
type aside struct {
	specials [specialKinds]int64
	// decimals are in ascending order of scale.
	decimals []decimalSum
}

// The floats that are counted rather than added.
const (
	notANumber = iota
	positiveInfinity
	negativeInfinity
	negativeZero
	specialKinds
)

// decimalSum totals the coefficients of the terms that have one positive scale.
type decimalSum struct {
	scale        int
	terms        int64
	coefficients Sum
}

// Reset empties the sum. It keeps the digits in place, as the next terms are likely to
// need the same ones, unless an extreme term has made them slow to read.
func (s *Sum) Reset() {
	if len(s.digits) > usualDigits {
		s.digits = s.digits[:0]
	}
	clear(s.digits)
	s.load = 0
	if s.aside != nil {
		s.aside.specials = [specialKinds]int64{}
		for i := range s.aside.decimals {
			s.aside.decimals[i].terms = 0
			s.aside.decimals[i].coefficients.Reset()
		}
	}
}

// Size returns the bytes held outside the Sum itself.
func (s *Sum) Size() int {
	size := 8 * cap(s.digits)
	if s.aside != nil {
		size += int(unsafe.Sizeof(*s.aside))
		for i := range s.aside.decimals {
			size += int(unsafe.Sizeof(decimalSum{})) + s.aside.decimals[i].coefficients.Size()
		}
	}
	return size
}

// NonFinite returns the total if a NaN or an infinity decides it.
func (s *Sum) NonFinite() (total float64, ok bool) {
	if s.aside == nil {
		return 0, false
	}
	switch n := &s.aside.specials; {
	case n[notANumber] != 0, n[positiveInfinity] != 0 && n[negativeInfinity] != 0:
		return math.NaN(), true
	case n[positiveInfinity] != 0:
		return math.Inf(1), true
	case n[negativeInfinity] != 0:
		return math.Inf(-1), true
	}
	return 0, false
}

// NegativeZeros returns how many terms were -0. A float sum is -0 if all of them were.
func (s *Sum) NegativeZeros() int64 {
	if s.aside == nil {
		return 0
	}
	return s.aside.specials[negativeZero]
}

func (s *Sum) setAside() *aside {
	if s.aside == nil {
		s.aside = new(aside)
	}
	return s.aside
}

// atScale counts more terms of a scale and returns the sum that takes their coefficients.
func (s *Sum) atScale(scale int, terms int64) *Sum {
	if scale == 0 {
		return s
	}
	a := s.setAside()
	i := 0
	for i < len(a.decimals) && a.decimals[i].scale < scale {
		i++
	}
	if i == len(a.decimals) || a.decimals[i].scale != scale {
		a.decimals = slices.Insert(a.decimals, i, decimalSum{scale: scale})
	}
	a.decimals[i].terms += terms
	return &a.decimals[i].coefficients
}

// span returns the n digits from position first up. The caller adds less than 2^32 to each.
func (s *Sum) span(first, n int) []int64 {
	s.load++
	if at := first - int(s.base); at >= 0 && at+n <= len(s.digits) && s.load <= maxLoad {
		return s.digits[at:][:n]
	}
	return s.makeRoom(first, n)
}

func (s *Sum) makeRoom(first, n int) []int64 {
	if s.load > maxLoad {
		s.carry()
	}
	if len(s.digits) == 0 {
		s.base = int32(first)
	}
	below, held := max(int(s.base)-first, 0), len(s.digits)
	s.base -= int32(below)
	at := first - int(s.base)
	width := max(below+held, at+n)
	// That is four times what the fourth power of the longest numeric needs, so only a malformed
	// encoding can ask for more. A panic fails one statement, where running out of memory ends the server.
	const widest = 1 << 18
	if width > widest {
		panic("a sum is wider than any values can make it")
	}
	s.digits = slices.Grow(s.digits, width-held)[:width]
	copy(s.digits[below:], s.digits[:held])
	clear(s.digits[:below])
	clear(s.digits[below+held:])
	return s.digits[at:][:n]
}

// carry brings every digit below 2^32 and to the sign of the total. It returns the
// digits from the lowest to the highest that is not zero, and the position of the first.
func (s *Sum) carry() (digits []int64, first int, sign Sign) {
	digits, sign = s.digits, Plus
	var over int64
	for i, d := range digits {
		d += over
		digits[i], over = d&digitMask, d>>digitBits
	}
	if over < 0 {
		var borrow int64
		for i, d := range digits {
			d = borrow - d
			digits[i], borrow = -(d & digitMask), d>>digitBits
		}
		over, sign = over-borrow, Minus
	}
	if over != 0 {
		digits = append(digits, over)
		s.digits = digits
	}
	s.load = 1
	lo, hi := 0, len(digits)
	for hi > 0 && digits[hi-1] == 0 {
		hi--
	}
	for lo < hi && digits[lo] == 0 {
		lo++
	}
	return digits[lo:hi], int(s.base) + lo, sign
}

// addWords adds a magnitude, least significant word first, whose lowest digit is at first.
func (s *Sum) addWords(first int, sign Sign, words ...uint64) {
	digits := s.span(first, 2*len(words))
	for i, word := range words {
		digits[2*i] += int64(sign) * int64(word&digitMask)
		digits[2*i+1] += int64(sign) * int64(word>>digitBits)
	}
}

// addSigned adds a 128-bit two's complement number whose lowest digit is at first.
func (s *Sum) addSigned(first int, sign Sign, hi int64, lo uint64) {
	digits := s.span(first, 4)
	digits[3] += int64(sign) * (hi >> digitBits)
	digits[2] += int64(sign) * (hi & digitMask)
	digits[1] += int64(sign) * int64(lo>>digitBits)
	digits[0] += int64(sign) * int64(lo&digitMask)
}

// addProduct adds a * b * 2^exp, for mantissas of at most 53 bits.
func (s *Sum) addProduct(a, b uint64, exp int, sign Sign) {
	hi, lo := bits.Mul64(a, b)
	if hi|lo == 0 {
		return
	}
	digits, spare := s.span(exp>>5, 5), digitBits-uint(exp)%digitBits
	digits[4] += int64(sign) * int64(hi>>digitBits>>spare)
	digits[3] += int64(sign) * int64(hi>>spare&digitMask)
	digits[2] += int64(sign) * int64((hi<<digitBits|lo>>digitBits)>>spare&digitMask)
	digits[1] += int64(sign) * int64(lo>>spare&digitMask)
	digits[0] += int64(sign) * int64(lo<<digitBits>>spare&digitMask)
}

// AddNumber adds one term.
func (s *Sum) AddNumber(n *Number, sign Sign) {
	s = s.atScale(n.Scale, int64(sign))
	if n.Int.Sign() == 0 {
		return
	}
	sign *= Sign(n.Int.Sign())
	words := n.Int.Bits()
	digits := s.span(n.Exp>>5, len(words)*digitsPerWord+1)
	shift := uint(n.Exp) % digitBits
	var spill uint64
	for i := range len(digits) - 1 {
		spill |= uint64(words[i/digitsPerWord]) >> (i % digitsPerWord * digitBits) & digitMask << shift
		digits[i] += int64(sign) * int64(spill&digitMask)
		spill >>= digitBits
	}
	digits[len(digits)-1] += int64(sign) * int64(spill)
}

// AddDecimal adds one term, coefficient * 10^-scale.
func (s *Sum) AddDecimal(coefficient int64, scale int, sign Sign) {
	digits := s.atScale(scale, int64(sign)).span(0, 2)
	digits[1] += int64(sign) * (coefficient >> digitBits)
	digits[0] += int64(sign) * (coefficient & digitMask)
}

// Over returns the total divided by a positive count. Any NaN or infinity is left out.
func (s *Sum) Over(count int64, calc *Calc) Real {
	if s.aside != nil && len(s.aside.decimals) != 0 {
		calc.Reset()
		return calc.Ratio(calc.Total(s), calc.Int(count))
	}
	digits, first, sign := s.carry()
	if len(digits) == 0 {
		return Real{}
	}
	var top [6]uint64
	kept := min(len(digits), len(top))
	for i, d := range digits[len(digits)-kept:] {
		top[len(top)-kept+i] = uint64(d * int64(sign))
	}
	return divide(top[5]<<digitBits|top[4], top[3]<<digitBits|top[2], top[1]<<digitBits|top[0],
		len(digits) > kept, uint64(count)).scaled(digitBits*(first+len(digits)-len(top)), sign)
}

// Int64 returns a total of integers, if it fits.
func (s *Sum) Int64() (total int64, ok bool) {
	digits, first, sign := s.carry()
	if len(digits) != 0 && first+len(digits) > 2 {
		return 0, false
	}
	var magnitude uint64
	for i, d := range digits {
		magnitude |= uint64(d*int64(sign)) << (digitBits * (first + i))
	}
	total = int64(magnitude) * int64(sign)
	return total, (total < 0) == (sign == Minus)
}
