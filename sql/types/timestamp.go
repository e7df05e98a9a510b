package types

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/sql/types/calendar"
)

// The infinite dates and timestamps.
const (
	NegativeInfinity int64 = math.MinInt64
	Infinity         int64 = math.MaxInt64
)

// The finite dates and timestamps. Both start on 4714-11-24 BC. Timestamps end with the
// year 294246, which leaves room in an int64 to add any zone's offset.
const (
	MinDate      int64 = -calendar.UnixJulianDay
	MaxDate      int64 = 2145042905 // 5874897-12-31
	MinTimestamp       = MinDate * calendar.Day
	MaxTimestamp       = lastTimestampDay*calendar.Day + calendar.Day - 1

	lastTimestampDay int64 = 106751981
)

// PostgresEpochDay is 2000-01-01, from which PostgreSQL's binary forms count.
const PostgresEpochDay = 10957

// IsInfinite reports whether a date or timestamp is either infinity.
func IsInfinite(x int64) bool { return x == Infinity || x == NegativeInfinity }

// CheckTimestamp fails unless micros is a finite timestamp.
func CheckTimestamp(micros int64) (int64, error) {
	if micros < MinTimestamp || micros > MaxTimestamp {
		return 0, Errorf(DatetimeFieldOverflow, "timestamp out of range")
	}
	return micros, nil
}

// CheckDate fails unless days is a finite date.
func CheckDate(days int64) (int64, error) {
	if days < MinDate || days > MaxDate {
		return 0, Errorf(DatetimeFieldOverflow, "date out of range")
	}
	return days, nil
}

// TimestampAt returns the instant at which a zone's clocks show a day and a time, which may stray a few days outside it.
func TimestampAt(days, clock int64, zone *time.Location) (int64, error) {
	days = min(max(days, MinDate-3), lastTimestampDay+3) // still out of range, but safe to multiply
	return CheckTimestamp(calendar.ToUTC(zone, days*calendar.Day+clock))
}

// FitTimestamp rounds to the digits of timestamp(p). As in PostgreSQL, a tie goes away from the year 2000.
func FitTimestamp(t Type, micros int64) int64 {
	digits, ok := t.SecondDigits()
	if !ok || IsInfinite(micros) {
		return micros
	}
	const epoch = PostgresEpochDay * calendar.Day
	var c Checker
	return min(c.roundMicros(micros-epoch, digits)+epoch, MaxTimestamp)
}

// LoadZone returns the zone that SET TimeZone means: a name, a POSIX offset, or a number of hours east.
func LoadZone(name string) (*time.Location, error) {
	var zone *time.Location
	if hours, err := strconv.ParseFloat(name, 64); err == nil {
		zone = calendar.ZoneAtHours(hours)
	} else {
		zone = calendar.Zone(name)
	}
	if zone == nil {
		return nil, Errorf(InvalidParameterValue, `invalid value for parameter "TimeZone": %s`, quoted([]byte(name)))
	}
	return zone, nil
}

// ZoneByName returns the zone that AT TIME ZONE means: an abbreviation, a name or a POSIX offset.
func ZoneByName(name string) (*time.Location, error) {
	if zone := calendar.Abbreviation(strings.ToLower(name)); zone != nil {
		return zone, nil
	}
	if zone := calendar.Zone(name); zone != nil {
		return zone, nil
	}
	return nil, Errorf(InvalidParameterValue, "time zone %s not recognized", quoted([]byte(name)))
}

// ZoneInTimestamp is ZoneByName as a timestamp's text reads it, where a signed number counts east.
func ZoneInTimestamp(name string) (*time.Location, error) {
	first := byteAt(name, 0)
	if isDigit(first) {
		return nil, Errorf(InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, name).
			WithHint(`Numeric time zones must have "-" or "+" as first character.`)
	}
	if first != '+' && first != '-' {
		return ZoneByName(name)
	}
	offset, err := readOffset(name)
	if err != nil {
		return nil, Errorf(InvalidParameterValue, `numeric time zone "%s" out of range`, name)
	}
	return time.FixedZone(name, int(offset/calendar.Second)), nil
}

func appendInfinity(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendEra(dst []byte, bc bool) []byte {
	if bc {
		return append(dst, " BC"...)
	}
	return dst
}

func formatDate(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	days := v.Ints[row]
	if IsInfinite(days) {
		return appendInfinity(dst, days < 0)
	}
	return appendEra(calendar.AppendDate(dst, days))
}

func formatTimestamp(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return AppendTimestamp(dst, v.Ints[row], nil, ' ')
}

func formatTimestampTZ(dst []byte, v *Vector, row int, zone *time.Location) []byte {
	if zone == nil {
		zone = time.UTC
	}
	return AppendTimestamp(dst, v.Ints[row], zone, ' ')
}

// AppendTimestamp prints a timestamp, or a timestamptz if zone is not nil. The separator
// is a space for SQL, or 'T' for JSON, where an offset always has its minutes.
func AppendTimestamp(dst []byte, micros int64, zone *time.Location, separator byte) []byte {
	if IsInfinite(micros) {
		return appendInfinity(dst, micros < 0)
	}
	offset := calendar.Offset(zone, micros)
	days, clock := calendar.FloorDiv(micros+offset, calendar.Day)
	dst, bc := calendar.AppendDate(dst, days)
	dst = calendar.AppendClock(append(dst, separator), uint64(clock))
	if zone != nil {
		dst = calendar.AppendOffset(dst, offset, separator == 'T')
	}
	return appendEra(dst, bc)
}
