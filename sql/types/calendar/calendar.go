// Package calendar is arithmetic on the Gregorian calendar, extended to all years, and on time zones.
// Days and microseconds count from 1970-01-01. Year 0 is 1 BC.
package calendar

// Lengths in microseconds.
const (
	Millisecond = 1000
	Second      = 1000 * Millisecond
	Minute      = 60 * Second
	Hour        = 60 * Minute
	Day         = 24 * Hour
)

// UnixJulianDay is the Julian day number of 1970-01-01.
const UnixJulianDay = 2440588

// The conversions count from a 1 March, which puts each leap day at the end of its
// year, far enough back that every 32-bit year is positive and divisions are unsigned.
const (
	daysPerEra  = 146097 // in 400 years
	shiftedEras = 1 << 23
	shiftedDays = shiftedEras*daysPerEra + 719468
)

// FloorDiv divides by a positive y, rounding down, so that the remainder is never negative.
func FloorDiv(x, y int64) (quotient, remainder int64) {
	quotient, remainder = x/y, x%y
	if remainder < 0 {
		return quotient - 1, remainder + y
	}
	return quotient, remainder
}

// Days returns the day number of a date whose month is 1 to 12. The day may run past the month.
func Days(year, month, day int) int64 {
	y, m := uint64(year+shiftedEras*400), uint64(month)
	if m <= 2 {
		y, m = y-1, m+12
	}
	century := y / 100
	return int64(y*1461/4-century+century/4+(979*m-2919)/32) + int64(day) - 1 - shiftedDays
}

// Date is the inverse of Days.
func Date(days int64) (year, month, day int) {
	quarters := 4*uint64(days+shiftedDays) + 3
	century, inCentury := quarters/daysPerEra, quarters%daysPerEra|3
	dayOfYear := int(inCentury % 1461 / 4)
	year = int(century*100+inCentury/1461) - shiftedEras*400
	month = (5*dayOfYear + 461) / 153
	day = dayOfYear - (979*month-2919)/32 + 1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// DaysInMonth returns the length of a month from 1 to 12.
func DaysInMonth(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month>>3)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// IsDate reports whether the month and the day exist in the year.
func IsDate(year, month, day int) bool {
	return month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= DaysInMonth(year, month))
}

// AddMonths moves a day by whole months, stopping at the end of a shorter month.
func AddMonths(days, months int64) int64 {
	year, month, day := Date(days)
	years, monthIndex := FloorDiv(int64(month-1)+months, 12)
	year, month = year+int(years), int(monthIndex)+1
	return Days(year, month, min(day, DaysInMonth(year, month)))
}

// Weekday returns 0 for Sunday to 6 for Saturday.
func Weekday(days int64) int {
	_, weekday := FloorDiv(days+4, 7)
	return int(weekday)
}

// ISOWeekday returns 1 for Monday to 7 for Sunday.
func ISOWeekday(days int64) int { return Weekday(days-1) + 1 }

// DayOfYear returns 1 for 1 January.
func DayOfYear(days int64) int {
	year, _, _ := Date(days)
	return int(days - Days(year, 1, 0))
}

// ISOWeek returns the ISO 8601 year and week, which are those of the week's Thursday.
func ISOWeek(days int64) (year, week int) {
	thursday := days + int64(4-ISOWeekday(days))
	year, _, _ = Date(thursday)
	return year, (DayOfYear(thursday)-1)/7 + 1
}

// ISOYearStart returns the Monday of an ISO year's first week.
func ISOYearStart(year int) int64 {
	fourth := Days(year, 1, 4)
	return fourth - int64(ISOWeekday(fourth)-1)
}

// Clock splits a count of microseconds. Every part has its sign.
func Clock(micros int64) (hour, minute, second, micro int64) {
	seconds := micros / Second
	return seconds / 3600, seconds / 60 % 60, seconds % 60, micros % Second
}

// The English names of the months, from January, and of the days, from Sunday.
var (
	MonthNames = []string{
		"January", "February", "March", "April", "May", "June",
		"July", "August", "September", "October", "November", "December",
	}
	DayNames = []string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
)

// Ordinal numbers the stretch of the given years that holds a year, as years and
// centuries are numbered: from 1 onward and from -1 backward, with no 0.
func Ordinal(year int, years int64) int64 {
	ordinal, _ := FloorDiv(int64(year-1), years)
	if year > 0 {
		ordinal++
	}
	return ordinal
}
