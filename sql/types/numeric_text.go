package types

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"strconv"
	"time"
)

// ParseDecimal reads a numeric as PostgreSQL does: with an exponent, underscores
// between digits, a 0x, 0o or 0b prefix, or as NaN or an infinity.
func ParseDecimal(src []byte) (Decimal, error) {
	if digits, scale, negative, ok := scanShortDecimal(src); ok {
		if negative {
			digits = -digits
		}
		return Decimal{small: digits, scale: int32(scale)}, nil
	}
	text := trimSpace(src)
	if equalFold(text, "nan") {
		return DecimalNaN(), nil
	}
	text, negative := cutSign(text)
	d, err := parseUnsignedDecimal(text)
	if errors.Is(err, strconv.ErrSyntax) {
		return d, errSyntax("numeric", src)
	}
	if negative {
		d = d.Neg()
	}
	return d, err
}

// scanShortDecimal reads the common form, [-]digits[.digits] with at most 18 digits.
func scanShortDecimal(src []byte) (digits int64, scale int, negative, ok bool) {
	if negative = len(src) > 1 && src[0] == '-'; negative {
		src = src[1:]
	}
	if len(src) == 0 || len(src) > 18 {
		return 0, 0, false, false
	}
	for i, c := range src {
		switch {
		case isDigit(c):
			digits = digits*10 + int64(c-'0')
		case c == '.' && scale == 0 && i+1 < len(src):
			scale = len(src) - 1 - i
		default:
			return 0, 0, false, false
		}
	}
	return digits, scale, negative, true
}

func parseUnsignedDecimal(text []byte) (Decimal, error) {
	if equalFold(text, "infinity") || equalFold(text, "inf") {
		return DecimalInf(1), nil
	}
	if base, body := cutBase(text); base != 10 {
		digits, rest := cutDigits(nil, body, base)
		if len(digits) == 0 || len(rest) != 0 {
			return Decimal{}, strconv.ErrSyntax
		}
		return decimalFromDigits(digits, base, 0)
	}
	var buffer [40]byte
	digits, rest := cutDigits(buffer[:0], text, 10)
	whole := len(digits)
	if len(rest) > 0 && rest[0] == '.' {
		digits, rest = cutDigits(digits, rest[1:], 10)
	}
	scale := int64(len(digits) - whole)
	if len(digits) > 0 && len(rest) > 1 && rest[0]|0x20 == 'e' && isDigit(rest[len(rest)-1]) {
		unsigned, negative := cutSign(rest[1:])
		var exponentDigits []byte
		exponentDigits, rest = cutDigits(digits[len(digits):], unsigned, 10)
		exponent, err := strconv.ParseInt(string(exponentDigits), 10, 31)
		if errors.Is(err, strconv.ErrRange) {
			return Decimal{}, ErrNumericOverflow()
		}
		if negative {
			exponent = -exponent
		}
		scale -= exponent
	}
	if len(digits) == 0 || len(rest) != 0 {
		return Decimal{}, strconv.ErrSyntax
	}
	return decimalFromDigits(digits, 10, scale)
}

// decimalFromDigits checks the size before it converts, since converting takes quadratic time.
func decimalFromDigits(digits []byte, base int, scale int64) (Decimal, error) {
	digits = bytes.TrimLeft(digits, "0")
	switch {
	case scale > MaxNumericScale:
		return Decimal{}, ErrNumericOverflow()
	case len(digits) == 0:
		return Decimal{scale: int32(max(scale, 0))}, nil
	case float64(len(digits)-1)*math.Log10(float64(base))-float64(scale) > MaxNumericWeight:
		return Decimal{}, ErrNumericOverflow()
	case base == 10 && len(digits) <= 18:
		coefficient, _, _, _ := scanShortDecimal(digits)
		return NewDecimal(coefficient, int32(scale)).Checked()
	}
	coefficient, _ := new(big.Int).SetString(string(digits), base)
	return DecimalFromBig(coefficient, int32(scale)).Checked()
}

// appendDigits adds the coefficient's digits, without a sign.
func (d Decimal) appendDigits(dst []byte) []byte {
	if d.large != nil {
		return append(dst, bytes.TrimPrefix(d.large.Append(nil, 10), []byte("-"))...)
	}
	return strconv.AppendUint(dst, absolute(d.small), 10)
}

// AppendString adds d as PostgreSQL prints it.
func (d Decimal) AppendString(dst []byte) []byte {
	if d.Sign() < 0 {
		dst = append(dst, '-')
	}
	switch {
	case d.IsNaN():
		return append(dst, "NaN"...)
	case d.IsInf():
		return append(dst, "Infinity"...)
	case d.scale == 0:
		return d.appendDigits(dst)
	}
	var buffer [20]byte
	digits := d.appendDigits(buffer[:0])
	whole := len(digits) - int(d.scale)
	if whole > 0 {
		dst = append(append(dst, digits[:whole]...), '.')
		return append(dst, digits[whole:]...)
	}
	dst = append(dst, "0."...)
	for range -whole {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

func (d Decimal) String() string { return string(d.AppendString(nil)) }

// DecimalFromFloat converts as PostgreSQL's cast does: to 15 significant digits if bitSize is 64, or 6 if it is 32.
func DecimalFromFloat(x float64, bitSize int) Decimal {
	digits := 15
	if bitSize == 32 {
		digits = 6
	} else if d, ok := shortDecimal(x); ok {
		return d
	}
	var buffer [32]byte
	d, _ := ParseDecimal(strconv.AppendFloat(buffer[:0], x, 'g', digits, 64)) // every float is in range
	return d
}

// shortDecimal finds the decimal of at most 15 digits, six of them after the point, that reads as x. It is then x's first 15.
func shortDecimal(x float64) (Decimal, bool) {
	millionths := math.RoundToEven(x * 1e6)
	if math.Abs(millionths) >= 1e15 || millionths/1e6 != x {
		return Decimal{}, false
	}
	d := Decimal{small: int64(millionths), scale: 6}
	for d.scale > 0 && d.small%10 == 0 {
		d.small, d.scale = d.small/10, d.scale-1
	}
	return d, true
}

// Float returns the nearest float of 32 or 64 bits, and fails if d overflows or underflows it.
func (d Decimal) Float(bitSize int) (float64, error) {
	if coefficient, ok := d.Coefficient(); ok && bitSize == 64 {
		if x, exact := scaleExactly(coefficient, int(d.scale)); exact {
			return x, nil
		}
	}
	var buffer [32]byte
	return parseFloat(d.AppendString(buffer[:0]), bitSize)
}

// Float64 is Float(64).
func (d Decimal) Float64() (float64, error) { return d.Float(64) }

func parseNumeric(dst *Vector, src []byte, _ *time.Location) error {
	d, err := ParseDecimal(src)
	if err != nil {
		return err
	}
	return dst.AppendChecked(d.Append(dst.Data))
}

func formatNumeric(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return DecodeDecimal(v.Bytes(row)).AppendString(dst)
}
