package pattern

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
)

// parser reads PostgreSQL's "advanced" regular expressions. After an error it sees the end of its input.
type parser struct {
	Options
	rest   string
	groups int
	// size counts the bytes of Go source made, as one \w spells out to thousands.
	size int
	// wordEdges says that the expression has constraints that package regexp cannot check.
	wordEdges bool
	err       error
}

const (
	// noRune lies past either end of a text.
	noRune = -1
	// maxRepeat is PostgreSQL's greatest bound.
	maxRepeat = 255
)

func errTooComplex() error {
	return types.Errorf(types.ProgramLimitExceeded, "regular expression is too complex")
}

func (p *parser) fail(err error) {
	if p.rest = ""; p.err == nil {
		p.err = err
	}
}

func (p *parser) invalid(reason string) {
	p.fail(types.Errorf(types.InvalidRegularExpression, "invalid regular expression: %s", reason))
}

func (p *parser) peek() rune {
	if p.rest == "" {
		return noRune
	}
	r, _ := utf8.DecodeRuneInString(p.rest)
	return r
}

func (p *parser) next() rune {
	r := p.peek()
	_, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) skipIgnored() {
	for {
		switch {
		case p.accept("(?#"):
			_, p.rest, _ = strings.Cut(p.rest, ")")
		case p.expanded && p.accept("#"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case p.expanded && unicode.IsSpace(p.peek()):
			p.next()
		default:
			return
		}
	}
}

func (p *parser) expression() *node {
	if !p.literal {
		p.embeddedOptions()
	}
	switch {
	case p.posix:
		p.fail(types.Unsupported("the b or e flag of a regular expression"))
	case p.literal:
		return plain(regexp.QuoteMeta(p.rest))
	}
	root := p.branches(0)
	if p.rest != "" {
		p.invalid("parentheses () not balanced")
	}
	return root
}

func (p *parser) embeddedOptions() {
	if p.literal = p.accept("***="); p.literal {
		return
	}
	p.accept("***:")
	options, found := strings.CutPrefix(p.rest, "(?")
	if first, _ := utf8.DecodeRuneInString(options); !found || !unicode.IsLetter(first) {
		return
	}
	for p.rest = options; p.err == nil && !p.accept(")"); {
		if !p.set(p.next()) {
			p.invalid("invalid embedded option")
		}
	}
}

func (p *parser) branches(depth int) *node {
	if depth > types.MaxPatternDepth {
		p.fail(errTooComplex())
	}
	var branches, items []*node
	for {
		switch p.skipIgnored(); p.peek() {
		case noRune, ')':
			return choice(append(branches, sequence(items)))
		case '|':
			p.next()
			branches, items = append(branches, sequence(items)), nil
		default:
			item := p.item(depth)
			if items, p.size = append(items, item), p.size+len(item.source); p.size > types.MaxValueBytes {
				p.fail(errTooComplex())
			}
		}
	}
}

func (p *parser) item(depth int) *node {
	if source, ok := p.constraint(); ok {
		return plain(source)
	}
	if _, _, _, ok := p.quantifier(); ok {
		p.invalid("quantifier operand invalid")
	}
	atom := p.atom(depth)
	p.skipIgnored()
	if least, most, prefers, ok := p.quantifier(); ok {
		return repeat(atom, least, most, prefers)
	}
	return atom
}

func (p *parser) constraint() (source string, ok bool) {
	switch {
	case p.lineAnchors && p.accept("^"):
		return "(?m:^)", true
	case p.lineAnchors && p.accept("$"):
		return "(?m:$)", true
	case p.accept("^") || p.accept(`\A`):
		return `\A`, true
	case p.accept("$") || p.accept(`\Z`):
		return `\z`, true
	case p.accept(`\m`) || p.accept("[[:<:]]"):
		source = wordStart
	case p.accept(`\M`) || p.accept("[[:>:]]"):
		source = wordEnd
	case p.accept(`\y`):
		source = wordEdge
	case p.accept(`\Y`):
		source = noWordEdge
	default:
		return "", false
	}
	p.wordEdges = true
	return "(?P<" + source + ">)", true
}

func (p *parser) atom(depth int) *node {
	switch r := p.next(); {
	case r == '(':
		return p.parenthesized(depth)
	case r == '[':
		return plain(p.bracket())
	case r == '.' && p.lineStops:
		return plain(`[^\n]`)
	case r == '.':
		return plain("(?s:.)")
	case r != '\\':
		return plain(literal(r))
	}
	if members, negated, ok := p.classEscape(); ok && negated {
		return plain("[^" + members + "]")
	} else if ok {
		return plain("[" + members + "]")
	}
	return plain(literal(p.characterEscape()))
}

func (p *parser) parenthesized(depth int) *node {
	number := 0
	switch {
	case p.accept("?=") || p.accept("?!") || p.accept("?<=") || p.accept("?<!"):
		p.fail(types.Unsupported("lookahead or lookbehind in a regular expression"))
	case !p.accept("?:"):
		p.groups++
		number = p.groups
	}
	inner := p.branches(depth + 1)
	if !p.accept(")") {
		p.invalid("parentheses () not balanced")
	}
	if number == 0 {
		return inner
	}
	return group(number, inner)
}

func (p *parser) quantifier() (least, most int, prefers preference, ok bool) {
	most, prefers = unbounded, longer
	switch {
	case p.accept("*"):
	case p.accept("+"):
		least = 1
	case p.accept("?"):
		most = 1
	case len(p.rest) > 1 && p.rest[0] == '{' && digitValue(rune(p.rest[1])) < 10:
		p.next()
		least, most, prefers = p.bounds()
	default:
		return 0, 0, 0, false
	}
	if p.accept("?") && prefers != 0 {
		prefers = shorter
	}
	return least, most, prefers, true
}

func (p *parser) bounds() (least, most int, prefers preference) {
	least, _ = p.number(10, len(p.rest))
	most = least
	if p.accept(",") {
		var digits int
		if most, digits = p.number(10, len(p.rest)); digits == 0 {
			most = unbounded
		}
		prefers = longer
	}
	switch {
	case p.rest == "":
		p.invalid("braces {} not balanced")
	case !p.accept("}") || max(least, most) > maxRepeat || most != unbounded && least > most:
		p.invalid("invalid repetition count(s)")
	}
	return least, most, prefers
}

// number reads at most maxDigits digits. A value past 32 bits stays there.
func (p *parser) number(base, maxDigits int) (value, digits int) {
	for ; digits < maxDigits && digitValue(p.peek()) < base; digits++ {
		value = min(value*base+digitValue(p.next()), 1<<32)
	}
	return value, digits
}

// digitValue returns the value of a hexadecimal digit, and 16 for anything else.
func digitValue(r rune) int {
	if value := strings.IndexRune("0123456789abcdef", unicode.ToLower(r)); value >= 0 {
		return value
	}
	return 16
}
