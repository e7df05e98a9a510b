package types

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/sql/types/calendar"
)

// AppendString adds v as PostgreSQL prints it with IntervalStyle postgres.
func (v Interval) AppendString(dst []byte) []byte {
	if v.IsInf() {
		return appendInfinity(dst, v.Months < 0)
	}
	start, afterNegative := len(dst), false
	for i, count := range [...]int32{v.Months / 12, v.Months % 12, v.Days} {
		if count == 0 {
			continue
		}
		if afterNegative && count > 0 {
			dst = append(dst, '+')
		}
		dst = append(strconv.AppendInt(dst, int64(count), 10), [...]string{" year", " mon", " day"}[i]...)
		if count != 1 {
			dst = append(dst, 's')
		}
		dst, afterNegative = append(dst, ' '), count < 0
	}
	switch {
	case v.Micros == 0 && len(dst) > start:
		return dst[:len(dst)-1]
	case v.Micros < 0:
		dst = append(dst, '-')
	case afterNegative:
		dst = append(dst, '+')
	}
	return calendar.AppendClock(dst, absolute(v.Micros))
}

func (v Interval) String() string { return string(v.AppendString(nil)) }

func formatInterval(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return DecodeInterval(v.Bytes(row)).AppendString(dst)
}

func parseInterval(dst *Vector, src []byte, _ *time.Location) error {
	v, err := ParseInterval(src)
	if err == nil {
		dst.AppendData(v.Append(dst.Data))
	}
	return err
}

// ParseInterval reads PostgreSQL's own style, the SQL standard's and ISO 8601's.
func ParseInterval(src []byte) (Interval, error) {
	text := trimSpace(src)
	if word, negative := cutSign(text); equalFold(word, "infinity") {
		if negative {
			return IntervalInf(-1), nil
		}
		return IntervalInf(1), nil
	}
	var sum intervalSum
	var err error
	if len(src) > 1 && len(src) <= maxTimeText && src[0] == 'P' {
		err = sum.readISO(string(src[1:]))
	} else {
		err = sum.readTokens(text)
	}
	switch {
	case sum.Overflowed || errors.Is(err, errFieldRange):
		return Interval{}, Errorf(IntervalFieldOverflow, "interval field value out of range: %s", quoted(src))
	case err != nil:
		return Interval{}, Errorf(InvalidDatetimeFormat, "invalid input syntax for type interval: %s", quoted(src))
	}
	return sum.Interval(sum.years*12+sum.months, sum.days, sum.micros)
}

// intervalSum adds up the quantities in an interval's text.
type intervalSum struct {
	Checker
	years, months, days, micros int64
	// seen has a bit for each Unit, since none may come twice.
	seen uint
}

// add adds whole + fraction of a unit. A fraction spills into the next smaller field, and no further than months for years.
func (s *intervalSum) add(unit Unit, whole int64, fraction float64) {
	one := unit.Interval()
	switch {
	case unit >= Year:
		s.accumulate(&s.years, s.Mul(whole, int64(one.Months/12)))
		s.accumulate(&s.months, int64(math.RoundToEven(fraction*float64(one.Months/12)*12)))
	case unit >= Day:
		s.accumulate(&s.months, s.Mul(whole, int64(one.Months)))
		s.accumulate(&s.days, s.Mul(whole, int64(one.Days)))
		days, rest := math.Modf(fraction * float64(one.Months*DaysPerMonth+one.Days))
		s.accumulate(&s.days, int64(days))
		s.addMicros(rest * calendar.Day)
	default:
		s.micros = s.Add(s.micros, s.Mul(whole, one.Micros))
		s.addMicros(fraction * float64(one.Micros))
	}
}

func (s *intervalSum) accumulate(field *int64, x int64) {
	*field = int64(s.Int32(*field + int64(s.Int32(x))))
}

// addMicros rounds to the nearest microsecond, with a tie toward zero.
func (s *intervalSum) addMicros(micros float64) {
	whole, rest := math.Modf(micros)
	s.micros = s.Add(s.micros, int64(whole+math.RoundToEven(rest)))
}

func (s *intervalSum) claim(units uint) error {
	if s.seen&units != 0 {
		return errTimeSyntax
	}
	s.seen |= units
	return nil
}

const subSecondUnits = 1<<Millisecond | 1<<Microsecond

// readTokens goes from right to left, so that each unit comes before its number.
func (s *intervalSum) readTokens(src []byte) error {
	var buffer [maxTimeTokens]timeToken
	tokens, err := appendTimeTokens(buffer[:0], src)
	if err != nil {
		return err
	}
	unit, ago, awaitingNumber := Second, false, false
	for i, token := range slices.Backward(tokens) {
		switch {
		case token.text == "ago" && i == len(tokens)-1:
			unit, ago = NoUnit, true
		case token.kind == wordToken:
			if unit = UnitByName(token.text); unit == NoUnit || awaitingNumber {
				return errTimeSyntax
			}
		case token.kind != dateToken && strings.Contains(token.text, ":"):
			unit, err = Day, s.readClock(token)
		default:
			unit, err = s.readQuantity(token.text, unit)
		}
		if err != nil {
			return err
		}
		awaitingNumber = token.kind == wordToken && unit != NoUnit
	}
	if s.seen == 0 || awaitingNumber {
		return errTimeSyntax
	}
	if ago {
		s.years, s.months, s.days = int64(s.Int32(-s.years)), int64(s.Int32(-s.months)), int64(s.Int32(-s.days))
		s.micros = s.Sub(0, s.micros)
	}
	return nil
}

func (s *intervalSum) readClock(token timeToken) error {
	hours, micros, err := readClock(strings.TrimLeft(token.text, "+-"))
	// The sign comes first, since the least interval has no opposite.
	if token.text[0] == '-' {
		hours, micros = -hours, -micros
	}
	var c Checker
	if micros = c.Add(c.Mul(hours, calendar.Hour), micros); c.Overflowed {
		err = errFieldRange
	}
	if err != nil && token.kind == signedToken {
		return errTimeSyntax
	}
	s.add(Microsecond, micros, 0)
	return cmp.Or(err, s.claim(1<<Hour|1<<Minute|1<<Second|subSecondUnits))
}

// readQuantity reads a number of some unit, or years-months, and returns the unit of a bare number to its left.
func (s *intervalSum) readQuantity(text string, unit Unit) (Unit, error) {
	whole, rest, err := cutInteger(text, 64)
	if err != nil {
		return unit, err
	}
	sign := int64(1)
	if text[0] == '-' {
		sign = -1
	}
	if byteAt(rest, 0) == '-' {
		var months int64
		if months, rest, err = cutInteger(rest[1:], 32); err != nil || months < 0 || months > 11 {
			return unit, errFieldRange
		}
		if rest != "" {
			return unit, errTimeSyntax
		}
		unit, whole = Month, s.Add(s.Mul(whole, 12), sign*months)
	}
	fraction, err := readFraction(rest)
	if err != nil || unit == NoUnit || unit == Quarter {
		return unit, errTimeSyntax
	}
	s.add(unit, whole, float64(sign)*fraction)
	units := uint(1) << unit
	if unit == Second && fraction != 0 {
		units |= subSecondUnits
	}
	if unit == Hour {
		unit = Day
	}
	return unit, s.claim(units)
}
