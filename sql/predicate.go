package sql

import (
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
)

// test spells IS ..., ISNULL or NOTNULL after left.
func (p *parser) test(left operand, context exprContext) {
	open := p.insert(left.before, formCall)
	word := p.take()
	at, name := word.pos(), "IS "
	if word.is("notnull") || word.is("is") && p.accept("not") {
		name = "IS NOT "
	}
	node := unary(at, name+"NULL", nil)
	children := slots{&node.Args[0]}
	switch {
	case !word.is("is"):
	case p.acceptPhrase("distinct", "from"):
		node = binary(at, name+"DISTINCT FROM")
		children = slots{}.withEach(node.Args)
		p.separate()
		p.exprAbove(levelIs, context)
	case p.tok.is("document", "json", "normalized", "nfc", "nfd", "nfkc", "nfkd"):
		p.unsupported(name + strings.ToUpper(p.tok.key))
	case context == symbolExpr:
		p.unexpected()
	case p.accept("unknown"):
		// NOT keeps a NULL, and requires the boolean that IS UNKNOWN does.
		not := unary(at, "NOT", nil)
		node.Args[0], children[0] = not, &not.Args[0]
	default:
		node.Name = name + strings.ToUpper(p.expectAny("null", "true", "false"))
	}
	p.closeCall(open, node, children...)
}

// predicate spells [NOT] BETWEEN, IN, LIKE, ILIKE or SIMILAR TO after left.
func (p *parser) predicate(left operand) level {
	at := p.pos()
	not := p.accept("not")
	switch word := p.take().key; {
	case word == "between":
		p.between(left, &ast.Between{At: at, Not: not})
		return levelPredicate
	case word == "in" && p.atQueryInBrackets():
		p.inSubquery(left, at, not)
	case word == "in":
		p.inList(left, &ast.In{At: at, Not: not})
		return levelPredicate
	default:
		p.match(left, at, word, not)
	}
	return levelPrimary
}

func (p *parser) between(left operand, node *ast.Between) {
	if node.Symmetric = p.accept("symmetric"); !node.Symmetric {
		p.accept("asymmetric")
	}
	p.bracket(left, levelOperator)
	p.attach(p.emit(formBetween), node, &node.Expr, &node.Low, &node.High)
	p.bracket(p.exprAbove(levelNone, symbolExpr), levelOperator)
	p.expect("and")
	p.emit(formBetweenAnd)
	p.bracket(p.exprAbove(levelPredicate, anyExpr), levelOperator)
}

func (p *parser) inList(left operand, node *ast.In) {
	p.bracket(left, levelOperator)
	p.expect("(")
	open := p.emit(formIn)
	node.List = p.arguments()
	p.expect(")")
	p.closeCall(open, node, slots{&node.Expr}.withEach(node.List)...)
}

func (p *parser) inSubquery(left operand, at ast.At, not bool) {
	open := p.insert(left.before, formCall)
	p.separate()
	sub := p.subquery(at, ast.AnySubquery)
	sub.Operator = "="
	var node ast.Expr = sub
	if not {
		node = unary(at, "NOT", sub)
	}
	p.closeCall(open, node, &sub.Left, nil)
}

var matchOperators = map[string]string{"like": "~~", "ilike": "~~*", "similar": "~"}

func (p *parser) match(left operand, at ast.At, word string, not bool) {
	name, similar := matchOperators[word], word == "similar"
	if not {
		name = "!" + name
	}
	if similar {
		p.expect("to")
	} else if p.atQuantifier() {
		p.quantified(left, at, name)
		return
	}
	open, count := p.insert(left.before, formCall), 0
	for more := true; more; more = count == 1 && p.accept("escape") {
		p.separate()
		p.exprAbove(levelPredicate, anyExpr)
		count++
	}
	node := binary(at, name)
	if !similar && count == 1 {
		p.closeCall(open, node, &node.Args[0], &node.Args[1])
		return
	}
	pattern := &ast.Call{At: at, Name: "like_escape", Args: make([]ast.Expr, count)}
	if similar {
		pattern.Name = "similar_to_escape"
	}
	node.Args[1] = pattern
	p.closeCall(open, node, slots{&node.Args[0]}.withEach(pattern.Args)...)
}

func (p *parser) atQuantifier() bool { return p.tok.is("any", "some", "all") }

// quantified spells ANY (...) or ALL (...), after left and an operator.
func (p *parser) quantified(left operand, at ast.At, operator string) {
	open := p.insert(left.before, formCall)
	all := p.take().key == "all"
	p.separate()
	if p.atQueryInBrackets() {
		node := p.subquery(at, ast.AnySubquery)
		if node.Operator = operator; all {
			node.Kind = ast.AllSubquery
		}
		p.closeCall(open, node, &node.Left, nil)
		return
	}
	node := &ast.Quantified{At: at, Operator: operator, All: all}
	p.expect("(")
	p.expr()
	p.expect(")")
	p.closeCall(open, node, &node.Left, &node.Array)
}
