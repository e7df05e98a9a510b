package scalar

import (
	"math"
	"strings"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

func init() {
	register("{extract,date_part}(text, {date,timestamp,timestamptz,interval})", stateful(extract))
	register("isfinite({date,timestamp,timestamptz})", pure1(func(x int64) bool { return !types.IsInfinite(x) }))
}

// timeField is what extract can be asked for: a types.Unit, or one of these.
type timeField types.Unit

const (
	fieldEpoch = timeField(types.Millennium) + 1 + iota
	fieldJulian
	fieldISOYear
	fieldWeekday
	fieldISOWeekday
	fieldDayOfYear
	fieldZone
	fieldZoneHour
	fieldZoneMinute
)

var fieldNames = map[string]timeField{
	"epoch": fieldEpoch, "julian": fieldJulian, "jd": fieldJulian, "j": fieldJulian, "isoyear": fieldISOYear,
	"dow": fieldWeekday, "isodow": fieldISOWeekday, "doy": fieldDayOfYear, "mm": timeField(types.Minute),
	"timezone": fieldZone, "timezone_h": fieldZoneHour, "timezone_m": fieldZoneMinute,
}

func fieldByName(name string) timeField {
	if field, ok := fieldNames[name[:min(len(name), 10)]]; ok {
		return field
	}
	return timeField(types.UnitByName(name))
}

func (f timeField) ofZone() bool { return f >= fieldZone }

func (f timeField) ofClock() bool { return types.Unit(f) < types.Day }

// unbounded reports whether the field grows with its value, and so is infinite where that is. The others are NULL there.
func (f timeField) unbounded(kind types.Kind) bool {
	unit := types.Unit(f)
	return unit >= types.Year && f <= fieldISOYear || kind == types.KindInterval && (unit == types.Hour || unit == types.Day)
}

func findField(name string, t types.Type) (timeField, error) {
	name = strings.ToLower(name)
	switch field := fieldByName(name); {
	case types.Unit(field) == types.NoUnit:
		return field, errUnknownUnit(name, t)
	case field.ofZone() && t.Kind != types.KindTimestampTZ, field.ofClock() && t.Kind == types.KindDate,
		field > fieldEpoch && t.Kind == types.KindInterval:
		return field, errUnsupportedUnit(name, t)
	default:
		return field, nil
	}
}

// reading is the value of a field: whole + part/per.
type reading struct{ whole, part, per int64 }

func (r reading) float() float64 {
	if r.per == 0 {
		return float64(r.whole)
	}
	return float64(r.whole) + float64(r.part)/float64(r.per)
}

func (r reading) decimal() (types.Decimal, error) {
	whole := types.DecimalFromInt(r.whole)
	switch r.per {
	case 0:
		return whole, nil
	case 1e3:
		return whole.Add(types.NewDecimal(r.part, 3))
	case 1e6:
		return whole.Add(types.NewDecimal(r.part, 6))
	}
	fraction, _ := types.DecimalFromInt(r.part).Div(types.DecimalFromInt(r.per)) // per is not 0
	return whole.Add(fraction)
}

func extract(sig *fn.Signature) factory {
	source, asFloat := sig.Args[1], sig.Result == types.Float8
	if asFloat && source.Kind == types.KindDate { // date_part reads a date as its midnight
		source = types.Timestamp
	}
	var fields lastLookup[timeField]
	find := func(name string) (timeField, error) { return findField(name, source) }
	return perRow(func(c *call) error {
		field, err := fields.get(c.args[0].Bytes(c.row), find)
		if err != nil {
			return err
		}
		r, infinite := readField(c, field)
		d := types.DecimalInf(infinite)
		switch {
		case infinite != 0 && !field.unbounded(source.Kind):
			return errNull
		case infinite != 0 && asFloat:
			c.out.AppendFloat(math.Inf(infinite))
			return nil
		case asFloat && field == fieldEpoch && source.Kind == types.KindInterval:
			c.out.AppendFloat(intervalSeconds(types.DecodeInterval(c.args[1].Bytes(c.row))))
			return nil
		case asFloat:
			c.out.AppendFloat(r.float())
			return nil
		case infinite == 0:
			d, err = r.decimal()
		}
		c.out.AppendData(d.Append(c.out.Data))
		return err
	})
}

// readField returns a field of the second argument, or the sign of that argument if it is infinite.
func readField(c *call, field timeField) (r reading, infinite int) {
	t := c.sig.Args[1]
	if t.Kind == types.KindInterval {
		v := types.DecodeInterval(c.args[1].Bytes(c.row))
		if v.IsInf() {
			return r, v.Sign()
		}
		return intervalField(v, field), 0
	}
	x := c.args[1].Ints[c.row]
	switch {
	case types.IsInfinite(x):
		return r, int(x>>63 | 1)
	case t.Kind == types.KindDate && field.ofClock():
		return r, 0
	case t.Kind == types.KindDate:
		return reading{whole: dateField(x, field)}, 0
	case field == fieldEpoch:
		return reading{part: x, per: calendar.Second}, 0
	}
	offset := calendar.Offset(zoneOf(t, c.env), x)
	days, clock := calendar.FloorDiv(x+offset, calendar.Day)
	switch {
	case field.ofClock():
		return clockField(clock, field), 0
	case field == fieldZone:
		r.whole = offset / calendar.Second
	case field == fieldZoneHour:
		r.whole = offset / calendar.Hour
	case field == fieldZoneMinute:
		r.whole = offset / calendar.Minute % 60
	case field == fieldJulian:
		r = reading{dateField(days, field), clock, calendar.Day}
	default:
		r.whole = dateField(days, field)
	}
	return r, 0
}

func clockField(micros int64, field timeField) reading {
	switch unit := types.Unit(field); unit {
	case types.Hour:
		return reading{whole: micros / calendar.Hour}
	case types.Minute:
		return reading{whole: micros / calendar.Minute % 60}
	case types.Microsecond:
		return reading{whole: micros % calendar.Minute}
	default:
		per := unit.Interval().Micros
		return reading{micros % calendar.Minute / calendar.Second * (calendar.Second / per), micros % calendar.Second, per}
	}
}

func dateField(days int64, field timeField) int64 {
	switch field {
	case fieldEpoch:
		return days * secondsPerDay
	case fieldJulian:
		return days + calendar.UnixJulianDay
	case fieldWeekday:
		return int64(calendar.Weekday(days))
	case fieldISOWeekday:
		return int64(calendar.ISOWeekday(days))
	case fieldDayOfYear:
		return int64(calendar.DayOfYear(days))
	case fieldISOYear:
		year, _ := calendar.ISOWeek(days)
		return calendar.Ordinal(year, 1)
	}
	year, month, day := calendar.Date(days)
	switch unit := types.Unit(field); unit {
	case types.Day:
		return int64(day)
	case types.Week:
		_, week := calendar.ISOWeek(days)
		return int64(week)
	case types.Month:
		return int64(month)
	case types.Quarter:
		return int64(month+2) / 3
	case types.Decade:
		decade, _ := calendar.FloorDiv(int64(year), 10)
		return decade
	default:
		return calendar.Ordinal(year, int64(unit.Interval().Months/12))
	}
}

const secondsPerDay, secondsPerYear = 86400, 365.25 * 86400

// intervalSeconds adds in PostgreSQL's order, so that the last bit agrees.
func intervalSeconds(v types.Interval) float64 {
	return float64(v.Micros)/calendar.Second + float64(v.Months/12)*secondsPerYear +
		float64(v.Months%12*types.DaysPerMonth)*secondsPerDay + float64(v.Days)*secondsPerDay
}

func intervalField(v types.Interval, field timeField) reading {
	months, days := int64(v.Months), int64(v.Days)
	switch unit := types.Unit(field); {
	case field == fieldEpoch:
		return reading{months/12*secondsPerYear + (months%12*types.DaysPerMonth+days)*secondsPerDay, v.Micros, calendar.Second}
	case field.ofClock():
		return clockField(v.Micros, field)
	case unit <= types.Week:
		return reading{whole: days / int64(unit.Interval().Days)}
	case unit == types.Month:
		return reading{whole: months % 12}
	case unit == types.Quarter:
		return reading{whole: months%12/3 + (months>>63 | 1)}
	default:
		return reading{whole: months / int64(unit.Interval().Months)}
	}
}
