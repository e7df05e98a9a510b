package scalar

import (
	"time"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

func init() {
	register("+(date, int4)", binary(addDays))
	register("+(int4, date)", binary(func(c *call, count, days int64) (int64, error) { return addDays(c, days, count) }))
	register("-(date, int4)", binary(func(c *call, days, count int64) (int64, error) { return addDays(c, days, -count) }))
	register("-(date, date)", binary(subtractDates))
	register("{+,-}({date,timestamp,timestamptz}, interval)\n+(interval, {date,timestamp,timestamptz})", shiftTimes)
	register("{date_add,date_subtract}(timestamptz, interval, text?)", withZoneArgument(2, func(c *call, zone *time.Location) (int64, error) {
		span, err := signedInterval(c.args[1].Bytes(c.row), c.sig.Name == "date_subtract")
		if err != nil {
			return 0, err
		}
		return addInterval(c.args[0].Ints[c.row], span, zone)
	}))
	register("-($, $) for timestamp timestamptz", binary(subtractTimes))
	register("age($, $) for timestamp timestamptz", binary(age))
	register("window_floor(timestamptz, int8)", pure2(windowFloor))
	registerSet("generate_series(timestamp, timestamp, interval)\ngenerate_series(timestamptz, timestamptz, interval, text?)",
		func(*fn.Signature) SetKernel { return timeSeries })
}

func addDays(_ *call, days, count int64) (int64, error) {
	if types.IsInfinite(days) {
		return days, nil
	}
	return types.CheckDate(days + count)
}

func subtractDates(_ *call, a, b int64) (int64, error) {
	if types.IsInfinite(a) || types.IsInfinite(b) {
		return 0, types.Errorf(types.DatetimeFieldOverflow, "cannot subtract infinite dates")
	}
	return a - b, nil
}

// addMicros moves a finite timestamp.
func addMicros(micros, count int64) (int64, error) {
	var c types.Checker
	if micros = c.Add(micros, count); c.Overflowed {
		micros = types.Infinity
	}
	return types.CheckTimestamp(micros)
}

// addInterval adds the months and then the days on the zone's calendar, and last the time that elapses.
func addInterval(micros int64, span types.Interval, zone *time.Location) (_ int64, err error) {
	switch {
	case span.IsInf() && types.IsInfinite(micros) && micros != span.Micros:
		return types.CheckTimestamp(micros) // opposite infinities have no sum
	case span.IsInf():
		return span.Micros, nil
	case types.IsInfinite(micros):
		return micros, nil
	}
	if span.Months != 0 {
		days, clock := localDay(micros, zone)
		if micros, err = types.TimestampAt(calendar.AddMonths(days, int64(span.Months)), clock, zone); err != nil {
			return 0, err
		}
	}
	if span.Days != 0 {
		days, clock := localDay(micros, zone)
		if micros, err = types.TimestampAt(days+int64(span.Days), clock, zone); err != nil {
			return 0, err
		}
	}
	return addMicros(micros, span.Micros)
}

func signedInterval(stored []byte, negate bool) (types.Interval, error) {
	if negate {
		return negateInterval(nil, types.DecodeInterval(stored))
	}
	return types.DecodeInterval(stored), nil
}

// shiftTimes adds or subtracts an interval.
func shiftTimes(sig *fn.Signature) Kernel {
	timeArg := boolInt(sig.Args[0].Kind == types.KindInterval)
	fromDate, subtract := sig.Args[timeArg].Kind == types.KindDate, sig.Name == "-"
	byRow := nullary(func(c *call) (int64, error) {
		micros := c.args[timeArg].Ints[c.row]
		span, err := signedInterval(c.args[1-timeArg].Bytes(c.row), subtract)
		if err == nil && fromDate {
			micros, err = midnight(micros, time.UTC)
		}
		if err != nil {
			return 0, err
		}
		return addInterval(micros, span, zoneOf(sig.Result, c.env))
	})(sig)
	return func(env *Env, args []*types.Vector, rows int, out *types.Vector) error {
		shift, uniform := uniformShift(args[1-timeArg], rows, zoneOf(sig.Result, env))
		if subtract {
			shift = -shift
		}
		if !uniform || fromDate || !shiftAll(args[timeArg].Ints[:rows], shift, out) {
			return byRow(env, args, rows, out)
		}
		spreadNulls(args, out)
		return nil
	}
}

// safeMicros is some 4,500 years: two values within it add up to no overflow.
const safeMicros = 1 << 57

// uniformShift returns the microseconds that every row adds, if the interval is one constant of fixed length.
func uniformShift(spans *types.Vector, rows int, zone *time.Location) (int64, bool) {
	if rows == 0 {
		return 0, false
	}
	for _, span := range spans.Spans[:rows] {
		if span != spans.Spans[0] {
			return 0, false
		}
	}
	span := types.DecodeInterval(spans.Bytes(0))
	micros, fixed := span.FixedMicros()
	if fixed && span.Days != 0 {
		_, fixed = calendar.FixedOffset(zone)
	}
	return micros, fixed && magnitude(micros) < safeMicros
}

// shiftAll reports false if any time is infinite or so far away that it needs checking.
func shiftAll(times []int64, shift int64, out *types.Vector) bool {
	out.Resize(len(times))
	var far uint64
	for i, micros := range times {
		out.Ints[i] = micros + shift
		far |= uint64(micros+safeMicros) | uint64(micros+shift+safeMicros)
	}
	return far < 2*safeMicros
}

func windowFloor(now, length int64) int64 {
	var c types.Checker
	switch floor := c.Sub(now, length); {
	case types.IsInfinite(now):
		return now
	case c.Overflowed && length > 0, !c.Overflowed && floor < types.MinTimestamp:
		return types.NegativeInfinity
	case c.Overflowed || floor > types.MaxTimestamp:
		return types.Infinity
	default:
		return floor
	}
}

func subtractTimes(_ *call, a, b int64) (types.Interval, error) {
	var c types.Checker
	if types.IsInfinite(a) || types.IsInfinite(b) {
		if a == b {
			return types.Interval{}, types.ErrIntervalRange()
		}
		return types.IntervalInf(int(boolInt(a > b)) - 1), nil
	}
	micros := c.Sub(a, b)
	return c.Interval(0, micros/calendar.Day, micros%calendar.Day)
}

// age subtracts field by field. A borrowed month has the length of the earlier time's month.
func age(c *call, a, b int64) (types.Interval, error) {
	if types.IsInfinite(a) || types.IsInfinite(b) {
		return subtractTimes(c, a, b)
	}
	sign, zone := int64(1), zoneOf(c.sig.Args[0], c.env)
	if a < b {
		a, b, sign = b, a, -1
	}
	laterDays, laterClock := localDay(a, zone)
	earlierDays, earlierClock := localDay(b, zone)
	laterYear, laterMonth, laterDay := calendar.Date(laterDays)
	year, month, day := calendar.Date(earlierDays)
	days, clock := calendar.FloorDiv(laterClock-earlierClock, calendar.Day)
	months := int64((laterYear-year)*12 + laterMonth - month)
	if days += int64(laterDay - day); days < 0 {
		months, days = months-1, days+int64(calendar.DaysInMonth(year, month))
	}
	return types.Interval{Months: int32(sign * months), Days: int32(sign * days), Micros: sign * clock}, nil
}

func timeSeries(env *Env, args []*types.Vector, row int) (_ generator, err error) {
	next, stop, step := args[0].Ints[row], args[1].Ints[row], types.DecodeInterval(args[2].Bytes(row))
	zone := zoneOf(args[0].Type, env)
	if len(args) > 3 {
		if zone, err = types.ZoneByName(string(args[3].Bytes(row))); err != nil {
			return nil, err
		}
	}
	switch {
	case step.Sign() == 0:
		return nil, errZeroStep()
	case step.IsInf():
		return nil, types.Errorf(types.InvalidParameterValue, "step size cannot be infinite")
	}
	forward := step.Sign() > 0
	return func(out *types.Vector, limit int) (more bool, err error) {
		for ; err == nil && (next == stop || (next < stop) == forward); limit-- {
			if limit == 0 {
				return true, nil
			}
			out.AppendInt(next)
			next, err = addInterval(next, step, zone)
		}
		return false, err
	}, nil
}
