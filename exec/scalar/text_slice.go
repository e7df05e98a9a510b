package scalar

import (
	"bytes"
	"math"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("length({text,bytea})\n{char_length,character_length}(text)", unary(func(c *call, s []byte) (int64, error) { return c.length(s), nil }))
	register("octet_length({text,bytea})", pure1(func(s []byte) int64 { return int64(len(s)) }))
	register("bit_length({text,bytea})", pure1(func(s []byte) int64 { return 8 * int64(len(s)) }))
	register("{substring,substr}($, int4, int4?) for text bytea", binary(substring))
	register("overlay($, $, int4, int4?) for text bytea", ternary(overlay))
	register("position($, $) for text bytea\nstrpos(text, text)", binary(func(c *call, s, part []byte) (int64, error) {
		if at := bytes.Index(s, part); at >= 0 {
			return c.length(s[:at]) + 1, nil
		}
		return 0, nil
	}))
	register("left(text, int4)", binary(func(c *call, s []byte, n int64) ([]byte, error) {
		if n < 0 {
			n += c.length(s)
		}
		return s[:c.offset(s, n)], nil
	}))
	register("right(text, int4)", binary(func(c *call, s []byte, n int64) ([]byte, error) {
		if n >= 0 {
			n -= c.length(s)
		}
		return s[c.offset(s, -n):], nil
	}))
	register("{btrim,ltrim,rtrim}(text, text?)\n{btrim,ltrim,rtrim}(bytea, bytea)", unary(trim))
	register("split_part(text, text, int4)", ternary(splitPart))
	register("{starts_with,^@}(text, text)", pure2(bytes.HasPrefix))
	registerSet("string_to_table(text, text, text?)", func(*fn.Signature) SetKernel { return stringToTable })
}

var space = []byte(" ")

// countsBytes says that the call is on bytea, whose positions are bytes and not characters.
func (c *call) countsBytes() bool { return c.sig.Args[0].Kind == types.KindBytea }

func (c *call) length(s []byte) int64 {
	if c.countsBytes() {
		return int64(len(s))
	}
	return int64(utf8.RuneCount(s))
}

// offset returns the bytes in the first n characters of s, with n held within s.
func (c *call) offset(s []byte, n int64) int {
	if c.countsBytes() || n >= int64(len(s)) {
		return int(min(max(n, 0), int64(len(s))))
	}
	for i, b := range s {
		if n -= boolInt(utf8.RuneStart(b)); n < 0 {
			return i
		}
	}
	return len(s)
}

func errNegativeLength() error {
	return types.Errorf(types.SubstringError, "negative substring length not allowed")
}

func substring(c *call, s []byte, start int64) ([]byte, error) {
	count := c.intOr(2, math.MaxInt64/2)
	if count < 0 {
		return nil, errNegativeLength()
	}
	s = s[:c.offset(s, start+count-1)]
	return s[c.offset(s, start-1):], nil
}

func overlay(c *call, s, replacement []byte, start int64) ([]byte, error) {
	if start <= 0 {
		return nil, errNegativeLength()
	}
	end, err := fitInt(start+c.intOr(3, c.length(replacement)), types.Int4)
	if err != nil {
		return nil, err
	}
	return c.join(s[:c.offset(s, start-1)], replacement, s[c.offset(s, end-1):])
}

func trim(c *call, s []byte) ([]byte, error) {
	set, next, last := c.bytesOr(1, space), utf8.DecodeRune, utf8.DecodeLastRune
	if c.countsBytes() {
		next = func([]byte) (rune, int) { return 0, 1 }
		last = next
	}
	// Each character is looked for in the set, so two long arguments take quadratic time.
	steps := 0
	removes := func(char []byte) bool {
		at := bytes.Index(set, char)
		steps += at
		return at >= 0 && steps <= types.MaxMatchSteps
	}
	for c.sig.Name != "rtrim" && len(s) > 0 {
		_, size := next(s)
		if !removes(s[:size]) {
			break
		}
		s = s[size:]
	}
	for c.sig.Name != "ltrim" && len(s) > 0 {
		_, size := last(s)
		if !removes(s[len(s)-size:]) {
			break
		}
		s = s[:len(s)-size]
	}
	if steps > types.MaxMatchSteps {
		return nil, types.Errorf(types.ProgramLimitExceeded, "%s takes too long on this value", c.sig.Name)
	}
	return s, nil
}

func splitPart(_ *call, s, delimiter []byte, n int64) ([]byte, error) {
	if n == 0 {
		return nil, types.Errorf(types.InvalidParameterValue, "field position must not be zero")
	}
	if len(delimiter) == 0 {
		if n == 1 || n == -1 {
			return s, nil
		}
		return nil, nil
	}
	if n < 0 {
		n += int64(bytes.Count(s, delimiter)) + 2
	}
	for field := range bytes.SplitSeq(s, delimiter) {
		if n--; n == 0 {
			return field, nil
		}
	}
	return nil, nil
}

// stringToTable splits into characters if the delimiter is NULL, and not at all if it is empty.
func stringToTable(_ *Env, args []*types.Vector, row int) (generator, error) {
	rest, delimiter := args[0].Bytes(row), args[1].Bytes(row)
	hasNullText, more := len(args) > 2 && !args[2].IsNull(row), len(rest) > 0
	return func(out *types.Vector, limit int) (bool, error) {
		for ; more && limit > 0; limit-- {
			field := rest
			switch {
			case args[1].IsNull(row):
				_, size := utf8.DecodeRune(rest)
				field, rest, more = rest[:size], rest[size:], size < len(rest)
			case len(delimiter) == 0:
				more = false
			default:
				field, rest, more = bytes.Cut(rest, delimiter)
			}
			if hasNullText && bytes.Equal(field, args[2].Bytes(row)) {
				out.AppendNull()
			} else if err := appendChecked(out, field); err != nil {
				return false, err
			}
		}
		return more, nil
	}, nil
}

func appendChecked(out *types.Vector, value []byte) error {
	err := types.CheckSize(out, len(value))
	if err == nil {
		out.AppendBytes(value)
	}
	return err
}
