package sql

import (
	tree "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func (p *parser) convertQuery(node tree.Node, depth int) *ast.Query {
	var (
		operands []tree.Node
		with     *tree.WithClause
		tail     *tree.OrderByClause
	)
	switch node := node.(type) {
	case *tree.SelectStmt:
		operands, with, tail = []tree.Node{node}, node.With, node.OrderBy
	case *tree.SetOprStmt:
		operands, with, tail = node.SelectList.Selects, node.With, node.OrderBy
	default:
		p.misread(node)
	}
	query := p.convertOperands(operands, depth+len(operands))
	if tail != nil && p.err == nil {
		items := appendItems(nil, tail.Items)
		owner := p.startOf(items[0])
		p.fill(owner, depth, items[1:]...)
		p.addTail(query, owner.node.(*ast.Query))
	}
	if with != nil && p.err == nil {
		p.addWith(query, p.convertWith(with, depth))
	}
	return query
}

func appendItems(list []tree.ExprNode, items []*tree.ByItem) []tree.ExprNode {
	for _, item := range items {
		list = append(list, item.Expr)
	}
	return list
}

// convertOperands makes a tree of a chain of set operations, which TiDB leaves as a list.
func (p *parser) convertOperands(operands []tree.Node, depth int) *ast.Query {
	// INTERSECT binds tighter than the others, so it extends the last operand and they the whole.
	whole := new(ast.Query)
	last := &whole
	for i, operand := range operands {
		parsed, ok := operand.(*tree.SelectStmt)
		if !ok {
			p.misread(operand)
		}
		if !p.checkDepth(depth) {
			break
		}
		query := p.convertOperand(parsed, depth)
		if i == 0 {
			whole = query
			continue
		}
		op := p.before(parsed.Fields.Fields[0].Expr).node.(*ast.SetOp)
		if op.Right = query; op.Kind == ast.Intersect {
			op.Left = *last
			*last = &ast.Query{At: op.Left.At, Body: op}
		} else {
			op.Left = whole
			whole, last = &ast.Query{At: whole.At, Body: op}, &op.Right
		}
	}
	return whole
}

// fillSelect converts the expressions of a SELECT, and returns the node that it stands for.
func (p *parser) fillSelect(node *tree.SelectStmt, depth int) ast.Node {
	children := make([]tree.ExprNode, 0, len(node.Fields.Fields)+1)
	for _, field := range node.Fields.Fields {
		children = append(children, field.Expr)
	}
	children = appendPresent(children, node.Where)
	if node.GroupBy != nil {
		children = appendItems(children, node.GroupBy.Items)
	}
	if node.Having != nil {
		children = append(children, node.Having.Expr)
	}
	for i := range node.WindowSpecs {
		children = appendItems(children, node.WindowSpecs[i].PartitionBy.Items)
	}
	owner := p.startOf(children[0])
	p.fill(owner, depth, children[1:]...)
	return owner.node
}

func (p *parser) convertOperand(node *tree.SelectStmt, depth int) *ast.Query {
	switch body := p.fillSelect(node, depth).(type) {
	case *ast.Query:
		return body
	case *ast.Values:
		return &ast.Query{At: body.At, Body: body}
	case *ast.Select:
		if node.From != nil {
			body.From = p.convertFrom(node.From.TableRefs, depth)
		}
		body.GroupBy = p.flattenGrouping(nil, body.GroupBy)
		p.checkEntries(body.At, len(body.GroupBy))
		return &ast.Query{At: body.At, Body: body}
	}
	p.misread(node)
	return new(ast.Query)
}

// flattenGrouping opens the keys that are written (a, b), but not ROW(a, b).
func (p *parser) flattenGrouping(flat, keys []ast.Expr) []ast.Expr {
	for _, key := range keys {
		if row, ok := key.(*ast.Row); ok && p.text[row.At] == '(' {
			flat = p.flattenGrouping(flat, row.Fields)
		} else {
			flat = append(flat, key)
		}
	}
	return flat
}

func (p *parser) convertWith(node *tree.WithClause, depth int) *ast.With {
	var with *ast.With
	for _, table := range node.CTEs {
		query := table.Query.Query.(*tree.SelectStmt).Fields.Fields[0].Expr
		p.convertExpr(query, depth+1)
		if with == nil {
			with = p.out.pieces[p.before(query).previous].node.(*ast.With)
		}
	}
	return with
}

func (p *parser) addWith(query *ast.Query, with *ast.With) {
	if query.With != nil {
		p.failAt(with.At, types.SyntaxError, "multiple WITH clauses not allowed")
	}
	query.At, query.With = with.At, with
}

// addTail gives a query the clauses that follow it. One in brackets may have some already.
func (p *parser) addTail(query, tail *ast.Query) {
	switch {
	case p.err != nil:
	case query.OrderBy != nil && tail.OrderBy != nil:
		p.failAt(ast.At(tail.OrderBy[0].Expr.Pos()), types.SyntaxError, "multiple ORDER BY clauses not allowed")
	case query.Offset != nil && tail.Offset != nil:
		p.failAt(ast.At(tail.Offset.Pos()), types.SyntaxError, "multiple OFFSET clauses not allowed")
	case query.Limit != nil && tail.Limit != nil:
		p.failAt(ast.At(tail.Limit.Pos()), types.SyntaxError, "multiple LIMIT clauses not allowed")
	case tail.WithTies && query.OrderBy == nil && tail.OrderBy == nil:
		p.failAt(tail.At, types.SyntaxError, "WITH TIES cannot be specified without ORDER BY clause")
	}
	if tail.OrderBy != nil {
		query.OrderBy = tail.OrderBy
	}
	if tail.Offset != nil {
		query.Offset = tail.Offset
	}
	if tail.Limit != nil {
		query.Limit, query.WithTies = tail.Limit, tail.WithTies
	}
	query.AsOf = tail.AsOf
}

// convertFrom returns the items of a FROM list, whose commas TiDB reads as joins with no ON.
func (p *parser) convertFrom(node tree.ResultSetNode, depth int) []ast.Relation {
	if !p.checkDepth(depth) {
		return nil
	}
	switch node := node.(type) {
	case *tree.Join:
		left := p.convertFrom(node.Left, depth+1)
		if node.Right == nil {
			return left
		}
		both := append(left, p.convertFrom(node.Right, depth+1)...)
		if node.On == nil {
			return both
		}
		p.convertExpr(node.On.Expr, depth+1)
		if join, ok := p.startOf(node.On.Expr).node.(*ast.Join); ok && len(both) == 2 {
			join.Left, join.Right = both[0], both[1]
			return []ast.Relation{join}
		}
	case *tree.TableSource:
		return p.convertFrom(node.Source, depth)
	case *tree.TableName:
		table := p.tablePiece(node)
		if table == nil {
			return nil
		}
		if node.AsOf != nil {
			p.convertExpr(node.AsOf.TsExpr, depth+1)
		}
		return []ast.Relation{table.node.(*ast.Table)}
	case *tree.SelectStmt:
		if relation, ok := p.fillSelect(node, depth).(ast.Relation); ok {
			return []ast.Relation{relation}
		}
	}
	p.misread(node)
	return nil
}
