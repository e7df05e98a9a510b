package scalar

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/exec/scalar/pattern"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	concatenate := binary(func(c *call, a, b []byte) ([]byte, error) { return c.join(a, b) })
	register("||($, $) for text bytea", concatenate)
	register("||(text, anynonarray)\n||(anynonarray, text)", onText(concatenate))
	register("lower(text)", unary(func(c *call, s []byte) ([]byte, error) { return appendInCase(c.buffer(), s, unicode.LowerCase), nil }))
	register("upper(text)", unary(func(c *call, s []byte) ([]byte, error) { return appendInCase(c.buffer(), s, unicode.UpperCase), nil }))
	register("initcap(text)", unary(initcap))
	register("reverse(text)", unary(reverse))
	register("repeat(text, int4)", binary(repeat))
	register("{lpad,rpad}(text, int4, text?)", binary(pad))
	register("replace(text, text, text)", ternary(replace))
	register("translate(text, text, text)", stateful(func(*fn.Signature) factory { return ternary(new(translator).translate) }))
	register("chr(int4)", unary(character))
	register("ascii(text)", pure1(func(s []byte) int64 {
		r, size := utf8.DecodeRune(s)
		return int64(r) * boolInt(size > 0)
	}))
}

// join returns the parts one after another, if that is not too long.
func (c *call) join(parts ...[]byte) ([]byte, error) { return c.extend(c.buffer(), parts...) }

// extend adds parts to a result, if that is not too long.
func (c *call) extend(result []byte, parts ...[]byte) ([]byte, error) {
	for _, part := range parts {
		if err := c.fits(len(result) + len(part)); err != nil {
			return nil, err
		}
		result = append(result, part...)
	}
	return result, nil
}

// onText casts the arguments to text before it runs a kernel.
func onText(f factory) factory {
	return func(sig *fn.Signature) Kernel {
		kernel, casts := f(sig), make([]Kernel, len(sig.Args))
		texts := types.NewBatch(slices.Repeat([]types.Type{types.Text}, len(sig.Args))...).Columns
		for i, t := range sig.Args {
			casts[i] = kernelFor(fn.ResolveCast(t, types.Text, fn.Explicit))
		}
		return func(env *Env, args []*types.Vector, rows int, out *types.Vector) error {
			for i, cast := range casts {
				if err := cast(env, args[i:i+1], rows, texts[i]); err != nil {
					return err
				}
			}
			return kernel(env, texts, rows, out)
		}
	}
}

// appendInCase maps each character alone, as the C.UTF-8 locale does.
func appendInCase(dst, s []byte, letterCase int) []byte {
	first := byte('a')
	if letterCase == unicode.LowerCase {
		first = 'A'
	}
	for i := 0; i < len(s); {
		if b := s[i]; b < utf8.RuneSelf {
			dst, i = append(dst, b^byte(boolInt(b-first < 26))<<5), i+1
			continue
		}
		r, size := utf8.DecodeRune(s[i:])
		dst, i = utf8.AppendRune(dst, unicode.To(letterCase, r)), i+size
	}
	return dst
}

func initcap(c *call, s []byte) ([]byte, error) {
	result, letterCase := c.buffer(), unicode.UpperCase
	for len(s) > 0 {
		r, size := utf8.DecodeRune(s)
		result, s, letterCase = utf8.AppendRune(result, unicode.To(letterCase, r)), s[size:], unicode.UpperCase
		if pattern.IsAlphanumeric(r) {
			letterCase = unicode.LowerCase
		}
	}
	return result, nil
}

func reverse(c *call, s []byte) ([]byte, error) {
	result := c.buffer()
	for len(s) > 0 {
		_, size := utf8.DecodeLastRune(s)
		result, s = append(result, s[len(s)-size:]...), s[:len(s)-size]
	}
	return result, nil
}

func appendRepeated(dst, s []byte, times int64) []byte {
	start, size := len(dst), len(s)*int(max(times, 0))
	dst = slices.Grow(dst, size)[:start+size]
	for filled := copy(dst[start:], s); filled < size; {
		filled += copy(dst[start+filled:], dst[start:start+filled])
	}
	return dst
}

func repeat(c *call, s []byte, times int64) ([]byte, error) {
	if err := c.fits(len(s) * int(times)); err != nil {
		return nil, err
	}
	return appendRepeated(c.buffer(), s, times), nil
}

func pad(c *call, s []byte, length int64) ([]byte, error) {
	fill, missing := c.bytesOr(2, space), length-c.length(s)
	if missing <= 0 || len(fill) == 0 {
		return s[:c.offset(s, length)], nil
	}
	times, last := missing/c.length(fill), fill[:c.offset(fill, missing%c.length(fill))]
	if err := c.fits(len(s) + len(fill)*int(times) + len(last)); err != nil {
		return nil, err
	}
	if c.sig.Name == "lpad" {
		return c.extend(appendRepeated(c.buffer(), fill, times), last, s)
	}
	return c.extend(appendRepeated(append(c.buffer(), s...), fill, times), last)
}

func replace(c *call, s, old, replacement []byte) (result []byte, err error) {
	result = c.buffer()
	for len(old) > 0 {
		before, after, found := bytes.Cut(s, old)
		if !found {
			break
		}
		s = after
		if result, err = c.extend(result, before, replacement); err != nil {
			return nil, err
		}
	}
	return c.extend(result, s)
}

// translator keeps the mapping of the last from and to. A character that maps to 0 is dropped.
type translator struct {
	from, to string
	mapping  map[rune]rune
}

func (t *translator) translate(c *call, s, from, to []byte) ([]byte, error) {
	if t.from != string(from) || t.to != string(to) {
		t.from, t.to, t.mapping = string(from), string(to), map[rune]rune{}
		for _, r := range t.from {
			target, size := utf8.DecodeRune(to)
			if _, mapped := t.mapping[r]; !mapped {
				t.mapping[r] = target * rune(boolInt(size > 0))
			}
			to = to[size:]
		}
	}
	result := c.buffer()
	for len(s) > 0 && len(result) <= types.MaxValueBytes {
		r, size := utf8.DecodeRune(s)
		if target, mapped := t.mapping[r]; !mapped {
			result = append(result, s[:size]...)
		} else if target != 0 {
			result = utf8.AppendRune(result, target)
		}
		s = s[size:]
	}
	return result, c.fits(len(result))
}

func character(c *call, code int64) ([]byte, error) {
	switch {
	case code < 0:
		return nil, types.Errorf(types.InvalidParameterValue, "character number must be positive")
	case code == 0:
		return nil, types.Errorf(types.ProgramLimitExceeded, "null character not permitted")
	case code > unicode.MaxRune:
		return nil, types.Errorf(types.ProgramLimitExceeded, "requested character too large for encoding: %d", code)
	case !utf8.ValidRune(rune(code)):
		return nil, types.Errorf(types.ProgramLimitExceeded, "requested character not valid for encoding: %d", code)
	}
	return utf8.AppendRune(c.buffer(), rune(code)), nil
}
