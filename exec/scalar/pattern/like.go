// Package pattern matches text as PostgreSQL does: LIKE, SIMILAR TO and regular expressions.
package pattern

import (
	"bytes"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
)

func errTooManySteps() error {
	return types.Errorf(types.ProgramLimitExceeded, "pattern takes too long to match this value")
}

// Like reports whether text matches a LIKE pattern whose escape is the backslash.
// With binary, _ stands for a byte and not a character.
func Like(text, pattern []byte, binary bool) (bool, error) {
	// Only the latest % is ever retried: whatever an earlier one could take, it can take too.
	t, p, retryText, retryPattern := 0, 0, 0, -1
	for range types.MaxMatchSteps {
		switch {
		case t == len(text):
			return len(bytes.TrimLeft(pattern[p:], "%")) == 0, nil
		case p < len(pattern) && pattern[p] == '%':
			if p++; p == len(pattern) {
				return true, nil
			}
			retryText, retryPattern = t, p
			continue
		case p < len(pattern) && pattern[p] == '_':
			t, p = t+charSize(text[t:], binary), p+1
			continue
		case p < len(pattern):
			if pattern[p] == '\\' {
				if p++; p == len(pattern) {
					return false, types.Errorf(types.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
				}
			}
			if pattern[p] == text[t] {
				t, p = t+1, p+1
				continue
			}
		}
		if retryPattern < 0 {
			return false, nil
		}
		retryText += charSize(text[retryText:], binary)
		if first := pattern[retryPattern]; first != '_' && first != '\\' {
			skip := bytes.IndexByte(text[retryText:], first)
			if skip < 0 {
				return false, nil
			}
			retryText += skip
		}
		t, p = retryText, retryPattern
	}
	return false, errTooManySteps()
}

func charSize(text []byte, binary bool) int {
	if binary || text[0] < utf8.RuneSelf {
		return 1
	}
	_, size := utf8.DecodeRune(text)
	return size
}

func checkEscape(escape []byte, binary bool) error {
	if len(escape) > 0 && charSize(escape, binary) != len(escape) {
		return types.Errorf(types.InvalidEscapeSequence, "invalid escape string").WithHint("Escape string must be empty or one character.")
	}
	return nil
}

// AppendLikeEscaped rewrites a LIKE pattern that has the given escape, or none, to use the backslash.
func AppendLikeEscaped(dst, pattern, escape []byte, binary bool) ([]byte, error) {
	if err := checkEscape(escape, binary); err != nil {
		return nil, err
	}
	if string(escape) == `\` {
		return append(dst, pattern...), nil
	}
	for escaped := false; len(pattern) > 0; {
		char := pattern[:charSize(pattern, binary)]
		pattern = pattern[len(char):]
		escapes := !escaped && bytes.Equal(char, escape)
		if escapes || !escaped && char[0] == '\\' {
			dst = append(dst, '\\')
		}
		if escaped = escapes; !escapes {
			dst = append(dst, char...)
		}
	}
	return dst, nil
}
