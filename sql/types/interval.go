package types

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/lookbackdb/lookback/sql/types/calendar"
)

// DaysPerMonth is the length of a month wherever an interval needs one.
const DaysPerMonth = 30

// Interval is a span of time. Months and days stand apart because their lengths vary.
// All three fields at their least or greatest are -infinity and infinity.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// IntervalInf returns -infinity if sign is negative, and otherwise infinity.
func IntervalInf(sign int) Interval {
	if sign < 0 {
		return Interval{math.MinInt32, math.MinInt32, math.MinInt64}
	}
	return Interval{math.MaxInt32, math.MaxInt32, math.MaxInt64}
}

// IsInf reports whether v is either infinity.
func (v Interval) IsInf() bool { return v == IntervalInf(1) || v == IntervalInf(-1) }

// Append adds the stored form: months, days and microseconds, as three varints.
func (v Interval) Append(dst []byte) []byte {
	dst = binary.AppendVarint(dst, int64(v.Months))
	dst = binary.AppendVarint(dst, int64(v.Days))
	return binary.AppendVarint(dst, v.Micros)
}

// DecodeInterval reads the stored form. The empty value of a NULL row reads as zero.
func DecodeInterval(stored []byte) Interval {
	months, m := binary.Varint(stored)
	days, d := binary.Varint(stored[m:])
	micros, _ := binary.Varint(stored[m+d:])
	return Interval{int32(months), int32(days), micros}
}

// length returns the whole days, with 30 to a month, and the part of a day left over.
func (v Interval) length() (days, micros int64) {
	days, micros = calendar.FloorDiv(v.Micros, calendar.Day)
	return days + int64(v.Months)*DaysPerMonth + int64(v.Days), micros
}

// Cmp orders intervals by length, so that 1 month, 30 days and 720 hours are equal.
func (v Interval) Cmp(w Interval) int {
	vDays, vMicros := v.length()
	wDays, wMicros := w.length()
	return cmp.Or(cmp.Compare(vDays, wDays), cmp.Compare(vMicros, wMicros))
}

// Sign returns -1, 0 or 1 as v is shorter than, as long as, or longer than no time.
func (v Interval) Sign() int { return v.Cmp(Interval{}) }

// FixedMicros returns the length with 24 hours to a day, unless v has months or is too long.
func (v Interval) FixedMicros() (int64, bool) {
	var c Checker
	micros := c.Add(c.Mul(int64(v.Days), calendar.Day), v.Micros)
	return micros, v.Months == 0 && !c.Overflowed
}

// ErrIntervalRange returns the error for a result that no interval can hold.
func ErrIntervalRange() error { return Errorf(DatetimeFieldOverflow, "interval out of range") }

// Checker does integer arithmetic and remembers any overflow, so that a formula is checked once.
type Checker struct{ Overflowed bool }

// Add returns x + y.
func (c *Checker) Add(x, y int64) int64 {
	sum := x + y
	c.Overflowed = c.Overflowed || (sum > x) != (y > 0)
	return sum
}

// Sub returns x - y.
func (c *Checker) Sub(x, y int64) int64 {
	difference := x - y
	c.Overflowed = c.Overflowed || (difference < x) != (y > 0)
	return difference
}

// Mul returns x × y.
func (c *Checker) Mul(x, y int64) int64 {
	product, fits := multiplySmall(x, y)
	c.Overflowed = c.Overflowed || !fits && (product != math.MinInt64 || y == -1 || product/y != x)
	return product
}

// Int32 narrows x.
func (c *Checker) Int32(x int64) int32 {
	c.Overflowed = c.Overflowed || x != int64(int32(x))
	return int32(x)
}

// Truncate returns the integer part of x.
func (c *Checker) Truncate(x float64) int64 {
	fits := x >= math.MinInt64 && x < -math.MinInt64
	c.Overflowed = c.Overflowed || !fits
	return int64(x)
}

// Interval returns the finite interval with these fields, or the error for any overflow so far.
func (c *Checker) Interval(months, days, micros int64) (Interval, error) {
	v := Interval{c.Int32(months), c.Int32(days), micros}
	if c.Overflowed || v.IsInf() {
		return Interval{}, ErrIntervalRange()
	}
	return v, nil
}

// Fit rounds v to the digits of interval(p).
func (v Interval) Fit(t Type) (Interval, error) {
	digits, ok := t.SecondDigits()
	if !ok || v.IsInf() {
		return v, nil
	}
	var c Checker
	return c.Interval(int64(v.Months), int64(v.Days), c.roundMicros(v.Micros, digits))
}

// roundMicros rounds half away from zero to the given digits of a second.
func (c *Checker) roundMicros(micros int64, digits int) int64 {
	unit := int64(powersOfTen[maxSecondDigits-digits])
	half := unit / 2
	if micros < 0 {
		half = -half
	}
	return c.Add(micros, half) / unit * unit
}
