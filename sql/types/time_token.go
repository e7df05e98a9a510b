package types

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/lookbackdb/lookback/sql/types/calendar"
)

// Dates, timestamps and intervals are first cut into tokens by their shape, and then given a meaning.

type tokenKind uint8

const (
	numberToken tokenKind = iota // 12, 1.5
	clockToken                   // 12:30:00.5
	dateToken                    // 2026-03-01, jan-8-99, or a zone's name
	signedToken                  // +05:30, -3
	wordToken                    // march, -infinity
)

type timeToken struct {
	kind tokenKind
	text string
}

// The longest input and the most tokens that PostgreSQL reads.
const maxTimeText, maxTimeTokens = 256, 25

// What can be wrong with a date or an interval. The caller words it for its type.
var (
	errTimeSyntax  = errors.New("bad syntax")
	errFieldRange  = errors.New("field out of range")
	errOffsetRange = errors.New("offset out of range")
)

const (
	digitSet  = "0123456789"
	letterSet = "abcdefghijklmnopqrstuvwxyz"
	spaceSet  = " \t\n\v\f\r"
)

// span returns the offset of the first byte from start on that is not in set.
func span(text string, start int, set string) int {
	for start < len(text) && strings.IndexByte(set, text[start]) >= 0 {
		start++
	}
	return start
}

// byteAt returns 0 past the end of text.
func byteAt(text string, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}

// appendTimeTokens cuts src into lower-case tokens. Punctuation between them is dropped.
func appendTimeTokens(tokens []timeToken, src []byte) ([]timeToken, error) {
	if src = trimSpace(src); len(src) > maxTimeText || !isPlainASCII(src) {
		return nil, errTimeSyntax
	}
	for text := strings.ToLower(string(src)); text != ""; {
		token, end := timeToken{kind: numberToken}, 0
		switch c := text[0]; {
		case isDigit(c):
			token.kind, end = scanNumericToken(text)
		case c == '.':
			end = span(text, 1, digitSet)
		case isLetter(c):
			token.kind, end = scanWordToken(text)
		case c == '+' || c == '-':
			if start := span(text, 1, spaceSet); start > 1 {
				text = text[:1] + text[start:]
			}
			if token.kind, end = wordToken, span(text, 1, letterSet); isDigit(byteAt(text, 1)) {
				token.kind, end = signedToken, span(text, 1, digitSet+":.-")
			} else if end == 1 {
				return nil, errTimeSyntax
			}
		case isSpace(c) || c > ' ' && c <= '~':
			text = text[1:]
			continue
		}
		if end == 0 || len(tokens) == maxTimeTokens {
			return nil, errTimeSyntax
		}
		token.text, text = text[:end], text[end:]
		tokens = append(tokens, token)
	}
	return tokens, nil
}

func scanNumericToken(text string) (kind tokenKind, end int) {
	end = span(text, 0, digitSet)
	switch separator := byteAt(text, end); {
	case separator == ':':
		return clockToken, span(text, end, digitSet+":.")
	case separator != '-' && separator != '/' && separator != '.':
		return numberToken, end
	case !isDigit(byteAt(text, end+1)):
		return dateToken, span(text, end, digitSet+letterSet+text[end:end+1])
	default:
		end = span(text, end+1, digitSet)
		if byteAt(text, end) == separator {
			return dateToken, span(text, end, digitSet+text[end:end+1])
		}
		if separator == '.' {
			return numberToken, end
		}
		return dateToken, end
	}
}

func scanWordToken(text string) (kind tokenKind, end int) {
	end = span(text, 0, letterSet)
	next := byteAt(text, end)
	_, known := timeWords[text[:end]]
	if next == '-' || next == '/' || next == '.' || (next == '+' || isDigit(next)) && !known {
		return dateToken, span(text, end, digitSet+letterSet+"+-/_.:")
	}
	return wordToken, end
}

// cutInteger reads an optional sign and digits. With no digits it returns 0 and all of text.
func cutInteger(text string, bitSize int) (x int64, rest string, err error) {
	start := 0
	if c := byteAt(text, 0); c == '+' || c == '-' {
		start = 1
	}
	end := span(text, start, digitSet)
	if end == start {
		return 0, text, nil
	}
	if x, err = strconv.ParseInt(text[:end], 10, bitSize); err != nil {
		return 0, "", errFieldRange
	}
	return x, text[end:], nil
}

// readFraction reads a point and digits, or nothing.
func readFraction(text string) (float64, error) {
	if text == "" || text == "." {
		return 0, nil
	}
	if text[0] != '.' || span(text, 1, digitSet) != len(text) {
		return 0, errTimeSyntax
	}
	return strconv.ParseFloat(text, 64)
}

func readFractionOfSecond(text string) (micros int64, err error) {
	fraction, err := readFraction(text)
	return int64(math.RoundToEven(fraction * calendar.Second)), err
}

// readClock reads H:M, H:M:S, H:M:S.F or M:S.F, and returns the hours and what is past them.
func readClock(text string) (hours, micros int64, err error) {
	hours, rest, err := cutInteger(text, 64)
	if err != nil {
		return 0, 0, err
	}
	if byteAt(rest, 0) != ':' {
		return 0, 0, errTimeSyntax
	}
	var minutes, seconds int64
	minutes, rest, err = cutInteger(rest[1:], 32)
	switch byteAt(rest, 0) {
	case '.':
		hours, minutes, seconds = 0, hours, minutes
	case ':':
		seconds, rest, err = cutInteger(rest[1:], 32)
	}
	if err == nil {
		micros, err = readFractionOfSecond(rest)
	}
	if err == nil && (minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60) {
		err = errFieldRange
	}
	return hours, minutes*calendar.Minute + seconds*calendar.Second + micros, err
}

const maxOffsetHours = 15

// readOffset reads ±H, ±HHMM, ±H:M or ±H:M:S, as microseconds east.
func readOffset(text string) (int64, error) {
	var parts [3]int64
	rest, count := ":"+text[1:], 0
	for ; count < len(parts) && byteAt(rest, 0) == ':'; count++ {
		var err error
		if parts[count], rest, err = cutInteger(rest[1:], 32); err != nil || parts[count] < 0 {
			return 0, errOffsetRange
		}
	}
	if count == 1 && rest == "" && len(text) > len("+00") {
		parts[0], parts[1] = parts[0]/100, parts[0]%100
	}
	offset := parts[0]*calendar.Hour + parts[1]*calendar.Minute + parts[2]*calendar.Second
	switch {
	case parts[0] > maxOffsetHours || parts[1] > 59 || parts[2] > 59:
		return 0, errOffsetRange
	case rest != "":
		return 0, errTimeSyntax
	case text[0] == '-':
		return -offset, nil
	}
	return offset, nil
}

// timeWord is a word of a date: the part it fills, and with what.
type timeWord struct {
	part  momentPart
	value int64
}

var timeWords = func() map[string]timeWord {
	words := map[string]timeWord{}
	add := func(part momentPart, value int64, spellings string) {
		for spelling := range strings.FieldsSeq(spellings) {
			words[spelling] = timeWord{part, value}
		}
	}
	for i, month := range calendar.MonthNames {
		add(partMonth, int64(i+1), strings.ToLower(month+" "+month[:3]))
	}
	for _, day := range calendar.DayNames {
		add(partWeekday, 0, strings.ToLower(day+" "+day[:3]))
	}
	add(partMonth, 9, "sept")
	add(partWeekday, 0, "tues weds thur thurs")
	add(partMeridiem, 0, "am")
	add(partMeridiem, 12, "pm")
	add(partEra, 1, "ad")
	add(partEra, -1, "bc")
	add(partSpecial, 0, "epoch")
	add(partSpecial, Infinity, "infinity +infinity")
	add(partSpecial, NegativeInfinity, "-infinity")
	add(partClock|partZone, 0, "allballs")
	add(partRelative, 0, "now today tomorrow yesterday")
	add(labelJulian, 0, "j jd julian")
	add(labelClock, 0, "t")
	add(labelUnit, 0, "y m d h mm s")
	add(0, 0, "at on")
	return words
}()
