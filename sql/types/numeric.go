package types

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
)

// Decimal is a numeric value: coefficient × 10^-scale, NaN or an infinity. The scale is
// PostgreSQL's display scale, so it is never negative, and 1.0 equals 1.00 but prints differently.
//
// A Decimal is immutable and its zero value is 0. Nothing allocates while coefficients fit an int64.
type Decimal struct {
	small int64
	// large replaces small when the coefficient's magnitude does not fit an int64.
	large *big.Int
	scale int32
	form  decimalForm
}

// decimalForm is numbered in sort order. The numbers are stored on disk.
type decimalForm int8

const (
	negativeInfinity decimalForm = iota - 1
	finite
	positiveInfinity
	notANumber
)

// NewDecimal returns coefficient × 10^-scale. A negative scale appends zeros.
func NewDecimal(coefficient int64, scale int32) Decimal {
	if scale < 0 || coefficient == math.MinInt64 {
		return DecimalFromBig(big.NewInt(coefficient), scale)
	}
	return Decimal{small: coefficient, scale: scale}
}

// DecimalFromInt returns x with no fractional digits.
func DecimalFromInt(x int64) Decimal { return NewDecimal(x, 0) }

// DecimalFromBig is NewDecimal for any coefficient, which the caller must not change afterwards.
func DecimalFromBig(coefficient *big.Int, scale int32) Decimal {
	if scale < 0 {
		coefficient, scale = new(big.Int).Mul(coefficient, bigPowerOfTen(-scale)), 0
	}
	if coefficient.BitLen() < 64 {
		return Decimal{small: coefficient.Int64(), scale: scale}
	}
	return Decimal{large: coefficient, scale: scale}
}

// DecimalNaN returns NaN, which equals itself and sorts above everything else.
func DecimalNaN() Decimal { return Decimal{form: notANumber} }

// DecimalInf returns -Infinity if sign is negative, and otherwise Infinity.
func DecimalInf(sign int) Decimal {
	if sign < 0 {
		return Decimal{form: negativeInfinity}
	}
	return Decimal{form: positiveInfinity}
}

// A stored numeric starts with a uvarint: the scale shifted left by two, and one of these tags.
const (
	tagSmall    = iota // the coefficient follows as a varint
	tagPositive        // its magnitude follows, big-endian
	tagNegative        // likewise
	tagSpecial         // the form follows, in one byte
)

// Append adds the stored form of d to dst.
func (d Decimal) Append(dst []byte) []byte {
	header := uint64(d.scale) << 2
	switch {
	case d.form != finite:
		return append(dst, tagSpecial, byte(d.form))
	case d.large == nil:
		return binary.AppendVarint(binary.AppendUvarint(dst, header+tagSmall), d.small)
	case d.large.Sign() > 0:
		header += tagPositive
	default:
		header += tagNegative
	}
	return append(binary.AppendUvarint(dst, header), d.large.Bytes()...)
}

// DecodeDecimal reads the stored form. The empty value of a NULL row reads as 0.
func DecodeDecimal(stored []byte) Decimal {
	header, n := binary.Uvarint(stored)
	body, scale := stored[n:], int32(header>>2)
	switch header & 3 {
	case tagSmall:
		coefficient, _ := binary.Varint(body)
		return Decimal{small: coefficient, scale: scale}
	case tagSpecial:
		return Decimal{form: decimalForm(body[0])}
	}
	coefficient := new(big.Int).SetBytes(body)
	if header&3 == tagNegative {
		coefficient.Neg(coefficient)
	}
	return Decimal{large: coefficient, scale: scale}
}

// IsNaN reports whether d is NaN.
func (d Decimal) IsNaN() bool { return d.form == notANumber }

// IsInf reports whether d is either infinity.
func (d Decimal) IsInf() bool { return d.form == positiveInfinity || d.form == negativeInfinity }

// IsFinite reports whether d is neither NaN nor an infinity.
func (d Decimal) IsFinite() bool { return d.form == finite }

// IsZero reports whether d is 0, at any scale.
func (d Decimal) IsZero() bool { return d.form == finite && d.large == nil && d.small == 0 }

// Sign returns -1, 0 or 1. It is 0 for NaN.
func (d Decimal) Sign() int {
	switch {
	case d.IsInf():
		return int(d.form)
	case d.large != nil:
		return d.large.Sign()
	}
	return cmp.Compare(d.small, 0)
}

// Scale returns the number of digits printed after the point.
func (d Decimal) Scale() int32 { return d.scale }

// Coefficient returns d × 10^Scale, if d is finite and that fits.
func (d Decimal) Coefficient() (int64, bool) { return d.small, d.large == nil && d.form == finite }

// BigCoefficient returns d × 10^Scale for a finite d. The caller must not change it.
func (d Decimal) BigCoefficient() *big.Int {
	if d.large != nil {
		return d.large
	}
	return big.NewInt(d.small)
}

// Magnitude returns m such that 10^(m-1) <= |d| < 10^m, for a finite d other than 0.
func (d Decimal) Magnitude() int32 {
	if d.large == nil {
		return digitCount(absolute(d.small)) - d.scale
	}
	digits := int32(float64(d.large.BitLen()) * (math.Ln2 / math.Ln10))
	if d.large.CmpAbs(bigPowerOfTen(digits)) >= 0 {
		digits++
	}
	return digits - d.scale
}

// Cmp returns -1, 0 or 1 as d sorts before, with or after e.
func (d Decimal) Cmp(e Decimal) int {
	if d.form != finite || e.form != finite {
		return cmp.Compare(d.form, e.form)
	}
	scale := max(d.scale, e.scale)
	if x, y, ok := bothSmallAt(d, e, scale); ok {
		return cmp.Compare(x, y)
	}
	return d.bigAt(scale).Cmp(e.bigAt(scale))
}

// smallAt returns the coefficient at a scale no less than d's, if it fits.
func (d Decimal) smallAt(scale int32) (int64, bool) {
	shift := int(scale - d.scale)
	if d.large != nil || shift >= len(powersOfTen)-1 {
		return 0, d.IsZero()
	}
	return multiplySmall(d.small, int64(powersOfTen[shift]))
}

func bothSmallAt(d, e Decimal, scale int32) (x, y int64, ok bool) {
	x, xFits := d.smallAt(scale)
	y, yFits := e.smallAt(scale)
	return x, y, xFits && yFits
}

// bigAt returns the coefficient at a scale no less than d's. The caller must not change it.
func (d Decimal) bigAt(scale int32) *big.Int {
	if scale == d.scale {
		return d.BigCoefficient()
	}
	return new(big.Int).Mul(d.BigCoefficient(), bigPowerOfTen(scale-d.scale))
}

func multiplySmall(x, y int64) (int64, bool) {
	hi, lo := bits.Mul64(absolute(x), absolute(y))
	return x * y, hi == 0 && lo <= math.MaxInt64
}

func absolute(x int64) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

func bigPowerOfTen(n int32) *big.Int {
	if int(n) < len(powersOfTen) {
		return new(big.Int).SetUint64(powersOfTen[n])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// digitCount returns the decimal digits in x, which is 0 for 0.
func digitCount(x uint64) int32 {
	digits := int32(bits.Len64(x) * 1233 >> 12) // 1233/4096 is just under log10(2)
	if x >= powersOfTen[digits] {
		digits++
	}
	return digits
}

// SignedBig reads an integer in big-endian two's complement, as Avro and Parquet store the digits of a decimal.
func SignedBig(data []byte) *big.Int {
	n := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n
}
