package sql

import (
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

// bracketIndex says which brackets hold a query. Only what follows the inner bracket tells
// ((SELECT 1) UNION SELECT 2) from ((SELECT 1) + 2), so a scan looks ahead. It covers the
// brackets nested inside too, so no token is scanned twice.
type bracketIndex struct {
	holdsQuery map[int]bool
	scannedTo  int
}

func startsQuery(first, second string) bool {
	return first == "select" || first == "with" || first == "table" || first == "values" && second == "("
}

func continuesQuery(key string) bool {
	switch key {
	case ")", "union", "intersect", "except", "order", "limit", "offset", "fetch", "for":
		return true
	}
	return false
}

func (p *parser) atQueryInBrackets() bool {
	if !p.at("(") {
		return false
	}
	if !p.at("(", "(") {
		return startsQuery(p.peek(1).key, p.peek(2).key)
	}
	if p.tok.Offset >= p.brackets.scannedTo {
		p.scanBrackets()
	}
	return p.brackets.holdsQuery[p.tok.Offset]
}

// scanBrackets indexes the bracket that is next and all those inside it.
func (p *parser) scanBrackets() {
	type bracket struct {
		offset int
		// first says that it is the first thing in the bracket around it.
		first bool
	}
	if p.brackets.holdsQuery == nil {
		p.brackets.holdsQuery = map[int]bool{}
	}
	holdsQuery, start := p.brackets.holdsQuery, p.tok.Mark
	p.lexer.Seek(start)
	var open []bracket
	previous, current, next := "", p.read(), p.read()
	for ; current.kind != lex.End && len(open) <= types.MaxTreeDepth; previous, current, next = current.key, next, p.read() {
		switch last := len(open) - 1; {
		case current.key == "(":
			open = append(open, bracket{offset: current.Offset, first: previous == "("})
		case current.key == ")" && last == 0:
			p.brackets.scannedTo = current.end
			p.rewind(start)
			return
		case current.key == ")":
			if open[last].first && holdsQuery[open[last].offset] && continuesQuery(next.key) {
				holdsQuery[open[last-1].offset] = true
			}
			open = open[:last]
		case previous == "(" && startsQuery(current.key, next.key):
			holdsQuery[open[last].offset] = true
		}
	}
	// The bracket never closes, or is too deep, so parsing will fail inside it.
	p.brackets.scannedTo = len(p.text)
	p.rewind(start)
}
