package template

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

// Parsed is a date and a time of day that a template has read.
type Parsed struct {
	Days, Clock int64
	// Zone is nil unless the text gave one.
	Zone *time.Location
}

// slot is where a keyword's value goes. Zero means that none was read.
type slot uint8

const (
	ignored slot = iota
	year
	month
	day
	dayOfYear
	week
	weekday
	julian
	hour
	minute
	second
	secondOfDay
	micros
	offsetHours
	offsetMinutes
	afternoon
	beforeChrist
	slots
)

// convention tells the keywords of ordinary dates from those of ISO week dates, which do not mix.
type convention uint8

const (
	gregorian convention = 1 << iota
	iso
)

// readable lists the keywords that can be parsed, with the digits each takes when no separator follows it.
var readable = map[string]struct {
	slot       slot
	width      int
	convention convention
}{
	"YYYY": {year, 4, gregorian}, "YYY": {year, 3, gregorian}, "YY": {year, 2, gregorian}, "Y": {year, 1, gregorian},
	"IYYY": {year, 4, iso}, "IYY": {year, 3, iso}, "IY": {year, 2, iso}, "I": {year, 1, iso},
	"MM": {month, 2, gregorian}, "MONTH": {month, 0, gregorian}, "MON": {month, 0, gregorian}, "RM": {month, 0, gregorian},
	"DD": {day, 2, gregorian}, "DDD": {dayOfYear, 3, gregorian}, "IDDD": {dayOfYear, 3, iso},
	"WW": {week, 2, gregorian}, "IW": {week, 2, iso}, "J": {julian, 1, 0}, "Q": {ignored, 1, 0},
	"D": {weekday, 1, gregorian}, "ID": {weekday, 1, iso}, "DAY": {weekday, 0, 0}, "DY": {weekday, 0, 0},
	"HH": {hour, 2, 0}, "HH24": {hour, 2, 0}, "MI": {minute, 2, 0}, "SS": {second, 2, 0}, "SSSS": {secondOfDay, 4, 0},
	"FF1": {micros, 1, 0}, "FF2": {micros, 2, 0}, "FF3": {micros, 3, 0}, "FF4": {micros, 4, 0}, "FF5": {micros, 5, 0}, "FF6": {micros, 6, 0},
	"AM": {afternoon, 0, 0}, "A.M.": {afternoon, 0, 0}, "AD": {beforeChrist, 0, 0}, "A.D.": {beforeChrist, 0, 0},
	"TZH": {offsetHours, 2, 0}, "OF": {offsetHours, 2, 0}, "TZ": {offsetHours, 2, 0}, "TZM": {offsetMinutes, 2, 0}, "FX": {},
}

const spaces = " \t\n\v\f\r"

type timeReader struct {
	text, rest  string
	values      [slots]int64
	conventions convention
	// exact is set by FX. Without it, spare counts the spaces skipped that no template character has used up.
	exact, twelveHour bool
	spare             int
	// offsetSign is 0 until an offset is read. secondDigits is 0 unless FF1 to FF6 gives it.
	offsetSign, secondDigits int64
	zone                     *time.Location
}

// Parse reads text as to_timestamp does: forgiving about spaces and separators, and content with a prefix of the template.
func (t Time) Parse(text string) (Parsed, error) {
	r := timeReader{text: text, rest: text}
	for i, it := range t {
		if r.rest == "" {
			break
		}
		if (i == 0 || it.keyword != "") && it.keyword != "FX" {
			r.skipSpaces()
		}
		if it.keyword == "" {
			r.character(it)
			continue
		}
		if err := r.keyword(it, it.trim || it.ordinal != "" || !t.digitAt(i+1)); err != nil {
			return Parsed{}, err
		}
		r.spare = 0
		r.skipSpaces()
	}
	return r.result()
}

func (t Time) digitAt(i int) bool {
	if i == len(t) {
		return false
	}
	if keyword := t[i].keyword; keyword != "" {
		return readable[keyword].width > 0 && keyword != "TZH" && keyword != "TZ" && keyword != "OF"
	}
	return isDigit(t[i].text[0])
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isSeparator(c byte) bool { return c < 0x7f && !isDigit(c) && c|0x20-'a' >= 26 }

func (r *timeReader) skipSpaces() {
	if !r.exact {
		rest := strings.TrimLeft(r.rest, spaces)
		r.rest, r.spare = rest, r.spare+len(r.rest)-len(rest)
	}
}

func (r *timeReader) skipCharacter() {
	_, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
}

func (r *timeReader) character(it item) {
	separator := !it.quoted && isSeparator(it.text[0])
	if r.exact || separator && r.rest != "" && isSeparator(r.rest[0]) || !separator && r.spare <= 0 {
		r.skipCharacter()
	} else {
		r.spare--
	}
}

func errFormat(format string, args ...any) error {
	return types.Errorf(types.InvalidDatetimeFormat, format, args...)
}

// keyword reads one field. If free, a number may have any count of digits.
func (r *timeReader) keyword(it item, free bool) (err error) {
	field, ok := readable[it.keyword]
	if !ok {
		return types.Unsupported("reading the pattern " + it.keyword)
	}
	if r.conventions |= field.convention; r.conventions == gregorian|iso {
		return errFormat("invalid combination of date conventions")
	}
	r.twelveHour = r.twelveHour || it.keyword == "HH" || field.slot == afternoon
	var x int64
	switch {
	case it.keyword == "FX":
		r.exact = true
	case field.slot == offsetHours:
		x, err = r.offset(it, free)
	case field.width == 0:
		x, err = r.word(it)
	default:
		x, err = r.scaledNumber(it, field.slot, field.width, free)
	}
	if old := r.values[field.slot]; err == nil && field.slot != ignored && old != 0 && old != x {
		return errFormat(`conflicting values for "%s" field in formatting string`, it.text)
	}
	r.values[field.slot] = x
	return err
}

// word returns the position, from 1, of the longest choice that comes next.
func (r *timeReader) word(it item) (position int64, err error) {
	length := 0
	for i, choice := range words[it.keyword] {
		if len(choice) > length && len(choice) <= len(r.rest) && strings.EqualFold(r.rest[:len(choice)], choice) {
			position, length = int64(i+1), len(choice)
		}
	}
	if length == 0 {
		word, _, _ := strings.Cut(r.rest, " ")
		return 0, errFormat(`invalid value "%.100s" for "%s"`, word, it.text)
	}
	r.rest = r.rest[length:]
	return position, nil
}

func (r *timeReader) number(it item, width int, free bool) (x int64, length int, err error) {
	text := strings.TrimLeft(r.rest, spaces)
	end := len(text) - len(strings.TrimLeft(text[min(len(text), 1):], "0123456789"))
	if !free {
		if len(text) < width {
			return 0, 0, errFormat(`source string too short for "%s" formatting field`, it.text)
		}
		end = min(end, width)
	}
	x, err = strconv.ParseInt(text[:end], 10, 32)
	switch {
	case err != nil && x != 0:
		return 0, 0, types.Errorf(types.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, it.text)
	case err != nil || !free && end < width:
		return 0, 0, errFormat(`invalid value "%.*s" for "%s"`, width, text, it.text)
	}
	length, r.rest = len(r.rest)-len(text)+end, text[end:]
	if it.ordinal != "" {
		r.skipCharacter()
		r.skipCharacter()
	}
	return x, length, nil
}

func (r *timeReader) scaledNumber(it item, into slot, width int, free bool) (int64, error) {
	x, length, err := r.number(it, width, free)
	switch {
	case into == micros && strings.EqualFold(it.text, "MS"):
		x *= powerOfTen(6 - min(length, 3))
	case into == micros:
		if x *= powerOfTen(6 - min(length, 6)); strings.EqualFold(it.text, it.keyword) {
			r.secondDigits = int64(width)
		}
	case it.keyword == "ID":
		x = min(x, 7)%7 + 1
	case into == year && width < 4 && length < 4: // the nearest such year to 2020
		if x < 70 || x >= 100 && x < 520 {
			x += 2000
		} else if x < 100 {
			x += 1900
		} else {
			x += 1000
		}
	}
	return x, err
}

// offset reads a zone's hours, and for OF and TZ its minutes or abbreviation.
func (r *timeReader) offset(it item, free bool) (int64, error) {
	if name := r.rest[:len(r.rest)-len(strings.TrimLeftFunc(r.rest, func(c rune) bool { return c >= 'A' }))]; it.keyword == "TZ" && name != "" {
		if r.zone = calendar.Abbreviation(strings.ToLower(name)); r.zone == nil {
			return 0, errFormat(`invalid value "%.100s" for "%s"`, name, it.text)
		}
		r.rest = r.rest[len(name):]
		return 0, nil
	}
	// A separator in the template may have swallowed the sign.
	signed := r.rest != "" && strings.IndexByte("+- ", r.rest[0]) >= 0
	if signed {
		r.skipCharacter()
	}
	if r.offsetSign = 1; (signed || r.spare > 0) && strings.HasSuffix(r.text[:len(r.text)-len(r.rest)], "-") {
		r.offsetSign = -1
	}
	hours, _, err := r.number(it, 2, free)
	if rest, ok := strings.CutPrefix(r.rest, ":"); ok && err == nil && it.keyword != "TZH" {
		r.rest = rest
		r.values[offsetMinutes], _, err = r.number(it, 2, free)
	}
	return hours, err
}

func (r *timeReader) errRange() error {
	return types.Errorf(types.DatetimeFieldOverflow, `date/time field value out of range: "%.1000s"`, r.text)
}

func (r *timeReader) result() (p Parsed, err error) {
	if p.Clock, err = r.clock(); err != nil {
		return p, err
	}
	if p.Days, err = r.date(); err != nil {
		return p, err
	}
	hours, minutes := r.values[offsetHours], r.values[offsetMinutes]
	if hours < 0 || hours > 15 || minutes < 0 || minutes > 59 {
		return p, types.Errorf(types.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%.1000s"`, r.text)
	}
	if p.Zone = r.zone; r.offsetSign != 0 || minutes != 0 {
		p.Zone, p.Clock = time.UTC, p.Clock-cmp.Or(r.offsetSign, 1)*(hours*calendar.Hour+minutes*calendar.Minute)
	}
	return p, nil
}

func (r *timeReader) clock() (int64, error) {
	v := &r.values
	hours, minutes, seconds := cmp.Or(v[hour], v[secondOfDay]/3600), cmp.Or(v[minute], v[secondOfDay]/60%60), cmp.Or(v[second], v[secondOfDay]%60)
	if r.twelveHour {
		if hours < 1 || hours > 12 {
			return 0, errFormat(`hour "%d" is invalid for the 12-hour clock`, hours)
		}
		hours = hours%12 + v[afternoon]/2*12
	}
	if min(hours, minutes, seconds, v[micros]) < 0 || hours > 23 || max(minutes, seconds) > 59 || v[micros] >= calendar.Second {
		return 0, r.errRange()
	}
	unit := powerOfTen(int(6 - cmp.Or(r.secondDigits, 6)))
	return (hours*3600+minutes*60+seconds)*calendar.Second + (v[micros]+unit/2)/unit*unit, nil
}

func (r *timeReader) date() (int64, error) {
	v := &r.values
	y, m, d := int(v[year]), 1, 1
	if v[beforeChrist] == 2 {
		y = -y
	}
	if y < 0 {
		y++
	}
	switch inYear := v[dayOfYear]; {
	case v[julian] != 0:
		y, m, d = calendar.Date(max(v[julian], -1) - calendar.UnixJulianDay)
	case v[week] != 0 && r.conventions == iso:
		return calendar.ISOYearStart(y) + (v[week]-1)*7 + (cmp.Or(v[weekday], 2)+5)%7, nil
	case inYear != 0 || v[week] != 0:
		if v[week] != 0 {
			inYear = (v[week]-1)*7 + 1
		}
		if v[year] == 0 {
			return 0, errFormat("cannot calculate day of year without year information")
		}
		if r.conventions == iso {
			return calendar.ISOYearStart(y) + inYear - 1, nil
		}
		days := calendar.Days(y, 1, int(inYear))
		if inYear < 1 || days >= calendar.Days(y+1, 1, 1) {
			return 0, r.errRange()
		}
		_, m, d = calendar.Date(days)
	}
	if m, d = cmp.Or(int(v[month]), m), cmp.Or(int(v[day]), d); !calendar.IsDate(y, m, d) {
		return 0, r.errRange()
	}
	return calendar.Days(y, m, d), nil
}
