package expressions

import (
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
)

func (g generator) joined(most int, parts ...string) string {
	var text strings.Builder
	for range g.IntN(most + 1) {
		text.WriteString(pick(g, parts))
	}
	return text.String()
}

// regexp draws from few letters, so that there are many ways to match and the choice among them shows.
func (g generator) regexp(depth int) string {
	var expression strings.Builder
	for range 1 + g.IntN(3) {
		switch {
		case g.oneIn(10):
			expression.WriteString(pick(g, []string{"^", "$", `\y`, `\m`, `\M`, `\Y`, "|"}))
			continue
		case depth > 0 && g.oneIn(2):
			expression.WriteString(pick(g, []string{"(", "(", "(?:"}) + g.regexp(depth-1))
			if g.oneIn(3) {
				expression.WriteString("|" + g.regexp(depth-1))
			}
			expression.WriteString(")")
		default:
			expression.WriteString(pick(g, []string{"a", "a", "b", "é", ".", "[ab]", "[^a]", `\w`, `\s`}))
		}
		expression.WriteString(pick(g, []string{"", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,2}?"}))
	}
	return expression.String()
}

func textCall(name string, texts ...string) call {
	c := call{name: name}
	for _, text := range texts {
		c.args = append(c.args, argument{t: types.Text, text: text})
	}
	return c
}

func tooComplex(_, theirs outcome) bool { return strings.HasSuffix(theirs.message, "too complex") }

func TestRegularExpressionsChooseMatchesAndGroupsAsInPostgreSQL(t *testing.T) {
	o := newOracle(t)
	g := newGenerator(o.lists, "matches")
	for range *callsFlag {
		o.compare(t, draw(100, func() call {
			text, expression := g.joined(8, "a", "a", "a", "b", "b", "é", "A", " ", "\n"), g.regexp(2)
			flags := pick(g, []string{"", "", "i", "n", "p", "w"})
			return pick(g, []call{
				textCall("regexp_matches", text, expression, flags+"g"),
				textCall("regexp_replace", text, expression, `<\&:\1:\2>`, flags+"g"),
				textCall("regexp_split_to_array", text, expression, flags),
			})
		}), tooComplex)
	}
}

func TestPatternSyntaxIsReadAsInPostgreSQL(t *testing.T) {
	o := newOracle(t)
	g := newGenerator(o.lists, "syntax")
	for range *callsFlag {
		o.compare(t, draw(100, func() call {
			text := g.joined(4, "a", "b", "é", "1", "-", "]", "%", `\`, " ", "{", "^")
			expression := g.joined(6, "a", "b", "é", "1", "0", ",", "-", "^", "$", ".", "*", "+", "?", "|", " ", "#",
				"(", ")", "[", "[", "]", "]", "{", "}", `\`, `\W`, `\d`, `\x`, "[:alpha:]", "(?i)", "(?:")
			like := g.joined(5, "a", "b", "é", "%", "%", "_", `\%`, `\\`)
			return pick(g, []call{
				textCall("regexp_match", text, expression, pick(g, []string{"", "", "x"})),
				textCall("regexp_like", text, expression),
				textCall("~~", text, like),
			})
		}), refused)
	}
}
