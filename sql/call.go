package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

// call spells a call from its opening bracket on, with the clauses that may follow it.
func (p *parser) call(at ast.At, name []string) {
	open := p.emit(formCall)
	node, children := p.application(at, name)
	if p.tok.kind == lex.String && len(node.Args) > 0 {
		p.unsupported("a typed literal with these modifiers")
	}
	if p.at("within") {
		children = p.withinGroup(node, children)
	}
	if p.acceptPhrase("filter", "(", "where") {
		p.argument()
		p.expect(")")
		children = append(children, &node.Filter)
	}
	if p.accept("over") {
		children = p.over(node, children)
	}
	p.closeCall(open, node, children...)
}

// application spells the bracketed part of a call, as items of the list that is open.
func (p *parser) application(at ast.At, name []string) (*ast.Call, slots) {
	node := &ast.Call{At: at}
	node.Schema, node.Name = p.qualifyBuiltin(at, name)
	p.expect("(")
	var children slots
	if node.Star = p.accept("*"); !node.Star && !p.at(")") {
		if node.Distinct = p.accept("distinct"); !node.Distinct {
			p.accept("all")
		}
		node.Args = make([]ast.Expr, p.list(p.callArgument))
		children = children.withEach(node.Args)
		node.OrderBy, children = p.orderBy(children)
	}
	p.expect(")")
	return node, children
}

func (p *parser) atNamedArgument() bool { return p.tok.can(notFunction) && p.peek(1).is("=>", ":=") }

func (p *parser) callArgument() {
	p.refuse("variadic")
	p.separate()
	if !p.atNamedArgument() {
		p.expr()
		return
	}
	node, open := &ast.NamedArg{At: p.pos(), Name: p.take().text}, p.emit(formCall)
	p.advance()
	p.expr()
	p.closeCall(open, node, &node.Value)
}

func (p *parser) withinGroup(node *ast.Call, children slots) slots {
	at, ordered := p.pos(), node.OrderBy != nil
	p.expect("within", "group", "(")
	if !p.at("order") {
		p.unexpected()
	}
	node.WithinGroup = true
	node.OrderBy, children = p.orderBy(children)
	p.expect(")")
	if ordered {
		p.failAt(at, types.SyntaxError, "cannot use multiple ORDER BY clauses with WITHIN GROUP")
	} else if node.Distinct {
		p.failAt(at, types.SyntaxError, "cannot use DISTINCT with WITHIN GROUP")
	}
	return children
}

func (p *parser) over(node *ast.Call, children slots) slots {
	switch {
	case p.at("last") && (p.peek(1).kind == lex.String || p.peek(1).is("interval") && p.peek(2).kind == lex.String):
		p.advance()
		if node.OverLast = p.constant(); p.at("::", "interval") && !p.peek(2).is("(", "[") {
			// The cast is meant for the length, which is an interval already, and not for the aggregate.
			p.expect("::", "interval")
		}
	case p.at("last", "(") || p.at("last", "make_interval", "("):
		p.advance()
		p.separate()
		p.primary()
		children = append(children, &node.OverLast)
	case p.at("last") && (p.peek(1).kind == lex.Param || isNumber(p.peek(1).kind)):
		p.advance()
		p.fail(p.syntaxError().WithHint("Write the length in quotes, as in OVER LAST '7d'."))
	case p.at("("):
		node.Over = &ast.Window{At: p.pos()}
		return p.window(node.Over, children)
	default:
		node.Over = &ast.Window{At: p.pos(), Name: p.name(notColumn)}
	}
	return children
}

// orderBy spells the keys of an ORDER BY, if one is next, as items of the list that is open.
func (p *parser) orderBy(children slots) ([]ast.SortKey, slots) {
	if !p.acceptPhrase("order", "by") {
		return nil, children
	}
	var keys []ast.SortKey
	p.list(func() {
		p.argument()
		key := ast.SortKey{Descending: p.descending()}
		key.NullsFirst = p.accept("nulls", "first") || !p.accept("nulls", "last") && key.Descending
		keys = append(keys, key)
	})
	for i := range keys {
		children = append(children, &keys[i].Expr)
	}
	return keys, children
}

func (p *parser) descending() bool {
	if !p.accept("using") {
		return !p.accept("asc") && p.accept("desc")
	}
	at, name := p.pos(), p.operatorName()
	if name != "<" && name != ">" {
		p.fail(types.Unsupported("ORDER BY ... USING " + name).At(at.Pos()))
	}
	return name == ">"
}
