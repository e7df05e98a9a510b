package sql

import "github.com/lookbackdb/lookback/sql/lex"

// Fingerprint is a text with its literals lifted out, for use as the key of a plan cache.
// Two texts with equal keys differ only in spacing, comments, the case of unquoted words and
// the values of Literals.
//
// The zero value is ready. Each Scan reuses the memory of the last, so Key and Literals are
// valid only until the next; they do not point into the text.
type Fingerprint struct {
	// Key is the tokens, with each string and number replaced by its class.
	Key []byte
	// Statements counts the statements that are not empty.
	Statements int
	// Literals are the strings and numbers in order, as ast.Literal's Ordinal counts them.
	Literals []Literal

	lexer        lex.Lexer
	values       []byte
	scannedBytes int
}

// keptTextBytes is the longest text whose memory is kept for shorter ones.
const keptTextBytes = 1 << 20

// Literal is a string or a number in a text.
type Literal struct {
	// Value is a decoded string, or a number in decimal with no sign.
	Value  []byte
	Offset int
}

// narrowsWhenNegated marks, in a key, a number that a minus sign moves into a narrower type.
const narrowsWhenNegated = 0x80

// Scan fingerprints a text. It reports lexical errors only.
func (f *Fingerprint) Scan(text []byte) error {
	// One huge INSERT must not cost a connection its memory for good.
	if f.scannedBytes > keptTextBytes && len(text) <= keptTextBytes {
		*f = Fingerprint{}
	}
	f.scannedBytes = len(text)
	f.Key, f.Statements, f.Literals, f.values = f.Key[:0], 0, f.Literals[:0], f.values[:0]
	if err := f.lexer.Reset(text); err != nil {
		return err
	}
	var t lex.Token
	for inStatement := false; ; {
		if err := f.lexer.Next(&t); err != nil {
			return err
		}
		switch {
		case t.Kind == lex.End:
			return nil
		case t.Kind == lex.Symbol && t.Value[0] == ';':
			inStatement = false
		case !inStatement:
			inStatement = true
			f.Statements++
		}
		if t.Kind.IsLiteral() {
			f.addLiteral(&t)
		} else {
			f.Key = append(append(append(f.Key, byte(t.Kind)), t.Value...), 0)
		}
	}
}

func (f *Fingerprint) addLiteral(t *lex.Token) {
	class := byte(t.Kind)
	if t.Kind != lex.String && (string(t.Value) == minInt4Digits || string(t.Value) == minInt8Digits) {
		class |= narrowsWhenNegated
	}
	f.Key = append(f.Key, class)
	start := len(f.values)
	f.values = append(f.values, t.Value...)
	end := len(f.values)
	f.Literals = append(f.Literals, Literal{Value: f.values[start:end:end], Offset: t.Offset})
}
