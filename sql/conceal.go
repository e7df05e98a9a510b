package sql

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
)

// Redact returns as much of a text as can be shown without showing a password or a secret.
func Redact(text []byte) string {
	end, found := endOfSafe(text)
	if found {
		return string(text[:end]) + " <redacted>"
	}
	// The text may have been cut inside a character.
	return strings.ToValidUTF8(string(text), "")
}

// Conceal rewrites an error in a text that may hold a password or a secret. It
// must not quote the text, nor have a position, from which a client prints the line.
func Conceal(text []byte, e *types.Error) {
	if e.Position == 0 || e.Position > len(text)+1 {
		return
	}
	if _, found := endOfSafe(text); !found {
		return
	}
	e.Message, _, _ = strings.Cut(e.Message, " at or near ")
	e.Detail = fmt.Sprintf("It is at character %d. The query is not quoted, since it may hold a password or a secret.", utf8.RuneCount(text[:e.Position-1])+1)
	e.Position = 0
}

// endOfSafe finds the first word after which a credential may come. It pays no
// heed to quotes or grammar, since the text may be mistyped or cut short.
func endOfSafe(text []byte) (end int, found bool) {
	var previous []byte
	for start := 0; start < len(text); start = end + 1 {
		for end = start; end < len(text) && isWordByte(text[end]); {
			end++
		}
		word := text[start:end]
		switch {
		case len(word) == 0:
			continue
		case isWord(word[max(0, len(word)-len("password")):], "password"),
			// After =, a secret is only named.
			isWord(word, "secret") && !bytes.HasSuffix(bytes.TrimSpace(text[:start]), []byte("=")),
			(isWord(word, "role") || isWord(word, "user")) && (isWord(previous, "create") || isWord(previous, "alter")),
			isWord(word, "key") && isWord(previous, "private"),
			hasUserInfo(text[end:]):
			return end, true
		}
		previous = word
	}
	return 0, false
}

func isWord(word []byte, want string) bool {
	return len(word) == len(want) && strings.EqualFold(string(word), want)
}

func isWordByte(c byte) bool {
	return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}

// hasUserInfo reports whether what follows a URL's scheme may give a user and a password.
func hasUserInfo(rest []byte) bool {
	const longestUserInfo = 1024
	rest, isURL := bytes.CutPrefix(rest, []byte("://"))
	if !isURL {
		return false
	}
	rest = rest[:min(len(rest), longestUserInfo)]
	for i, c := range rest {
		// A quote with more of the text straight after it may be in a password, doubled or not.
		if c == '@' || c == '\'' && (i+1 == len(rest) || strings.IndexByte(" \t\r\n,;:)]|", rest[i+1]) >= 0) && rest[max(i-1, 0)] != '\\' {
			return c == '@'
		}
	}
	return true
}
