package planner

import (
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// lookUp reads an untyped value as the name of an object, such as a regclass. The name
// is looked up when the statement runs, so a kept plan never holds a stale OID.
func (s *scope) lookUp(e plan.Expr, to types.Type) (plan.Expr, error) {
	name, err := s.coerce(e, types.Type{Kind: types.KindText, Array: to.Array}, fn.Implicit)
	if err != nil {
		return nil, err
	}
	return castExpr(name, to, fn.Explicit)
}

// tableBehind returns the system relation that holds the rows of one of PostgreSQL's functions of several columns, or nil.
func tableBehind(node *ast.TableFunction) *ast.Table {
	call := node.Call
	if len(call.Args) > 0 || node.Ordinality || call.Name != "pg_get_keywords" && call.Name != "pg_available_extensions" {
		return nil
	}
	return &ast.Table{Name: ast.Name{At: call.At, Schema: "pg_catalog", Name: call.Name}}
}

// bindField binds a field of what information_schema._pg_expandarray returns, with which drivers list keys.
func (s *scope) bindField(node *ast.Field) (plan.Expr, error) {
	record, err := s.bindExpr(node.Expr)
	if err != nil || record.Type() != types.Record || node.Name != "x" && node.Name != "n" {
		return nil, types.Unsupported("a field of a composite value")
	}
	return s.callFunction("record."+node.Name, record)
}
