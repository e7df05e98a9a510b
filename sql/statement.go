package sql

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// otherStatements are the first words of the statements that are only recognised, to be refused.
var otherStatements = strings.Fields(`call cluster do import listen load lock merge notify
	reassign refresh reindex security`)

// objectWords are the words that say what CREATE, ALTER, DROP or COMMENT ON applies to.
var objectWords = strings.Fields(`access aggregate cast class collation configuration constraint conversion
	data database default dictionary domain event extension family foreign function group index language
	large mapping materialized method object operator owned parser policy privileges procedural procedure
	publication recursive role routine rule schema search secret sequence server sink source statistics
	subscription system table tablespace template text transform trigger trusted type unique unlogged user
	view wrapper`)

func (p *parser) statement() ast.Statement {
	at := p.pos()
	switch p.tok.key {
	case "select", "values", "table", "with", "(", "insert", "update", "delete":
		return p.queryOrChange()
	case "begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release":
		return p.transaction()
	case "vacuum", "analyze", "analyse":
		return p.vacuum()
	case "grant", "revoke":
		return p.grant()
	case "subscribe":
		return p.subscribe()
	case "fetch", "move":
		return p.fetch()
	}
	if slices.Contains(otherStatements, p.tok.key) {
		p.refuse(p.tok.key)
	}
	read := statementReader(p.tok.key)
	if read == nil {
		p.unexpected()
		return nil
	}
	p.advance()
	return read(p, at)
}

// statementReader returns the reader of what follows a statement's first word.
func statementReader(word string) func(*parser, ast.At) ast.Statement {
	switch word {
	case "create":
		return (*parser).create
	case "alter":
		return (*parser).alter
	case "apply":
		return (*parser).apply
	case "drop":
		return (*parser).drop
	case "truncate":
		return (*parser).truncate
	case "comment":
		return (*parser).comment
	case "erase":
		return (*parser).erase
	case "copy":
		return (*parser).copy
	case "explain":
		return (*parser).explain
	case "set":
		return (*parser).set
	case "show":
		return (*parser).show
	case "reset":
		return (*parser).reset
	case "discard":
		return (*parser).discard
	case "prepare":
		return (*parser).prepare
	case "execute":
		return (*parser).execute
	case "deallocate":
		return (*parser).deallocate
	case "declare":
		return (*parser).declare
	case "close":
		return (*parser).close
	case "unlisten":
		return (*parser).unlisten
	case "backup":
		return func(_ *parser, at ast.At) ast.Statement { return &ast.Backup{At: at} }
	case "checkpoint":
		return func(_ *parser, at ast.At) ast.Statement { return &ast.Checkpoint{At: at} }
	}
	return nil
}

// refuseObject fails on a kind of object that a command does not apply to here.
func (p *parser) refuseObject(command string) {
	if !slices.Contains(objectWords, p.tok.key) {
		p.unexpected()
		return
	}
	words := []string{command, p.tok.key}
	// After any other word comes the object's name.
	for n, word := 1, p.tok; word.is("access", "data", "default", "event", "foreign", "large", "materialized",
		"procedural", "recursive", "search", "text", "trusted", "unique", "unlogged"); n++ {
		if word = *p.peek(n); n > 3 || !slices.Contains(objectWords, word.key) {
			break
		}
		words = append(words, word.key)
	}
	p.unsupported(strings.ToUpper(strings.Join(words, " ")))
}

func (p *parser) explain(at ast.At) ast.Statement {
	node := &ast.Explain{At: at}
	var options []ast.Option
	if p.at("(") && !p.atQueryInBrackets() {
		options = p.utilityOptions()
	} else {
		options = p.flags("analyze", "verbose")
	}
	for _, option := range options {
		if option.Name == "analyze" {
			node.Analyze = p.boolean(option)
		} else {
			node.Options = append(node.Options, option)
		}
	}
	if !p.tok.is("select", "values", "table", "with", "(", "insert", "update", "delete", "erase", "create",
		"declare", "merge", "execute", "refresh") {
		p.unexpected()
	}
	first := p.tok
	if node.Statement = p.statement(); first.is("create") && !runsQuery(node.Statement) {
		p.failAt(first.pos(), types.SyntaxError, "only a statement that runs a query can be explained")
	}
	return node
}

func runsQuery(definition ast.Statement) bool {
	view, isView := definition.(*ast.CreateView)
	_, isTableAs := definition.(*ast.CreateTableAs)
	return isTableAs || isView && view.Materialized
}

func (p *parser) vacuum() ast.Statement {
	node := &ast.Vacuum{At: p.pos(), AnalyzeOnly: p.take().key != "vacuum"}
	switch {
	case p.at("("):
		node.Options = p.utilityOptions()
	case node.AnalyzeOnly:
		node.Options = p.flags("verbose")
	default:
		node.Options = p.flags("full", "freeze", "verbose", "analyze")
	}
	if !p.atStatementEnd() {
		p.list(func() {
			node.Relations = append(node.Relations, p.relationName())
			// The columns only narrow which statistics are gathered.
			p.columnList()
		})
	}
	return node
}

func (p *parser) unlisten(at ast.At) ast.Statement {
	if !p.accept("*") {
		p.name(notColumn)
	}
	return &ast.Unlisten{At: at}
}
