package pattern

import (
	"fmt"
	"strings"
)

// preference says whether a part of an expression would rather match much or little.
type preference uint8

const (
	longer preference = 1 << iota
	shorter
	mixed = longer | shorter
)

type nodeKind uint8

const (
	plainNode nodeKind = iota
	groupNode
	sequenceNode
	choiceNode
	// repeatNode may match its child no times. Other repetitions are sequences.
	repeatNode
)

// unbounded is the most repetitions of * and +.
const unbounded = -1

// node is a part of a regular expression.
type node struct {
	kind nodeKind
	// source is the part in Go's syntax, without its capturing groups.
	source   string
	children []*node
	// prefers is that of the first quantifier in it, and contains that of all of them.
	prefers, contains preference
	captures          bool
	// group is the number of a groupNode, and most the bound of a repeatNode.
	group, most int
}

func plain(source string) *node { return &node{source: source} }

func combine(kind nodeKind, separator string, children []*node) *node {
	n, sources := &node{kind: kind, children: children}, make([]string, len(children))
	for i, child := range children {
		if n.prefers == 0 {
			n.prefers = child.prefers
		}
		n.contains |= child.contains
		n.captures = n.captures || child.captures
		sources[i] = child.source
	}
	n.source = strings.Join(sources, separator)
	return n
}

// sequence joins neighbours that capture nothing and do not disagree in preference, since
// PostgreSQL gives such a run its share of the text as a whole.
func sequence(items []*node) *node {
	var parts []*node
	for len(items) > 0 {
		run := 0
		for seen := preference(0); run < len(items) && !items[run].captures && seen|items[run].contains != mixed; run++ {
			seen |= items[run].contains
		}
		if run > 0 {
			parts = append(parts, combine(plainNode, "", items[:run]))
		}
		if items = items[run:]; len(items) > 0 {
			parts, items = append(parts, items[0]), items[1:]
		}
	}
	return combine(sequenceNode, "", parts)
}

func choice(branches []*node) *node {
	n := branches[0]
	if len(branches) > 1 {
		n = combine(choiceNode, "|", branches)
		n.prefers, n.contains = longer, n.contains|longer
	}
	n.source = "(?:" + n.source + ")"
	return n
}

func group(number int, child *node) *node {
	n := combine(groupNode, "", []*node{child})
	n.group, n.captures = number, true
	return n
}

// repeat takes the preference of its quantifier, which is 0 for {n}.
func repeat(child *node, least, most int, prefers preference) *node {
	if most == 0 {
		return plain("")
	}
	n := combine(repeatNode, "", []*node{child})
	n.source, n.most, n.contains = repeatSource(child, least, most), most, n.contains|prefers
	if prefers != 0 {
		n.prefers = prefers
	}
	if least > 0 {
		// Only the last repetition is captured, and those before it take their share first.
		before := &node{source: repeatSource(child, least-1, fewer(most)), prefers: n.prefers}
		n.kind, n.children = sequenceNode, []*node{before, child}
	}
	return n
}

func fewer(most int) int { return max(most-1, unbounded) }

func repeatSource(child *node, least, most int) string {
	if most == unbounded {
		return fmt.Sprintf("(?:%s){%d,}", child.source, least)
	}
	return fmt.Sprintf("(?:%s){%d,%d}", child.source, least, most)
}
