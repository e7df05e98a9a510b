package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func (p *parser) create(at ast.At) ast.Statement {
	orReplace := p.acceptPhrase("or", "replace")
	temporary := p.acceptAny("temp", "temporary")
	if !temporary && p.acceptAny("local", "global") {
		p.expectAny("temp", "temporary")
		temporary = true
	}
	switch {
	case p.at("view") && temporary:
		p.unsupported("a temporary view")
	case p.at("view"), p.at("materialized") && !temporary:
		return p.createView(&ast.CreateView{At: at, OrReplace: orReplace})
	case orReplace && p.tok.is("table", "stream"), p.at("materialized"):
		p.unexpected()
	case !temporary && p.accept("secret"):
		return p.createSecret(at, orReplace)
	case !temporary && !orReplace && p.tok.is("source", "sink"):
		return p.createConnector(at)
	case !temporary && !orReplace && p.atRole():
		return p.createRole(at)
	case !temporary && !orReplace && p.accept("index"):
		return p.createIndex(at)
	case p.accept("table"):
		return p.createTable(at, temporary)
	case !temporary && p.accept("stream"):
		node := &ast.CreateStream{At: at, IfNotExists: p.ifNotExists(), Name: p.relationName()}
		node.Columns, node.Checks = p.tableElements(ast.StreamObject)
		node.Options = p.withOptions()
		return node
	}
	p.refuseObject("create")
	return nil
}

func (p *parser) ifNotExists() bool {
	return p.at("if", "not") && p.acceptPhrase("if", "not", "exists")
}

func (p *parser) createView(node *ast.CreateView) ast.Statement {
	node.Materialized = p.accept("materialized")
	p.expect("view")
	node.IfNotExists = node.Materialized && !node.OrReplace && p.ifNotExists()
	node.Name, node.Columns = p.relationName(), p.columnList()
	node.Options = p.storageClauses()
	p.expect("as")
	start := p.pos()
	node.Query = p.parseQuery()
	node.Text = p.sourceFrom(start)
	if !node.Materialized {
		if p.at("with") && p.peek(1).is("check", "cascaded", "local") {
			p.unsupported("WITH CHECK OPTION")
		}
	} else if at := p.pos(); p.withNoData() {
		p.fail(types.Unsupported("WITH NO DATA").WithHint("A materialized view is always up to date.").At(at.Pos()))
	}
	return node
}

func (p *parser) withNoData() bool {
	if !p.accept("with") {
		return false
	}
	no := p.accept("no")
	p.expect("data")
	return no
}

// storageClauses reads the WITH options of a table or a view, and refuses their neighbours.
func (p *parser) storageClauses() []ast.Option {
	p.refuse("inherits")
	p.refuse("partition")
	if p.at("of") {
		p.unsupported("a typed table")
	}
	p.refuse("without", "oids")
	if p.at("using") {
		p.unsupported("a table access method")
	}
	options := p.withOptions()
	if !p.accept("on", "commit", "preserve", "rows") {
		p.refuse("on", "commit")
	}
	p.refuse("tablespace")
	return options
}

func (p *parser) createTable(at ast.At, temporary bool) ast.Statement {
	ifNotExists, name := p.ifNotExists(), p.relationName()
	if p.at("(") && (!p.peek(1).can(notColumn) || !p.peek(2).is(",", ")")) {
		node := &ast.CreateTable{At: at, Name: name, Temporary: temporary, IfNotExists: ifNotExists}
		node.Columns, node.Checks = p.tableElements(ast.TableObject)
		node.Options = p.storageClauses()
		return node
	}
	node := &ast.CreateTableAs{At: at, Name: name, Temporary: temporary, IfNotExists: ifNotExists, Columns: p.columnList()}
	node.Options = p.storageClauses()
	p.expect("as")
	p.refuse("execute")
	node.Query, node.NoData = p.parseQuery(), p.withNoData()
	return node
}

func (p *parser) tableElements(kind ast.ObjectKind) (columns []ast.ColumnDef, checks []ast.Check) {
	p.expect("(")
	if p.accept(")") {
		return nil, nil
	}
	p.list(func() {
		p.refuse("like")
		if p.atConstraint() {
			checks = append(checks, p.tableConstraint(kind))
			return
		}
		column, more := p.columnDef(kind)
		columns, checks = append(columns, column), append(checks, more...)
	})
	p.expect(")")
	return columns, checks
}

func (p *parser) atConstraint() bool {
	return !p.tok.can(notColumn) && !p.at("column") || p.at("exclude", "(") || p.at("exclude", "using")
}

func (p *parser) tableConstraint(kind ast.ObjectKind) ast.Check {
	check := ast.Check{At: p.pos(), Name: p.constraintName()}
	p.refuse("exclude")
	p.refuse("foreign", "key")
	p.refuseKeys(kind)
	return p.check(check)
}

func (p *parser) constraintName() string {
	if p.accept("constraint") {
		return p.name(notColumn)
	}
	return ""
}

func (p *parser) refuseKeys(kind ast.ObjectKind) {
	if p.at("primary", "key") && kind == ast.StreamObject {
		p.fail(types.Unsupported("PRIMARY KEY").
			WithHint("Mark the entity's column KEY. An EVENT ID column makes retries safe.").At(p.tok.Offset))
	}
	p.refuse("primary", "key")
	p.refuse("unique")
}

func (p *parser) check(check ast.Check) ast.Check {
	p.expect("check", "(")
	check.SourceExpr = p.sourceExpr(anyExpr)
	p.expect(")")
	p.refuse("no", "inherit")
	p.refuse("not", "valid")
	return check
}

func (p *parser) sourceExpr(context exprContext) ast.SourceExpr {
	start := p.pos()
	return ast.SourceExpr{Expr: p.parseExpr(context), Text: p.sourceFrom(start)}
}

func (p *parser) columnDef(kind ast.ObjectKind) (column ast.ColumnDef, checks []ast.Check) {
	column = ast.ColumnDef{At: p.pos(), Name: p.name(notColumn), Type: p.typeName()}
	for {
		at, name := p.pos(), p.constraintName()
		p.refuseKeys(kind)
		switch {
		case p.at("check"):
			checks = append(checks, p.check(ast.Check{At: at, Name: name, Column: column.Name}))
		case p.accept("default"):
			if column.Default != nil {
				p.failAt(at, types.SyntaxError, `multiple default values specified for column "%s"`, column.Name)
			}
			column.Default = new(p.sourceExpr(symbolExpr))
		case p.acceptPhrase("not", "null"):
			column.NotNull = true
		case p.accept("null"):
			column.Null = true
		case p.tok.is("key", "event"):
			p.columnRole(&column, kind)
		case p.tok.is("references", "generated", "collate", "compression", "storage", "deferrable", "initially"):
			p.refuse(p.tok.key)
		default:
			if name != "" {
				p.unexpected()
			}
			return column, checks
		}
		if column.Null && column.NotNull {
			p.failAt(at, types.SyntaxError, `conflicting NULL/NOT NULL declarations for column "%s"`, column.Name)
		}
	}
}

func (p *parser) columnRole(column *ast.ColumnDef, kind ast.ObjectKind) {
	switch {
	case kind != ast.StreamObject:
		p.fail(p.syntaxError().WithHint("Only a stream has a key and an event time. Use CREATE STREAM."))
	case p.accept("key"):
		column.Key = true
	case p.accept("event", "id"):
		column.EventID = true
	default:
		p.expect("event", "time")
		column.EventTime = true
	}
}
