package sql

import (
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
)

// valueFunctions gives the function that each of these words calls with no brackets.
var valueFunctions = map[string]string{
	"current_date": "current_date", "current_timestamp": "current_timestamp", "localtimestamp": "localtimestamp",
	"current_user": "current_user", "current_role": "current_user", "user": "current_user",
	"session_user": "session_user", "system_user": "system_user",
	"current_catalog": "current_database", "current_schema": "current_schema",
}

var clockTypes = map[string]string{"current_timestamp": "timestamptz", "localtimestamp": "timestamp"}

// special spells a function that has syntax of its own, and returns nil if none is next.
func (p *parser) special() ast.Expr {
	if p.tok.can(reserved) {
		return nil
	}
	word, at := p.tok.key, p.pos()
	if name, ok := valueFunctions[word]; ok && !p.at("current_schema", "(") {
		p.advance()
		return p.valueFunction(&ast.Call{At: at, Name: name})
	}
	p.refuse("current_time")
	p.refuse("localtime")
	p.refuse("collation", "for")
	if p.acceptPhrase("cast", "(") {
		return p.cast(at)
	}
	if !p.peek(1).is("(") {
		return nil
	}
	arguments := p.specialArguments(word)
	if arguments == nil {
		return nil
	}
	p.expect(word, "(")
	call, open := &ast.Call{At: at, Name: word}, p.emit(formCall)
	children := arguments(p, call)
	p.expect(")")
	p.closeCall(open, call, children...)
	return call
}

// specialArguments returns the reader of what a function has between its brackets.
func (p *parser) specialArguments(word string) func(*parser, *ast.Call) slots {
	switch word {
	case "coalesce", "greatest", "least":
		return (*parser).plainArguments
	case "nullif":
		return (*parser).nullifArguments
	case "extract":
		return (*parser).extractArguments
	case "position":
		return (*parser).positionArguments
	case "substring":
		return (*parser).substringArguments
	case "overlay":
		return (*parser).overlayArguments
	case "trim":
		return (*parser).trimArguments
	case "grouping", "normalize", "treat", "merge_action", "unique":
		p.refuse(word)
	}
	if strings.HasPrefix(word, "xml") || strings.HasPrefix(word, "json") {
		p.refuse(word)
	}
	return nil
}

func (p *parser) valueFunction(call *ast.Call) ast.Expr {
	var node ast.Expr = call
	if name, ok := clockTypes[call.Name]; ok && p.at("(") {
		node = &ast.Cast{At: call.At, Expr: call, Type: ast.TypeName{At: call.At, Name: name, Mods: p.typeLength()}}
	}
	p.leaf(node)
	return node
}

func (p *parser) cast(at ast.At) ast.Expr {
	node, open := &ast.Cast{At: at}, p.emit(formCall)
	p.expr()
	p.expect("as")
	node.Type = p.typeName()
	p.expect(")")
	p.closeCall(open, node, &node.Expr)
	return node
}

// inOrder gives a call its arguments, where the i-th one written is at positions[i].
func inOrder(call *ast.Call, positions ...int) (children slots) {
	call.Args = make([]ast.Expr, len(positions))
	for _, position := range positions {
		children = append(children, &call.Args[position])
	}
	return children
}

func asWritten(call *ast.Call, count int) slots {
	call.Args = make([]ast.Expr, count)
	return slots{}.withEach(call.Args)
}

// argumentAfter spells the argument that a word introduces, if the word is next.
func (p *parser) argumentAfter(word string) bool {
	if !p.accept(word) {
		return false
	}
	p.argument()
	return true
}

func (p *parser) expectArgumentAfter(word string) {
	p.expect(word)
	p.argument()
}

func (p *parser) plainArguments(call *ast.Call) slots { return asWritten(call, p.list(p.argument)) }

func (p *parser) nullifArguments(call *ast.Call) slots {
	p.argument()
	p.expectArgumentAfter(",")
	return asWritten(call, 2)
}

func (p *parser) extractArguments(call *ast.Call) slots {
	if p.tok.kind == lex.String {
		p.leaf(literal(p.take()))
	} else {
		p.leaf(madeUp(p.pos(), ast.String, p.name(reserved)))
	}
	p.expectArgumentAfter("from")
	return asWritten(call, 2)
}

func (p *parser) positionArguments(call *ast.Call) slots {
	p.exprAbove(levelNone, symbolExpr)
	p.expect("in")
	p.separate()
	p.exprAbove(levelNone, symbolExpr)
	return inOrder(call, 1, 0)
}

// firstArgument spells the first argument of a function that may also be called in the usual
// way. If it is, it spells the others too, and returns their slots.
func (p *parser) firstArgument(call *ast.Call, context exprContext) (children slots, usual bool) {
	switch {
	case p.at(")"):
		return nil, true
	case p.atNamedArgument():
		return asWritten(call, p.list(p.callArgument)), true
	}
	p.exprAbove(levelNone, context)
	if p.accept(",") {
		return asWritten(call, 1+p.list(p.callArgument)), true
	}
	return asWritten(call, 1), p.at(")")
}

func (p *parser) substringArguments(call *ast.Call) slots {
	if children, usual := p.firstArgument(call, substringExpr); usual {
		return children
	}
	switch {
	case p.argumentAfter("similar"):
		p.expectArgumentAfter("escape")
		return asWritten(call, 3)
	case p.argumentAfter("from"):
		if p.argumentAfter("for") {
			return asWritten(call, 3)
		}
		return asWritten(call, 2)
	}
	p.expectArgumentAfter("for")
	if p.argumentAfter("from") {
		return inOrder(call, 0, 2, 1)
	}
	// The cast keeps a length in quotes from being taken for a pattern.
	length := &ast.Cast{At: call.At, Type: ast.TypeName{At: call.At, Name: "int4"}}
	call.Args = []ast.Expr{nil, madeUp(call.At, ast.Int4, "1"), length}
	return slots{&call.Args[0], &length.Expr}
}

func (p *parser) overlayArguments(call *ast.Call) slots {
	if children, usual := p.firstArgument(call, anyExpr); usual {
		return children
	}
	p.expectArgumentAfter("placing")
	p.expectArgumentAfter("from")
	if p.argumentAfter("for") {
		return asWritten(call, 4)
	}
	return asWritten(call, 3)
}

func (p *parser) trimArguments(call *ast.Call) slots {
	switch {
	case p.accept("leading"):
		call.Name = "ltrim"
	case p.accept("trailing"):
		call.Name = "rtrim"
	default:
		p.accept("both")
		call.Name = "btrim"
	}
	if p.accept("from") {
		return p.plainArguments(call)
	}
	count := p.list(p.argument)
	if count > 1 || !p.accept("from") {
		return asWritten(call, count)
	}
	// The characters to trim are written first, and passed last.
	count = p.list(p.argument)
	children := asWritten(call, count+1)
	return append(slots{children[count]}, children[:count]...)
}
