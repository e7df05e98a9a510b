package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

var frameUnits = map[string]ast.FrameUnit{"range": ast.FrameRange, "rows": ast.FrameRows, "groups": ast.FrameGroups}

// window spells the expressions of a bracketed window as items of the list that is open.
func (p *parser) window(w *ast.Window, children slots) slots {
	p.expect("(")
	if p.tok.can(notColumn) && !p.tok.is("partition", "range", "rows", "groups") {
		w.Base = p.take().text
	}
	if p.acceptPhrase("partition", "by") {
		w.PartitionBy = make([]ast.Expr, p.list(p.argument))
		children = children.withEach(w.PartitionBy)
	}
	w.OrderBy, children = p.orderBy(children)
	if unit, ok := frameUnits[p.tok.key]; ok {
		p.advance()
		w.Frame = &ast.Frame{Unit: unit}
		children = p.frame(w.Frame, children)
	}
	p.expect(")")
	return children
}

// boundKind orders the ends of a frame.
type boundKind uint8

const (
	unboundedPreceding boundKind = iota
	preceding
	currentRow
	following
	unboundedFollowing
)

func (p *parser) frame(frame *ast.Frame, children slots) slots {
	between := p.accept("between")
	startAt := p.pos()
	start, children := p.frameBound(&frame.Start, children)
	endAt, end := startAt, currentRow
	if between {
		p.expect("and")
		endAt = p.pos()
		end, children = p.frameBound(&frame.End, children)
	}
	switch {
	case start == unboundedFollowing:
		p.failAt(startAt, types.WindowingError, "frame start cannot be UNBOUNDED FOLLOWING")
	case end == unboundedPreceding:
		p.failAt(endAt, types.WindowingError, "frame end cannot be UNBOUNDED PRECEDING")
	case start == following && !between:
		p.failAt(endAt, types.WindowingError, "frame starting from following row cannot end with current row")
	case start == following && end < start:
		p.failAt(endAt, types.WindowingError, "frame starting from following row cannot have preceding rows")
	case end < start:
		p.failAt(endAt, types.WindowingError, "frame starting from current row cannot have preceding rows")
	}
	if p.accept("exclude") && !p.acceptPhrase("no", "others") {
		if p.tok.is("current", "group", "ties") {
			p.unsupported("EXCLUDE in a window frame")
		}
		p.unexpected()
	}
	return children
}

func (p *parser) frameBound(bound *ast.FrameBound, children slots) (boundKind, slots) {
	if p.accept("current", "row") {
		return currentRow, children
	}
	before, after := preceding, following
	if bound.Unbounded = p.at("unbounded") && p.peek(1).is("preceding", "following"); bound.Unbounded {
		p.advance()
		before, after = unboundedPreceding, unboundedFollowing
	} else {
		p.argument()
		children = append(children, &bound.Offset)
	}
	if bound.Following = p.expectAny("preceding", "following") == "following"; bound.Following {
		return after, children
	}
	return before, children
}
