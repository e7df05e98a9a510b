package jsondoc

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Each byte of escaped is written as a backslash and the same byte of escapeLetters.
const escaped, escapeLetters = "\"\\\b\f\n\r\t", `"\bfnrt`

// AppendQuoted adds text as a JSON string, with the escapes that PostgreSQL uses.
func AppendQuoted(dst, text []byte) []byte {
	const hexDigits = "0123456789abcdef"
	dst = append(dst, '"')
	for _, c := range text {
		if c >= ' ' && c != '"' && c != '\\' {
			dst = append(dst, c)
		} else if i := strings.IndexByte(escaped, c); i >= 0 {
			dst = append(dst, '\\', escapeLetters[i])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return append(dst, '"')
}

// AppendUnquoted adds the text of a JSON string. Half a surrogate pair becomes U+FFFD.
func AppendUnquoted(dst, quoted []byte) []byte {
	rest := quoted[1 : len(quoted)-1]
	for {
		slash := bytes.IndexByte(rest, '\\')
		if slash < 0 {
			return append(dst, rest...)
		}
		r, size := DecodeEscape(rest[slash:])
		dst, rest = utf8.AppendRune(append(dst, rest[:slash]...), r), rest[slash+size:]
	}
}

// DecodeEscape returns the character that the escape at the start of text stands for, and
// the escape's length, which is 0 if it is malformed. It joins a surrogate pair.
func DecodeEscape(text []byte) (r rune, size int) {
	if len(text) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(escapeLetters, text[1]); i >= 0 {
		return rune(escaped[i]), 2
	}
	if text[1] == '/' {
		return '/', 2
	}
	r, size = decodeCodeUnit(text)
	if utf16.IsSurrogate(r) {
		low, lowSize := decodeCodeUnit(text[size:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, size + lowSize
		}
	}
	return r, size
}

func decodeCodeUnit(text []byte) (r rune, size int) {
	const length = len(`\u0000`)
	if len(text) < length || text[0] != '\\' || text[1] != 'u' {
		return 0, 0
	}
	unit, err := strconv.ParseUint(string(text[2:length]), 16, 16)
	if err != nil {
		return 0, 0
	}
	return rune(unit), length
}

// Text returns the text of a JSON string, borrowed from it if it has no escapes.
func Text(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	return AppendUnquoted(nil, quoted)
}

// Spells reports whether a JSON string has the given text.
func Spells(quoted, text []byte) bool {
	return len(quoted) >= len(text)+2 && bytes.Equal(Text(quoted), text)
}

// CompareNames orders the unquoted keys of a jsonb object: shorter first, then by bytes.
func CompareNames(a, b []byte) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return bytes.Compare(a, b)
}

// AppendComma adds what comes before the next member of the open container at the end of dst.
func AppendComma(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '[' || last == '{' {
		return dst
	}
	return append(dst, ", "...)
}
