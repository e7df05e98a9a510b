//go:build cgo

package grammar

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/lookbackdb/lookback/sql/ast"
)

// statement returns nil for the statements whose trees are not compared.
func statement(n *pg.Node) ast.Statement {
	switch n := n.Node.(type) {
	case *pg.Node_SelectStmt:
		return query(n.SelectStmt)
	case *pg.Node_InsertStmt:
		s := n.InsertStmt
		node := &ast.Insert{Table: table(s.Relation), Returning: mapAll(s.ReturningList, target)}
		node.Columns = mapAll(s.Cols, func(n *pg.Node) ast.Ident { return ast.Ident{Name: n.GetResTarget().Name} })
		if node.Query = query(s.SelectStmt.GetSelectStmt()); node.Query != nil && s.WithClause != nil {
			node.Query.With = with(s.WithClause)
		}
		return node
	case *pg.Node_UpdateStmt:
		s := n.UpdateStmt
		return &ast.Update{
			With: with(s.WithClause), Table: table(s.Relation), Set: mapAll(s.TargetList, assignment),
			From: mapAll(s.FromClause, relation), Where: expr(s.WhereClause), Returning: mapAll(s.ReturningList, target),
		}
	case *pg.Node_DeleteStmt:
		s := n.DeleteStmt
		return &ast.Delete{
			With: with(s.WithClause), Table: table(s.Relation), Using: mapAll(s.UsingClause, relation),
			Where: expr(s.WhereClause), Returning: mapAll(s.ReturningList, target),
		}
	}
	return nil
}

func assignment(n *pg.Node) ast.Assignment {
	value := n.GetResTarget().Val
	if multi := value.GetMultiAssignRef(); multi != nil {
		value = multi.Source.GetRowExpr().Args[multi.Colno-1]
	}
	return ast.Assignment{Column: ast.Ident{Name: n.GetResTarget().Name}, Value: expr(value)}
}

func query(s *pg.SelectStmt) *ast.Query {
	if s == nil {
		return nil
	}
	q := &ast.Query{
		With: with(s.WithClause), OrderBy: mapAll(s.SortClause, sortKey), Limit: expr(s.LimitCount), Offset: expr(s.LimitOffset),
		WithTies: s.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES,
	}
	switch {
	case s.IntoClause != nil || s.LockingClause != nil:
		q.Limit = foreign(s)
	case s.Larg != nil:
		kind := map[pg.SetOperation]ast.SetOpKind{pg.SetOperation_SETOP_INTERSECT: ast.Intersect, pg.SetOperation_SETOP_EXCEPT: ast.Except}[s.Op]
		q.Body = &ast.SetOp{Kind: kind, All: s.All, Left: query(s.Larg), Right: query(s.Rarg)}
	case s.ValuesLists != nil:
		q.Body = &ast.Values{Rows: mapAll(s.ValuesLists, func(n *pg.Node) []ast.Expr { return mapAll(n.GetList().Items, expr) })}
	default:
		body := &ast.Select{
			Distinct: s.DistinctClause != nil, Targets: mapAll(s.TargetList, target), From: mapAll(s.FromClause, relation),
			Where: expr(s.WhereClause), GroupBy: grouping(s.GroupClause), Having: expr(s.HavingClause),
			Windows: mapAll(s.WindowClause, func(n *pg.Node) *ast.Window { return window(n.GetWindowDef()) }),
		}
		if body.Distinct && s.DistinctClause[0].GetNode() != nil {
			body.DistinctOn = mapAll(s.DistinctClause, expr)
		}
		q.Body = body
	}
	return q
}

func grouping(nodes []*pg.Node) (keys []ast.Expr) {
	for _, n := range nodes {
		if row := n.GetRowExpr(); row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST {
			keys = append(keys, grouping(row.Args)...)
		} else {
			keys = append(keys, expr(n))
		}
	}
	return keys
}

func with(w *pg.WithClause) *ast.With {
	if w == nil {
		return nil
	}
	return &ast.With{Recursive: w.Recursive, Tables: mapAll(w.Ctes, func(n *pg.Node) ast.CommonTable {
		cte := n.GetCommonTableExpr()
		return ast.CommonTable{Name: cte.Ctename, Columns: idents(cte.Aliascolnames), Query: query(cte.Ctequery.GetSelectStmt())}
	})}
}

func target(n *pg.Node) ast.Target {
	return ast.Target{Expr: expr(n.GetResTarget().Val), Alias: n.GetResTarget().Name}
}

func sortKey(n *pg.Node) ast.SortKey {
	by := n.GetSortBy()
	key := ast.SortKey{Expr: expr(by.Node), Descending: by.SortbyDir == pg.SortByDir_SORTBY_DESC || operatorName(by.UseOp) == ">"}
	key.NullsFirst = by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST ||
		by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_DEFAULT && key.Descending
	return key
}

// The bits of a window's FrameOptions. That of a frame's end is twice that of its start.
const (
	frameWritten       = 0x1
	frameRows          = 0x4
	frameGroups        = 0x8
	unboundedPreceding = 0x20
	unboundedFollowing = 0x80
	offsetFollowing    = 0x2000
	frameExclusions    = 0x38000
)

func window(def *pg.WindowDef) *ast.Window {
	if def == nil {
		return nil
	}
	w := &ast.Window{Name: def.Name, Base: def.Refname, PartitionBy: mapAll(def.PartitionClause, expr), OrderBy: mapAll(def.OrderClause, sortKey)}
	bound := func(bits int32, offset *pg.Node) ast.FrameBound {
		return ast.FrameBound{
			Unbounded: bits&(unboundedPreceding|unboundedFollowing) != 0,
			Following: bits&(unboundedFollowing|offsetFollowing) != 0,
			Offset:    expr(offset),
		}
	}
	if bits := def.FrameOptions; bits&frameWritten != 0 {
		w.Frame = &ast.Frame{Start: bound(bits, def.StartOffset), End: bound(bits>>1, def.EndOffset)}
		w.Frame.Unit = map[int32]ast.FrameUnit{frameRows: ast.FrameRows, frameGroups: ast.FrameGroups}[bits&(frameRows|frameGroups)]
		if bits&frameExclusions != 0 {
			w.Frame.End.Offset = foreign(def)
		}
	}
	return w
}

func alias(a *pg.Alias) ast.Alias {
	return ast.Alias{Name: a.GetAliasname(), Columns: idents(a.GetColnames())}
}

func table(r *pg.RangeVar) *ast.Table {
	return &ast.Table{Name: ast.Name{At: ast.At(r.Location), Schema: r.Schemaname, Name: r.Relname}, Alias: alias(r.Alias)}
}

func relation(n *pg.Node) ast.Relation {
	switch n := n.Node.(type) {
	case *pg.Node_RangeVar:
		return table(n.RangeVar)
	case *pg.Node_RangeSubselect:
		r := n.RangeSubselect
		return &ast.Derived{Lateral: r.Lateral, Query: query(r.Subquery.GetSelectStmt()), Alias: alias(r.Alias)}
	case *pg.Node_RangeFunction:
		r := n.RangeFunction
		if call, ok := expr(r.Functions[0].GetList().Items[0]).(*ast.Call); ok && !r.IsRowsfrom && r.Coldeflist == nil {
			return &ast.TableFunction{Lateral: r.Lateral, Call: call, Ordinality: r.Ordinality, Alias: alias(r.Alias)}
		}
	case *pg.Node_JoinExpr:
		j := n.JoinExpr
		kinds := map[pg.JoinType]ast.JoinKind{pg.JoinType_JOIN_LEFT: ast.LeftJoin, pg.JoinType_JOIN_RIGHT: ast.RightJoin, pg.JoinType_JOIN_FULL: ast.FullJoin}
		if j.JoinUsingAlias == nil {
			return &ast.Join{
				Kind: kinds[j.Jointype], Natural: j.IsNatural, Left: relation(j.Larg), Right: relation(j.Rarg),
				On: expr(j.Quals), Using: idents(j.UsingClause), Alias: alias(j.Alias),
			}
		}
	}
	return nil
}
