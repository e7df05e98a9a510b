package scalar

import (
	"math"
	"time"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

func init() {
	register("make_date(int4, int4, int4)", nullary(dateArguments))
	register(`
		make_timestamp(int4, int4, int4, int4, int4, float8)
		make_timestamptz(int4, int4, int4, int4, int4, float8, text?)`, stateful(makeTimestamp))
	register("make_interval(int4?, int4?, int4?, int4?, int4?, int4?, float8?)", nullary(makeInterval))
	register("to_timestamp(float8)", unary(fromUnixSeconds))
	register("clock_timestamp()", nullary(func(*call) (int64, error) { return time.Now().UnixMicro(), nil }))
}

// dateArguments reads a year, which is BC if negative, a month and a day.
func dateArguments(c *call) (int64, error) {
	written, month, day := int(c.intOr(0, 0)), int(c.intOr(1, 0)), int(c.intOr(2, 0))
	year := written + int(boolInt(written < 0))
	if written == 0 || !calendar.IsDate(year, month, day) {
		return 0, types.Errorf(types.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d", written, month, day)
	}
	return types.CheckDate(calendar.Days(year, month, day))
}

func makeTimestamp(sig *fn.Signature) factory {
	var zones lastLookup[*time.Location]
	return nullary(func(c *call) (int64, error) {
		days, err := dateArguments(c)
		if err != nil {
			return 0, err
		}
		hour, minute, seconds := c.intOr(3, 0), c.intOr(4, 0), c.args[5].Floats[c.row]
		micros := math.RoundToEven(seconds * calendar.Second)
		clock := hour*calendar.Hour + minute*calendar.Minute + int64(micros)
		valid := hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && micros >= 0 && micros <= calendar.Minute
		if !valid || clock > calendar.Day {
			return 0, types.Errorf(types.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02g", hour, minute, seconds)
		}
		zone := zoneOf(sig.Result, c.env)
		if len(c.args) > 6 {
			if zone, err = zones.get(c.args[6].Bytes(c.row), types.ZoneInTimestamp); err != nil {
				return 0, err
			}
		}
		return types.TimestampAt(days, clock, zone)
	})
}

func makeInterval(c *call) (types.Interval, error) {
	var check types.Checker
	micros := check.Mul(c.intOr(4, 0)*60+c.intOr(5, 0), calendar.Minute)
	if len(c.args) > 6 {
		seconds := c.args[6].Floats[c.row]
		if finite(seconds) && !finite(seconds*calendar.Second) {
			return types.Interval{}, errFloatOverflow()
		}
		micros = check.Add(micros, check.Truncate(math.RoundToEven(seconds*calendar.Second)))
	}
	return check.Interval(c.intOr(0, 0)*12+c.intOr(1, 0), c.intOr(2, 0)*7+c.intOr(3, 0), micros)
}

func fromUnixSeconds(_ *call, seconds float64) (int64, error) {
	switch {
	case math.IsNaN(seconds):
		return 0, types.Errorf(types.DatetimeFieldOverflow, "timestamp cannot be NaN")
	case math.IsInf(seconds, 1):
		return types.Infinity, nil
	case math.IsInf(seconds, -1):
		return types.NegativeInfinity, nil
	}
	// Counting from PostgreSQL's epoch rounds the last microsecond as it does.
	const epoch = types.PostgresEpochDay * calendar.Day
	var c types.Checker
	micros, err := addMicros(epoch, c.Truncate(math.RoundToEven((seconds-epoch/calendar.Second)*calendar.Second)))
	if err != nil || c.Overflowed {
		return 0, types.Errorf(types.DatetimeFieldOverflow, `timestamp out of range: "%g"`, seconds)
	}
	return micros, nil
}
