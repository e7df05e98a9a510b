package types

import (
	"bytes"
	"unicode/utf16"

	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// CheckJSON fails unless text is one JSON document. If asText is set, every string
// must also be valid as text, as in jsonb: no \u0000 and no half of a surrogate pair.
func CheckJSON(text []byte, asText bool) error {
	if err := CheckText(text); err != nil {
		return err
	}
	c := jsonChecker{rest: text, asText: asText}
	if err := c.value(0); err != nil {
		return err
	}
	if c.peek() != 0 {
		return c.expected("end of input")
	}
	return nil
}

// JSONValueLen returns the length of the JSON value that text starts with, or 0 if there is none. It does not check the encoding.
func JSONValueLen(text []byte) int {
	c := jsonChecker{rest: text}
	if c.value(0) != nil {
		return 0
	}
	return len(text) - len(c.rest)
}

type jsonChecker struct {
	rest   []byte
	asText bool
}

func errJSON(detail string, args ...any) error {
	return Errorf(InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(detail, args...)
}

// peek skips space and returns the next byte, or 0 at the end.
func (c *jsonChecker) peek() byte {
	for i, b := range c.rest {
		if b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			c.rest = c.rest[i:]
			return b
		}
	}
	c.rest = nil
	return 0
}

func (c *jsonChecker) accept(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

// word returns the bare word or number that comes next, which may be empty.
func (c *jsonChecker) word() []byte {
	for i, b := range c.rest {
		if !isDigit(b) && !isLetter(b) && b < 0x80 && b != '_' && b != '.' && b != '-' && b != '+' {
			return c.rest[:i]
		}
	}
	return c.rest
}

func (c *jsonChecker) expected(what string) error {
	if len(c.rest) == 0 {
		return errJSON("The input string ended unexpectedly.")
	}
	return errJSON("Expected %s, but found %s.", what, quoted(c.rest[:max(len(c.word()), 1)]))
}

func (c *jsonChecker) value(depth int) error {
	switch c.peek() {
	case '"':
		return c.string()
	case '[':
		return c.container(']', depth+1)
	case '{':
		return c.container('}', depth+1)
	}
	switch word := c.word(); {
	case len(word) == 0:
		return c.expected("JSON value")
	case isJSONNumber(word), string(word) == "true", string(word) == "false", string(word) == "null":
		c.rest = c.rest[len(word):]
		return nil
	default:
		return errJSON("Token %s is invalid.", quoted(word))
	}
}

func (c *jsonChecker) container(closer byte, depth int) error {
	if depth > MaxJSONDepth {
		return Errorf(StatementTooComplex, "JSON is nested more than %d levels deep", MaxJSONDepth)
	}
	if c.rest = c.rest[1:]; c.accept(closer) {
		return nil
	}
	for {
		if closer == '}' {
			if err := c.key(); err != nil {
				return err
			}
		}
		if err := c.value(depth); err != nil {
			return err
		}
		if c.accept(closer) {
			return nil
		}
		if !c.accept(',') {
			return c.expected(`"," or "` + string(closer) + `"`)
		}
	}
}

func (c *jsonChecker) key() error {
	if c.peek() != '"' {
		return c.expected("string")
	}
	if err := c.string(); err != nil {
		return err
	}
	if !c.accept(':') {
		return c.expected(`":"`)
	}
	return nil
}

func (c *jsonChecker) string() error {
	for i := 1; i < len(c.rest); i++ {
		switch b := c.rest[i]; {
		case b == '"':
			c.rest = c.rest[i+1:]
			return nil
		case b < ' ':
			return errJSON("Character with value 0x%02x must be escaped.", b)
		case b == '\\':
			r, size := jsondoc.DecodeEscape(c.rest[i:])
			switch {
			case size == 0:
				return errJSON("Escape sequence %s is invalid.", quoted(c.rest[i:min(i+2, len(c.rest))]))
			case c.asText && r == 0:
				return Errorf(UntranslatableCharacter, "unsupported Unicode escape sequence").
					WithDetail(`\u0000 cannot be converted to text.`)
			case c.asText && utf16.IsSurrogate(r):
				return errJSON("Unicode surrogates must come in pairs, high and then low.")
			}
			i += size - 1
		}
	}
	return errJSON("Token %s is invalid.", quoted(c.rest))
}

func isJSONNumber(word []byte) bool {
	word = bytes.TrimPrefix(word, []byte("-"))
	rest, ok := skipDigits(word)
	if !ok || word[0] == '0' && len(word)-len(rest) > 1 {
		return false
	}
	if len(rest) > 0 && rest[0] == '.' {
		rest, ok = skipDigits(rest[1:])
	}
	if ok && len(rest) > 0 && rest[0]|0x20 == 'e' {
		rest, _ = cutSign(rest[1:])
		rest, ok = skipDigits(rest)
	}
	return ok && len(rest) == 0
}

// skipDigits also reports whether there were any.
func skipDigits(text []byte) ([]byte, bool) {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[i:], i > 0
}
