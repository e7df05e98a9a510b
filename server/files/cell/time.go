package cell

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

func isTemporal(t types.Type) bool {
	return t == types.Date || t.Base() == types.Timestamp || t.Base() == types.TimestampTZ
}

// timeReader reads a timestamp as a timestamptz and keeps it in UTC, since its own parser would drop an offset unseen.
func (f *File) timeReader(to types.Type) textReader {
	if to.Kind == types.KindTimestamp {
		to.Kind = types.KindTimestampTZ
	}
	parse := types.TextParser(to)
	return func(dst *types.Vector, text []byte, _ bool) (err error) {
		if digits, rest := cutDigits(text); len(digits) != 4 || len(rest) == 0 || rest[0] != '-' {
			if text, err = f.respellTime(text); err != nil {
				return err
			}
		}
		return parse(dst, text, f.Zone)
	}
}

// respellTime rewrites the forms that SQL would misread or refuse.
func (f *File) respellTime(text []byte) ([]byte, error) {
	if date, ok := cutShortDate(text); ok {
		return f.inISOOrder(date)
	}
	if plain, _ := isPlain(text); f.EpochUnit == "" && isPackedDate(text) {
		return text, nil
	} else if plain && bytes.Count(text, []byte(".")) > 1 {
		return text, nil
	}
	if number, err := types.ParseDecimal(bytes.Replace(text, []byte(","), []byte("."), 1)); err == nil && number.IsFinite() {
		return f.fromEpoch(number)
	}
	return text, nil
}

// isPackedDate recognises 20260131.
func isPackedDate(text []byte) bool {
	date, err := time.Parse("20060102", string(text))
	return err == nil && date.Year() >= 1900 && date.Year() <= 2200
}

// shortDate is a date in numbers that does not start with a whole year, and the text after it.
type shortDate struct {
	first, second, third int
	wholeYear            bool
	rest                 []byte
}

func cutShortDate(text []byte) (d shortDate, ok bool) {
	var digits []byte
	for i, part := range []*int{&d.first, &d.second, &d.third} {
		digits, text = cutDigits(text)
		if len(digits) == 0 || len(digits) > 2 && (i < 2 || len(digits) != 4) {
			return d, false
		}
		if *part, _ = strconv.Atoi(string(digits)); i < 2 {
			if len(text) == 0 || !bytes.ContainsAny(text[:1], "/.- ") {
				return d, false
			}
			text = bytes.TrimLeft(text[1:], " ")
		}
	}
	d.wholeYear, d.rest = len(digits) == 4, text
	return d, true
}

func orderVote(text []byte) byte {
	switch d, ok := cutShortDate(text); {
	case !ok || !d.wholeYear || d.first > 12 == (d.second > 12):
		return 0
	case d.first > 12:
		return 'd'
	}
	return 'm'
}

func (f *File) inISOOrder(d shortDate) ([]byte, error) {
	if !d.wholeYear && f.DateOrder == "" {
		return nil, unsettled("with a year of two digits, the order of the parts is not known: pass --date-order dmy, mdy or ymd")
	}
	if !f.days.closed {
		if err := f.days.hold(f.survey, isTemporal, orderVote); err != nil {
			return nil, err
		}
	}
	year, month, day, order := d.third, d.first, d.second, "month"
	switch f.days.winner {
	case 'd':
		month, day, order = day, month, "day"
	case 'y':
		year, month, day, order = d.first, d.second, d.third, "year"
	case 0:
		if f.days.voted {
			return nil, unsettled("the file has dates with the day first and with the month first: pass --date-order dmy or mdy to say which are right")
		} else if month != day {
			return nil, unsettled("nothing in the file shows whether the day or the month comes first: pass --date-order dmy or --date-order mdy")
		}
	}
	if !d.wholeYear {
		year = 1970 + (year+30)%100
	}
	if month < 1 || month > 12 || !calendar.IsDate(year, month, day) {
		return nil, fmt.Errorf("it is not a date with the %s first, as the file's dates are read (--date-order sets that)", order)
	}
	f.scratch, _ = calendar.AppendDate(f.scratch[:0], calendar.Days(year, month, day))
	f.scratch = append(f.scratch, d.rest...)
	return f.scratch, nil
}

// epochUnit is a way to count time.
type epochUnit struct {
	name string
	// micros is the length of one, and start the time that 0 stands for.
	micros types.Decimal
	start  int64
}

const excelUnit = "excel"

var epochUnits = []epochUnit{
	{name: "s", micros: types.DecimalFromInt(1e6)},
	{name: "ms", micros: types.DecimalFromInt(1e3)},
	{name: "us", micros: types.DecimalFromInt(1)},
	{name: "ns", micros: types.NewDecimal(1, 3)},
	{name: excelUnit, micros: types.DecimalFromInt(calendar.Day), start: calendar.Days(1899, 12, 30) * calendar.Day},
}

// timeOf also says whether the time is in the years 1980 to 2200, where a number falls in one unit at most.
func (u epochUnit) timeOf(number types.Decimal) (micros int64, valid, likely bool) {
	product, err := number.Mul(u.micros)
	if micros, valid = product.Trunc(0).Int64(); err != nil || !valid || micros < types.MinTimestamp-u.start || micros > types.MaxTimestamp {
		return 0, false, false
	}
	if micros += u.start; u.name == excelUnit {
		// A fraction of a day is seldom exact, and spreadsheets keep milliseconds.
		micros, _ = calendar.FloorDiv(micros+500, 1000)
		micros *= 1000
	}
	return micros, true, micros >= calendar.Days(1980, 1, 1)*calendar.Day && micros < calendar.Days(2201, 1, 1)*calendar.Day
}

func (f *File) fromEpoch(number types.Decimal) ([]byte, error) {
	var micros int64
	var valid, likely bool
	for _, unit := range epochUnits {
		if unit.name == f.EpochUnit {
			micros, valid, likely = unit.timeOf(number)
		}
	}
	advice := ""
	for i := 0; i < len(epochUnits) && !likely; i++ {
		if at, _, fits := epochUnits[i].timeOf(number); fits {
			advice = fmt.Sprintf("with --epoch-unit %s it is %s", epochUnits[i].name, types.AppendTimestamp(nil, at, nil, ' '))
		}
	}
	switch {
	case f.EpochUnit == "":
		return nil, unsettled("a time given as a number needs a unit: %s", cmp.Or(advice, "pass --epoch-unit s, ms, us, ns or excel"))
	case !valid || advice != "":
		return nil, fmt.Errorf("in --epoch-unit %s it is outside the years 1980 to 2200; %s", f.EpochUnit, cmp.Or(advice, "check the unit"))
	}
	zone := time.UTC
	if f.EpochUnit == excelUnit {
		zone = nil
	}
	f.scratch = types.AppendTimestamp(f.scratch[:0], micros, zone, ' ')
	return f.scratch, nil
}
