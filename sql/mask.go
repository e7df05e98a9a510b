package sql

import (
	"strings"

	"github.com/lookbackdb/lookback/sql/lex"
)

// Mask returns a text as a log may keep it: redacted, on one line, with no comments, and with ? for each string and number.
func Mask(text []byte) string {
	safe := []byte(Redact(text))
	var masked strings.Builder
	var lexer lex.Lexer
	err := lexer.Reset(safe)
	for t, end := (lex.Token{}), 0; err == nil; end = t.End {
		if err = lexer.Next(&t); err != nil {
			break
		} else if t.Kind == lex.End {
			return masked.String()
		}
		if t.Offset > end && end > 0 {
			masked.WriteByte(' ')
		}
		if t.Kind.IsLiteral() {
			masked.WriteByte('?')
		} else {
			masked.Write(safe[t.Offset:t.End])
		}
	}
	// The text was cut inside a string, or is not SQL.
	return masked.String() + " ..."
}
