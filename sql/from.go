package sql

import (
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

var (
	outerJoins   = map[string]ast.JoinKind{"left": ast.LeftJoin, "right": ast.RightJoin, "full": ast.FullJoin}
	windowShapes = map[string]ast.WindowShape{"tumble": ast.Tumble, "hop": ast.Hop, "session": ast.Session}
)

// from spells the list that follows FROM.
func (p *parser) from() {
	p.emit(formFrom)
	p.list(func() {
		p.separate()
		p.joined()
	})
}

// joined spells a relation and the joins that follow it. It returns the outermost join, unless
// there is none or it has an alias.
func (p *parser) joined() *ast.Join {
	p.descend()
	defer p.ascend()
	outermost := p.relation()
	for p.atAsofJoin() || p.tok.is("join", "inner", "left", "right", "full", "cross", "natural") {
		outermost = p.join()
	}
	return outermost
}

func (p *parser) atAsofJoin() bool { return p.at("asof") && p.peek(1).is("join", "left", "inner") }

func (p *parser) join() *ast.Join {
	node := &ast.Join{At: p.pos(), Asof: p.accept("asof"), Natural: p.accept("natural")}
	cross := !node.Natural && p.accept("cross")
	if kind, outer := outerJoins[p.tok.key]; outer && !cross {
		node.Kind = kind
		p.advance()
		p.accept("outer")
	} else if !cross {
		p.accept("inner")
	}
	p.expect("join")
	p.emit(formJoin)
	if cross || node.Natural {
		p.relation()
		p.closeCall(p.emit(formOn), node)
		return node
	}
	p.joined()
	open := p.emit(formOn)
	if p.argumentAfter("on") {
		p.closeCall(open, node, &node.On)
		return node
	}
	p.expect("using", "(")
	node.Using = p.idents()
	p.expect(")")
	if p.at("as") && !p.atAsOf() {
		p.unsupported("an alias for USING")
	}
	p.closeCall(open, node)
	return node
}

// relation spells one relation. It returns the join, if it is one in brackets with no alias.
func (p *parser) relation() *ast.Join {
	at := p.pos()
	lateral := p.accept("lateral")
	p.refuse("rows", "from")
	if p.at("table", "(") && p.peek(2).is("tumble", "hop", "session") {
		p.fail(p.syntaxError().WithHint("Leave out TABLE and DESCRIPTOR, as in FROM TUMBLE(events, ts, '1h')."))
	}
	_, isWindows := windowShapes[p.tok.key]
	switch {
	case p.atQueryInBrackets() || lateral && p.at("("):
		p.derived(&ast.Derived{At: at, Lateral: lateral})
	case p.at("("):
		return p.bracketedJoin()
	case isWindows && !lateral && p.peek(1).is("("):
		p.fixedWindows()
	case p.at("only") && !lateral:
		p.table(p.inheritedName())
	default:
		p.tableOrFunction(&ast.TableFunction{At: p.pos(), Lateral: lateral})
	}
	return nil
}

func (p *parser) bracketedJoin() *ast.Join {
	p.advance()
	p.emit(formOpen)
	node := p.joined()
	if node == nil {
		p.unexpected()
		return nil
	}
	p.expect(")")
	p.emit(formClose)
	if node.Alias = p.alias(); node.Alias.Name != "" {
		return nil
	}
	return node
}

func (p *parser) derived(node *ast.Derived) {
	head := p.emit(formComputed)
	p.separate()
	node.Query = p.subquery(node.At, ast.ScalarSubquery).Query
	p.closeComputed(head, node, p.aliasAndAsOf(&node.Alias, &node.AsOf, slots{nil}))
}

func (p *parser) closeComputed(head place, node ast.Relation, children slots) {
	p.emit(formComputedEnd)
	p.attach(head, node, children...)
}

func (p *parser) fixedWindows() {
	word, head := p.take(), p.emit(formComputed)
	node := &ast.FixedWindows{At: word.pos(), Shape: windowShapes[word.key]}
	if p.expect("("); p.at("(") || p.at("table") {
		p.fail(p.syntaxError().WithHint("Give the name of a stream, a view or a WITH query, as in TUMBLE(events, ts, '1h')."))
	}
	node.Input = &ast.Table{Name: p.relationName(), Version: p.version()}
	p.expect(",")
	node.Time = p.columnRef(p.pos(), p.dotted(p.name(notColumn)))
	children := slots{&node.Size}
	if node.Shape == ast.Hop {
		p.expectArgumentAfter(",")
		children = slots{&node.Slide, &node.Size}
	}
	p.expectArgumentAfter(",")
	p.expect(")")
	p.closeComputed(head, node, p.aliasAndAsOf(&node.Alias, &node.AsOf, children))
}

func (p *parser) tableOrFunction(node *ast.TableFunction) {
	before := p.out.last
	if special := p.special(); special != nil {
		call, isCall := special.(*ast.Call)
		if !isCall {
			p.fail(types.Unsupported("a cast in FROM").At(node.Pos()))
		}
		node.Call = call
		p.insert(before, formComma)
		p.tableFunction(p.insert(before, formComputed), node, slots{nil})
		return
	}
	parts, isCall := p.nameOrCall()
	if !isCall {
		if node.Lateral {
			p.unexpected()
		}
		name := ast.Name{At: node.At}
		name.Schema, name.Name = p.qualify(node.At, parts)
		p.accept("*")
		p.table(name)
		return
	}
	head := p.emit(formComputed)
	call, children := p.application(node.At, parts)
	if node.Call = call; call.Star || call.Distinct || call.OrderBy != nil {
		p.fail(types.Unsupported("an aggregate in FROM").At(node.Pos()))
	}
	p.tableFunction(head, node, children)
}

func (p *parser) tableFunction(head place, node *ast.TableFunction, children slots) {
	const definitions = "a column definition list"
	node.Ordinality = p.accept("with", "ordinality")
	if p.at("as", "(") {
		p.unsupported(definitions)
	}
	if node.Alias = p.aliasName(); node.Alias.Name != "" {
		if p.at("(") && p.peek(1).can(notColumn) && p.peek(2).can(notColumn) {
			p.unsupported(definitions)
		}
		node.Alias.Columns = p.columnList()
	}
	p.closeComputed(head, node, children)
}

func (p *parser) table(name ast.Name) {
	node := &ast.Table{Name: name, Version: p.version(), Alias: p.alias()}
	p.attach(p.emit(formTable), node)
	if p.at("for", "system_time") {
		p.fail(p.syntaxError().WithHint("Use ASOF JOIN for a stream's latest row, or JOIN v AS OF TIMESTAMP e.ts for a view."))
	}
	if p.atAsOf() {
		open := p.emit(formAsOf)
		p.closeCall(open, nil, p.aliasAndAsOf(&node.Alias, &node.AsOf, nil)...)
	}
	p.refuse("tablesample")
}

// version reads VERSION n if it is next.
func (p *parser) version() int {
	if !p.at("version") || p.peek(1).kind != lex.Int4 {
		return 0
	}
	p.advance()
	at, version := p.pos(), p.integer()
	if version == 0 {
		p.failAt(at, types.InvalidParameterValue, "versions start at 1")
	}
	return version
}

func (p *parser) aliasName() ast.Alias {
	if p.at("as", "of") && (p.peek(2).kind.IsLiteral() || p.peek(2).kind == lex.Param) {
		p.expect("as", "of")
		p.fail(p.syntaxError().WithHint("Write AS OF TIMESTAMP."))
	}
	if p.atAsOf() || p.atAsofJoin() || !p.accept("as") && !p.tok.can(notColumn) {
		return ast.Alias{}
	}
	return ast.Alias{At: p.pos(), Name: p.name(notColumn)}
}

func (p *parser) alias() ast.Alias {
	alias := p.aliasName()
	if alias.Name != "" {
		alias.Columns = p.columnList()
	}
	return alias
}

// aliasAndAsOf reads an alias, unless there is one already, and an AS OF, in either order.
func (p *parser) aliasAndAsOf(alias *ast.Alias, asOf **ast.AsOf, children slots) slots {
	if alias.Name == "" {
		*alias = p.alias()
	}
	if p.atAsOf() {
		*asOf, children = p.asOf(children)
		p.lastAsOf, p.lastAsOfEnd = *asOf, p.previousEnd
		if alias.Name == "" {
			*alias = p.alias()
		}
	}
	return children
}

func (p *parser) atAsOf() bool { return p.at("as", "of", "timestamp") }

// asOf spells the times of an AS OF as items of the list that is open.
func (p *parser) asOf(children slots) (*ast.AsOf, slots) {
	node := &ast.AsOf{At: p.pos()}
	p.expect("as", "of", "timestamp")
	p.argument()
	children = append(children, &node.Time)
	if p.accept("known", "at") {
		p.argument()
		children = append(children, &node.KnownAt)
	}
	return node, children
}
