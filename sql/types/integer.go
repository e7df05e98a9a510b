package types

import (
	"errors"
	"math"
	"strconv"
	"time"
)

func parseBool(dst *Vector, src []byte, _ *time.Location) error {
	value, err := ParseBool(src)
	if err == nil {
		dst.AppendBool(value)
	}
	return err
}

// ParseBool reads a boolean in any of PostgreSQL's spellings.
func ParseBool(src []byte) (bool, error) {
	text := trimSpace(src)
	// Any start of a word will do, except "o", which could be either.
	for i, word := range [...]string{"true", "false", "yes", "no", "1", "0", "on", "off"} {
		if len(text) > 0 && len(text) <= len(word) && equalFold(text, word[:len(text)]) && !equalFold(text, "o") {
			return i%2 == 0, nil
		}
	}
	return false, errSyntax("boolean", src)
}

func formatBool(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	if v.Ints[row] != 0 {
		return append(dst, 't')
	}
	return append(dst, 'f')
}

func integerParser(t Type) Parser {
	bitSize := 8 * int(t.WireSize())
	greatest := int64(math.MaxInt64) >> (64 - bitSize)
	return func(dst *Vector, src []byte, _ *time.Location) error {
		x, scale, negative, ok := scanShortDecimal(src)
		if !ok || scale != 0 || x > greatest {
			return parseUnusualInteger(dst, src, t)
		}
		if negative {
			x = -x
		}
		dst.AppendInt(x)
		return nil
	}
}

// parseUnusualInteger reads spaces, a plus, underscores, other bases and the ends of the range.
func parseUnusualInteger(dst *Vector, src []byte, t Type) error {
	unsigned, negative := cutSign(trimSpace(src))
	base, body := cutBase(unsigned)
	buffer := [32]byte{'+'}
	if negative {
		buffer[0] = '-'
	}
	digits, rest := cutDigits(buffer[:1], body, base)
	x, err := strconv.ParseInt(string(digits), base, 8*int(t.WireSize()))
	switch {
	case errors.Is(err, strconv.ErrRange):
		return Errorf(NumericValueOutOfRange, "value %s is out of range for type %s", quoted(src), t)
	case err != nil || len(rest) != 0:
		return errSyntax(t.String(), src)
	}
	dst.AppendInt(x)
	return nil
}

func formatInteger(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return strconv.AppendInt(dst, v.Ints[row], 10)
}
