package types

import (
	"math"
	"math/big"
	"math/bits"
)

// ErrNumericOverflow is the error for more digits than a numeric may have.
func ErrNumericOverflow() error {
	return Errorf(NumericValueOutOfRange, "value overflows numeric format")
}

// ErrDivisionByZero is the error for a divisor of zero, of any type.
func ErrDivisionByZero() error { return Errorf(DivisionByZero, "division by zero") }

// Checked returns d, or an error if it has more digits than a numeric may.
func (d Decimal) Checked() (Decimal, error) {
	// Each digit takes over three bits, so shorter coefficients need no counting.
	long := d.large != nil && d.large.BitLen() > 3*MaxNumericWeight
	if d.scale > MaxNumericScale || long && d.Magnitude() > MaxNumericWeight {
		return Decimal{}, ErrNumericOverflow()
	}
	return d, nil
}

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	switch {
	case d.IsInf():
		d.form = -d.form
	case d.large != nil:
		d.large = new(big.Int).Neg(d.large)
	default:
		d.small = -d.small
	}
	return d
}

// Abs returns |d|.
func (d Decimal) Abs() Decimal {
	if d.Sign() < 0 {
		return d.Neg()
	}
	return d
}

// Add returns d + e, at the greater of their scales.
func (d Decimal) Add(e Decimal) (Decimal, error) {
	switch {
	case d.form == finite && e.form == finite:
	case d.form == finite:
		return e, nil
	case e.form == finite || e.form == d.form:
		return d, nil
	default:
		return DecimalNaN(), nil
	}
	scale := max(d.scale, e.scale)
	if x, y, ok := bothSmallAt(d, e, scale); ok {
		if sum := x + y; (sum > x) == (y > 0) {
			return NewDecimal(sum, scale), nil
		}
	}
	return DecimalFromBig(new(big.Int).Add(d.bigAt(scale), e.bigAt(scale)), scale).Checked()
}

// Sub returns d - e, at the greater of their scales.
func (d Decimal) Sub(e Decimal) (Decimal, error) { return d.Add(e.Neg()) }

// Mul returns d × e, at the sum of their scales.
func (d Decimal) Mul(e Decimal) (Decimal, error) {
	if d.form != finite || e.form != finite {
		if sign := d.Sign() * e.Sign(); sign != 0 {
			return DecimalInf(sign), nil
		}
		return DecimalNaN(), nil
	}
	scale := d.scale + e.scale
	if d.large == nil && e.large == nil && scale <= MaxNumericScale {
		if product, ok := multiplySmall(d.small, e.small); ok {
			return Decimal{small: product, scale: scale}, nil
		}
	}
	product := DecimalFromBig(new(big.Int).Mul(d.BigCoefficient(), e.BigCoefficient()), scale)
	return product.Round(scale).Checked()
}

// Div returns d / e at the scale PostgreSQL chooses: about 16 significant digits,
// and no fewer fractional digits than either operand.
func (d Decimal) Div(e Decimal) (Decimal, error) {
	const significantDigits, maxScale = 16, 1000
	dWeight, dLeading := d.leadingGroup()
	eWeight, eLeading := e.leadingGroup()
	weight := dWeight - eWeight
	if dLeading <= eLeading {
		weight--
	}
	return d.DivRound(e, min(max(significantDigits-weight*groupDigits, d.scale, e.scale), maxScale))
}

// DivRound returns d / e rounded half away from zero at a scale that is not negative.
func (d Decimal) DivRound(e Decimal, scale int32) (Decimal, error) { return d.divide(e, scale, true) }

// DivTrunc returns the integer part of d / e.
func (d Decimal) DivTrunc(e Decimal) (Decimal, error) { return d.divide(e, 0, false) }

func (d Decimal) divide(e Decimal, scale int32, round bool) (Decimal, error) {
	switch {
	case d.IsNaN() || e.IsNaN() || d.IsInf() && e.IsInf():
		return DecimalNaN(), nil
	case e.IsZero():
		return Decimal{}, ErrDivisionByZero()
	case d.IsInf():
		return DecimalInf(d.Sign() * e.Sign()), nil
	case e.IsInf():
		return Decimal{}, nil
	}
	shift := scale + e.scale - d.scale
	if d.large == nil && e.large == nil {
		if quotient, ok := divideSmall(absolute(d.small), absolute(e.small), int(shift), round); ok {
			return Decimal{small: quotient * int64(d.Sign()*e.Sign()), scale: scale}, nil
		}
	}
	dividend, divisor := d.bigAt(d.scale+max(shift, 0)), e.bigAt(e.scale+max(-shift, 0))
	return DecimalFromBig(divideBig(dividend, divisor, round), scale).Checked()
}

// divideSmall returns x × 10^shift / y, if that is cheap and fits.
func divideSmall(x, y uint64, shift int, round bool) (int64, bool) {
	if shift < 0 || shift >= len(powersOfTen) {
		return 0, false
	}
	hi, lo := bits.Mul64(x, powersOfTen[shift])
	if hi >= y {
		return 0, false
	}
	quotient, remainder := bits.Div64(hi, lo, y)
	fits := quotient < math.MaxInt64
	if round && remainder >= y-remainder {
		quotient++
	}
	return int64(quotient), fits
}

func divideBig(x, y *big.Int, round bool) *big.Int {
	quotient, remainder := new(big.Int).QuoRem(x, y, new(big.Int))
	if round && remainder.Lsh(remainder, 1).CmpAbs(y) >= 0 {
		quotient.Add(quotient, big.NewInt(int64(x.Sign()*y.Sign())))
	}
	return quotient
}

// groupDigits is the width of PostgreSQL's base-10000 digits, which show through
// in the scale of a quotient and in the binary form.
const groupDigits = 4

// leadingGroup returns the position and value of the first base-10000 digit, or zeros.
func (d Decimal) leadingGroup() (weight int32, value int64) {
	if d.form != finite || d.IsZero() {
		return 0, 0
	}
	weight = (d.Magnitude() - 1) >> 2
	d.scale += weight * groupDigits
	if d.scale < 0 {
		return weight, int64(absolute(d.small) * powersOfTen[-d.scale])
	}
	return weight, int64(absolute(d.Trunc(0).small))
}

// Mod returns the remainder of d / e, which has the sign of d.
func (d Decimal) Mod(e Decimal) (Decimal, error) {
	switch {
	case e.IsZero() && !d.IsNaN():
		return Decimal{}, ErrDivisionByZero()
	case d.form != finite || e.IsNaN():
		return DecimalNaN(), nil
	case e.IsInf():
		return d, nil
	}
	scale := max(d.scale, e.scale)
	if x, y, ok := bothSmallAt(d, e, scale); ok {
		return Decimal{small: x % y, scale: scale}, nil
	}
	return DecimalFromBig(new(big.Int).Rem(d.bigAt(scale), e.bigAt(scale)), scale), nil
}

// Round rounds half away from zero to the given fractional digits, padding with zeros if need be.
// A negative scale rounds to tens, hundreds and so on. Rounding up can add a digit: see Checked.
func (d Decimal) Round(scale int32) Decimal { return d.rescale(scale, true) }

// Trunc is Round toward zero.
func (d Decimal) Trunc(scale int32) Decimal { return d.rescale(scale, false) }

func (d Decimal) rescale(scale int32, round bool) Decimal {
	scale = min(max(scale, -MaxNumericWeight-1), MaxNumericScale)
	switch dropped := d.scale - scale; {
	case d.form != finite || dropped == 0:
		return d
	case dropped < 0:
		if coefficient, ok := d.smallAt(scale); ok {
			return Decimal{small: coefficient, scale: scale}
		}
		return DecimalFromBig(d.bigAt(scale), scale)
	case d.large == nil && int(dropped) < len(powersOfTen):
		quotient, _ := divideSmall(absolute(d.small), powersOfTen[dropped], 0, round)
		return NewDecimal(quotient*int64(d.Sign()), scale)
	default:
		return DecimalFromBig(divideBig(d.BigCoefficient(), bigPowerOfTen(dropped), round), scale)
	}
}

// Floor returns the greatest integer that is at most d.
func (d Decimal) Floor() (Decimal, error) {
	whole := d.Trunc(0)
	if whole.Cmp(d) > 0 {
		return whole.Sub(DecimalFromInt(1))
	}
	return whole, nil
}

// Ceil returns the least integer that is at least d.
func (d Decimal) Ceil() (Decimal, error) {
	floor, err := d.Neg().Floor()
	return floor.Neg(), err
}

// TrimScale returns d without trailing fractional zeros.
func (d Decimal) TrimScale() Decimal {
	if d.IsZero() {
		return Decimal{}
	}
	var buffer [20]byte
	digits, scale := d.appendDigits(buffer[:0]), d.scale
	for i := len(digits) - 1; scale > 0 && digits[i] == '0'; i-- {
		scale--
	}
	return d.Trunc(scale)
}

// Int64 returns d rounded half away from zero, if d is finite and that fits.
func (d Decimal) Int64() (int64, bool) {
	whole := d.Round(0)
	if whole.large != nil {
		return whole.large.Int64(), whole.large.IsInt64()
	}
	return whole.Coefficient()
}

// Fit rounds d to the scale of numeric(p, s), and fails if it then has more than p digits.
func (d Decimal) Fit(t Type) (Decimal, error) {
	precision, scale, ok := t.PrecisionAndScale()
	if !ok || d.IsNaN() {
		return d, nil
	}
	rounded := d.Round(scale)
	if d.form == finite && (rounded.IsZero() || rounded.Magnitude() <= precision-scale) {
		return rounded, nil
	}
	const field = "A field with precision %d, scale %d "
	err := Errorf(NumericValueOutOfRange, "numeric field overflow")
	switch {
	case d.IsInf():
		return d, err.WithDetail(field+"cannot hold an infinite value.", precision, scale)
	case precision == scale:
		return d, err.WithDetail(field+"must round to an absolute value less than 1.", precision, scale)
	}
	return d, err.WithDetail(field+"must round to an absolute value less than 10^%d.", precision, scale, precision-scale)
}
