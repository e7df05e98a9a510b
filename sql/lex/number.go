package lex

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/lookbackdb/lookback/sql/types"
)

const trailingJunk = "trailing junk after numeric literal"

func (l *Lexer) number(t *Token) *types.Error {
	start := t.Offset
	if l.src[start] == '0' {
		switch l.byteAt(start+1) | 0x20 {
		case 'x':
			return l.radixInteger(t, 16, "invalid hexadecimal integer")
		case 'o':
			return l.radixInteger(t, 8, "invalid octal integer")
		case 'b':
			return l.radixInteger(t, 2, "invalid binary integer")
		}
	}
	whole := l.skipDecimal(start)
	end := whole
	if l.byteAt(end) == '.' && l.byteAt(end+1) != '.' {
		end = l.skipDecimal(end + 1)
	}
	if l.byteAt(end)|0x20 == 'e' {
		exponent := end + 1
		signed := l.byteAt(exponent) == '+' || l.byteAt(exponent) == '-'
		if signed {
			exponent++
		}
		switch {
		case signed && !l.has(exponent, digit):
			return l.ErrorNear(trailingJunk, start, exponent)
		case signed, l.has(exponent, digit) && l.skip(exponent, namePart) == l.skipDecimal(exponent):
			end = l.skipDecimal(exponent)
		}
	}
	if l.has(end, letter) {
		return l.ErrorNear(trailingJunk, start, l.skip(end, namePart))
	}
	t.Kind, t.End, t.Value = Numeric, end, l.withoutUnderscores(l.src[start:end])
	if end == whole {
		for len(t.Value) > 1 && t.Value[0] == '0' {
			t.Value = t.Value[1:]
		}
		t.Kind = integerKind(t.Value)
	}
	return nil
}

func integerKind(digits []byte) Kind {
	const maxInt4, maxInt8 = "2147483647", "9223372036854775807"
	switch n := len(digits); {
	case n < len(maxInt4), n == len(maxInt4) && string(digits) <= maxInt4:
		return Int4
	case n < len(maxInt8), n == len(maxInt8) && string(digits) <= maxInt8:
		return Int8
	}
	return Numeric
}

func (l *Lexer) skipDecimal(i int) int {
	if !l.has(i, digit) {
		return i
	}
	return l.skipDigits(i, 10)
}

// skipDigits passes digits, each of which may follow one underscore.
func (l *Lexer) skipDigits(i int, base uint64) int {
	for {
		next := i
		if l.byteAt(next) == '_' {
			next++
		}
		if digitValue(l.byteAt(next)) >= base {
			return i
		}
		i = next + 1
	}
}

func digitValue(c byte) uint64 {
	switch {
	case classes[c]&digit != 0:
		return uint64(c - '0')
	case classes[c]&hexDigit != 0:
		return uint64(c|0x20-'a') + 10
	}
	return math.MaxUint64
}

func (l *Lexer) withoutUnderscores(digits []byte) []byte {
	if bytes.IndexByte(digits, '_') < 0 {
		return digits
	}
	l.buf = l.buf[:0]
	for _, c := range digits {
		if c != '_' {
			l.buf = append(l.buf, c)
		}
	}
	return l.buf
}

func (l *Lexer) radixInteger(t *Token, base uint64, invalid string) *types.Error {
	start, first := t.Offset, t.Offset+2
	end, wordEnd := l.skipDigits(first, base), l.skip(first, namePart)
	switch {
	case wordEnd == first, wordEnd == first+1 && l.src[first] == '_':
		return l.ErrorNear(invalid, start, wordEnd)
	case end < wordEnd:
		return l.ErrorNear(trailingJunk, start, wordEnd)
	case end-first > types.MaxRadixDigits:
		return types.Errorf(types.ProgramLimitExceeded, "integer literal has more than %d digits", types.MaxRadixDigits).At(start)
	}
	digits := l.withoutUnderscores(l.src[first:end])
	if value, fits := parseUint(digits, base); fits {
		l.buf = strconv.AppendUint(l.buf[:0], value, 10)
	} else {
		wide, _ := new(big.Int).SetString(string(digits), int(base))
		l.buf = wide.Append(l.buf[:0], 10)
	}
	t.Kind, t.End, t.Value = integerKind(l.buf), end, l.buf
	return nil
}

// parseUint reads valid digits in a base that is a power of two.
func parseUint(digits []byte, base uint64) (value uint64, fits bool) {
	for _, c := range digits {
		high, low := bits.Mul64(value, base)
		if high != 0 {
			return 0, false
		}
		value = low | digitValue(c)
	}
	return value, true
}
