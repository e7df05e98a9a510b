package lex

import (
	"bytes"

	"github.com/lookbackdb/lookback/sql/types"
)

const unterminatedString = "unterminated quoted string"

// quotedString reads a string with no backslash escapes, whose first quote is at open.
func (l *Lexer) quotedString(t *Token, open int) *types.Error {
	t.Kind = String
	if !l.quoted(t, open) {
		return l.ErrorNear(unterminatedString, t.Offset, len(l.src))
	}
	return nil
}

func (l *Lexer) quotedName(t *Token, open int) *types.Error {
	t.Kind, t.Value = QuotedName, nil
	if !l.quoted(t, open) {
		return l.ErrorNear("unterminated quoted identifier", t.Offset, len(l.src))
	}
	if len(t.Value) == 0 {
		return l.ErrorNear("zero-length delimited identifier", t.Offset, t.End)
	}
	return nil
}

// quoted reads up to the quote that closes the one at open. It copies only a value in pieces.
func (l *Lexer) quoted(t *Token, open int) (closed bool) {
	quote := l.src[open]
	l.buf = l.buf[:0]
	for from := open + 1; ; {
		n := bytes.IndexByte(l.src[from:], quote)
		if n < 0 {
			return false
		}
		closing := from + n
		if l.byteAt(closing+1) == quote {
			l.buf = append(l.buf, l.src[from:closing+1]...)
			from = closing + 2
			continue
		}
		piece := l.src[from:closing]
		if next, continues := l.continuation(closing + 1); continues && quote == '\'' {
			l.buf = append(l.buf, piece...)
			from = next
			continue
		}
		t.End, t.Value = closing+1, piece
		if len(l.buf) > 0 {
			l.buf = append(l.buf, piece...)
			t.Value = l.buf
		}
		return true
	}
}

// continuation finds where a string that closed before i goes on: SQL joins two strings that
// only white space with a line break separates.
func (l *Lexer) continuation(i int) (next int, continues bool) {
	for lineBreak := false; ; {
		switch c := l.byteAt(i); {
		case classes[c]&space != 0:
			lineBreak = lineBreak || c == '\n' || c == '\r'
			i++
		case l.pairAt(i, '-', '-'):
			i = l.skipLine(i)
		default:
			return i + 1, lineBreak && c == '\''
		}
	}
}

// dollar reads a parameter, a dollar-quoted string or a stray $.
func (l *Lexer) dollar(t *Token) *types.Error {
	start := t.Offset
	if l.has(start+1, digit) {
		end := l.skip(start+1, digit)
		if l.has(end, letter) {
			return l.ErrorNear("trailing junk after parameter", start, l.skip(end, namePart))
		}
		t.Kind, t.End, t.Value = Param, end, l.src[start+1:end]
		return nil
	}
	tagEnd := l.skip(start+1, letter|digit)
	if l.byteAt(tagEnd) != '$' {
		l.punctuation(t)
		return nil
	}
	body := tagEnd + 1
	delimiter := l.src[start:body]
	n := bytes.Index(l.src[body:], delimiter)
	if n < 0 {
		return l.ErrorNear("unterminated dollar-quoted string", start, len(l.src))
	}
	t.Kind, t.End, t.Value = String, body+n+len(delimiter), l.src[body:body+n]
	return nil
}
