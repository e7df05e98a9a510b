package types

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"time"
)

var exactPowersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// scaleExactly returns digits × 10^-scale if both factors are exact floats, so that one division rounds correctly.
func scaleExactly(digits int64, scale int) (float64, bool) {
	if absolute(digits) > 1<<53 || scale >= len(exactPowersOfTen) {
		return 0, false
	}
	return float64(digits) / exactPowersOfTen[scale], true
}

func parseFloat8(dst *Vector, src []byte, _ *time.Location) error {
	if digits, scale, negative, ok := scanShortDecimal(src); ok {
		if x, exact := scaleExactly(digits, scale); exact {
			if negative {
				x = -x
			}
			dst.AppendFloat(x)
			return nil
		}
	}
	x, err := parseFloat(src, 64)
	if err == nil {
		dst.AppendFloat(x)
	}
	return err
}

func parseFloat4(dst *Vector, src []byte, _ *time.Location) error {
	x, err := parseFloat(src, 32)
	if err == nil {
		dst.AppendFloat(x)
	}
	return err
}

// parseFloat reads what C's strtod does, and refuses what rounds to zero or infinity.
func parseFloat(src []byte, bitSize int) (float64, error) {
	name := "double precision"
	if bitSize == 32 {
		name = "real"
	}
	text := trimSpace(src)
	unsigned, _ := cutSign(text)
	if equalFold(unsigned, "nan") {
		// math.NaN has a payload, which would show in the binary form.
		return math.Float64frombits(0x7FF8 << 48), nil
	}
	exponentMarks, spelled := "eE", string(text)
	if base, _ := cutBase(unsigned); base == 16 {
		if exponentMarks = "pP"; !bytes.ContainsAny(text, exponentMarks) {
			spelled += "p0"
		}
	}
	x, err := strconv.ParseFloat(spelled, bitSize)
	if errors.Is(err, strconv.ErrSyntax) || bytes.IndexByte(text, '_') >= 0 {
		return 0, errSyntax(name, src)
	}
	if x == 0 {
		if mark := bytes.IndexAny(unsigned, exponentMarks); mark >= 0 {
			unsigned = unsigned[:mark]
		}
		if len(bytes.Trim(unsigned, "0.xX")) != 0 {
			err = strconv.ErrRange
		}
	}
	if err != nil {
		return 0, Errorf(NumericValueOutOfRange, "%s is out of range for type %s", quoted(text), name)
	}
	return x, nil
}

// AppendFloat adds a float of 32 or 64 bits as PostgreSQL prints it: with the fewest digits that read back the same.
func AppendFloat(dst []byte, x float64, bitSize int) []byte {
	fixedBelow, halfwayFrom := 1e15, float64(1<<53)
	if bitSize == 32 {
		fixedBelow, halfwayFrom = 1e6, 1<<24
	} else if text, ok := appendShortFloat(dst, x); ok {
		return text
	}
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case size == 0, size < fixedBelow && (size >= 1e-4 || bitSize == 32 && float32(size) == 1e-4):
		return strconv.AppendFloat(dst, x, 'f', -1, bitSize)
	case size >= halfwayFrom:
		return appendLargeFloat(dst, x, bitSize)
	}
	return strconv.AppendFloat(dst, x, 'e', -1, bitSize)
}

// appendShortFloat prints an amount of up to four decimals without the search for the fewest digits.
// No two decimals of at most 15 digits read as the same float, so one that reads as x is the shortest.
func appendShortFloat(dst []byte, x float64) (text []byte, ok bool) {
	const scale = 10_000
	size := math.Abs(x)
	if !(size > 0 && size < 1e15/scale) {
		return dst, false
	}
	digits := int64(size*scale + 0.5)
	if float64(digits)/scale != size {
		return dst, false
	}
	if x < 0 {
		dst = append(dst, '-')
	}
	dst = strconv.AppendInt(dst, digits/scale, 10)
	if fraction := digits % scale; fraction != 0 {
		for dst = append(dst, '.'); fraction != 0; fraction = fraction % (scale / 10) * 10 {
			dst = append(dst, byte('0'+fraction/(scale/10)))
		}
	}
	return dst, true
}

// appendLargeFloat avoids digits that lie exactly halfway between x and its neighbour. They read
// back as x only by the tie rule, so PostgreSQL prints more: 1e23 as 9.999999999999999e+22.
func appendLargeFloat(dst []byte, x float64, bitSize int) []byte {
	text := strconv.AppendFloat(dst, x, 'e', -1, bitSize)
	const lastHalfway = 1e41 // beyond this, a halfway point has over 17 digits
	if math.Abs(x) > lastHalfway {
		return text
	}
	for precision := 1; !isNearest(text[len(dst):], x, bitSize); precision++ {
		text = strconv.AppendFloat(dst, x, 'e', precision, bitSize)
	}
	return text
}

// isNearest reports whether x is strictly the nearest float to the integer that text spells.
func isNearest(text []byte, x float64, bitSize int) bool {
	d, _ := ParseDecimal(text)
	for _, nudge := range [...]int64{-1, 1} {
		nearby, _ := d.Add(NewDecimal(nudge, 1))
		if read, _ := nearby.Float(bitSize); read != x {
			return false
		}
	}
	return true
}

func formatFloat8(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return AppendFloat(dst, v.Floats[row], 64)
}

func formatFloat4(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return AppendFloat(dst, v.Floats[row], 32)
}
