package pattern

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
)

// Word constraints are written as empty groups with these names, which package regexp passes over.
const (
	wordStart  = "start"
	wordEnd    = "end"
	wordEdge   = "edge"
	noWordEdge = "inside"
)

type program struct {
	*syntax.Prog
	groupNames []string
	// visited holds, for each instruction, the last turn that reached it.
	visited []int
}

// automaton finds every place where a part of an expression, started at one place in the text,
// can end. Past a limit it sets err and finds none.
type automaton struct {
	flags        string
	programs     map[string]*program
	instructions int

	text         []byte
	steps, turn  int
	err          error
	stack, ready []uint32
	// found and middles are the results of ends, for callers that do not nest.
	found, middles []int
}

func (a *automaton) reset(text []byte) { a.text, a.steps, a.err = text, 0, nil }

func (a *automaton) spend(steps int) {
	if a.steps += steps; a.steps > types.MaxMatchSteps {
		a.err = errTooManySteps()
	}
}

func (a *automaton) compile(source string) *program {
	if p, ok := a.programs[source]; ok || a.err != nil {
		return p
	}
	var prog *syntax.Prog
	tree, err := syntax.Parse(a.flags+source, syntax.Perl)
	if err == nil {
		prog, err = syntax.Compile(tree.Simplify())
	}
	if err != nil || a.instructions > types.MaxPatternInstructions {
		a.err = errTooComplex()
		return nil
	}
	if a.programs == nil {
		a.programs = map[string]*program{}
	}
	a.instructions += len(prog.Inst) + len(source)/32
	a.programs[source] = &program{Prog: prog, groupNames: tree.CapNames(), visited: make([]int, len(prog.Inst))}
	return a.programs[source]
}

func (a *automaton) matches(source string, start, end int) bool {
	return a.runs(a.compile(source), start, end)
}

func (a *automaton) runs(p *program, start, end int) bool {
	a.found = a.ends(a.found[:0], p, start, end, false)
	return len(a.found) > 0 && a.found[len(a.found)-1] == end
}

// preferredEnd returns the end of the match of n that n prefers, or -1.
func (a *automaton) preferredEnd(n *node, start int) int {
	if a.found = a.ends(a.found[:0], a.compile(n.source), start, len(a.text), n.prefers == shorter); len(a.found) == 0 {
		return -1
	}
	return a.found[len(a.found)-1]
}

// split returns the place, from least on, that left prefers among those where it can hand over to rest.
func (a *automaton) split(left *node, rest string, start, least, end int) int {
	if rest == "" {
		return end
	}
	a.middles = a.ends(a.middles[:0], a.compile(left.source), start, end, false)
	if len(a.middles) == 1 {
		return a.middles[0]
	}
	if left.prefers != shorter {
		slices.Reverse(a.middles)
	}
	right := a.compile(rest)
	for _, middle := range a.middles {
		if middle >= least && a.runs(right, middle, end) {
			return middle
		}
	}
	return end
}

// ends appends, in order, each place up to limit where a match of p from at ends, or only the first.
func (a *automaton) ends(dst []int, p *program, at, limit int, onlyFirst bool) []int {
	if a.err != nil {
		return dst
	}
	a.stack = append(a.stack[:0], uint32(p.Start))
	for len(a.stack) > 0 && a.err == nil {
		if a.follow(p, at) {
			if dst = append(dst, at); onlyFirst {
				break
			}
		}
		if at == limit {
			break
		}
		r, size := utf8.DecodeRune(a.text[at:])
		for _, pc := range a.ready {
			if inst := &p.Inst[pc]; inst.MatchRune(r) {
				a.stack = append(a.stack, inst.Out)
			}
		}
		a.spend(1 + len(a.ready))
		at += size
	}
	return dst
}

// follow empties the stack through the instructions that read nothing, leaving in ready
// those that read a character. It reports whether the program can end here.
func (a *automaton) follow(p *program, at int) (matched bool) {
	a.turn++
	a.ready = a.ready[:0]
	for len(a.stack) > 0 {
		pc := a.stack[len(a.stack)-1]
		if a.stack = a.stack[:len(a.stack)-1]; p.visited[pc] == a.turn {
			continue
		}
		p.visited[pc] = a.turn
		switch inst := &p.Inst[pc]; inst.Op {
		case syntax.InstFail:
		case syntax.InstMatch:
			matched = true
		case syntax.InstAlt, syntax.InstAltMatch:
			a.stack = append(a.stack, inst.Out, inst.Arg)
		case syntax.InstNop, syntax.InstEmptyWidth, syntax.InstCapture:
			if a.holds(p, inst, at) {
				a.stack = append(a.stack, inst.Out)
			}
		default:
			a.ready = append(a.ready, pc)
		}
	}
	return matched
}

func (a *automaton) holds(p *program, inst *syntax.Inst, at int) bool {
	if inst.Op == syntax.InstNop {
		return true
	}
	before, after := rune(noRune), rune(noRune)
	if at > 0 {
		before, _ = utf8.DecodeLastRune(a.text[:at])
	}
	if at < len(a.text) {
		after, _ = utf8.DecodeRune(a.text[at:])
	}
	if inst.Op == syntax.InstEmptyWidth {
		return inst.MatchEmptyWidth(before, after)
	}
	wordBefore, wordAfter := before == '_' || IsAlphanumeric(before), after == '_' || IsAlphanumeric(after)
	switch p.groupNames[inst.Arg/2] {
	case wordStart:
		return !wordBefore && wordAfter
	case wordEnd:
		return wordBefore && !wordAfter
	case wordEdge:
		return wordBefore != wordAfter
	}
	return wordBefore == wordAfter
}
