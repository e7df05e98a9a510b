// Package template reads the patterns of to_char, to_timestamp and to_date, and prints and parses by them.
// Names and separators are those of the C locale.
package template

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
)

// item is a keyword of a template, or one character to copy.
type item struct {
	// keyword is in upper case, and empty for a character.
	keyword string
	// text is the keyword as written, or the character.
	text string
	// quoted marks a character inside double quotes.
	quoted bool
	// trim is the prefix FM, unpadded is that or TM, and ordinal is the suffix TH as written.
	trim, unpadded bool
	ordinal        string
}

// split cuts a template into items. cutKeyword returns the keyword at the start of its text, if any, and the rest.
func split(text string, cutKeyword func(string) (item, string)) (items []item, err error) {
	if len(text) > types.MaxTemplateBytes {
		return nil, types.Errorf(types.ProgramLimitExceeded, "template is too long: the limit is %d bytes", types.MaxTemplateBytes)
	}
	for quoted := false; text != ""; {
		if !quoted {
			var it item
			if it, text = cutKeyword(text); it.keyword != "" {
				items = append(items, it)
				continue
			}
		}
		if rest, ok := strings.CutPrefix(text, `"`); ok || text == "" {
			text, quoted = rest, !quoted
			continue
		}
		if len(text) > 1 && text[0] == '\\' && (quoted || text[1] == '"') {
			text = text[1:]
		}
		_, size := utf8.DecodeRuneInString(text)
		items, text = append(items, item{text: text[:size], quoted: quoted}), text[size:]
	}
	return items, nil
}

// cutAny removes the first of the words that text starts with, as it is given or in lower case.
func cutAny(text string, words ...string) (found, rest string) {
	for _, word := range words {
		if strings.HasPrefix(text, word) || strings.HasPrefix(text, strings.ToLower(word)) {
			return text[:len(word)], text[len(word):]
		}
	}
	return "", text
}

// appendInCase adds a capitalised word in the case of the keyword that asked for it.
func appendInCase(dst []byte, word, keyword string) []byte {
	start := len(dst)
	dst = append(dst, word...)
	for i, c := range dst[start:] {
		switch {
		case keyword[0] >= 'a' && c >= 'A' && c <= 'Z':
			dst[start+i] += 'a' - 'A'
		case keyword[1] < 'a' && keyword[0] < 'a' && c >= 'a' && c <= 'z':
			dst[start+i] -= 'a' - 'A'
		}
	}
	return dst
}

// appendOrdinal adds st, nd, rd or th to suit the given digits.
func appendOrdinal(dst, digits []byte, keyword string) []byte {
	last, suffix := digits[len(digits)-1]-'0', "th"
	if last >= 1 && last <= 3 && (len(digits) == 1 || digits[len(digits)-2] != '1') {
		suffix = [...]string{1: "st", "nd", "rd"}[last]
	}
	return appendInCase(dst, suffix, keyword)
}

// appendPadded adds x with at least the given digits.
func appendPadded(dst []byte, x int64, width int) []byte {
	if x < 0 {
		dst, x = append(dst, '-'), -x
	}
	for rest := x / 10; width > 1; rest, width = rest/10, width-1 {
		if rest == 0 {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, x, 10)
}
