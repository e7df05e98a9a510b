package sql

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

// parser is a cursor over the tokens of one text.
//
// Its first error sticks, and from then on it sees only the end of the text. So every loop ends
// by itself, no method returns an error, and what a method returns after one is thrown away.
type parser struct {
	text  string
	lexer lex.Lexer
	tok   token
	ahead []token
	// previousEnd is the end of the last token that was passed.
	previousEnd int
	err         *types.Error

	// reserve, unless nil, is told of the memory for the tokens read so far.
	reserve func(bytes int) error
	// tokens counts those read, and dropped those whose trees are not kept.
	tokens, dropped int
	// ties counts parameters and subqueries.
	ties int

	depth, queryDepth int
	brackets          bracketIndex
	out               spelling
	// lastAsOf is the latest AS OF of a relation, which ended at lastAsOfEnd.
	lastAsOf    *ast.AsOf
	lastAsOfEnd int
}

type token struct {
	lex.Mark
	end  int
	kind lex.Kind
	not  restriction
	// text is the decoded value. key is the same for an unquoted word or a symbol, and empty
	// for anything else.
	text, key string
	// err is why the token could not be read. It counts only once the parser gets that far.
	err *types.Error
}

func (t token) pos() ast.At { return ast.At(t.Offset) }

func (t *token) is(keys ...string) bool { return slices.Contains(keys, t.key) }

// can reports whether the token is a name that is free of a restriction.
func (t *token) can(r restriction) bool { return t.not&r == 0 }

func newParser(text string) *parser {
	p := &parser{text: text}
	if err := p.lexer.Reset([]byte(text)); err != nil {
		p.fail(err)
	}
	p.advance()
	return p
}

func (p *parser) read() token {
	var t lex.Token
	if p.err != nil {
		return token{not: notName}
	}
	if err := p.lexer.Next(&t); err != nil {
		return token{not: notName, err: err}
	}
	if err := p.reserveForToken(); err != nil {
		return token{not: notName, err: types.AsError(err)}
	}
	read := token{Mark: t.Mark, end: t.End, kind: t.Kind, not: notName, text: p.text[t.Offset:t.End]}
	if t.Kind == lex.String {
		read.text = read.text[1 : len(read.text)-1]
	}
	if read.text != string(t.Value) {
		read.text = string(t.Value)
	}
	switch t.Kind {
	case lex.Word:
		read.key, read.not = read.text, restrictions[read.text]
	case lex.QuotedName:
		read.not = 0
	case lex.Symbol:
		read.key = read.text
	}
	return read
}

// The memory that a token takes as a tree, a plan and operators, as measured. One of a query or
// an expression takes more, and more again while TiDB's parser has it.
const tokenBytes, queryTokenBytes, spelledTokenBytes = 110, 100, 180

func (p *parser) reserveForToken() error {
	const every = 128
	if p.tokens++; p.tokens%every != 0 || p.reserve == nil {
		return nil
	}
	return p.reserve(p.heldTokens()*tokenBytes + p.out.total*queryTokenBytes + len(p.out.pieces)*spelledTokenBytes)
}

func (p *parser) heldTokens() int { return p.tokens - p.dropped }

// checkTokenCount refuses a text with too many tokens before any memory goes to its tree.
func (p *parser) checkTokenCount() {
	scout := p.lexer
	for t := (lex.Token{Kind: lex.Word}); t.Kind != lex.End && p.err == nil; {
		if err := scout.Next(&t); err != nil {
			// Any other error waits its turn, since the parser may have an earlier one.
			if err.Code == types.ProgramLimitExceeded {
				p.fail(err)
			}
			return
		}
	}
}

func (p *parser) advance() {
	p.previousEnd = p.tok.end
	if len(p.ahead) > 0 {
		p.tok = p.ahead[0]
		p.ahead = slices.Delete(p.ahead, 0, 1)
	} else {
		p.tok = p.read()
	}
	if p.tok.err != nil {
		p.fail(p.tok.err)
	}
	if p.tok.kind == lex.Word && p.startsKeywordPair() {
		p.tok.not = notName
	}
}

// startsKeywordPair reports whether the next word keeps this one from being a name, as it does
// in PostgreSQL.
func (p *parser) startsKeywordPair() bool {
	switch p.tok.key {
	case "not":
		return p.peek(1).is("between", "in", "like", "ilike", "similar")
	case "nulls":
		return p.peek(1).is("first", "last")
	case "with":
		return p.peek(1).is("time", "ordinality")
	case "without":
		return p.peek(1).is("time")
	case "format":
		return p.peek(1).is("json")
	}
	return false
}

// peek returns the token n places after the current one.
func (p *parser) peek(n int) *token {
	for len(p.ahead) < n {
		p.ahead = append(p.ahead, p.read())
	}
	return &p.ahead[n-1]
}

// rewind goes back to an earlier token.
func (p *parser) rewind(to lex.Mark) {
	p.lexer.Seek(to)
	p.ahead = p.ahead[:0]
	p.advance()
}

func (p *parser) take() token {
	t := p.tok
	p.advance()
	return t
}

func (p *parser) pos() ast.At { return p.tok.pos() }

func (p *parser) atEnd() bool { return p.tok.kind == lex.End }

func (p *parser) atStatementEnd() bool { return p.atEnd() || p.at(";") }

// at reports whether the next tokens are the given words or symbols.
func (p *parser) at(first string, rest ...string) bool {
	if p.tok.key != first {
		return false
	}
	for i, key := range rest {
		if p.peek(i+1).key != key {
			return false
		}
	}
	return true
}

// accept passes the given tokens if all of them are next.
func (p *parser) accept(first string, rest ...string) bool {
	if !p.at(first, rest...) {
		return false
	}
	for range 1 + len(rest) {
		p.advance()
	}
	return true
}

// acceptAny passes one token if it is any of those given.
func (p *parser) acceptAny(keys ...string) bool { return p.tok.is(keys...) && p.accept(p.tok.key) }

// acceptPhrase passes first if it is next, and then requires the rest.
func (p *parser) acceptPhrase(first string, rest ...string) bool {
	if !p.accept(first) {
		return false
	}
	p.expect(rest...)
	return true
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.accept(key) {
			p.unexpected()
		}
	}
}

// expectAny requires one of the given tokens, and returns it.
func (p *parser) expectAny(keys ...string) string {
	if !p.tok.is(keys...) {
		p.unexpected()
	}
	return p.take().key
}

func (p *parser) expectKind(kind lex.Kind) token {
	if p.tok.kind != kind {
		p.unexpected()
	}
	return p.take()
}

// list reads items separated by commas, where there is at most one for each column.
func (p *parser) list(item func()) (count int) {
	for more := true; more; more = p.accept(",") {
		count++
		p.checkEntries(p.pos(), count)
		item()
	}
	return count
}

func (p *parser) checkEntries(at ast.At, count int) {
	if count > types.MaxColumns {
		p.failAt(at, types.TooManyColumns, "a list can have at most %d entries", types.MaxColumns)
	}
}

// descend is paired with ascend around everything that recurses.
func (p *parser) descend() {
	if p.depth++; p.depth > types.MaxTreeDepth {
		p.fail(tooDeep().At(p.tok.Offset))
	}
}

func (p *parser) ascend() { p.depth-- }

func tooDeep() *types.Error {
	return types.Errorf(types.StatementTooComplex, "statement is nested more than %d levels deep", types.MaxTreeDepth).
		WithHint("Each operator, join or set operation in a chain counts as a level.")
}

func (p *parser) fail(err *types.Error) {
	if p.err == nil {
		p.err = err
	}
	p.tok, p.ahead = token{not: notName}, p.ahead[:0]
}

func (p *parser) failAt(at ast.At, code types.Code, format string, args ...any) {
	p.fail(types.Errorf(code, format, args...).At(at.Pos()))
}

func (p *parser) syntaxError() *types.Error {
	return p.lexer.ErrorNear("syntax error", p.tok.Offset, p.tok.end)
}

func (p *parser) unexpected() {
	if p.err == nil {
		p.fail(p.syntaxError())
	}
}

// unsupported refuses the construct that starts at the current token.
func (p *parser) unsupported(construct string) {
	p.fail(types.Unsupported(construct).At(p.tok.Offset))
}

// refuse fails, naming them, if the given words are next.
func (p *parser) refuse(first string, rest ...string) {
	if p.at(first, rest...) {
		p.unsupported(strings.ToUpper(strings.TrimRight(first+" "+strings.Join(rest, " "), " (")))
	}
}

// sourceFrom returns the text from a position to the end of the last token passed.
func (p *parser) sourceFrom(start ast.At) string {
	if p.err != nil {
		return ""
	}
	return strings.Clone(p.text[start:p.previousEnd])
}
