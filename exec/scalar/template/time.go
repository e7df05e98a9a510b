package template

import (
	"strings"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

// Time is a template for timestamps and intervals.
type Time []item

// timeKeywords has each keyword before any that it starts with.
var timeKeywords = strings.Fields(`A.D. A.M. AD AM B.C. BC CC DAY Day DDD DD DY Dy D FF1 FF2 FF3 FF4 FF5 FF6 FX HH24 HH12 HH
	IDDD ID IW IYYY IYY IY I J MI MM MONTH Month MON Mon MS OF P.M. PM Q RM SSSSS SSSS SS TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y`)

var timeSynonyms = map[string]string{
	"B.C.": "A.D.", "BC": "AD", "P.M.": "A.M.", "PM": "AM", "HH12": "HH", "SSSSS": "SSSS", "MS": "FF3", "US": "FF6",
}

// words lists what the keywords that are not numbers can stand for.
var words = map[string][]string{
	"AM": {"AM", "PM"}, "A.M.": {"A.M.", "P.M."}, "AD": {"AD", "BC"}, "A.D.": {"A.D.", "B.C."},
	"MONTH": calendar.MonthNames, "MON": shortened(calendar.MonthNames), "DAY": calendar.DayNames, "DY": shortened(calendar.DayNames),
	"RM": strings.Fields("I II III IV V VI VII VIII IX X XI XII"),
}

func shortened(names []string) (short []string) {
	for _, name := range names {
		short = append(short, name[:3])
	}
	return short
}

// CompileTime reads a template.
func CompileTime(text string) (Time, error) {
	return split(text, func(text string) (it item, rest string) {
		prefix, rest := cutAny(text, "FM", "TM")
		if it.text, rest = cutAny(rest, timeKeywords...); it.text == "" {
			return it, rest
		}
		it.keyword, it.trim, it.unpadded = strings.ToUpper(it.text), strings.EqualFold(prefix, "FM"), prefix != ""
		if synonym, ok := timeSynonyms[it.keyword]; ok {
			it.keyword = synonym
		}
		if it.ordinal, rest = cutAny(rest, "TH"); it.ordinal == "" {
			rest = strings.TrimPrefix(rest, "SP")
		}
		return it, rest
	})
}

// fields is a timestamp or an interval taken apart.
type fields struct {
	year, month, day, dayOfYear int64
	clock                       int64
	// The rest is only for timestamps.
	dated        bool
	days, offset int64
	zoneName     string
}

// AppendTimestamp prints a finite timestamp, or a timestamptz if zone is not nil.
func (t Time) AppendTimestamp(dst []byte, micros int64, zone *time.Location) ([]byte, error) {
	f := fields{dated: true, offset: calendar.Offset(zone, micros)}
	if zone != nil {
		f.zoneName = calendar.ZoneName(zone, micros)
	}
	f.days, f.clock = calendar.FloorDiv(micros+f.offset, calendar.Day)
	year, month, day := calendar.Date(f.days)
	f.year, f.month, f.day, f.dayOfYear = int64(year), int64(month), int64(day), int64(calendar.DayOfYear(f.days))
	return t.append(dst, &f)
}

// AppendInterval prints a finite interval.
func (t Time) AppendInterval(dst []byte, v types.Interval) ([]byte, error) {
	months, days := int64(v.Months), int64(v.Days)
	return t.append(dst, &fields{year: months / 12, month: months % 12, day: days, dayOfYear: months*types.DaysPerMonth + days, clock: v.Micros})
}

func (t Time) append(dst []byte, f *fields) ([]byte, error) {
	for _, it := range t {
		if it.keyword == "" {
			dst = append(dst, it.text...)
			continue
		}
		if err := f.check(it.keyword); err != nil {
			return nil, err
		}
		if choices, ok := words[it.keyword]; ok {
			dst = f.appendWord(dst, it, choices)
		} else {
			dst = f.appendField(dst, it)
		}
	}
	return dst, nil
}

// check refuses, for an interval, the keywords that need a calendar.
func (f *fields) check(keyword string) error {
	if f.dated {
		return nil
	}
	switch keyword {
	case "AD", "A.D.", "MONTH", "MON", "DAY", "DY", "D", "ID", "TZ", "TZH", "TZM", "OF":
		return types.Errorf(types.InvalidDatetimeFormat, "invalid format specification for an interval value").
			WithHint("Intervals are not tied to specific calendar dates.")
	case "IDDD", "IW", "IYYY", "IYY", "IY", "I", "J", "RM":
		return types.Unsupported("the pattern " + keyword + " for an interval")
	}
	return nil
}

var wordWidths = map[string]int{"MONTH": len("September"), "DAY": len("Wednesday"), "RM": len("VIII")}

func (f *fields) appendWord(dst []byte, it item, choices []string) []byte {
	choice := 0
	switch it.keyword {
	case "AM", "A.M.":
		choice = int(max(f.clock%calendar.Day, 0) / (12 * calendar.Hour))
	case "AD", "A.D.":
		if f.year <= 0 {
			choice = 1
		}
	case "DAY", "DY":
		choice = calendar.Weekday(f.days)
	default:
		choice = int(f.month - 1)
	}
	end := len(dst) + wordWidths[it.keyword]
	for dst = appendInCase(dst, choices[choice], it.text); len(dst) < end && !it.unpadded; {
		dst = append(dst, ' ')
	}
	return dst
}

func (f *fields) appendField(dst []byte, it item) []byte {
	start := len(dst)
	x, width := f.number(it.keyword)
	if it.trim && it.keyword[0] != 'F' && it.keyword[0] != 'T' {
		width = 0
	}
	switch it.keyword {
	case "FX":
		return dst
	case "TZ":
		return appendInCase(dst, f.zoneName, it.text)
	case "OF", "TZH":
		sign := byte('+')
		if f.offset < 0 {
			sign = '-'
		}
		if dst = appendPadded(append(dst, sign), x, width); it.keyword == "TZH" || f.offset%calendar.Hour == 0 {
			return dst
		}
		minutes, _ := f.number("TZM")
		return appendPadded(append(dst, ':'), minutes, 2)
	case "Q":
		if f.month == 0 {
			return dst
		}
	case "Y,YYY":
		dst = append(appendPadded(dst, x/1000, 0), ',')
		x, width = signedWidth(x%1000, 3)
	}
	if dst = appendPadded(dst, x, width); it.ordinal != "" {
		dst = appendOrdinal(dst, dst[start:], it.ordinal)
	}
	return dst
}

// number returns a numeric keyword's value and usual digits.
func (f *fields) number(keyword string) (x int64, width int) {
	hour, minute, second, micro := calendar.Clock(f.clock)
	switch keyword {
	case "HH24":
		return hour, 2
	case "HH":
		if hour%12 == 0 {
			return 12, 2
		}
		return hour % 12, 2
	case "MI":
		return minute, 2
	case "SS":
		return second, 2
	case "SSSS":
		return f.clock / calendar.Second, 0
	case "FF1", "FF2", "FF3", "FF4", "FF5", "FF6":
		width = int(keyword[2] - '0')
		return signedWidth(micro/powerOfTen(6-width), width)
	case "OF", "TZH":
		return max(f.offset, -f.offset) / calendar.Hour, 2
	case "TZM":
		return max(f.offset, -f.offset) / calendar.Minute % 60, 2
	}
	return f.dateNumber(keyword)
}

func (f *fields) dateNumber(keyword string) (x int64, width int) {
	switch keyword {
	case "MM":
		return f.month, 2
	case "DD":
		return signedWidth(f.day, 2)
	case "DDD":
		return signedWidth(f.dayOfYear, 3)
	case "WW":
		return signedWidth((f.dayOfYear-1)/7+1, 2)
	case "W":
		return (f.day-1)/7 + 1, 0
	case "Q":
		return (f.month-1)/3 + 1, 0
	case "D":
		return int64(calendar.Weekday(f.days) + 1), 0
	case "ID":
		return int64(calendar.ISOWeekday(f.days)), 0
	case "J":
		return f.days + calendar.UnixJulianDay, 0
	case "CC":
		if f.dated {
			return calendar.Ordinal(int(f.year), 100), 2
		}
		return f.year / 100, 2
	}
	year := f.year
	if keyword[0] == 'I' {
		isoYear, week := calendar.ISOWeek(f.days)
		switch year = int64(isoYear); keyword {
		case "IW":
			return int64(week), 2
		case "IDDD":
			return f.days - calendar.ISOYearStart(isoYear) + 1, 3
		}
	}
	if f.dated && year <= 0 {
		year = 1 - year
	}
	if len(keyword) < len("YYYY") {
		year %= powerOfTen(len(keyword))
	}
	return year, len(keyword)
}

// signedWidth is for the fields in which a minus sign takes the place of a digit.
func signedWidth(x int64, width int) (int64, int) {
	if x < 0 {
		width--
	}
	return x, width
}

func powerOfTen(n int) int64 { return [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6}[n] }
