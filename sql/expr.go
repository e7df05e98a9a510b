package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

// level is how tightly an operator binds.
type level uint8

const (
	levelNone level = iota
	levelOr
	levelAnd
	levelNot
	levelIs
	levelCompare
	levelPredicate
	levelOperator
	levelAdd
	levelMultiply
	levelPower
	levelZone
	levelCollate
	levelSign
	levelCast
	levelPrimary
)

// chains reports whether a op b op c is allowed.
func (l level) chains() bool { return l < levelIs || l > levelPredicate }

// exprContext says which operators an expression may have outside brackets.
type exprContext uint8

const (
	anyExpr exprContext = iota
	// symbolExpr has no AND, IN, NOT and the like, because such a word may follow it.
	symbolExpr
	// targetExpr may be followed by a label that is also an operator's word.
	targetExpr
	// substringExpr may be followed by SIMILAR.
	substringExpr
)

// inner returns the context of an operator's right operand.
func (c exprContext) inner() exprContext {
	if c == symbolExpr {
		return symbolExpr
	}
	return anyExpr
}

// operand is an expression that has just been spelled.
type operand struct {
	// before is the piece that precedes it.
	before place
	// binds is the level at which TiDB will read its outermost operator.
	binds level
	// simple says that it is a primary or a signed number.
	simple bool
}

// expr spells an expression.
func (p *parser) expr() { p.exprAbove(levelNone, anyExpr) }

// argument spells an expression as the next item of a list.
func (p *parser) argument() {
	p.separate()
	p.expr()
}

// arguments spells a list of any length, and returns room for its items.
func (p *parser) arguments() []ast.Expr {
	count := 0
	for more := true; more; more = p.accept(",") {
		p.argument()
		count++
	}
	return make([]ast.Expr, count)
}

// exprAbove spells an expression up to the first operator that binds no tighter than floor.
func (p *parser) exprAbove(floor level, context exprContext) operand {
	p.descend()
	defer p.ascend()
	if p.err != nil {
		return operand{before: p.out.last, binds: levelPrimary}
	}
	left := p.prefixed(context)
	for terms := 1; ; terms++ {
		next := p.infixLevel(context)
		if next == floor && !floor.chains() {
			p.unexpected()
		}
		if next <= floor {
			return left
		}
		p.checkTerms(terms + 1)
		left = operand{before: left.before, binds: p.infix(left, next, context.inner())}
	}
}

func (p *parser) checkTerms(terms int) {
	if terms > types.MaxTerms {
		p.failAt(p.pos(), types.StatementTooComplex, "expression has more than %d terms", types.MaxTerms)
	}
}

// bracket puts the operand in brackets if TiDB would bind it more loosely than needed.
func (p *parser) bracket(o operand, needed level) {
	if o.binds < needed {
		p.insert(o.before, formOpen)
		p.emit(formClose)
	}
}

func unary(at ast.At, name string, arg ast.Expr) *ast.Operator {
	return &ast.Operator{At: at, Name: name, Args: []ast.Expr{arg}}
}

func binary(at ast.At, name string) *ast.Operator {
	return &ast.Operator{At: at, Name: name, Args: make([]ast.Expr, 2)}
}

// prefixed spells a primary, or a prefix operator and all that it applies to.
func (p *parser) prefixed(context exprContext) operand {
	result := operand{before: p.out.last, binds: levelPrimary}
	at := p.pos()
	switch {
	case p.at("not") && context != symbolExpr:
		p.advance()
		result.binds = levelNot
		p.prefix(formNot, unary(at, "NOT", nil), context)
	case p.tok.is("+", "-"):
		name := p.take().text
		result.binds = levelSign
		number := isNumber(p.tok.kind)
		result.simple = p.prefix(formSign, unary(at, name, nil), context).simple && number
	case p.tok.kind == lex.Operator || p.at("operator", "("):
		node, open := unary(at, p.operatorName(), nil), p.emit(formCall)
		p.exprAbove(levelOperator, context.inner())
		p.closeCall(open, node, &node.Args[0])
	default:
		p.primary()
		result.simple = true
	}
	return result
}

func (p *parser) prefix(f form, node *ast.Operator, context exprContext) operand {
	binds := spellings[f].binds
	p.attach(p.emit(f), node, &node.Args[0])
	arg := p.exprAbove(binds, context.inner())
	p.bracket(arg, binds)
	return arg
}

func symbolLevel(t *token) level {
	switch t.key {
	case "=", "<>", "<", "<=", ">", ">=":
		return levelCompare
	case "+", "-":
		return levelAdd
	case "*", "/", "%":
		return levelMultiply
	case "^":
		return levelPower
	}
	if t.kind == lex.Operator {
		return levelOperator
	}
	return levelNone
}

// infixLevel returns the level of the operator that is next, or levelNone.
func (p *parser) infixLevel(context exprContext) level {
	switch {
	case p.at("::"):
		return levelCast
	case p.tok.kind != lex.Word:
		return symbolLevel(&p.tok)
	case context == targetExpr && p.tok.can(notBareLabel) && endsTarget(p.peek(1)):
		return levelNone
	case context == substringExpr && p.at("similar") && !p.at("similar", "to"):
		return levelNone
	case p.at("operator"):
		return levelOperator
	case p.at("is"):
		return levelIs
	case context == symbolExpr:
		return levelNone
	}
	switch p.tok.key {
	case "or":
		return levelOr
	case "and":
		return levelAnd
	case "isnull", "notnull":
		return levelIs
	case "between", "in", "like", "ilike", "similar":
		return levelPredicate
	case "not":
		if p.startsKeywordPair() {
			return levelPredicate
		}
	case "at":
		return levelZone
	case "collate":
		return levelCollate
	}
	return levelNone
}

// infix spells the operator that follows left, and returns how tightly TiDB binds the result.
func (p *parser) infix(left operand, l level, context exprContext) level {
	at := p.pos()
	switch l {
	case levelOr, levelAnd:
		p.advance()
		return p.binaryOperator(left, infixForms[l], context, at)
	case levelIs:
		p.test(left, context)
	case levelPredicate:
		return p.predicate(left)
	case levelZone:
		p.timeZone(left)
	case levelCollate:
		p.advance()
		node := &ast.Collate{At: at}
		_, node.Collation = p.qualify(at, p.dotted(p.name(notColumn)))
		p.closeCall(p.insert(left.before, formCall), node, &node.Expr)
	case levelCast:
		p.advance()
		node := &ast.Cast{At: at, Type: p.typeName()}
		p.closeCall(p.insert(left.before, formCall), node, &node.Expr)
	default:
		name := p.operatorName()
		if context != symbolExpr && p.atQuantifier() {
			p.quantified(left, at, name)
			break
		}
		node := binary(at, name)
		return p.binaryOperator(left, infixForms[l], context, node, &node.Args[0], &node.Args[1])
	}
	return levelPrimary
}

var infixForms = [...]form{
	levelOr:       formOr,
	levelAnd:      formAnd,
	levelCompare:  formCompare,
	levelOperator: formOperator,
	levelAdd:      formAdd,
	levelMultiply: formMultiply,
	levelPower:    formPower,
}

// binaryOperator spells an operator that TiDB has, and its right operand.
func (p *parser) binaryOperator(left operand, f form, context exprContext, node ast.Node, children ...*ast.Expr) level {
	binds := spellings[f].binds
	p.bracket(left, binds)
	p.attach(p.emit(f), node, children...)
	p.bracket(p.exprAbove(binds, context), binds+1)
	return binds
}

// operatorName reads an operator's symbol, or OPERATOR(schema.symbol).
func (p *parser) operatorName() string {
	qualified := p.acceptPhrase("operator", "(")
	for qualified && p.tok.can(notColumn) {
		schema := p.ident()
		p.expect(".")
		if schema.Name != systemSchema {
			p.fail(types.Unsupported("an operator outside pg_catalog").At(schema.Pos()))
		}
	}
	if symbolLevel(&p.tok) == levelNone {
		p.unexpected()
	}
	name := p.take().text
	if qualified {
		p.expect(")")
	}
	return name
}

func (p *parser) timeZone(left operand) {
	call, open := &ast.Call{At: p.take().pos(), Name: "timezone", Args: make([]ast.Expr, 2)}, p.insert(left.before, formCall)
	if p.at("local") {
		p.unsupported("AT LOCAL")
	}
	p.expect("time", "zone")
	p.separate()
	p.exprAbove(levelZone, anyExpr)
	p.closeCall(open, call, &call.Args[1], &call.Args[0])
}
