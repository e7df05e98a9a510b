package scalar

import (
	"math"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

func init() {
	register("{+,-}(interval, interval)", binary(combineIntervals))
	register("-(interval)", unary(negateInterval))
	register("*(interval, float8)", binary(multiplyInterval))
	register("*(float8, interval)", binary(func(c *call, x float64, v types.Interval) (types.Interval, error) {
		return multiplyInterval(c, v, x)
	}))
	register("/(interval, float8)", binary(divideInterval))
	register("{justify_days,justify_hours,justify_interval}(interval)", unary(justify))
	register("isfinite(interval)", pure1(func(v types.Interval) bool { return !v.IsInf() }))
}

func negateInterval(_ *call, v types.Interval) (types.Interval, error) {
	if v.IsInf() {
		return types.IntervalInf(-v.Sign()), nil
	}
	var c types.Checker
	return c.Interval(-int64(v.Months), -int64(v.Days), c.Sub(0, v.Micros))
}

func combineIntervals(c *call, a, b types.Interval) (types.Interval, error) {
	var check types.Checker
	subtract := c.sig.Name == "-"
	switch {
	case a.IsInf() && b.IsInf() && (a == b) == subtract:
		return a, types.ErrIntervalRange()
	case a.IsInf():
		return a, nil
	case b.IsInf() && subtract:
		return negateInterval(c, b)
	case b.IsInf():
		return b, nil
	case subtract:
		return check.Interval(int64(a.Months)-int64(b.Months), int64(a.Days)-int64(b.Days), check.Sub(a.Micros, b.Micros))
	}
	return check.Interval(int64(a.Months)+int64(b.Months), int64(a.Days)+int64(b.Days), check.Add(a.Micros, b.Micros))
}

func multiplyInterval(_ *call, v types.Interval, factor float64) (types.Interval, error) {
	if !v.IsInf() && finite(factor) {
		return spillFractions(float64(v.Months)*factor, float64(v.Days)*factor, float64(v.Micros)*factor)
	}
	return infiniteInterval(float64(v.Sign()) * factor)
}

func divideInterval(_ *call, v types.Interval, divisor float64) (types.Interval, error) {
	switch {
	case divisor == 0:
		return v, types.ErrDivisionByZero()
	case v.IsInf():
		return infiniteInterval(float64(v.Sign()) / divisor)
	}
	return spillFractions(float64(v.Months)/divisor, float64(v.Days)/divisor, float64(v.Micros)/divisor)
}

// infiniteInterval returns the infinity with the sign of x, and fails if x has none.
func infiniteInterval(x float64) (types.Interval, error) {
	if x == 0 || math.IsNaN(x) {
		return types.Interval{}, types.ErrIntervalRange()
	}
	return types.IntervalInf(int(math.Copysign(1, x))), nil
}

// spillFractions moves the fraction of a month to the days and that of a day to the time.
// It rounds where PostgreSQL does, so that the last microsecond agrees.
func spillFractions(months, days, micros float64) (types.Interval, error) {
	round := func(x float64) float64 { return math.RoundToEven(x*calendar.Second) / calendar.Second }
	wholeMonths, monthFraction := math.Modf(months)
	wholeDays, dayFraction := math.Modf(days)
	spilledDays := round(monthFraction * types.DaysPerMonth)
	seconds := round((dayFraction + spilledDays - math.Trunc(spilledDays)) * secondsPerDay)
	carried := math.Trunc(seconds / secondsPerDay)
	micros = math.RoundToEven(micros + float64((seconds-carried*secondsPerDay)*calendar.Second))
	var c types.Checker
	return c.Interval(c.Truncate(wholeMonths), c.Truncate(wholeDays+carried+math.Trunc(spilledDays)), c.Truncate(micros))
}

// justify carries 24 hours into a day, 30 days into a month, or both, and gives the fields one sign.
func justify(c *call, v types.Interval) (types.Interval, error) {
	if v.IsInf() {
		return v, nil
	}
	hours, wholeMonths := c.sig.Name != "justify_days", c.sig.Name != "justify_hours"
	months, days, micros := int64(v.Months), int64(v.Days), v.Micros
	if wholeMonths {
		months, days = 0, days+months*types.DaysPerMonth
	}
	if hours {
		days, micros = days+micros/calendar.Day, micros%calendar.Day
		if days > 0 && micros < 0 {
			days, micros = days-1, micros+calendar.Day
		} else if days < 0 && micros > 0 {
			days, micros = days+1, micros-calendar.Day
		}
	}
	if wholeMonths {
		months, days = days/types.DaysPerMonth, days%types.DaysPerMonth
	}
	return new(types.Checker).Interval(months, days, micros)
}
