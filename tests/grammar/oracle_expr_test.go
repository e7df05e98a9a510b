//go:build cgo

package grammar

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/lookbackdb/lookback/sql/ast"
)

// These functions put PostgreSQL's tree into our nodes. What has no counterpart becomes a node
// that the parser never produces, so that accepting it shows as a difference.
func foreign(what any) ast.Expr { return &ast.ColumnRef{Name: fmt.Sprintf("\x00%v", what)} }

func mapAll[T any](nodes []*pg.Node, f func(*pg.Node) T) (list []T) {
	for _, node := range nodes {
		list = append(list, f(node))
	}
	return list
}

func word(n *pg.Node) string { return n.GetString_().GetSval() }

func idents(nodes []*pg.Node) []ast.Ident {
	return mapAll(nodes, func(n *pg.Node) ast.Ident { return ast.Ident{Name: word(n)} })
}

// fromEnd returns the i-th name counting back from the last, or "".
func fromEnd(names []*pg.Node, i int) string {
	if i >= len(names) {
		return ""
	}
	return word(names[len(names)-1-i])
}

func builtinName(names []*pg.Node) (schema, name string) {
	if schema = fromEnd(names, 1); schema == "pg_catalog" {
		schema = ""
	}
	return schema, fromEnd(names, 0)
}

func operatorName(names []*pg.Node) string {
	schema, name := builtinName(names)
	return schema + name
}

func operator(at int32, name string, args ...ast.Expr) ast.Expr {
	return &ast.Operator{At: ast.At(at), Name: name, Args: args}
}

func expr(n *pg.Node) ast.Expr {
	switch n := n.GetNode().(type) {
	case nil:
		return nil
	case *pg.Node_AConst:
		return constant(n.AConst)
	case *pg.Node_ParamRef:
		return &ast.Param{At: ast.At(n.ParamRef.Location), Number: int(n.ParamRef.Number)}
	case *pg.Node_SetToDefault:
		return &ast.Default{}
	case *pg.Node_ColumnRef:
		at, names := ast.At(n.ColumnRef.Location), n.ColumnRef.Fields
		if names[len(names)-1].GetAStar() != nil {
			return &ast.Star{Schema: fromEnd(names, 2), Table: fromEnd(names, 1)}
		}
		return &ast.ColumnRef{At: at, Schema: fromEnd(names, 2), Table: fromEnd(names, 1), Name: fromEnd(names, 0)}
	case *pg.Node_AExpr:
		return operatorExpr(n.AExpr)
	case *pg.Node_BoolExpr:
		at, args := n.BoolExpr.Location, mapAll(n.BoolExpr.Args, expr)
		switch n.BoolExpr.Boolop {
		case pg.BoolExprType_AND_EXPR:
			return &ast.And{At: ast.At(at), Args: args}
		case pg.BoolExprType_OR_EXPR:
			return &ast.Or{At: ast.At(at), Args: args}
		}
		return operator(at, "NOT", args...)
	case *pg.Node_NullTest:
		return operator(n.NullTest.Location, spaced(n.NullTest.Nulltesttype), expr(n.NullTest.Arg))
	case *pg.Node_BooleanTest:
		at, name, arg := n.BooleanTest.Location, spaced(n.BooleanTest.Booltesttype), expr(n.BooleanTest.Arg)
		if is, unknown := strings.CutSuffix(name, "UNKNOWN"); unknown {
			return operator(at, is+"NULL", operator(at, "NOT", arg))
		}
		return operator(at, name, arg)
	case *pg.Node_SubLink:
		return subLink(n.SubLink)
	case *pg.Node_CaseExpr:
		whens := mapAll(n.CaseExpr.Args, func(n *pg.Node) ast.When {
			return ast.When{Condition: expr(n.GetCaseWhen().Expr), Result: expr(n.GetCaseWhen().Result)}
		})
		return &ast.Case{At: ast.At(n.CaseExpr.Location), Operand: expr(n.CaseExpr.Arg), Whens: whens, Else: expr(n.CaseExpr.Defresult)}
	case *pg.Node_TypeCast:
		return cast(n.TypeCast)
	case *pg.Node_CollateClause:
		return &ast.Collate{At: ast.At(n.CollateClause.Location), Expr: expr(n.CollateClause.Arg), Collation: fromEnd(n.CollateClause.Collname, 0)}
	case *pg.Node_RowExpr:
		return &ast.Row{At: ast.At(n.RowExpr.Location), Fields: mapAll(n.RowExpr.Args, expr)}
	case *pg.Node_AArrayExpr:
		return &ast.Array{At: ast.At(n.AArrayExpr.Location), Elements: mapAll(n.AArrayExpr.Elements, expr)}
	case *pg.Node_AIndirection:
		return indirection(n.AIndirection)
	case *pg.Node_NamedArgExpr:
		return &ast.NamedArg{Name: n.NamedArgExpr.Name, Value: expr(n.NamedArgExpr.Arg)}
	case *pg.Node_FuncCall:
		return call(n.FuncCall)
	case *pg.Node_CoalesceExpr:
		return &ast.Call{At: ast.At(n.CoalesceExpr.Location), Name: "coalesce", Args: mapAll(n.CoalesceExpr.Args, expr)}
	case *pg.Node_MinMaxExpr:
		name := strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_"))
		return &ast.Call{At: ast.At(n.MinMaxExpr.Location), Name: name, Args: mapAll(n.MinMaxExpr.Args, expr)}
	case *pg.Node_SqlvalueFunction:
		return valueFunction(n.SqlvalueFunction)
	}
	return foreign(n)
}

func spaced(enum fmt.Stringer) string { return strings.ReplaceAll(enum.String(), "_", " ") }

func constant(c *pg.A_Const) ast.Expr {
	switch v := c.Val.(type) {
	case nil:
		return &ast.Literal{Kind: ast.Null}
	case *pg.A_Const_Boolval:
		return &ast.Literal{Kind: ast.Bool, Text: strconv.FormatBool(v.Boolval.Boolval)}
	case *pg.A_Const_Sval:
		return &ast.Literal{Kind: ast.String, Text: v.Sval.Sval}
	case *pg.A_Const_Ival:
		return number(strconv.Itoa(int(v.Ival.Ival)))
	case *pg.A_Const_Fval:
		return number(strings.ReplaceAll(v.Fval.Fval, "_", ""))
	}
	return foreign(c)
}

func number(text string) ast.Expr {
	base := 10
	if strings.ContainsAny(text, "xXoObB") {
		base = 0
	}
	switch n, isInteger := new(big.Int).SetString(text, base); {
	case !isInteger:
		return &ast.Literal{Kind: ast.Numeric, Text: text}
	case !n.IsInt64():
		return &ast.Literal{Kind: ast.Numeric, Text: n.String()}
	case n.Int64() != int64(int32(n.Int64())):
		return &ast.Literal{Kind: ast.Int8, Text: n.String()}
	default:
		return &ast.Literal{Kind: ast.Int4, Text: n.String()}
	}
}

func operatorExpr(e *pg.A_Expr) ast.Expr {
	at, name, left := ast.At(e.Location), operatorName(e.Name), expr(e.Lexpr)
	right, list := expr(e.Rexpr), mapAll(e.Rexpr.GetList().GetItems(), expr)
	switch e.Kind {
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return &ast.Quantified{At: at, Operator: name, All: e.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL, Left: left, Array: right}
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		name = "IS DISTINCT FROM"
	case pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		name = "IS NOT DISTINCT FROM"
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return &ast.Call{At: at, Name: "nullif", Args: []ast.Expr{left, right}}
	case pg.A_Expr_Kind_AEXPR_IN:
		return &ast.In{At: at, Expr: left, List: list, Not: name == "<>"}
	}
	switch {
	case strings.Contains(name, "BETWEEN"):
		return &ast.Between{
			At: at, Expr: left, Low: list[0], High: list[1],
			Not: strings.Contains(name, "NOT"), Symmetric: strings.Contains(name, "SYMMETRIC"),
		}
	case left == nil:
		return operator(e.Location, name, right)
	}
	return operator(e.Location, name, left, right)
}

func subLink(link *pg.SubLink) ast.Expr {
	sub := &ast.Subquery{At: ast.At(link.Location), Left: expr(link.Testexpr), Query: query(link.Subselect.GetSelectStmt())}
	sub.Kind = map[pg.SubLinkType]ast.SubqueryKind{
		pg.SubLinkType_EXISTS_SUBLINK: ast.ExistsSubquery, pg.SubLinkType_ARRAY_SUBLINK: ast.ArraySubquery,
		pg.SubLinkType_ANY_SUBLINK: ast.AnySubquery, pg.SubLinkType_ALL_SUBLINK: ast.AllSubquery,
	}[link.SubLinkType]
	if sub.Operator = operatorName(link.OperName); sub.Left != nil && sub.Operator == "" {
		sub.Operator = "="
	}
	return sub
}

// intervalFields names the bits of an interval's first modifier. All of them together mean that
// only a precision was written.
var intervalFields = map[int64]string{2: "month", 4: "year", 8: "day", 1024: "hour", 2048: "minute", 4096: "second"}

const allIntervalFields = 0x7fff

func cast(c *pg.TypeCast) ast.Expr {
	node := &ast.Cast{Expr: expr(c.Arg), Type: ast.TypeName{Array: len(c.TypeName.ArrayBounds) > 0}}
	node.Type.Schema, node.Type.Name = builtinName(c.TypeName.Names)
	mods := mapAll(c.TypeName.Typmods, func(n *pg.Node) int64 { return int64(n.GetAConst().GetIval().GetIval()) })
	if node.Type.Name == "interval" && len(mods) > 0 {
		if value, ok := node.Expr.(*ast.Literal); ok && intervalFields[mods[0]] != "" && c.Location < 0 {
			value.Text, mods = value.Text+" "+intervalFields[mods[0]], mods[1:]
		} else if mods[0] == allIntervalFields {
			mods = mods[1:]
		}
	}
	node.Type.Mods = mods
	return node
}

func indirection(in *pg.A_Indirection) ast.Expr {
	result := expr(in.Arg)
	for _, step := range in.Indirection {
		switch indices := step.GetAIndices(); {
		case indices == nil:
			result = &ast.Field{Expr: result, Name: word(step)}
		case indices.IsSlice:
			result = &ast.Subscript{Expr: result, Index: expr(indices.Lidx), Upper: expr(indices.Uidx), Slice: true}
		default:
			result = &ast.Subscript{Expr: result, Index: expr(indices.Uidx)}
		}
	}
	return result
}

func call(c *pg.FuncCall) ast.Expr {
	if c.FuncVariadic {
		return foreign(c)
	}
	node := &ast.Call{
		At: ast.At(c.Location), Args: mapAll(c.Args, expr), Star: c.AggStar, Distinct: c.AggDistinct,
		OrderBy: mapAll(c.AggOrder, sortKey), WithinGroup: c.AggWithinGroup, Filter: expr(c.AggFilter), Over: window(c.Over),
	}
	node.Schema, node.Name = builtinName(c.Funcname)
	return node
}

func valueFunction(f *pg.SQLValueFunction) ast.Expr {
	name, precise := strings.CutSuffix(strings.ToLower(strings.TrimPrefix(f.Op.String(), "SVFOP_")), "_n")
	if slices.Contains([]string{"user", "current_role"}, name) {
		name = "current_user"
	}
	node := &ast.Call{At: ast.At(f.Location), Name: strings.Replace(name, "catalog", "database", 1)}
	if !precise {
		return node
	}
	to := map[string]string{"current_timestamp": "timestamptz", "localtimestamp": "timestamp"}[name]
	return &ast.Cast{Expr: node, Type: ast.TypeName{Name: to, Mods: []int64{int64(f.Typmod)}}}
}
