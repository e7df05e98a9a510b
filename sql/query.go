package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

var setOps = map[string]ast.SetOpKind{"union": ast.Union, "intersect": ast.Intersect, "except": ast.Except}

// subquery spells a query in brackets. The result's Query is filled in place on conversion, so
// other nodes may point to it already.
func (p *parser) subquery(at ast.At, kind ast.SubqueryKind) *ast.Subquery {
	p.ties++
	if p.queryDepth++; p.queryDepth > types.MaxQueryDepth {
		p.failAt(at, types.StatementTooComplex, "queries are nested more than %d levels deep", types.MaxQueryDepth)
	}
	node, open := &ast.Subquery{At: at, Kind: kind, Query: new(ast.Query)}, p.emit(formSubquery)
	p.expect("(")
	p.with()
	p.queryAfterWith(false)
	p.expect(")")
	p.emit(formClose)
	p.closeCall(open, node)
	p.queryDepth--
	return node
}

// with spells a WITH clause if one is next.
func (p *parser) with() {
	if !p.at("with") {
		return
	}
	node, open := &ast.With{At: p.take().pos()}, p.emit(formWith)
	node.Recursive = p.at("recursive") && !p.peek(1).is("as", "(") && p.accept("recursive")
	p.list(func() {
		table := ast.CommonTable{At: p.pos(), Name: p.name(notColumn), Columns: p.columnList()}
		p.expect("as")
		if !p.acceptPhrase("not", "materialized") {
			p.accept("materialized")
		}
		if p.at("(") && p.peek(1).is("insert", "update", "delete", "merge") {
			p.unsupported("a data-modifying statement in WITH")
		}
		p.separate()
		p.emit(formCommonTable)
		table.Query = p.subquery(table.At, ast.ScalarSubquery).Query
		p.emit(formClose)
		p.refuse("search")
		p.refuse("cycle")
		node.Tables = append(node.Tables, table)
	})
	p.attach(open, node)
}

// queryAfterWith spells the rest of a query. Only the outermost may end with AS OF.
func (p *parser) queryAfterWith(outermost bool) {
	p.queryOperand()
	for p.tok.is("union", "intersect", "except") {
		word := p.take()
		node := &ast.SetOp{At: word.pos(), Kind: setOps[word.key], All: !p.accept("distinct") && p.accept("all")}
		p.attach(p.emit(formSetOp), node)
		p.queryOperand()
	}
	if p.tok.is("order", "limit", "offset", "fetch", "for") || outermost && p.atAsOf() {
		p.queryTail(outermost)
	}
	if outermost && p.lastAsOf != nil && p.lastAsOfEnd == p.previousEnd {
		p.lastAsOf.Last = true
	}
}

func (p *parser) queryOperand() {
	at, head := p.pos(), p.emit(formSelect)
	switch {
	case p.at("("):
		p.separate()
		p.attach(head, p.subquery(at, ast.ScalarSubquery).Query, nil)
	case p.accept("values"):
		p.values(head, &ast.Values{At: at})
	case p.accept("table"):
		p.attach(head, &ast.Select{At: at, Targets: []ast.Target{{At: at, Expr: &ast.Star{At: at}}}})
		p.emit(formFrom)
		p.attach(p.emit(formTable), &ast.Table{Name: p.inheritedName(), Version: p.version()})
	default:
		p.expect("select")
		p.selectClauses(head, &ast.Select{At: at})
	}
}

func (p *parser) values(head place, node *ast.Values) {
	var children slots
	for more := true; more; more = p.accept(",") {
		p.expect("(")
		row := make([]ast.Expr, p.list(p.argument))
		p.expect(")")
		node.Rows, children = append(node.Rows, row), children.withEach(row)
	}
	p.attach(head, node, children...)
}

func (p *parser) selectClauses(head place, node *ast.Select) {
	var children slots
	if node.Distinct = p.accept("distinct"); !node.Distinct {
		p.accept("all")
	} else if p.acceptPhrase("on", "(") {
		node.DistinctOn = make([]ast.Expr, p.list(p.argument))
		p.expect(")")
		children = children.withEach(node.DistinctOn)
	}
	if node.Distinct || p.at(",") || !endsTarget(&p.tok) {
		node.Targets, children = p.targets(children)
	}
	if p.at("into") {
		p.fail(types.Unsupported("SELECT INTO").WithHint("Use CREATE TABLE ... AS.").At(p.tok.Offset))
	}
	if p.accept("from") {
		p.from()
	} else {
		p.emit(formNoFrom)
	}
	if p.accept("where") {
		p.emit(formWhere)
		p.expr()
		children = append(children, &node.Where)
	}
	if p.acceptPhrase("group", "by") {
		p.emit(formGroupBy)
		p.acceptAny("all", "distinct")
		node.GroupBy = make([]ast.Expr, p.list(p.groupingKey))
		children = children.withEach(node.GroupBy)
	}
	if p.accept("having") {
		p.emit(formHaving)
		p.expr()
		children = append(children, &node.Having)
	}
	if p.accept("window") {
		p.windowClause(node)
		children = append(children, nil)
	}
	p.attach(head, node, children...)
}

// targets spells a select list as items of the list that is open.
func (p *parser) targets(children slots) ([]ast.Target, slots) {
	var targets []ast.Target
	p.list(func() {
		target := ast.Target{At: p.pos()}
		p.separate()
		if p.accept("*") {
			p.leaf(&ast.Star{At: target.At})
		} else {
			p.exprAbove(levelNone, targetExpr)
			target.Alias = p.label()
		}
		targets = append(targets, target)
	})
	for i := range targets {
		children = append(children, &targets[i].Expr)
	}
	return targets, children
}

func (p *parser) label() string {
	switch {
	case !p.atAsOf() && p.accept("as"):
		return p.name(notLabel)
	case p.tok.can(notBareLabel):
		return p.take().text
	}
	return ""
}

func (p *parser) groupingKey() {
	p.refuse("rollup", "(")
	p.refuse("cube", "(")
	p.refuse("grouping", "sets")
	if p.at("(", ")") {
		p.unsupported("an empty grouping set")
	}
	p.argument()
}

func (p *parser) windowClause(node *ast.Select) {
	open := p.emit(formWindow)
	var children slots
	p.list(func() {
		w := &ast.Window{At: p.pos(), Name: p.name(notColumn)}
		p.expect("as")
		node.Windows, children = append(node.Windows, w), p.window(w, children)
	})
	p.emit(formClose)
	p.closeCall(open, nil, children...)
}

// queryTail spells the clauses that follow a query's last operand.
func (p *parser) queryTail(outermost bool) {
	tail, head := &ast.Query{At: p.pos()}, p.emit(formOrderBy)
	var children slots
	tail.OrderBy, children = p.orderBy(nil)
	for limited, offset := false, false; ; {
		if !limited && p.tok.is("limit", "fetch") {
			p.limit(tail)
			limited, children = true, append(children, &tail.Limit)
		} else if !offset && p.accept("offset") {
			p.separate()
			if p.exprAbove(levelNone, anyExpr).simple {
				p.acceptAny("row", "rows")
			}
			offset, children = true, append(children, &tail.Offset)
		} else {
			break
		}
	}
	if p.accept("for") {
		if p.tok.is("update", "no", "share", "key", "read") {
			p.unsupported("a locking clause such as FOR UPDATE")
		}
		p.unexpected()
	}
	if outermost && p.atAsOf() {
		tail.AsOf, children = p.asOf(children)
		tail.AsOf.Last = true
	}
	p.attach(head, tail, children...)
}

// limit spells the count of LIMIT or FETCH FIRST.
func (p *parser) limit(tail *ast.Query) {
	p.separate()
	at := p.pos()
	if p.accept("limit") {
		if p.at("all") {
			p.leaf(madeUp(p.take().pos(), ast.Null, ""))
		} else {
			p.expr()
		}
		if p.at(",") {
			p.fail(types.Errorf(types.SyntaxError, "LIMIT #,# syntax is not supported").
				WithHint("Use separate LIMIT and OFFSET clauses.").At(at.Pos()))
		}
		return
	}
	p.advance()
	p.expectAny("first", "next")
	switch {
	case p.tok.is("row", "rows") && p.peek(1).is("only", "with"):
		p.leaf(madeUp(at, ast.Int4, "1"))
	case p.tok.is("+", "-"):
		p.leaf(p.signedNumber())
	default:
		p.primary()
	}
	p.expectAny("row", "rows")
	if tail.WithTies = p.acceptPhrase("with", "ties"); !tail.WithTies {
		p.expect("only")
	}
}
