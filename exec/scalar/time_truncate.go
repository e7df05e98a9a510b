package scalar

import (
	"strings"
	"time"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

func init() {
	register("date_trunc(text, {timestamp,timestamptz})\ndate_trunc(text, timestamptz, text)", stateful(func(sig *fn.Signature) factory {
		unitOf := truncationUnit(sig.Result)
		return withZoneArgument(2, func(c *call, zone *time.Location) (int64, error) {
			unit, err := unitOf(c.args[0].Bytes(c.row))
			if micros := c.args[1].Ints[c.row]; err != nil || types.IsInfinite(micros) {
				return micros, err
			}
			return truncateTime(c.args[1].Ints[c.row], unit, zone)
		})
	}))
	register("date_trunc(text, interval)", stateful(func(sig *fn.Signature) factory {
		unitOf := truncationUnit(sig.Result)
		return binary(func(_ *call, name []byte, v types.Interval) (types.Interval, error) {
			unit, err := unitOf(name)
			if err != nil || v.IsInf() {
				return v, err
			}
			return truncateInterval(v, unit), nil
		})
	}))
	register("date_bin(interval, $, $) for timestamp timestamptz", ternary(dateBin))
}

func errUnknownUnit(name string, t types.Type) error {
	return types.Errorf(types.InvalidParameterValue, `unit "%s" not recognized for type %s`, name, t.Base())
}

func errUnsupportedUnit(name string, t types.Type) error {
	return types.Errorf(types.FeatureNotSupported, `unit "%s" not supported for type %s`, name, t.Base())
}

// truncationUnit returns the function that reads date_trunc's first argument.
func truncationUnit(t types.Type) func(name []byte) (types.Unit, error) {
	var units lastLookup[types.Unit]
	find := func(name string) (types.Unit, error) {
		name = strings.ToLower(name)
		switch unit := types.UnitByName(name); {
		case unit == types.Week && t.Kind == types.KindInterval, fieldByName(name).ofZone():
			return unit, errUnsupportedUnit(name, t)
		case unit == types.NoUnit:
			return unit, errUnknownUnit(name, t)
		default:
			return unit, nil
		}
	}
	return func(name []byte) (types.Unit, error) { return units.get(name, find) }
}

func truncateTime(micros int64, unit types.Unit, zone *time.Location) (int64, error) {
	days, clock := localDay(micros, zone)
	one := unit.Interval()
	switch {
	case unit < types.Day: // the offset stays, so an hour that occurs twice keeps its place
		return micros - clock%one.Micros, nil
	case unit == types.Week:
		days -= int64(calendar.ISOWeekday(days) - 1)
	case unit > types.Week:
		year, month, _ := calendar.Date(days)
		months := int64(year*12 + month - 1)
		if unit >= types.Century { // these start with a year 1, not a year 0
			months -= 12
		}
		_, into := calendar.FloorDiv(months, int64(one.Months))
		days = calendar.AddMonths(calendar.Days(year, month, 1), -into)
	}
	return types.TimestampAt(days, 0, zone)
}

func truncateInterval(v types.Interval, unit types.Unit) types.Interval {
	switch one := unit.Interval(); {
	case unit < types.Day:
		v.Micros -= v.Micros % one.Micros
	case unit == types.Day:
		v.Micros = 0
	default:
		v = types.Interval{Months: v.Months - v.Months%one.Months}
	}
	return v
}

func dateBin(_ *call, stride types.Interval, micros, origin int64) (int64, error) {
	length, fixed := stride.FixedMicros()
	var c types.Checker
	since := c.Sub(micros, origin)
	switch {
	case types.IsInfinite(micros):
		return micros, nil
	case types.IsInfinite(origin):
		return 0, types.Errorf(types.DatetimeFieldOverflow, "origin out of range")
	case stride.IsInf():
		return 0, types.Errorf(types.DatetimeFieldOverflow, "timestamps cannot be binned into infinite intervals")
	case stride.Months != 0:
		return 0, types.Errorf(types.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case fixed && length <= 0:
		return 0, types.Errorf(types.DatetimeFieldOverflow, "stride must be greater than zero")
	case !fixed || c.Overflowed:
		return 0, types.ErrIntervalRange()
	}
	_, into := calendar.FloorDiv(since, length)
	return addMicros(micros, -into)
}
