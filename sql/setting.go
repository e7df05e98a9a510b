package sql

import (
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
)

// atSettingName reports whether the current word is a setting's name rather than a keyword.
func (p *parser) atSettingName() bool { return p.peek(1).is("to", "=", ".", "from") }

func (p *parser) settingName() string {
	parts := []string{p.name(notColumn)}
	for p.accept(".") {
		parts = append(parts, p.name(notColumn))
	}
	return strings.ToLower(strings.Join(parts, "."))
}

func (p *parser) set(at ast.At) ast.Statement {
	node := &ast.Set{At: at}
	if p.tok.is("local", "session") && !p.atSettingName() && !p.at("session", "characteristics") && !p.at("session", "authorization") {
		node.Local = p.take().key == "local"
	}
	if !p.atSettingName() {
		session := p.accept("session", "characteristics")
		if session || p.at("transaction") {
			return p.setTransaction(at, session)
		}
		if p.keywordSetting(node) {
			return node
		}
	}
	node.Name = p.settingName()
	p.refuse("from", "current")
	p.expectAny("to", "=")
	if !p.accept("default") {
		p.list(func() { node.Values = append(node.Values, p.optionValue()) })
	}
	return node
}

func (p *parser) setTransaction(at ast.At, session bool) ast.Statement {
	if session {
		p.expect("as")
	}
	p.refuse("transaction", "snapshot")
	p.expect("transaction")
	if !p.atTransactionMode() {
		p.unexpected()
	}
	return &ast.SetTransaction{At: at, Session: session, Modes: p.transactionModes()}
}

// keywordSetting reads one of the forms of SET that have no TO, and reports whether it did.
func (p *parser) keywordSetting(node *ast.Set) bool {
	switch {
	case p.accept("time", "zone"):
		node.Name = "timezone"
		if p.at("interval") {
			p.unsupported("SET TIME ZONE INTERVAL")
		}
		if p.tok.kind == lex.Word && !p.tok.can(reserved) && !p.at("default") {
			p.unexpected()
		}
		if !p.acceptAny("local", "default") {
			node.Values = []string{p.optionValue()}
		}
	case p.accept("names"):
		node.Name = "client_encoding"
		if !p.accept("default") && !p.atStatementEnd() {
			node.Values = []string{p.expectKind(lex.String).text}
		}
	case p.accept("schema"):
		node.Name, node.Values = "search_path", []string{p.expectKind(lex.String).text}
	case p.tok.is("role", "constraints", "catalog"):
		p.unsupported("SET " + strings.ToUpper(p.tok.key))
	default:
		p.refuse("session", "authorization")
		p.refuse("xml", "option")
		return false
	}
	return true
}

// shownName reads what follows SHOW or RESET.
func (p *parser) shownName() string {
	switch {
	case p.accept("all"):
		return "all"
	case p.accept("time", "zone"):
		return "timezone"
	case p.accept("session", "authorization"):
		return "session_authorization"
	case p.accept("transaction", "isolation"):
		p.expect("level")
		return "transaction_isolation"
	}
	return p.settingName()
}

func (p *parser) show(at ast.At) ast.Statement {
	if p.accept("create") {
		return p.showCreate(at)
	}
	return &ast.Show{At: at, Name: p.shownName()}
}

func (p *parser) reset(at ast.At) ast.Statement { return &ast.Reset{At: at, Name: p.shownName()} }

func (p *parser) discard(at ast.At) ast.Statement {
	if p.accept("temporary") {
		return &ast.Discard{At: at, Target: "temp"}
	}
	return &ast.Discard{At: at, Target: p.expectAny("all", "plans", "sequences", "temp")}
}

func (p *parser) deallocate(at ast.At) ast.Statement {
	if p.accept("all") || p.accept("prepare", "all") {
		return &ast.Deallocate{At: at}
	}
	return &ast.Deallocate{At: at, Name: p.nameAfter("prepare")}
}
