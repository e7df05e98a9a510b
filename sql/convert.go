package sql

import (
	"strconv"
	"sync"

	tidb "github.com/pingcap/tidb/pkg/parser"
	tree "github.com/pingcap/tidb/pkg/parser/ast"
	// TiDB's parser will not start without a representation of values, though it is shown none.
	_ "github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

var tidbParsers = sync.Pool{New: func() any { return tidb.New() }}

// pooledTextBytes is the longest text after which a TiDB parser is reused: each holds on to its
// last tree.
const pooledTextBytes = 16 << 10

// finish has TiDB parse the query that has been spelled, and converts the result.
func (p *parser) finish() *ast.Query {
	if p.err != nil {
		return new(ast.Query)
	}
	text := p.out.render()
	grammar := tidbParsers.Get().(*tidb.Parser)
	if len(text) <= pooledTextBytes {
		defer tidbParsers.Put(grammar)
	}
	statements, _, err := grammar.ParseSQL(text)
	if err != nil {
		p.fail(types.Errorf(types.InternalError, "internal error: re-spelled query was refused: %v", err))
		return new(ast.Query)
	}
	return p.convertQuery(statements[0], 0)
}

// parseList has TiDB parse the expressions that spell adds to a list, and fills their slots.
func (p *parser) parseList(spell func() slots) {
	p.out.reset()
	head := p.emit(formSelect)
	p.attach(head, new(ast.Select), spell()...)
	p.finish()
}

// parseExpr reads an expression that stands outside any query.
func (p *parser) parseExpr(context exprContext) (expr ast.Expr) {
	p.parseList(func() slots {
		p.separate()
		p.exprAbove(levelNone, context)
		return slots{&expr}
	})
	return expr
}

// parseQuery reads the outermost query of a statement.
func (p *parser) parseQuery() *ast.Query {
	p.out.reset()
	p.with()
	p.queryAfterWith(true)
	return p.finish()
}

// misread reports that TiDB's tree does not match what was spelled, which is a bug.
func (p *parser) misread(node tree.Node) {
	p.fail(types.Errorf(types.InternalError, "internal error: re-spelled query was misread at a %T", node))
}

// startOf returns the first piece of an expression.
func (p *parser) startOf(node tree.ExprNode) *piece { return p.out.pieceAt(node.OriginTextPosition()) }

// before returns the piece in front of an expression, which is how an infix operator is found.
func (p *parser) before(node tree.ExprNode) *piece { return &p.out.pieces[p.startOf(node).previous] }

func (p *parser) checkDepth(depth int) bool {
	if depth > types.MaxTreeDepth {
		p.fail(tooDeep())
	}
	return p.err == nil
}

// fill converts the children of a piece into its slots.
func (p *parser) fill(owner *piece, depth int, children ...tree.ExprNode) {
	if len(children) != len(owner.slots) {
		p.misread(nil)
		return
	}
	for i, child := range children {
		if converted := p.convertExpr(child, depth+1); owner.slots[i] != nil {
			*owner.slots[i] = converted
		}
	}
}

func (p *parser) convertExpr(node tree.ExprNode, depth int) ast.Expr {
	if !p.checkDepth(depth) {
		return nil
	}
	node = withoutBrackets(node)
	owner := p.startOf(node)
	switch node := node.(type) {
	case *tree.ColumnNameExpr:
	case *tree.FuncCallExpr:
		p.convertCall(owner, node, depth)
	case *tree.RowExpr:
		p.fill(owner, depth, node.Values...)
	case *tree.UnaryOperationExpr:
		p.fill(owner, depth, node.V)
		if sign, ok := owner.node.(*ast.Operator); ok && sign.Name == "-" && negate(sign.Args[0], sign.At) {
			return sign.Args[0]
		}
	case *tree.BinaryOperationExpr:
		return p.convertBinary(node, depth)
	case *tree.BetweenExpr:
		owner = p.before(node.Left)
		p.fill(owner, depth, node.Expr, node.Left, node.Right)
	case *tree.PatternInExpr:
		owner = p.before(node.List[0])
		p.fill(owner, depth, append([]tree.ExprNode{node.Expr}, node.List...)...)
	case *tree.CaseExpr:
		children := appendPresent(nil, node.Value)
		for _, when := range node.WhenClauses {
			children = append(children, when.Expr, when.Result)
		}
		p.fill(owner, depth, appendPresent(children, node.ElseClause)...)
	default:
		p.misread(node)
	}
	expr, _ := owner.node.(ast.Expr)
	return expr
}

func appendPresent(list []tree.ExprNode, node tree.ExprNode) []tree.ExprNode {
	if node == nil {
		return list
	}
	return append(list, node)
}

func (p *parser) convertCall(owner *piece, node *tree.FuncCallExpr, depth int) {
	if owner.form != formSubquery {
		p.fill(owner, depth, node.Args...)
		return
	}
	spelled, isSubquery := owner.node.(*ast.Subquery)
	parsed, wasRead := node.Args[0].(*tree.SubqueryExpr)
	if !isSubquery || !wasRead {
		p.misread(node)
		return
	}
	*spelled.Query = *p.convertQuery(parsed.Query, depth+1)
}

// convertBinary makes a chain of ANDs, or of ORs, one node, in which no term is deeper than another.
func (p *parser) convertBinary(node *tree.BinaryOperationExpr, depth int) ast.Expr {
	owner := p.before(node.R)
	if owner.form != formAnd && owner.form != formOr {
		p.fill(owner, depth, node.L, node.R)
		expr, _ := owner.node.(ast.Expr)
		return expr
	}
	reversed := []tree.ExprNode{node.R}
	for {
		left, ok := withoutBrackets(node.L).(*tree.BinaryOperationExpr)
		if !ok || left.Op != node.Op {
			break
		}
		node, reversed = left, append(reversed, left.R)
	}
	reversed = append(reversed, node.L)
	p.checkTerms(len(reversed))
	terms := make([]ast.Expr, len(reversed))
	for i := range terms {
		terms[i] = p.convertExpr(reversed[len(terms)-1-i], depth+1)
	}
	at := ast.At(p.before(node.R).node.Pos())
	if owner.form == formAnd {
		return &ast.And{At: at, Args: terms}
	}
	return &ast.Or{At: at, Args: terms}
}

func withoutBrackets(node tree.ExprNode) tree.ExprNode {
	for {
		bracketed, ok := node.(*tree.ParenthesesExpr)
		if !ok {
			return node
		}
		node = bracketed.Expr
	}
}

// tablePiece returns the piece whose number is in a table's name, or nil for formNoFrom.
func (p *parser) tablePiece(name *tree.TableName) *piece {
	at, err := strconv.Atoi(name.Name.O[len(spellings[formTable].text):])
	if err != nil {
		return nil
	}
	return &p.out.pieces[at]
}
