package pattern

import (
	"bytes"

	"github.com/lookbackdb/lookback/sql/types"
)

// AppendSimilar rewrites a SIMILAR TO pattern as a regular expression. The part between two
// escaped double quotes becomes its only group, and the part before that matches as little as it can.
func AppendSimilar(dst, pattern, escape []byte) ([]byte, error) {
	if err := checkEscape(escape, false); err != nil {
		return nil, err
	}
	separators := []string{"){1,1}?(", "){1,1}(?:"}
	dst = append(dst, "^(?:"...)
	var class similarClass
	for escaped := false; len(pattern) > 0; {
		char := pattern[:charSize(pattern, false)]
		pattern = pattern[len(char):]
		switch c := char[0]; {
		case escaped && c == '"' && class.depth == 0:
			if len(separators) == 0 {
				return nil, types.Errorf(types.InvalidUseOfEscapeCharacter, "SQL regular expression may not contain more than two escape-double-quote separators")
			}
			dst, separators, escaped = append(dst, separators[0]...), separators[1:], false
		case escaped:
			dst, class.hasMember, escaped = append(append(dst, '\\'), char...), true, false
		case bytes.Equal(char, escape):
			escaped = true
		case class.depth > 0 || c == '[':
			if c == '\\' {
				dst = append(dst, '\\')
			}
			dst = append(dst, char...)
			class.read(c)
		case c == '%':
			dst = append(dst, ".*"...)
		case c == '_':
			dst = append(dst, '.')
		case c == '(':
			dst = append(dst, "(?:"...)
		case c == '\\' || c == '.' || c == '^' || c == '$':
			dst = append(dst, '\\', c)
		default:
			dst = append(dst, char...)
		}
	}
	return append(dst, ")$"...), nil
}

// similarClass follows a bracket expression, in which a ] that comes first is a member.
type similarClass struct {
	depth              int
	negated, hasMember bool
}

func (s *similarClass) read(c byte) {
	switch {
	case s.depth == 0:
		*s = similarClass{depth: 1}
	case c == ']' && s.hasMember:
		s.depth--
	case c == '^' && !s.negated && !s.hasMember:
		s.negated = true
	case c == '[':
		s.depth, s.hasMember = s.depth+1, true
	default:
		s.hasMember = true
	}
}
