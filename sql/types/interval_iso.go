package types

import (
	"math"
	"strconv"
	"strings"
)

// isoHalf describes what an ISO 8601 duration has before its T, or after it.
type isoHalf struct {
	designators string
	// units match the designators. The first three are also those of the positional forms.
	units       []Unit
	separator   string
	packedWidth int
}

var (
	isoDateHalf = isoHalf{"YMDW", []Unit{Year, Month, Day, Week}, "-", len("YYYYMMDD")}
	isoTimeHalf = isoHalf{"HMS", []Unit{Hour, Minute, Second}, ":", len("HHMMSS")}
)

// readISO reads what follows the P: 1Y2M3DT4H5M6S, 0001-02-03T04:05:06 or 00010203T040506.
func (s *intervalSum) readISO(text string) error {
	date, clock, _ := strings.Cut(text, "T")
	if err := s.readISOHalf(date, &isoDateHalf); err != nil {
		return err
	}
	return s.readISOHalf(clock, &isoTimeHalf)
}

func (s *intervalSum) readISOHalf(text string, half *isoHalf) error {
	for position, designated := 0, false; text != ""; {
		whole, fraction, rest, err := cutISONumber(text)
		if err != nil {
			return err
		}
		switch i := strings.IndexByte(half.designators, byteAt(rest, 0)); {
		case i >= 0 && position == 0:
			s.add(half.units[i], whole, fraction)
			text, designated = rest[1:], true
		case designated || position > 2:
			return errTimeSyntax
		case rest == "" && position == 0 && span(strings.TrimPrefix(text, "-"), 0, digitSet) == half.packedWidth:
			s.add(half.units[0], whole/10000, 0)
			s.add(half.units[1], whole/100%100, 0)
			s.add(half.units[2], whole%100, fraction)
			return nil
		default:
			s.add(half.units[position], whole, fraction)
			position++
			if text = strings.TrimPrefix(rest, half.separator); rest != "" && (text == rest || text == "") {
				return errTimeSyntax
			}
		}
	}
	return nil
}

func cutISONumber(text string) (whole int64, fraction float64, rest string, err error) {
	end := span(text, len(text)-len(strings.TrimPrefix(text, "-")), digitSet+".")
	if byteAt(text, end)|0x20 == 'e' {
		end = span(text, span(text, end+1, "+-"), digitSet)
	}
	x, err := strconv.ParseFloat(text[:end], 64)
	if err != nil {
		return 0, 0, "", errTimeSyntax
	}
	if math.Abs(x) > 1e15 { // beyond this a float no longer holds every integer
		return 0, 0, "", errFieldRange
	}
	x, fraction = math.Modf(x)
	return int64(x), fraction, text[end:], nil
}
