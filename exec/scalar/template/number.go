package template

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// Number is a template for numbers.
type Number struct {
	items []item
	// whole and fraction count the digits on each side of the point, and shift those after V.
	whole, fraction, shift int
	// Digits from firstZero up to lastZero print even if they are leading or trailing zeros.
	firstZero, lastZero int
	// signAt counts the whole digits before S.
	signAt int
	has    map[string]bool
}

var numberKeywords = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")

// numberConflicts lists, for each keyword, those that may not come before it.
var numberConflicts = map[string][]string{
	"9": {"PR"}, "0": {"PR"}, ".": {".", "V"}, "V": {"."}, "S": {"S", "MI", "PL", "SG", "PR"},
	"MI": {"S"}, "PL": {"S"}, "SG": {"S"}, "PR": {"S", "MI", "PL", "SG"}, "EEEE": {"B", "FM", "S", "PR", "MI", "PL", "SG", "V"},
}

// CompileNumber reads a template.
func CompileNumber(text string) (*Number, error) {
	items, err := split(text, func(text string) (it item, rest string) {
		it.text, rest = cutAny(text, numberKeywords...)
		switch it.keyword = strings.ToUpper(it.text); it.keyword {
		case "D":
			it.keyword = "."
		case "G":
			it.keyword = ","
		}
		return it, rest
	})
	n := &Number{items: items, firstZero: math.MaxInt, has: map[string]bool{}}
	for _, it := range items {
		if it.keyword != "" && err == nil {
			err = n.add(it.keyword)
		}
	}
	return n, err
}

func (n *Number) add(keyword string) error {
	for _, earlier := range append([]string{"EEEE"}, numberConflicts[keyword]...) {
		if n.has[earlier] {
			return types.Errorf(types.SyntaxError, `cannot use "%s" after "%s"`, keyword, earlier)
		}
	}
	n.has[keyword] = true
	switch {
	case keyword == "RN":
		return types.Unsupported("the pattern RN")
	case keyword == "S":
		if n.signAt = n.whole; n.has["."] {
			n.signAt = -1
		}
	case keyword == "9" && n.has["V"]:
		n.shift++
	case keyword != "9" && keyword != "0":
	case n.has["."]:
		n.fraction++
	default:
		if keyword == "0" {
			n.firstZero = min(n.firstZero, n.whole)
		}
		n.whole++
	}
	if keyword == "0" {
		n.lastZero = n.whole + n.fraction
	}
	return nil
}

// AppendDecimal prints an exact number.
func (n *Number) AppendDecimal(dst []byte, d types.Decimal) ([]byte, error) {
	var buffer [40]byte
	if n.has["EEEE"] {
		if !d.IsFinite() {
			return n.AppendFloat(dst, math.NaN(), 64)
		}
		exponent := int32(0)
		if !d.IsZero() {
			exponent = d.Magnitude() - 1
		}
		mantissa, err := d.DivRound(types.NewDecimal(1, -exponent), int32(n.fraction))
		text := append(mantissa.AppendString(buffer[:0]), 'e')
		if exponent >= 0 {
			text = append(text, '+')
		}
		return appendSigned(dst, appendPadded(text, int64(exponent), 2)), err
	}
	d, err := d.Mul(types.NewDecimal(1, int32(-n.shift)))
	if err != nil {
		return nil, err
	}
	return n.layOut(dst, d.Round(int32(n.fraction)).AppendString(buffer[:0]), n.fraction)
}

// AppendFloat prints a float of 32 or 64 bits, with no more fractional digits than it can be trusted for.
func (n *Number) AppendFloat(dst []byte, x float64, bitSize int) ([]byte, error) {
	var buffer [40]byte
	finite := !math.IsNaN(x) && !math.IsInf(x, 0)
	switch {
	case n.has["EEEE"] && finite:
		return appendSigned(dst, strconv.AppendFloat(buffer[:0], x, 'e', n.fraction, 64)), nil
	case n.has["EEEE"]:
		return append(append(dst, ' '), overflowed(n.whole, n.fraction+len("e+00"))...), nil
	}
	trusted := 15
	if x *= math.Pow10(n.shift); bitSize == 32 {
		trusted, x = 6, float64(float32(x))
	}
	fixed := func(x float64, digits int) []byte {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return types.AppendFloat(buffer[:0], x, 64)
		}
		return strconv.AppendFloat(buffer[:0], x, 'f', digits, 64)
	}
	fraction := min(n.fraction, max(trusted-len(fixed(math.Abs(x), 0)), 0))
	return n.layOut(dst, fixed(x, fraction), fraction)
}

func appendSigned(dst, text []byte) []byte {
	if text[0] != '-' {
		dst = append(dst, ' ')
	}
	return append(dst, text...)
}

// overflowed is what stands for a number that does not fit.
func overflowed(whole, fraction int) []byte {
	text := bytes.Repeat([]byte("#"), whole+1+fraction)
	text[whole] = '.'
	return text
}
