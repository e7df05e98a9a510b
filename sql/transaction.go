package sql

import "github.com/lookbackdb/lookback/sql/ast"

func (p *parser) transaction() ast.Statement {
	at, word := p.pos(), p.take().key
	switch word {
	case "savepoint":
		return &ast.Savepoint{At: at, Name: p.name(notColumn)}
	case "release":
		return &ast.Release{At: at, Name: p.nameAfter("savepoint")}
	case "start":
		p.expect("transaction")
		return &ast.Begin{At: at, Start: true, Modes: p.transactionModes()}
	}
	if p.at("prepared") && (word == "commit" || word == "rollback") {
		p.unsupported("two-phase commit")
	}
	p.acceptAny("work", "transaction")
	switch {
	case word == "begin":
		return &ast.Begin{At: at, Modes: p.transactionModes()}
	case word == "rollback" && p.accept("to"):
		return &ast.RollbackTo{At: at, Name: p.nameAfter("savepoint")}
	}
	p.refuse("and", "chain")
	p.acceptPhrase("and", "no", "chain")
	if word == "commit" || word == "end" {
		return &ast.Commit{At: at}
	}
	return &ast.Rollback{At: at}
}

// nameAfter reads a name that may follow a noise word, or be that word.
func (p *parser) nameAfter(noise string) string {
	if p.at(noise) && p.peek(1).can(notColumn) {
		p.advance()
	}
	return p.name(notColumn)
}

func (p *parser) atTransactionMode() bool { return p.tok.is("isolation", "read", "deferrable", "not") }

func (p *parser) transactionModes() (modes ast.TransactionModes) {
	for more := p.atTransactionMode(); more; more = p.accept(",") || p.atTransactionMode() {
		switch {
		case p.acceptPhrase("isolation", "level"):
			modes.Isolation = p.isolationLevel()
		case p.accept("read"):
			modes.ReadOnly = p.expectAny("only", "write") == "only"
			modes.ReadWrite = !modes.ReadOnly
		default:
			// Only a serializable transaction is affected by this mode.
			p.accept("not")
			p.expect("deferrable")
		}
	}
	return modes
}

func (p *parser) isolationLevel() string {
	switch {
	case p.accept("read"):
		return "read " + p.expectAny("committed", "uncommitted")
	case p.acceptPhrase("repeatable", "read"):
		return "repeatable read"
	}
	return p.expectAny("serializable")
}
