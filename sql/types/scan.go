package types

// The small pieces that every text parser is made of.

func isDigit(c byte) bool { return c-'0' <= 9 }

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func isSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

// digitValue returns the value of a hexadecimal digit, or 16 for any other byte.
func digitValue(c byte) int {
	switch {
	case isDigit(c):
		return int(c - '0')
	case c|0x20-'a' < 6:
		return int(c|0x20-'a') + 10
	}
	return 16
}

func skipSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	return text
}

func trimSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return skipSpace(text)
}

// equalFold reports whether text is the given lower-case ASCII word, in any case.
func equalFold(text []byte, word string) bool {
	if len(text) != len(word) {
		return false
	}
	for i, c := range text {
		if c != word[i] && (!isLetter(c) || c|0x20 != word[i]) {
			return false
		}
	}
	return true
}

func cutSign(text []byte) (rest []byte, negative bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// cutBase removes a 0x, 0o or 0b prefix, and the underscore that may follow it.
func cutBase(text []byte) (base int, rest []byte) {
	if len(text) < 3 || text[0] != '0' {
		return 10, text
	}
	switch text[1] | 0x20 {
	case 'x':
		base = 16
	case 'o':
		base = 8
	case 'b':
		base = 2
	default:
		return 10, text
	}
	if text[2] == '_' {
		return base, text[3:]
	}
	return base, text[2:]
}

// cutDigits moves the leading digits of text to dst, dropping single underscores between them.
func cutDigits(dst, text []byte, base int) (digits, rest []byte) {
	for i, c := range text {
		if digitValue(c) < base {
			dst = append(dst, c)
		} else if c != '_' || i == 0 || i+1 == len(text) || digitValue(text[i+1]) >= base {
			return dst, text[i:]
		}
	}
	return dst, nil
}

// quoted returns input for an error message, cut short so that a huge value makes no huge message.
func quoted(src []byte) string {
	const longest = 1000
	if err := CheckText(src); err != nil {
		return `"` + printable(src[:min(len(src), longest)]) + `"`
	}
	if len(src) > longest {
		return `"` + printable(src[:longest]) + `..."`
	}
	return `"` + string(src) + `"`
}

// errSyntax is the error for text that is no value of the named type.
func errSyntax(typeName string, src []byte) *Error {
	return Errorf(InvalidTextRepresentation, "invalid input syntax for type %s: %s", typeName, quoted(src))
}
