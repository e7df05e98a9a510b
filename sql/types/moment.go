package types

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/sql/types/calendar"
)

// moment is a date and a time of day as they were written.
type moment struct {
	// days may be an infinity.
	days, clock int64
	// zone is nil if none was written, and UTC if offset was.
	zone   *time.Location
	offset int64
}

// momentPart is a set of the things that a date's text can state, each at most once.
type momentPart uint16

const (
	partYear momentPart = 1 << iota
	partMonth
	partDay
	partClock
	partZone
	partWeekday
	partMeridiem
	partEra
	partSpecial
	partRelative
	// Labels say what the next token is.
	labelJulian
	labelClock
	labelUnit

	partDate = partYear | partMonth | partDay
)

// momentReader reads every form that PostgreSQL does with DateStyle ISO, MDY.
type momentReader struct {
	moment
	seen, label                 momentPart
	year, month, day, dayOfYear int64
	hours, pastHour, meridiem   int64
	shortYear, namedMonth       bool
	bc, julian                  bool
}

func readMoment(src []byte, typeName string) (moment, error) {
	var r momentReader
	err := r.read(src)
	switch {
	case errors.Is(err, errTimeSyntax):
		err = Errorf(InvalidDatetimeFormat, "invalid input syntax for type %s: %s", typeName, quoted(src))
	case errors.Is(err, errFieldRange):
		err = Errorf(DatetimeFieldOverflow, "date/time field value out of range: %s", quoted(src))
	case errors.Is(err, errOffsetRange):
		err = Errorf(InvalidTimeZoneDisplacement, "time zone displacement out of range: %s", quoted(src))
	}
	return r.moment, err
}

func (r *momentReader) read(src []byte) error {
	var buffer [maxTimeTokens]timeToken
	tokens, err := appendTimeTokens(buffer[:0], src)
	if err != nil {
		return err
	}
	for _, token := range tokens {
		if err := r.token(token); err != nil {
			return err
		}
	}
	if r.label != 0 {
		return errTimeSyntax
	}
	return r.finish()
}

// claim notes that parts have been stated.
func (r *momentReader) claim(parts momentPart) error {
	if r.seen&parts != 0 {
		return errTimeSyntax
	}
	r.seen |= parts
	return nil
}

func (r *momentReader) token(token timeToken) error {
	text, label := token.text, r.label
	switch token.kind {
	case wordToken:
		return r.word(text)
	case signedToken:
		return r.numericZone(text)
	}
	r.label = 0
	switch {
	case label == labelJulian && token.kind != clockToken:
		return r.julianDay(text)
	case label != 0 && label != labelClock:
		return errTimeSyntax
	case token.kind == clockToken:
		return r.clockTime(text)
	case token.kind == numberToken && label == labelClock:
		return r.packed(text, true)
	case token.kind == numberToken:
		return r.number(text)
	case label == 0 && r.seen&(partMonth|partDay) != partMonth|partDay:
		return r.date(text)
	case label == 0 && !isDigit(text[0]):
		zone, err := ZoneByName(text)
		r.zone = zone
		return cmp.Or(err, r.claim(partZone))
	}
	// A packed time and a western offset look like a date: 040506-08.
	dash := strings.IndexByte(text, '-')
	if dash < 0 || r.seen&partClock != 0 {
		return errTimeSyntax
	}
	return cmp.Or(r.numericZone(text[dash:]), r.packed(text[:dash], false))
}

func (r *momentReader) word(text string) error {
	word, known := timeWords[text]
	if !known {
		if r.zone, _ = ZoneByName(text); r.zone == nil {
			return errTimeSyntax
		}
		return r.claim(partZone)
	}
	switch word.part {
	case partMonth:
		if r.seen&(partMonth|partDay) == partMonth && !r.namedMonth && r.month >= 1 && r.month <= 31 {
			r.day, word.part = r.month, partDay // the number before it was no month after all
		}
		r.month, r.namedMonth = word.value, true
	case partMeridiem:
		r.meridiem = word.value
	case partEra:
		r.bc = word.value < 0
	case partSpecial:
		r.days = word.value
	case partClock | partZone:
		r.zone = time.UTC
	case partRelative:
		return Unsupported("the date or time '" + text + "'").WithHint("Call now() or use current_date.")
	case labelClock, labelJulian, labelUnit:
		if r.label != 0 || word.part == labelClock && r.seen&partDate != partDate {
			return errTimeSyntax
		}
		r.label = word.part
		return nil
	}
	return r.claim(word.part)
}

func (r *momentReader) numericZone(text string) (err error) {
	r.zone = time.UTC
	r.offset, err = readOffset(text)
	return cmp.Or(err, r.claim(partZone))
}

func (r *momentReader) clockTime(text string) (err error) {
	r.hours, r.pastHour, err = readClock(text)
	if err == nil && (r.hours > 24 || r.hours*calendar.Hour+r.pastHour > calendar.Day) {
		return errFieldRange
	}
	return cmp.Or(err, r.claim(partClock))
}

func (r *momentReader) julianDay(text string) error {
	number, rest, err := cutInteger(text, 32)
	if err != nil {
		return err
	}
	year, month, day := calendar.Date(number - calendar.UnixJulianDay)
	r.year, r.month, r.day, r.julian = int64(year), int64(month), int64(day), true
	if byteAt(rest, 0) == '-' {
		err = r.numericZone(rest)
	} else if rest != "" {
		var fraction float64
		fraction, err = readFraction(rest)
		r.pastHour, err = int64(fraction*calendar.Day), cmp.Or(err, r.claim(partClock))
	}
	return cmp.Or(err, r.claim(partDate))
}

// date reads a token that holds the rest of the date. A month's name goes first, since it settles the order.
func (r *momentReader) date(text string) error {
	var buffer [3]string
	numbers, namedMonth := buffer[:0], false
	for text != "" {
		end := span(text, 0, digitSet)
		if end > 0 {
			numbers = append(numbers, text[:end])
		} else if end = span(text, 0, letterSet); end > 0 {
			word := timeWords[text[:end]]
			if word.part != partMonth || r.claim(partMonth) != nil {
				return errTimeSyntax
			}
			r.month, namedMonth = word.value, true
		}
		if next := byteAt(text, end); isDigit(next) || isLetter(next) {
			return errTimeSyntax
		}
		text = text[max(end, 1):]
	}
	for _, number := range numbers {
		if err := r.datePart(number, namedMonth); err != nil {
			return err
		}
	}
	if r.seen&^partZone != partDate {
		return errTimeSyntax
	}
	return nil
}

func (r *momentReader) number(text string) error {
	switch point := strings.IndexByte(text, '.'); {
	case point >= 0 && r.seen&partDate == 0:
		return r.date(text)
	case point > 2, len(text) >= 6 && (r.seen&partDate == 0 || r.seen&partClock == 0):
		return r.packed(text, false)
	case point >= 0:
		return errTimeSyntax
	}
	return r.datePart(text, r.namedMonth)
}

// datePart takes a lone number for whichever part of the date comes next.
func (r *momentReader) datePart(text string, namedMonth bool) error {
	value, _, err := cutInteger(text, 32)
	if err != nil {
		return err
	}
	long := len(text) >= 3
	switch seen := r.seen & partDate; {
	case seen == partYear && len(text) == 3 && value >= 1 && value <= 366:
		r.month, r.day, r.dayOfYear = 1, 1, value
		return r.claim(partMonth | partDay)
	case seen == 0 && long, seen == partMonth && long && namedMonth, seen == partMonth|partDay:
		r.year, r.shortYear = value, !long
		return r.claim(partYear)
	case seen&partMonth == 0:
		r.month = value
		return r.claim(partMonth)
	case seen&partDay == 0:
		r.day = value
		return r.claim(partDay)
	}
	return r.packed(text, false)
}

// packed reads digits with no separators: YYYYMMDD or YYMMDD, or else HHMMSS or HHMM.
func (r *momentReader) packed(text string, isClock bool) error {
	whole := text[:span(text, 0, digitSet)]
	value, _, err := cutInteger(whole, 44)
	if err != nil {
		return err
	}
	if !isClock && whole == text && len(text) >= 6 && r.seen&partDate != partDate {
		r.year, r.month, r.day, r.shortYear = value/10000, value/100%100, value%100, len(text) == 6
		return r.claim(partDate)
	}
	if len(whole) == 4 {
		value *= 100
	} else if len(whole) != 6 {
		return errTimeSyntax
	}
	micros, err := readFractionOfSecond(text[len(whole):])
	r.hours, r.pastHour = value/10000, value/100%100*calendar.Minute+value%100*calendar.Second+micros
	return cmp.Or(err, r.claim(partClock))
}

func (r *momentReader) finish() error {
	if r.seen&partSpecial != 0 {
		if r.seen&^partZone != partSpecial {
			return errTimeSyntax
		}
		r.zone, r.offset = time.UTC, 0
		return nil
	}
	switch {
	case r.seen&partYear == 0 || r.julian:
	case r.shortYear && !r.bc:
		r.year = 1970 + (r.year+30)%100
	case r.year <= 0:
		return errFieldRange
	case r.bc:
		r.year = 1 - r.year
	}
	if r.seen&partMeridiem != 0 {
		if r.hours > 12 {
			return errFieldRange
		}
		r.hours = r.hours%12 + r.meridiem
	}
	switch {
	case r.seen&partMonth != 0 && (r.month < 1 || r.month > 12), r.seen&partDay != 0 && (r.day < 1 || r.day > 31):
		return errFieldRange
	case r.seen&partDate != partDate:
		return errTimeSyntax
	case !calendar.IsDate(int(r.year), int(r.month), int(r.day)):
		return errFieldRange
	}
	r.days = calendar.Days(int(r.year), int(r.month), int(max(r.day, r.dayOfYear)))
	r.clock = r.hours*calendar.Hour + r.pastHour
	return nil
}
