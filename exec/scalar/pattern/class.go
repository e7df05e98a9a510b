package pattern

import (
	"fmt"
	"math"
	"regexp/syntax"
	"strings"
	"unicode"

	"github.com/lookbackdb/lookback/sql/types"
)

// classes holds the members of each named class, in Go's syntax and as in the C.UTF-8 locale.
var classes = func() map[string]string {
	alpha := []byte(`\pL\p{Nl}`)
	for _, r := range unicode.Other_Alphabetic.R16 {
		for c := rune(r.Lo); c <= rune(r.Hi); c += rune(r.Stride) {
			alpha = append(alpha, string(c)...)
		}
	}
	const graph = `\pL\pM\pN\pP\pS\p{Cf}\p{Co}`
	return map[string]string{
		"alpha": string(alpha), "alnum": string(alpha) + "0-9", "word": string(alpha) + "0-9_",
		"upper": `\p{Lu}`, "lower": `\p{Ll}`, "digit": "0-9", "xdigit": "0-9A-Fa-f", "punct": `\pP\pS`,
		"space": `\t-\r \x{85}\pZ`, "blank": `\t `, "cntrl": `\p{Cc}`, "ascii": `\x00-\x7f`,
		"graph": graph, "print": graph + `\p{Zs}`,
	}
}()

// IsAlphanumeric reports whether r is a letter or a digit in the C.UTF-8 locale.
func IsAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || '0' <= r && r <= '9' || r > unicode.MaxASCII && unicode.In(r, unicode.Nl, unicode.Other_Alphabetic)
}

// literal spells one character, in or out of brackets. Text never holds the zero that replaces a bad one.
func literal(r rune) string {
	switch {
	case r < 0 || r > unicode.MaxRune:
		return `\x00`
	case unicode.IsLetter(r):
		return string(r)
	}
	return fmt.Sprintf(`\x{%x}`, r)
}

// classEscape reads what follows the backslash of \d, \s, \w or their complements.
func (p *parser) classEscape() (members string, negated, ok bool) {
	i := strings.IndexRune("dswDSW", p.peek())
	if i < 0 {
		return "", false, false
	}
	p.next()
	return classes[[]string{"digit", "space", "word"}[i%3]], i >= 3, true
}

// characterEscape reads what follows a backslash that stands for one character.
func (p *parser) characterEscape() rune {
	if digitValue(p.peek()) < 10 {
		return p.octalEscape()
	}
	r := p.next()
	if i := strings.IndexRune("abBefnrtv", r); i >= 0 {
		return rune("\a\b\\\x1b\f\n\r\t\v"[i])
	}
	if i := strings.IndexRune("xuU", r); i >= 0 {
		least, most := []int{1, 4, 8}[i], []int{255, 4, 8}[i]
		if value, digits := p.number(16, most); digits >= least && value < math.MaxInt32 {
			return rune(value)
		}
	}
	switch {
	case r == 'c' && p.rest != "":
		return p.next() & 0x1f
	case r == noRune || r <= unicode.MaxASCII && unicode.IsLetter(r):
		p.invalid(`invalid escape \ sequence`)
	}
	return r
}

func (p *parser) octalEscape() rune {
	start := p.rest
	if number, digits := p.number(10, len(start)); start[0] != '0' && number <= p.groups {
		p.fail(types.Unsupported("a back reference in a regular expression"))
		return 0
	} else if start[0] != '0' && digits == 1 {
		p.invalid("invalid backreference number")
		return 0
	}
	p.rest = start
	value, digits := p.number(8, 3)
	switch {
	case digits == 0:
		p.invalid(`invalid escape \ sequence`)
	case value > 0xff:
		p.rest, value = start[2:], value>>3
	}
	return rune(value)
}

// bracket reads a bracket expression after its [.
func (p *parser) bracket() string {
	var set strings.Builder
	set.WriteString("[")
	if p.accept("^") {
		set.WriteString("^")
		if p.lineStops {
			set.WriteString(`\n`)
		}
	}
	for first := true; p.err == nil && (first || !p.accept("]")); first = false {
		if !first && p.atRange() {
			p.invalid("invalid character range")
		}
		low, members := p.member()
		if members == "" {
			members = literal(low)
			if p.atRange() {
				p.next()
				high, class := p.member()
				if class != "" || high < low {
					p.invalid("invalid character range")
				}
				members += "-" + literal(min(high, unicode.MaxRune))
			}
		}
		if set.WriteString(members); set.Len() > types.MaxValueBytes {
			p.fail(errTooComplex())
		}
	}
	return set.String() + "]"
}

func (p *parser) atRange() bool {
	return strings.HasPrefix(p.rest, "-") && !strings.HasPrefix(p.rest, "-]")
}

// member reads one character or one class in a bracket expression.
func (p *parser) member() (char rune, class string) {
	switch {
	case p.rest == "":
		p.invalid("brackets [] not balanced")
	case p.accept("[.") || p.accept("[="):
		p.fail(types.Unsupported("a collating element in a regular expression"))
	case p.accept("[:"):
		name, rest, closed := strings.Cut(p.rest, ":]")
		if p.IgnoreCase && (name == "upper" || name == "lower") {
			name = "alpha"
		}
		if p.rest, class = rest, classes[name]; !closed {
			p.invalid("brackets [] not balanced")
		} else if class == "" {
			p.invalid("invalid character class")
		}
	case p.accept(`\`):
		class, negated, ok := p.classEscape()
		if !ok {
			return p.characterEscape(), ""
		}
		if negated {
			class = complement(class)
		}
		return 0, class
	default:
		char = p.next()
	}
	return char, class
}

// complement spells out every character that is not among members, which are one of classes.
func complement(members string) string {
	class, _ := syntax.Parse("[^"+members+"]", syntax.Perl)
	var ranges strings.Builder
	for i := 0; i < len(class.Rune); i += 2 {
		ranges.WriteString(literal(class.Rune[i]) + "-" + literal(class.Rune[i+1]))
	}
	return ranges.String()
}
