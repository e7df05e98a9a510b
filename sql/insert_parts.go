package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// The tree and the plan of a row take twenty times its text. So once a text's trees have keptTokens, the
// rest of an INSERT's rows are only checked, and are read again as it runs, about partTokens at a time.
const keptTokens, partTokens = 256 << 10, 32 << 10

// rowsUpTo reads a row, and others until the trees have so many tokens. It reports whether more follow.
func (p *parser) rowsUpTo(tokens int, values *ast.Values) (more bool) {
	for width := 1; ; {
		row := p.cells(width)
		values.Rows, width = append(values.Rows, row), len(row)
		if more = p.accept(","); !more || p.heldTokens() >= tokens {
			return more
		}
	}
}

// putOffRows passes the remaining rows and leaves them to node.Rest. If one has a parameter
// or a subquery, which must be planned with the statement, it passes none and reports false.
func (p *parser) putOffRows(node *ast.Insert, width int) bool {
	start, held, spelled, ties := p.tok.Mark, p.heldTokens(), p.out.total, p.ties
	rows := 0
	for more := true; more; more = p.accept(",") {
		at := p.peek(1).pos()
		if rows++; len(p.cells(width)) != width {
			p.failAt(at, types.SyntaxError, "VALUES lists must all be the same length")
		}
		if p.dropped, p.out.total = p.tokens-held, spelled; p.ties != ties {
			p.rewind(start)
			return false
		}
	}
	text, lexer := p.text, p.lexer
	node.Rest = &ast.Rest{Rows: rows, Parts: func(yield func(*ast.Insert, error) bool) {
		again := &parser{text: text, lexer: lexer}
		again.rewind(start)
		for more := true; more; {
			values := &ast.Values{At: again.pos()}
			again.tokens, again.out.total = 0, 0
			if more = again.rowsUpTo(partTokens, values); again.err != nil {
				yield(nil, again.err)
				return
			}
			part := &ast.Insert{At: node.At, Table: node.Table, Columns: node.Columns, Query: &ast.Query{At: values.At, Body: values}}
			more = yield(part, nil) && more
		}
	}}
	return true
}
