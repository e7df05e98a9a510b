package lex

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
)

const (
	badEscape          = "invalid Unicode escape"
	badEscapeValue     = "invalid Unicode escape value"
	badSurrogates      = "invalid Unicode surrogate pair"
	uescapeNeedsString = "UESCAPE must be followed by a simple string literal"
)

// escapeString reads E'...'.
func (l *Lexer) escapeString(t *Token) *types.Error {
	l.buf = l.buf[:0]
	for i := t.Offset + 2; i < len(l.src); {
		switch c := l.src[i]; {
		case c == '\\' && i+1 < len(l.src):
			var err *types.Error
			if i, err = l.backslashEscape(i); err != nil {
				return err
			}
		case c != '\'':
			l.buf = append(l.buf, c)
			i++
		case l.byteAt(i+1) == '\'':
			l.buf = append(l.buf, c)
			i += 2
		default:
			next, continues := l.continuation(i + 1)
			if !continues {
				t.Kind, t.End, t.Value = String, i+1, l.buf
				return checkEncoding(l.buf)
			}
			i = next
		}
	}
	return l.ErrorNear(unterminatedString, t.Offset, len(l.src))
}

// backslashEscape appends what the escape at i stands for, and returns its end.
func (l *Lexer) backslashEscape(i int) (int, *types.Error) {
	c, end := l.src[i+1], i+2
	switch control := strings.IndexByte("bfnrtv", c); {
	case control >= 0:
		c = "\b\f\n\r\t\v"[control]
	case c == 'u' || c == 'U':
		return l.backslashUnicode(i)
	case digitValue(c) < 8:
		value, n := leadingDigits(l.src[i+1:], 8, 3)
		c, end = byte(value), i+1+n
	case c == 'x' && l.has(end, hexDigit):
		value, n := leadingDigits(l.src[end:], 16, 2)
		c, end = byte(value), end+n
	}
	l.buf = append(l.buf, c)
	return end, nil
}

func (l *Lexer) backslashUnicode(start int) (int, *types.Error) {
	r, end, err := l.codePoint(start)
	if err != nil {
		return 0, err
	}
	if isHighSurrogate(r) {
		start = end
		if !l.pairAt(start, '\\', 'u') && !l.pairAt(start, '\\', 'U') {
			_, size := utf8.DecodeRune(l.src[start:])
			return 0, l.ErrorNear(badSurrogates, start, start+size)
		}
		var low rune
		if low, end, err = l.codePoint(start); err != nil {
			return 0, err
		}
		if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
			return 0, l.ErrorNear(badSurrogates, start, end)
		}
	}
	switch {
	case utf16.IsSurrogate(r):
		return 0, l.ErrorNear(badSurrogates, start, end)
	case r <= 0 || r > utf8.MaxRune:
		return 0, l.ErrorNear(badEscapeValue, start, end)
	}
	l.buf = utf8.AppendRune(l.buf, r)
	return end, nil
}

// codePoint reads the \uXXXX or \UXXXXXXXX at i.
func (l *Lexer) codePoint(i int) (r rune, end int, err *types.Error) {
	width := 4
	if l.src[i+1] == 'U' {
		width = 8
	}
	r, n := leadingDigits(l.src[i+2:], 16, width)
	if n < width {
		return 0, 0, types.Errorf(types.InvalidEscapeSequence, badEscape).
			WithHint(`Unicode escapes must be \uXXXX or \UXXXXXXXX.`).At(i)
	}
	return r, i + 2 + n, nil
}

func isHighSurrogate(r rune) bool { return r >= 0xd800 && r < 0xdc00 }

func leadingDigits(text []byte, base uint64, most int) (value rune, n int) {
	for ; n < min(most, len(text)) && digitValue(text[n]) < base; n++ {
		value = value*rune(base) + rune(digitValue(text[n]))
	}
	return value, n
}

// unicodeQuoted reads U&'...' or U&"...", and any UESCAPE after it.
func (l *Lexer) unicodeQuoted(t *Token) *types.Error {
	open := t.Offset + 2
	var err *types.Error
	if l.src[open] == '"' {
		err = l.quotedName(t, open)
	} else {
		err = l.quotedString(t, open)
	}
	if err != nil {
		return err
	}
	l.buf = append(l.buf[:0], t.Value...)
	escape, err := l.escapeCharacter(t)
	if err != nil {
		return err
	}
	if t.Value, err = unescapeUnicode(l.buf, escape, open+1); err == nil && t.Kind == QuotedName {
		t.Value = truncateName(t.Value)
	}
	return err
}

// escapeCharacter extends t over its UESCAPE clause, if it has one.
func (l *Lexer) escapeCharacter(t *Token) (byte, *types.Error) {
	const keyword = "uescape"
	start, err := l.skipBlank(t.End)
	if err != nil {
		return 0, err
	}
	end := l.skip(start, namePart)
	if end-start != len(keyword) || !bytes.EqualFold(l.src[start:end], []byte(keyword)) {
		return '\\', nil
	}
	if start, err = l.skipBlank(end); err != nil {
		return 0, err
	}
	// Reading another U& string here would recurse without bound.
	if l.byteAt(start)|0x20 == 'u' {
		return 0, l.ErrorNear(uescapeNeedsString, start, l.skip(start, namePart))
	}
	rest := Lexer{src: l.src, at: Mark{Offset: start}, buf: l.buf[len(l.buf):]}
	var argument Token
	if err := rest.Next(&argument); err != nil {
		return 0, err
	}
	if argument.Kind != String {
		return 0, l.ErrorNear(uescapeNeedsString, start, argument.End)
	}
	value := argument.Value
	if len(value) != 1 || classes[value[0]]&(hexDigit|space) != 0 || strings.IndexByte(`+'"`, value[0]) >= 0 {
		return 0, l.ErrorNear("invalid Unicode escape character", start, argument.End)
	}
	t.End = argument.End
	return value[0], nil
}

// unescapeUnicode decodes in place: no character is longer than its escape.
func unescapeUnicode(text []byte, escape byte, offset int) ([]byte, *types.Error) {
	decoded := text[:0]
	var high rune
	i := 0
	for i < len(text) {
		doubled := text[i] == escape && i+1 < len(text) && text[i+1] == escape
		if text[i] != escape || doubled {
			if high != 0 {
				break
			}
			decoded = append(decoded, text[i])
			if i++; doubled {
				i++
			}
			continue
		}
		first, width := i+1, 4
		if first < len(text) && text[first] == '+' {
			first, width = first+1, 6
		}
		r, n := leadingDigits(text[first:], 16, width)
		switch {
		case n < width:
			return nil, types.Errorf(types.SyntaxError, badEscape).
				WithHint(`Unicode escapes must be \XXXX or \+XXXXXX.`).At(offset + i)
		case r == 0 || r > utf8.MaxRune:
			return nil, types.Errorf(types.SyntaxError, badEscapeValue).At(offset + i)
		case high == 0 && isHighSurrogate(r):
			high = r
		case high != 0 || utf16.IsSurrogate(r):
			if r = utf16.DecodeRune(high, r); r == utf8.RuneError {
				return nil, types.Errorf(types.SyntaxError, badSurrogates).At(offset + i)
			}
			decoded, high = utf8.AppendRune(decoded, r), 0
		default:
			decoded = utf8.AppendRune(decoded, r)
		}
		i = first + n
	}
	if high != 0 {
		return nil, types.Errorf(types.SyntaxError, badSurrogates).At(offset + i)
	}
	return decoded, nil
}
