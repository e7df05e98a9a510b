package pattern

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
)

// Regexp is one of PostgreSQL's regular expressions, for use by one goroutine at a time.
//
// Package regexp finds where a match starts, and where the longest one ends. PostgreSQL parts
// from it in three ways: an expression whose first quantifier is lazy takes the shortest match;
// groups divide a match by preference from left to right, not by backtracking order; and word
// edges know all letters. Those are settled by running the compiled parts on an automaton.
type Regexp struct {
	root      *node
	wordEdges bool
	// first searches a whole text. later skips one character, and so searches from within one.
	first, later *regexp.Regexp
	automaton    automaton
	spans        []Span
}

// Span is the bytes [Start, End) of a text. Start is -1 for a group that took no part in a match.
type Span struct{ Start, End int }

// Compile reads a regular expression. Back references and lookaround are refused.
func Compile(expression []byte, options Options) (*Regexp, error) {
	if len(expression) > types.MaxPatternBytes {
		return nil, errTooComplex()
	}
	p := parser{Options: options, rest: string(expression)}
	root := p.expression()
	if p.err != nil {
		return nil, p.err
	}
	re := &Regexp{root: root, wordEdges: p.wordEdges, spans: make([]Span, p.groups+1)}
	if p.IgnoreCase {
		re.automaton.flags = "(?i)"
	}
	var err error
	re.first, err = re.searcher("")
	return re, err
}

func (re *Regexp) searcher(prefix string) (*regexp.Regexp, error) {
	// Where the shortest match is wanted, only its start is of use, and the longest may end far ahead.
	lazy := re.root.prefers == shorter
	if lazy {
		prefix += "(?U)"
	}
	compiled, err := regexp.Compile(re.automaton.flags + prefix + re.root.source)
	if err != nil {
		return nil, errTooComplex() // the syntax is ours, so only a limit can fail
	}
	if !lazy {
		compiled.Longest()
	}
	return compiled, nil
}

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return len(re.spans) - 1 }

// Match reports whether text has a match.
func (re *Regexp) Match(text []byte) (bool, error) {
	if !re.wordEdges {
		return re.first.Match(text), nil
	}
	search := re.Search(text, 0)
	return search.Next(), search.Err()
}

// Search walks through the matches in a text. Starting one ends the Regexp's previous search.
type Search struct {
	re   *Regexp
	text []byte
	from int
	// Span is the current match.
	Span
}

// Search starts at a byte offset. Constraints such as ^ still see the text before it.
func (re *Regexp) Search(text []byte, from int) Search {
	re.automaton.reset(text)
	return Search{re: re, text: text, from: from}
}

// Err returns the limit, if any, that made the search's answers void.
func (s *Search) Err() error { return s.re.automaton.err }

// Next moves to the next match, and reports whether there is one.
func (s *Search) Next() bool {
	for s.from <= len(s.text) && s.Err() == nil && s.candidate() {
		if s.re.wordEdges || s.re.root.prefers == shorter {
			s.re.automaton.spend(s.End - s.Start)
			s.End = s.re.automaton.preferredEnd(s.re.root, s.Start)
		}
		if s.from = s.End; s.End <= s.Start {
			_, size := utf8.DecodeRune(s.text[s.Start:])
			s.from = s.Start + max(size, 1)
		}
		if s.End >= 0 {
			return true
		}
	}
	return false
}

// candidate finds the leftmost match, taking every word edge as met.
func (s *Search) candidate() bool {
	re, searcher := s.re, s.re.first
	_, before := utf8.DecodeLastRune(s.text[:s.from])
	if before > 0 {
		if re.later == nil {
			if re.later, re.automaton.err = re.searcher("(?s:.)"); re.later == nil {
				return false
			}
		}
		searcher = re.later
	}
	offset := s.from - before
	found := searcher.FindIndex(s.text[offset:])
	if found == nil {
		return false
	}
	if s.Span = (Span{offset + found[0], offset + found[1]}); before > 0 {
		s.Start += charSize(s.text[s.Start:], false)
	}
	return true
}

// Spans returns the current match and then each of its groups, until the next call.
func (s *Search) Spans() []Span {
	for i := range s.re.spans {
		s.re.spans[i] = Span{-1, -1}
	}
	s.re.spans[0] = s.Span
	s.re.divide(s.re.root, s.Start, s.End)
	return s.re.spans
}

// divide records the groups within a node that is known to match [start, end).
func (re *Regexp) divide(n *node, start, end int) {
	if !n.captures {
		return
	}
	switch n.kind {
	case groupNode:
		re.spans[n.group] = Span{start, end}
		re.divide(n.children[0], start, end)
	case choiceNode:
		matches := func(branch *node) bool { return re.automaton.matches(branch.source, start, end) }
		if i := slices.IndexFunc(n.children, matches); i >= 0 {
			re.divide(n.children[i], start, end)
		}
	case sequenceNode:
		rest := combine(plainNode, "", n.children).source
		for _, child := range n.children {
			rest = rest[len(child.source):]
			middle := re.automaton.split(child, rest, start, start, end)
			re.divide(child, start, middle)
			start = middle
		}
	case repeatNode:
		re.divideRepeat(n.children[0], n.most, start, end)
	}
}

// divideRepeat cuts [start, end) into repetitions that are not empty, and divides the last.
func (re *Regexp) divideRepeat(child *node, most, start, end int) {
	if start == end && (child.prefers == shorter || !re.automaton.matches(child.source, start, end)) {
		return
	}
	for most != 1 && start < end {
		most = fewer(most)
		middle := re.automaton.split(child, repeatSource(child, 0, most), start, start+1, end)
		if middle == end {
			break
		}
		start = middle
	}
	re.divide(child, start, end)
}
