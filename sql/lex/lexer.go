// Package lex splits text into tokens by PostgreSQL's rules, with standard_conforming_strings on.
// It knows no keywords, and allocates only while its buffer grows.
package lex

import (
	"bytes"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
)

// Kind is the class of a token.
type Kind uint8

// The kinds of token. String to Numeric are the literals.
const (
	End Kind = iota
	Word
	QuotedName
	Param
	// Symbol is punctuation or an operator that the grammar knows by name, such as + or <=.
	Symbol
	// Operator is any other operator.
	Operator
	BitString
	String
	Int4
	Int8
	Numeric
)

// IsLiteral reports whether the kind is a string or a number.
func (k Kind) IsLiteral() bool { return k >= String }

// Mark is a place to which a Lexer can return.
type Mark struct {
	// Offset counts the bytes before the place, and Literals the strings and numbers.
	Offset, Literals int
	tokens           int
}

// Token is one token. Its Mark is where it starts.
type Token struct {
	Mark
	End  int
	Kind Kind
	// Value is a word in lower case, a decoded name or string, a number in decimal, or a
	// parameter's digits. It is valid until the next token is read.
	Value []byte
}

// Lexer reads the tokens of one text after another.
type Lexer struct {
	src []byte
	at  Mark
	buf []byte
	// signsEnd is the end of the + and - signs last cut off an operator. Each is a token, and
	// finding that out anew for each would take quadratic time.
	signsEnd int
}

// maxNameBytes is the length to which PostgreSQL cuts a name.
const maxNameBytes = 63

// Reset starts on a new text, which must be UTF-8 with no NUL.
func (l *Lexer) Reset(src []byte) *types.Error {
	*l = Lexer{src: src, buf: l.buf}
	return checkEncoding(src)
}

// Seek makes the token that starts at a mark the next one.
func (l *Lexer) Seek(to Mark) { l.at, l.signsEnd = to, 0 }

// Next reads a token. At the end of the text its kind is End.
func (l *Lexer) Next(t *Token) *types.Error {
	start, err := l.skipBlank(l.at.Offset)
	if err != nil {
		return err
	}
	l.at.Offset = start
	t.Mark = l.at
	if start == len(l.src) {
		t.Kind, t.End, t.Value = End, start, nil
		return nil
	}
	switch c := l.src[start]; {
	case classes[c]&letter != 0:
		err = l.wordOrPrefixed(t)
	case classes[c]&digit != 0, c == '.' && l.has(start+1, digit):
		err = l.number(t)
	case c == '\'':
		err = l.quotedString(t, start)
	case c == '"':
		err = l.quotedName(t, start)
		t.Value = truncateName(t.Value)
	case c == '$':
		err = l.dollar(t)
	case classes[c]&operator != 0:
		err = l.operator(t)
	default:
		l.punctuation(t)
	}
	if err != nil {
		return err
	}
	l.at.Offset = t.End
	if t.Kind.IsLiteral() {
		l.at.Literals++
	}
	if l.at.tokens++; l.at.tokens > types.MaxTokens {
		return types.Errorf(types.ProgramLimitExceeded, "query text has more than %d tokens", types.MaxTokens).
			WithHint("Send fewer rows at a time, or use COPY.").At(start)
	}
	return nil
}

// ErrorNear returns a syntax error that quotes src[start:end], as PostgreSQL words it.
func (l *Lexer) ErrorNear(message string, start, end int) *types.Error {
	if start >= len(l.src) {
		return types.Errorf(types.SyntaxError, "%s at end of input", message).At(start)
	}
	return types.Errorf(types.SyntaxError, `%s at or near "%s"`, message, l.src[start:end]).At(start)
}

type class uint8

const (
	space class = 1 << iota
	letter
	upper
	digit
	hexDigit
	dollarSign
	operator
	// unusual marks the operator characters that standard SQL lacks.
	unusual

	namePart = letter | digit | dollarSign
)

var classes = func() (table [256]class) {
	for c, members := range map[class]string{
		space:          " \t\n\r\f\v",
		letter:         "abcdefghijklmnopqrstuvwxyz_",
		letter | upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
		digit:          "0123456789",
		hexDigit:       "0123456789abcdefABCDEF",
		dollarSign:     "$",
		operator:       "+-*/<>=~!@#%^&|`?",
		unusual:        "~!@#%^&|`?",
	} {
		for _, member := range []byte(members) {
			table[member] |= c
		}
	}
	for b := utf8.RuneSelf; b < len(table); b++ {
		table[b] = letter
	}
	return table
}()

// byteAt returns 0 past the end, which no text contains.
func (l *Lexer) byteAt(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *Lexer) has(i int, c class) bool { return classes[l.byteAt(i)]&c != 0 }

func (l *Lexer) pairAt(i int, a, b byte) bool { return l.byteAt(i) == a && l.byteAt(i+1) == b }

func (l *Lexer) skip(i int, c class) int {
	for l.has(i, c) {
		i++
	}
	return i
}

func (l *Lexer) skipLine(i int) int {
	if n := bytes.IndexAny(l.src[i:], "\n\r"); n >= 0 {
		return i + n
	}
	return len(l.src)
}

func (l *Lexer) skipBlank(i int) (int, *types.Error) {
	for {
		switch i = l.skip(i, space); {
		case l.pairAt(i, '-', '-'):
			i = l.skipLine(i)
		case l.pairAt(i, '/', '*'):
			end, closed := l.skipComment(i)
			if !closed {
				return i, l.ErrorNear("unterminated /* comment", i, end)
			}
			i = end
		default:
			return i, nil
		}
	}
}

func (l *Lexer) skipComment(i int) (end int, closed bool) {
	for depth := 0; i < len(l.src); i++ {
		if l.pairAt(i, '/', '*') {
			depth++
			i++
		} else if l.pairAt(i, '*', '/') {
			i++
			if depth--; depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(l.src), false
}

func (l *Lexer) wordOrPrefixed(t *Token) *types.Error {
	start := t.Offset
	first, second := l.src[start]|0x20, l.byteAt(start+1)
	switch {
	case second == '\'' && first == 'e':
		return l.escapeString(t)
	case second == '\'' && (first == 'b' || first == 'x'):
		err := l.quotedString(t, start+1)
		t.Kind = BitString
		return err
	case second == '\'' && first == 'n':
		l.buf = append(l.buf[:0], "nchar"...)
		t.Kind, t.End, t.Value = Word, start+1, l.buf
		return nil
	case second == '&' && first == 'u' && (l.byteAt(start+2) == '\'' || l.byteAt(start+2) == '"'):
		return l.unicodeQuoted(t)
	}
	end, seen := start, class(0)
	for ; l.has(end, namePart); end++ {
		seen |= classes[l.src[end]]
	}
	t.Kind, t.End, t.Value = Word, end, truncateName(l.src[start:end])
	if seen&upper != 0 {
		l.buf = append(l.buf[:0], t.Value...)
		for i, c := range l.buf {
			if classes[c]&upper != 0 {
				l.buf[i] = c | 0x20
			}
		}
		t.Value = l.buf
	}
	return nil
}

func truncateName(name []byte) []byte {
	if len(name) <= maxNameBytes {
		return name
	}
	n := maxNameBytes
	for !utf8.RuneStart(name[n]) {
		n--
	}
	return name[:n]
}

func (l *Lexer) punctuation(t *Token) {
	start, end := t.Offset, t.Offset+1
	if l.pairAt(start, ':', ':') || l.pairAt(start, ':', '=') || l.pairAt(start, '.', '.') {
		end++
	}
	t.Kind, t.End, t.Value = Symbol, end, l.src[start:end]
}

func (l *Lexer) operator(t *Token) *types.Error {
	start, end := t.Offset, t.Offset+1
	if start >= l.signsEnd {
		seen := classes[l.src[start]]
		for ; l.has(end, operator) && !l.pairAt(end, '-', '-') && !l.pairAt(end, '/', '*'); end++ {
			seen |= classes[l.src[end]]
		}
		// So that a<-1 is a comparison, a standard operator never ends with a sign.
		if seen&unusual == 0 {
			l.signsEnd = end
			for end > start+1 && (l.src[end-1] == '+' || l.src[end-1] == '-') {
				end--
			}
		}
	}
	t.Kind, t.End, t.Value = Operator, end, l.src[start:end]
	switch string(t.Value) {
	case "+", "-", "*", "/", "%", "^", "<", ">", "=", "<=", ">=", "<>", "=>":
		t.Kind = Symbol
	case "!=":
		l.buf = append(l.buf[:0], "<>"...)
		t.Kind, t.Value = Symbol, l.buf
	}
	if len(t.Value) > maxNameBytes {
		return l.ErrorNear("operator too long", start, end)
	}
	return nil
}

func checkEncoding(text []byte) *types.Error {
	if err := types.CheckText(text); err != nil {
		return types.AsError(err)
	}
	return nil
}
