package sql

import (
	"math"
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
)

func (p *parser) declare(at ast.At) ast.Statement {
	node := &ast.Declare{At: at, Name: p.name(notColumn)}
	for more := true; more; {
		more = p.acceptPhrase("no", "scroll") || p.acceptAny("insensitive", "asensitive")
	}
	if p.tok.is("scroll", "binary") {
		p.unsupported("a " + strings.ToUpper(p.tok.key) + " cursor")
	}
	p.expect("cursor")
	node.Hold = !p.acceptPhrase("without", "hold") && p.acceptPhrase("with", "hold")
	p.expect("for")
	switch {
	case !p.at("subscribe"):
		node.Query = p.parseQuery()
	case node.Hold:
		p.unsupported("a cursor WITH HOLD for SUBSCRIBE")
	default:
		node.Subscribe = p.subscribe()
	}
	return node
}

func (p *parser) fetch() ast.Statement {
	node := &ast.Fetch{At: p.pos(), Move: p.take().key == "move", Count: 1}
	// With nothing after it, a direction is the cursor's name.
	directed := p.peek(1).kind != lex.End && !p.peek(1).is(";")
	if directed && p.tok.is("prior", "first", "last", "absolute", "relative", "backward") {
		p.unsupported("moving a cursor other than forward")
	}
	if !directed || !p.accept("next") {
		if directed {
			p.accept("forward")
		}
		node.Count = p.fetchCount()
	}
	p.acceptAny("from", "in")
	node.Name = p.name(notColumn)
	return node
}

func (p *parser) fetchCount() int64 {
	if p.accept("all") {
		return math.MaxInt64
	}
	signed := p.accept("+")
	if p.at("-") || p.tok.kind == lex.Int4 && p.tok.text == "0" {
		p.unsupported("moving a cursor other than forward")
	}
	if signed || p.tok.kind == lex.Int4 {
		return int64(p.integer())
	}
	return 1
}

func (p *parser) close(at ast.At) ast.Statement {
	if p.accept("all") {
		return &ast.Close{At: at}
	}
	return &ast.Close{At: at, Name: p.name(notColumn)}
}
