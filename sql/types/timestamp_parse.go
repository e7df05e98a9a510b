package types

import (
	"encoding/binary"
	"time"

	"github.com/lookbackdb/lookback/sql/types/calendar"
)

func parseDate(dst *Vector, src []byte, _ *time.Location) error {
	if days, ok := scanISODate(src); ok && len(src) == isoDateLength {
		dst.AppendInt(days)
		return nil
	}
	m, err := readMoment(src, "date")
	if err != nil {
		return err
	}
	if !IsInfinite(m.days) && (m.days < MinDate || m.days > MaxDate) {
		return Errorf(DatetimeFieldOverflow, "date out of range: %s", quoted(src))
	}
	dst.AppendInt(m.days)
	return nil
}

// parseTimestamp ignores any zone in the text, as PostgreSQL does.
func parseTimestamp(dst *Vector, src []byte, _ *time.Location) error {
	if local, _, _, ok := scanISOTimestamp(src); ok {
		dst.AppendInt(local)
		return nil
	}
	m, err := readMoment(src, "timestamp")
	if err != nil {
		return err
	}
	return appendMoment(dst, src, m, time.UTC)
}

func parseTimestampTZ(dst *Vector, src []byte, zone *time.Location) error {
	if local, offset, zoned, ok := scanISOTimestamp(src); ok {
		if !zoned {
			local = calendar.ToUTC(zone, local)
		}
		dst.AppendInt(local - offset)
		return nil
	}
	m, err := readMoment(src, "timestamp with time zone")
	if err != nil {
		return err
	}
	if m.zone != nil {
		zone = m.zone
	}
	m.clock -= m.offset
	return appendMoment(dst, src, m, zone)
}

func appendMoment(dst *Vector, src []byte, m moment, zone *time.Location) error {
	micros := m.days
	if !IsInfinite(m.days) {
		var err error
		if micros, err = TimestampAt(m.days, m.clock, zone); err != nil {
			return Errorf(DatetimeFieldOverflow, "timestamp out of range: %s", quoted(src))
		}
	}
	dst.AppendInt(micros)
	return nil
}

const (
	isoDateLength      = len("2006-01-02")
	isoTimestampLength = len("2006-01-02 15:04:05")
)

// scanTriple reads the eight bytes NN?NN?NN at once. The pattern holds the separators, and zeros for digits.
func scanTriple(text []byte, pattern uint64) (first, second, third int, ok bool) {
	// Adding this carries into the high half of a byte unless it is a digit's value, or 0 at a separator.
	const slack, highHalves = 0x06060f06060f0606, 0xf0f0f0f0f0f0f0f0
	word := binary.LittleEndian.Uint64(text) ^ pattern
	pairs := word*10 + word>>8
	return int(pairs & 0xff), int(pairs >> 24 & 0xff), int(pairs >> 48 & 0xff), (word|(word+slack))&highHalves == 0
}

func scanPair(text []byte) (int64, bool) {
	return int64(text[0]-'0')*10 + int64(text[1]-'0'), isDigit(text[0]) && isDigit(text[1])
}

// scanISODate reads YYYY-MM-DD from the start of src.
func scanISODate(src []byte) (days int64, ok bool) {
	const pattern = 0x30302d30302d3030 // 00-00-00
	if len(src) < isoDateLength {
		return 0, false
	}
	century, centuryOK := scanPair(src)
	year, month, day, ok := scanTriple(src[2:], pattern)
	year += int(century) * 100
	return calendar.Days(year, month, day), ok && centuryOK && year != 0 && calendar.IsDate(year, month, day)
}

// scanISOTimestamp reads the forms that programs write. What it declines may still be valid.
func scanISOTimestamp(src []byte) (local, offset int64, zoned, ok bool) {
	const pattern = 0x30303a30303a3030 // 00:00:00
	days, ok := scanISODate(src)
	if !ok || len(src) < isoTimestampLength {
		return days * calendar.Day, 0, false, ok && len(src) == isoDateLength
	}
	hour, minute, second, ok := scanTriple(src[isoDateLength+1:], pattern)
	if separator := src[isoDateLength]; !ok || hour > 23 || minute > 59 || second > 59 || separator != ' ' && separator != 'T' {
		return 0, 0, false, false
	}
	local = days*calendar.Day + int64(hour*3600+minute*60+second)*calendar.Second
	rest := src[isoTimestampLength:]
	if len(rest) > 1 && rest[0] == '.' {
		fraction, end := uint64(0), 1
		for ; end < len(rest) && isDigit(rest[end]); end++ {
			fraction = fraction*10 + uint64(rest[end]-'0')
		}
		if end == 1 || end > 1+maxSecondDigits {
			return 0, 0, false, false
		}
		local, rest = local+int64(fraction*powersOfTen[1+maxSecondDigits-end]), rest[end:]
	}
	if len(rest) < len("+00") {
		return local, 0, len(rest) != 0, len(rest) == 0 || string(rest) == "Z"
	}
	offset, ok = scanISOOffset(rest)
	return local, offset, true, ok
}

// scanISOOffset reads ±HH or ±HH:MM.
func scanISOOffset(text []byte) (offset int64, ok bool) {
	hours, ok := scanPair(text[1:])
	offset, ok = hours*calendar.Hour, ok && hours <= maxOffsetHours
	if len(text) != len("+00") {
		if len(text) != len("+00:00") || text[3] != ':' {
			return 0, false
		}
		minutes, minutesOK := scanPair(text[4:])
		offset, ok = offset+minutes*calendar.Minute, ok && minutesOK && minutes < 60
	}
	if text[0] == '-' {
		return -offset, ok
	}
	return offset, ok && text[0] == '+'
}
