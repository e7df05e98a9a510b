package calendar

import "strconv"

func appendPair(dst []byte, x uint32) []byte { return append(dst, byte('0'+x/10), byte('0'+x%10)) }

// AppendDate adds YYYY-MM-DD. For a year before 1 it prints the year BC, and says so.
func AppendDate(dst []byte, days int64) (text []byte, bc bool) {
	year, month, day := Date(days)
	if bc = year <= 0; bc {
		year = 1 - year
	}
	if year > 9999 {
		dst = strconv.AppendInt(dst, int64(year/10000), 10)
		year %= 10000
	}
	dst = appendPair(appendPair(dst, uint32(year)/100), uint32(year)%100)
	dst = appendPair(append(dst, '-'), uint32(month))
	return appendPair(append(dst, '-'), uint32(day)), bc
}

// AppendClock adds HH:MM:SS and any fraction, without trailing zeros. The hours may have more digits.
func AppendClock(dst []byte, micros uint64) []byte {
	hours, seconds, fraction := micros/Hour, uint32(micros%Hour/Second), uint32(micros%Second)
	if hours > 99 {
		dst = strconv.AppendUint(dst, hours/100, 10)
	}
	dst = appendPair(dst, uint32(hours%100))
	dst = appendPair(append(dst, ':'), seconds/60)
	dst = appendPair(append(dst, ':'), seconds%60)
	if fraction == 0 {
		return dst
	}
	dst = appendPair(appendPair(appendPair(append(dst, '.'), fraction/10000), fraction/100%100), fraction%100)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// AppendOffset adds ±HH, then the minutes if asked or needed, then the seconds if needed.
func AppendOffset(dst []byte, east int64, withMinutes bool) []byte {
	sign := byte('+')
	if east < 0 {
		sign, east = '-', -east
	}
	seconds := uint32(east / Second)
	if dst = append(dst, sign); seconds >= 100*3600 {
		dst = append(dst, '1')
	}
	dst = appendPair(dst, seconds/3600%100)
	if withMinutes || seconds%3600 != 0 {
		dst = appendPair(append(dst, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		dst = appendPair(append(dst, ':'), seconds%60)
	}
	return dst
}
