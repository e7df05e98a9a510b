package cell

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/lookbackdb/lookback/server/files/record"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

// shape is a set of the kinds of value seen in a column.
type shape uint16

const (
	anyText shape = 1 << iota
	boolean
	integer
	// longInteger has more digits than a double keeps, and pointedInteger is 17850.0.
	longInteger
	pointedInteger
	fraction
	longFraction
	notANumber
	date
	timestamp
	document

	integers = integer | longInteger | pointedInteger | notANumber
	numbers  = integers | fraction | longFraction
)

// Guess finds the narrowest type that keeps every value of a column whole.
type Guess struct {
	seen     shape
	declared types.Type
	times    *types.Vector
}

// Declare takes in a column whose file gives its type. Files that disagree get a type that holds both.
func (g *Guess) Declare(t types.Type) {
	switch was := g.declared; {
	case was == types.Unknown || was == t:
		g.declared = t
	case isInteger(was) && isInteger(t):
		g.declared = types.Int8
	case was.Layout() == types.LayoutFloat && t.Layout() == types.LayoutFloat:
		g.declared = types.Float8
	case isNumeric(was) && isNumeric(t):
		g.declared = types.Numeric
	case isTemporal(was) && isTemporal(t):
		g.declared = types.TimestampTZ
	default:
		g.declared = types.Text
	}
}

// Observe takes in a cell of a file that declares no types.
func (f *File) Observe(g *Guess, cell record.Cell) {
	text := bytes.TrimSpace(cell.Text)
	switch {
	case g.seen&anyText != 0 || f.isNull(cell) || isMissing(text):
	case cell.Kind == record.Literal && (text[0] == '{' || text[0] == '['):
		g.seen |= document
	case cell.Kind == record.String && !slices.Contains([]string{"NaN", "Infinity", "-Infinity"}, string(text)):
		g.seen |= g.timeShape(text)
	case bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false")):
		g.seen |= boolean
	default:
		found := f.numberShape(text, cell.Kind == record.Literal)
		if found == 0 {
			found = g.timeShape(text)
		}
		g.seen |= found
	}
}

// numberShape returns 0 for what is no number, and anyText for digits that a number would damage.
func (f *File) numberShape(text []byte, exact bool) shape {
	if unsigned, _ := cutSign(text); bytes.EqualFold(unsigned, []byte("nan")) {
		return notANumber
	} else if bytes.EqualFold(unsigned, []byte("inf")) || bytes.EqualFold(unsigned, []byte("infinity")) {
		return fraction
	}
	mark := byte('.')
	if !exact && f.Decimal != 0 {
		mark = f.Decimal
	} else if !exact && f.delimiter != ',' && markVote(text) == ',' {
		mark = ','
	}
	var ok bool
	if f.scratch, ok = appendPlain(f.scratch[:0], text, mark); !ok {
		return 0
	}
	digits, rest := cutDigits(bytes.TrimPrefix(f.scratch, []byte("-")))
	decimals, exponent := cutDigits(bytes.TrimPrefix(rest, []byte(".")))
	decimals = bytes.TrimRight(decimals, "0")
	const keptDigits, printedDigits = 15, 17
	switch {
	case len(digits) > 1 && digits[0] == '0', text[0] == '+' && len(rest) == 0, bytes.IndexByte(text, ' ') >= 0 && len(rest) == 0:
		return anyText
	case len(decimals) > 0 || len(exponent) > 0 || !exact && f.Decimal == 0 && len(rest) == 0 && markVote(text) == 0 && bytes.ContainsAny(text, ".,"):
		if len(digits) == 0 || digits[0] == '0' {
			digits, decimals = nil, bytes.TrimLeft(decimals, "0")
		}
		if len(digits)+len(decimals) > printedDigits || len(digits) > keptDigits {
			return longFraction
		}
		return fraction
	case len(digits) > keptDigits:
		if _, err := strconv.ParseInt(string(f.scratch[:len(f.scratch)-len(rest)]), 10, 64); err != nil {
			return anyText
		}
		return longInteger
	case len(rest) > 0:
		return pointedInteger
	}
	return integer
}

// timeShape takes for a time only what spells out a year near ours, since SQL reads many a code as a date.
func (g *Guess) timeShape(text []byte) shape {
	found := date
	if bytes.IndexByte(text, ':') >= 0 {
		found = timestamp
	}
	if d, ok := cutShortDate(text); ok {
		if !d.wholeYear || d.first > 31 || d.second > 31 || min(d.first, d.second) > 12 {
			return anyText
		}
		text = append([]byte(strconv.Itoa(d.third)+"-01-01"), d.rest...)
	} else if digits, _ := cutDigits(text); len(digits) > 4 || len(text) < len("2026/1/1") || !hasYear(text) {
		return anyText
	}
	if g.times == nil {
		g.times = types.NewVector(types.TimestampTZ)
	}
	g.times.Reset()
	if types.TextParser(types.TimestampTZ)(g.times, text, time.UTC) != nil || g.times.Ints[0] < calendar.Days(1800, 1, 1)*calendar.Day {
		return anyText
	}
	return found
}

// hasYear reports whether text has a number like a year and none of three digits before a colon, as "2026-001" has.
func hasYear(text []byte) (found bool) {
	text, _, _ = bytes.Cut(text, []byte(":"))
	for len(text) > 0 {
		digits, rest := cutDigits(text)
		if len(digits) == 3 {
			return false
		}
		found = found || len(digits) == 4 && digits[0] <= '2'
		text = rest[min(1, len(rest)):]
	}
	return found
}

var idName = regexp.MustCompile(`(?i:(^|[\W_])(id|no|number|code|key|zip|sku))$|[a-z](ID|Id|No|Code)$`)

// IsEmpty reports whether the column has shown neither a value nor a type.
func (g *Guess) IsEmpty() bool { return g.seen == 0 && g.declared == types.Unknown }

// Type returns the type for a column. One that names things, as a key does, is never a float.
func (g *Guess) Type(name string, isKey bool) types.Type {
	isID := isKey || idName.MatchString(name)
	only := func(shapes shape) bool { return g.seen&^shapes == 0 }
	inferred := types.Text
	switch {
	case g.seen == 0 && g.declared == types.JSON:
		return types.JSONB
	case g.seen == 0 && g.declared == types.Float8 && isKey:
		// What pandas makes of ids with gaps.
		return types.Int8
	case g.seen == 0 && g.declared != types.Unknown:
		return g.declared
	case g.seen == 0:
	case only(boolean):
		inferred = types.Bool
	case only(integer | longInteger), only(integers) && (isID || g.seen&longInteger != 0):
		inferred = types.Int8
	case only(numbers) && isID:
	case only(numbers) && g.seen&(longInteger|longFraction) != 0:
		inferred = types.Numeric
	case only(numbers):
		inferred = types.Float8
	case only(date):
		inferred = types.Date
	case only(date | timestamp):
		inferred = types.TimestampTZ
	case only(document):
		inferred = types.JSONB
	}
	both := Guess{declared: g.declared}
	both.Declare(inferred)
	return both.declared
}
