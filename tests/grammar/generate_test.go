//go:build cgo

package grammar

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// generator draws texts, as lists of tokens, from testdata/random.grammar.
type generator struct {
	*rand.Rand
	rules map[string][][]string
	// vocabulary is every token that the grammar has.
	vocabulary []string
}

var (
	grammarToken = regexp.MustCompile(`"Mixed ""Case"""|\$q\$.*\$q\$|\S+`)
	ruleUse      = regexp.MustCompile(`^<([a-z-]+)(\??)>$`)
)

func newGenerator(t *testing.T) *generator {
	source, err := os.ReadFile("testdata/random.grammar")
	if err != nil {
		t.Fatal(err)
	}
	g := &generator{Rand: rand.New(rand.NewPCG(*seed, 0)), rules: map[string][][]string{}}
	var rule string
	for line := range strings.Lines(string(source)) {
		if name, ok := strings.CutSuffix(line, ":\n"); ok {
			rule = name
		} else if strings.HasPrefix(line, " ") {
			for alternative := range strings.SplitSeq(line, " ; ") {
				tokens := grammarToken.FindAllString(alternative, -1)
				g.rules[rule] = append(g.rules[rule], tokens)
				g.vocabulary = append(g.vocabulary, tokens...)
			}
		}
	}
	g.vocabulary = slices.DeleteFunc(g.vocabulary, ruleUse.MatchString)
	return g
}

// draw appends one expansion of a rule.
func (g *generator) draw(tokens []string, rule string, depth int) []string {
	alternatives := g.rules[rule]
	chosen := alternatives[0]
	if depth > 0 {
		chosen = alternatives[g.IntN(len(alternatives))]
	}
	for _, token := range chosen {
		if !strings.HasSuffix(token, ">") {
			tokens = append(tokens, token)
			continue
		}
		switch use := ruleUse.FindStringSubmatch(token); {
		case use == nil:
			tokens = append(tokens, token)
		case use[2] == "" || depth > 0 && g.IntN(2) == 0:
			tokens = g.draw(tokens, use[1], depth-g.IntN(3))
		}
	}
	return tokens
}

// mutate drops, adds, replaces or cuts off tokens, which mostly makes a text invalid.
func (g *generator) mutate(tokens []string) []string {
	i, other := g.IntN(len(tokens)), g.vocabulary[g.IntN(len(g.vocabulary))]
	switch g.IntN(4) {
	case 0:
		return slices.Delete(tokens, i, i+1)
	case 1:
		return slices.Insert(tokens, i, other)
	case 2:
		return slices.Replace(tokens, i, i+1, other)
	}
	return tokens[:i]
}
