package sql

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

// The two integers whose negations have a narrower type than they do.
const (
	minInt4Digits = "2147483648"
	minInt8Digits = "9223372036854775808"
)

var literalKinds = [...]ast.LiteralKind{
	lex.String:  ast.String,
	lex.Int4:    ast.Int4,
	lex.Int8:    ast.Int8,
	lex.Numeric: ast.Numeric,
}

func isNumber(kind lex.Kind) bool { return kind.IsLiteral() && kind != lex.String }

func literal(t token) *ast.Literal {
	return &ast.Literal{At: t.pos(), Kind: literalKinds[t.kind], Text: t.text, Ordinal: t.Literals}
}

func madeUp(at ast.At, kind ast.LiteralKind, text string) *ast.Literal {
	return &ast.Literal{At: at, Kind: kind, Text: text, Ordinal: -1}
}

// constant reads a literal, typed or not, or a parameter. It returns nil if none is next.
func (p *parser) constant() ast.Expr {
	switch {
	case p.tok.kind.IsLiteral():
		return literal(p.take())
	case p.tok.kind == lex.Param:
		return p.param()
	case p.tok.kind == lex.BitString:
		p.unsupported("a bit string")
	case p.at("null"):
		return madeUp(p.take().pos(), ast.Null, "")
	case p.tok.is("true", "false"):
		t := p.take()
		return madeUp(t.pos(), ast.Bool, t.key)
	case p.atTypedLiteral():
		return p.typedLiteral()
	}
	return nil
}

func (p *parser) param() *ast.Param {
	p.ties++
	t := p.take()
	number, err := strconv.Atoi(t.text)
	if err != nil || number < 1 || number > types.MaxParams {
		p.failAt(t.pos(), types.UndefinedParameter, "there is no parameter $%s", t.text)
	}
	return &ast.Param{At: t.pos(), Number: number}
}

// negate folds a minus sign into a number. It reports false for anything else.
func negate(expr ast.Expr, at ast.At) bool {
	number, ok := expr.(*ast.Literal)
	if !ok || number.Kind < ast.Int4 {
		return false
	}
	digits, wasNegative := strings.CutPrefix(number.Text, "-")
	number.At, number.Negated, number.Text = at, !number.Negated, digits
	if !wasNegative && digits != "0" {
		number.Text = "-" + digits
	}
	switch number.Text {
	case "-" + minInt4Digits:
		number.Kind = ast.Int4
	case minInt4Digits, "-" + minInt8Digits:
		number.Kind = ast.Int8
	case minInt8Digits:
		number.Kind = ast.Numeric
	}
	return true
}

// atTypedLiteral reports whether a type's name is next and can only be followed by a string.
func (p *parser) atTypedLiteral() bool {
	if !p.tok.can(notLabel) {
		return false
	}
	if _, isKeyword := keywordTypes[p.tok.key]; isKeyword && !p.peek(1).is(".") {
		return p.peek(1).kind == lex.String || p.keywordTypeContinues()
	}
	n := 1
	for ; n < 5 && p.peek(n).is(".") && p.peek(n+1).can(notLabel); n += 2 {
	}
	if n == 1 && !p.tok.can(notFunction) || n > 1 && !p.tok.can(notColumn) {
		return false
	}
	if p.peek(n).is("(") && p.peek(n+1).kind == lex.Int4 && p.peek(n+2).is(")") {
		n += 3
	}
	return p.peek(n).kind == lex.String
}

func (p *parser) typedLiteral() *ast.Cast {
	isInterval := p.at("interval") && !p.peek(1).is(".")
	cast := &ast.Cast{At: p.pos(), Type: p.scalarType(true)}
	value := literal(p.expectKind(lex.String))
	if cast.Expr = value; isInterval && cast.Type.Mods == nil && p.atIntervalField() {
		p.foldIntervalField(value)
	}
	return cast
}

var (
	wholeNumber   = regexp.MustCompile(`^[+-]?\d+$`)
	decimalNumber = regexp.MustCompile(`^[+-]?\d+(\.\d+)?$`)
)

// foldIntervalField turns interval '7' day into interval '7 day'. In every other use, fields
// truncate the value.
func (p *parser) foldIntervalField(value *ast.Literal) {
	number := wholeNumber
	if p.at("second") {
		number = decimalNumber
	}
	if !number.MatchString(value.Text) || p.peek(1).is("to", "(") {
		p.refuseIntervalFields()
	}
	*value = *madeUp(value.At, ast.String, value.Text+" "+p.take().key)
}

func (p *parser) atIntervalField() bool {
	return p.tok.is("year", "month", "day", "hour", "minute", "second")
}

func (p *parser) refuseIntervalFields() {
	p.fail(types.Unsupported("an interval type with fields").
		WithHint("Put the units in the string, as in interval '1 day 2 hours'.").At(p.tok.Offset))
}

// signedNumber reads a number with an optional sign.
func (p *parser) signedNumber() *ast.Literal {
	sign := p.tok
	p.acceptAny("+", "-")
	if !isNumber(p.tok.kind) {
		p.unexpected()
	}
	number := literal(p.take())
	if sign.is("-") {
		negate(number, sign.pos())
	}
	return number
}

// integer reads an unsigned number that fits in 32 bits.
func (p *parser) integer() int {
	n, _ := strconv.Atoi(p.expectKind(lex.Int4).text)
	return n
}
