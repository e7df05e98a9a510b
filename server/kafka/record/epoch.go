package record

import (
	"math"
	"time"

	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

// epochUnit is what a number counts when it is given for a time.
type epochUnit struct {
	name  string
	nanos int64
}

var (
	seconds      = epochUnit{"seconds", 1e9}
	milliseconds = epochUnit{"milliseconds", 1e6}
	microseconds = epochUnit{"microseconds", 1e3}
	nanoseconds  = epochUnit{"nanoseconds", 1}

	epochUnits = map[string]epochUnit{"s": seconds, "ms": milliseconds, "us": microseconds, "ns": nanoseconds}
)

func readEpochUnit(o *connector.Options) epochUnit {
	word := o.Choice("epoch_unit", "ms", "s", "us", "ns", milliseconds.name, seconds.name, microseconds.name, nanoseconds.name)
	for _, unit := range epochUnits {
		if unit.name == word {
			return unit
		}
	}
	return epochUnits[word]
}

// The years 1980 to 2200 span less than a factor of 1,000, so a number in the wrong unit always falls outside them.
const earliestEpoch, latestEpoch = 315532800_000000, 7289654400_000000 - 1

// micros rounds to the nearest microsecond, and gives the greatest int64 for what does not fit.
func (u epochUnit) micros(count int64) int64 {
	if u.nanos == 1 {
		return count/1000 + count%1000/500
	}
	var checker types.Checker
	if micros := checker.Mul(count, u.nanos/1000); !checker.Overflowed {
		return micros
	}
	return math.MaxInt64
}

// leadingInteger reads digits, and stops short of any that could overflow.
func leadingInteger(text []byte) (value int64, digits int) {
	for ; digits < len(text) && text[digits]-'0' <= 9 && value < math.MaxInt64/10; digits++ {
		value = value*10 + int64(text[digits]-'0')
	}
	return value, digits
}

// convertTime reads a number as an epoch. So it does text that starts with more digits than any date does.
func convertTime(d *Decoder, dst *types.Vector, to *target, f field) error {
	const dateDigits = len("20260301")
	text, err := d.textOf(f)
	if err != nil {
		return err
	}
	count, digits := leadingInteger(text)
	isDate, isNumber := to.t.Kind == types.KindDate, f.form == bare && (digits > 0 || text[0] == '-')
	switch {
	case !isNumber && digits <= dateDigits:
		return to.parse(dst, text, time.UTC)
	case isNumber && isDate && d.layout.debezium:
		return appendDays(dst, text)
	}
	unit := d.layout.unit
	micros := unit.micros(count)
	if digits < len(text) {
		if micros, err = unit.fractionalMicros(text); err != nil {
			return to.parse(dst, text, time.UTC)
		}
	}
	switch {
	case micros < earliestEpoch || micros > latestEpoch:
		return types.Errorf(types.DatetimeFieldOverflow, "%.40s, read as epoch %s, is outside the years 1980 to 2200", text, unit.name).
			WithHint("Set the source's epoch_unit to 's', 'ms', 'us' or 'ns'.")
	case isDate:
		dst.AppendInt(micros / calendar.Day)
	default:
		dst.AppendInt(types.FitTimestamp(to.t, micros))
	}
	return nil
}

func (u epochUnit) fractionalMicros(text []byte) (int64, error) {
	number, err := types.ParseDecimal(text)
	if err == nil {
		number, err = number.Mul(types.NewDecimal(u.nanos, 3))
	}
	if err != nil {
		return 0, err
	}
	if micros, fits := number.Round(0).Int64(); fits {
		return micros, nil
	}
	return math.MaxInt64, nil
}

// appendDays reads a date as Debezium writes it.
func appendDays(dst *types.Vector, text []byte) error {
	row := dst.Len()
	if err := parseDays(dst, text, time.UTC); err != nil {
		return err
	}
	_, err := types.CheckDate(dst.Ints[row])
	if err != nil {
		dst.Truncate(row)
	}
	return err
}

var parseDays = types.TextParser(types.Int4)
