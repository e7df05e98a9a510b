package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

// primary spells an expression that has no operator outside brackets.
func (p *parser) primary() {
	before, at := p.out.last, p.pos()
	if node := p.constant(); node != nil {
		p.leaf(node)
		if _, isParam := node.(*ast.Param); isParam {
			p.indirection(before)
		}
		return
	}
	switch {
	case p.atQueryInBrackets():
		p.subquery(at, ast.ScalarSubquery)
		p.indirection(before)
	case p.at("("):
		p.bracketed()
	case p.accept("case"):
		p.caseExpr(at)
	case p.at("exists", "("):
		p.advance()
		p.subquery(at, ast.ExistsSubquery)
	case p.at("array", "("):
		p.advance()
		p.subquery(at, ast.ArraySubquery)
	case p.accept("array"):
		p.array(at)
	case p.accept("row", "("):
		p.row(at)
	case p.at("default"):
		p.failAt(at, types.SyntaxError, "DEFAULT is not allowed in this context")
	case p.special() == nil:
		p.named()
	}
}

// named spells a column or a call.
func (p *parser) named() {
	before, at := p.out.last, p.pos()
	parts, isCall := p.nameOrCall()
	switch {
	case isCall:
		p.call(at, parts)
	case p.accept(".", "*"):
		star := &ast.Star{At: at}
		star.Schema, star.Table = p.qualify(at, parts)
		p.leaf(star)
		p.refuseAfterStar()
	default:
		p.leaf(p.columnRef(at, parts))
		p.indirection(before)
	}
}

// nameOrCall reads a dotted name, and reports whether it is a function's, with a bracket next.
func (p *parser) nameOrCall() (parts []string, isCall bool) {
	first := p.tok
	if !first.can(notColumn) {
		parts = []string{p.name(notFunction)}
		if !p.at("(") {
			p.unexpected()
		}
		return parts, p.at("(")
	}
	parts = p.dotted(p.take().text)
	return parts, p.at("(") && (len(parts) > 1 || first.can(notFunction))
}

func (p *parser) refuseAfterStar() {
	if p.tok.is(".", "[") {
		p.fail(p.lexer.ErrorNear(`improper use of "*"`, p.tok.Offset, p.tok.end))
	}
}

// bracketed spells (a) or (a, b).
func (p *parser) bracketed() {
	before, at := p.out.last, p.take().pos()
	open := p.emit(formOpen)
	p.expr()
	if !p.accept(",") {
		p.expect(")")
		p.emit(formClose)
		p.indirection(before)
		return
	}
	p.closeRow(open, &ast.Row{At: at, Fields: append(p.arguments(), nil)})
}

func (p *parser) row(at ast.At) {
	node, open := &ast.Row{At: at}, p.emit(formCall)
	if !p.at(")") {
		node.Fields = p.arguments()
	}
	p.closeRow(open, node)
}

func (p *parser) closeRow(open place, node *ast.Row) {
	p.checkEntries(node.At, len(node.Fields))
	p.expect(")")
	p.closeCall(open, node, slots{}.withEach(node.Fields)...)
	p.refuse("overlaps")
}

// indirection spells the subscripts and fields of the expression that follows before.
func (p *parser) indirection(before place) {
	for p.tok.is("[", ".") {
		open, t := p.insert(before, formCall), p.take()
		if t.is("[") {
			p.subscript(open, &ast.Subscript{At: t.pos()})
			continue
		}
		field := &ast.Field{At: t.pos()}
		if p.accept("*") {
			p.refuseAfterStar()
		} else {
			field.Name = p.name(notLabel)
		}
		p.closeCall(open, field, &field.Expr)
	}
}

func (p *parser) subscript(open place, node *ast.Subscript) {
	children := slots{&node.Expr}
	if !p.at(":") {
		p.argument()
		children = append(children, &node.Index)
	}
	if node.Slice = p.accept(":"); node.Slice && !p.at("]") {
		p.argument()
		children = append(children, &node.Upper)
	}
	p.expect("]")
	p.closeCall(open, node, children...)
}

// array spells the [...] of ARRAY[...].
func (p *parser) array(at ast.At) {
	p.descend()
	defer p.ascend()
	p.expect("[")
	node, open := &ast.Array{At: at}, p.emit(formCall)
	switch {
	case p.at("["):
		node.Elements = make([]ast.Expr, p.list(func() {
			p.separate()
			p.array(p.pos())
		}))
	case !p.at("]"):
		node.Elements = p.arguments()
	}
	p.expect("]")
	p.closeCall(open, node, slots{}.withEach(node.Elements)...)
}

func (p *parser) caseExpr(at ast.At) {
	node, open := &ast.Case{At: at}, p.emit(formCase)
	var children slots
	if !p.at("when") {
		p.expr()
		children = append(children, &node.Operand)
	}
	for more := true; more; more = p.at("when") {
		node.Whens = append(node.Whens, ast.When{})
		p.checkTerms(len(node.Whens))
		p.expect("when")
		p.emit(formWhen)
		p.expr()
		p.expect("then")
		p.emit(formThen)
		p.expr()
	}
	for i := range node.Whens {
		children = append(children, &node.Whens[i].Condition, &node.Whens[i].Result)
	}
	if p.accept("else") {
		p.emit(formElse)
		p.expr()
		children = append(children, &node.Else)
	}
	p.expect("end")
	p.emit(formEnd)
	p.attach(open, node, children...)
}

// endsTarget reports whether a token can follow an item of a select list.
func endsTarget(t *token) bool {
	return t.kind == lex.End || t.is(",", ";", ")", "from", "into", "where", "group", "having", "window",
		"union", "intersect", "except", "order", "limit", "offset", "fetch", "for", "returning", "on", "with")
}
