package types

import (
	"encoding/binary"
	"time"
)

// A numeric's binary form is 16-bit words: the count of base-10000 digits,
// the weight of the first, one of these signs, the display scale, and the digits.
const (
	signPositive         = 0x0000
	signNegative         = 0x4000
	signNaN              = 0xC000
	signInfinity         = 0xD000
	signNegativeInfinity = 0xF000

	numericHeaderSize = 8
	// infinityScale means nothing, but is what PostgreSQL sends.
	infinityScale = 32
)

func receiveNumeric(dst *Vector, src []byte, _ *time.Location) error {
	d, err := decodeBinaryNumeric(src)
	if err != nil {
		return err
	}
	return dst.AppendChecked(d.Append(dst.Data))
}

func errBinaryNumeric(part string) error {
	return Errorf(InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
}

func decodeBinaryNumeric(src []byte) (Decimal, error) {
	if len(src) < numericHeaderSize {
		return Decimal{}, errBinaryLength(len(src), numericHeaderSize)
	}
	word := func(i int) int { return int(binary.BigEndian.Uint16(src[2*i:])) }
	groups, weight, sign, scale := word(0), int(int16(word(1))), word(2), word(3)
	switch size := numericHeaderSize + 2*groups; {
	case len(src) != size:
		return Decimal{}, errBinaryLength(len(src), size)
	case scale > MaxNumericScale:
		return Decimal{}, errBinaryNumeric("scale")
	case sign == signNaN:
		return DecimalNaN(), nil
	case sign == signInfinity:
		return DecimalInf(1), nil
	case sign == signNegativeInfinity:
		return DecimalInf(-1), nil
	case sign != signPositive && sign != signNegative:
		return Decimal{}, errBinaryNumeric("sign")
	}
	var buffer [40]byte
	digits := buffer[:0]
	for i := range groups {
		group := word(numericHeaderSize/2 + i)
		if group > 9999 {
			return Decimal{}, errBinaryNumeric("digit")
		}
		digits = append(digits, byte('0'+group/1000), byte('0'+group/100%10), byte('0'+group/10%10), byte('0'+group%10))
	}
	// Digits that the display scale hides are dropped.
	given := (groups - 1 - weight) * groupDigits
	digits = digits[:max(len(digits)-max(given-scale, 0), 0)]
	d, err := decimalFromDigits(digits, 10, int64(min(given, scale)))
	if sign == signNegative {
		d = d.Neg()
	}
	return d.Trunc(int32(scale)), err
}

func sendNumeric(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	d := DecodeDecimal(v.Bytes(row))
	start := len(dst)
	dst = append(dst, make([]byte, numericHeaderSize)...)
	weight, sign, scale := 0, signPositive, int(d.scale)
	switch {
	case d.IsNaN():
		sign = signNaN
	case d.IsInf():
		if sign, scale = signInfinity, infinityScale; d.Sign() < 0 {
			sign = signNegativeInfinity
		}
	case !d.IsZero():
		if dst, weight = appendGroups(dst, d); d.Sign() < 0 {
			sign = signNegative
		}
	}
	for i, word := range [...]int{(len(dst) - start - numericHeaderSize) / 2, weight, sign, scale} {
		binary.BigEndian.PutUint16(dst[start+2*i:], uint16(word))
	}
	return dst
}

// appendGroups adds the base-10000 digits of d, which is not 0, without trailing zeros.
func appendGroups(dst []byte, d Decimal) (_ []byte, weight int) {
	var buffer [20]byte
	digits := d.appendDigits(buffer[:0])
	first := len(digits) - 1 - int(d.scale) // the power of ten of the first digit
	group, end := uint64(0), len(dst)
	for i, digit := range digits {
		place := (first - i) & (groupDigits - 1)
		group += uint64(digit-'0') * powersOfTen[place]
		if place == 0 || i == len(digits)-1 {
			if dst = binary.BigEndian.AppendUint16(dst, uint16(group)); group != 0 {
				end = len(dst)
			}
			group = 0
		}
	}
	return dst[:end], first >> 2
}
