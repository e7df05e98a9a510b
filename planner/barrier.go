package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// behindBarrier guards the rows that a plain view leaves out, if its reader may not read its inputs.
// Otherwise a condition could be moved ahead of the view's joins, and tell of those rows by failing on them.
func (s *scope) behindBarrier(view *catalog.Relation, rows *result) *result {
	if slices.ContainsFunc(view.Inputs, s.hidesRows) {
		rows.node = barrierOver(rows.node)
	}
	return rows
}

// hidesRows looks through plain views, since one that is inlined in another has no barrier of its own.
func (s *scope) hidesRows(input catalog.Input) bool {
	relation := s.catalog.ByID(input.ID)
	if _, limited := s.ctx.visibleKeys(relation); limited || s.ctx.authorize(relation, catalog.Select) != nil {
		return true
	}
	return relation.Kind == catalog.View && slices.ContainsFunc(relation.Inputs, s.hidesRows)
}

// keepVisible leaves out of a scan the keys that its reader may not see.
func (s *scope) keepVisible(relation *catalog.Relation, rows *result) error {
	keys, limited := s.ctx.visibleKeys(relation)
	if !limited {
		return nil
	}
	array := types.NewVector(types.ArrayOf(keys.Type))
	array.AppendData(types.AppendArray(nil, keys, 0, keys.Len()))
	visible, err := s.quantify("=", false, rows.fields[relation.Key].value, &plan.Const{Value: array})
	if err == nil {
		rows.node = barrierOver(filtered(rows.node, []plan.Expr{visible}))
	}
	return err
}

func barrierOver(node plan.Node) plan.Node {
	output := node.Output()
	return &plan.Project{Input: node, Columns: slices.Clone(output), Exprs: columnExprs(output), Barrier: true}
}

var infallibleCalls = []string{"=", "<>", "<", "<=", ">", ">=", "NOT", "IS NULL", "IS NOT NULL", "array_construct"}

// isInfallible reports whether a condition cannot fail, whatever the row. A lookup by key is.
func isInfallible(condition plan.Expr) bool {
	infallible := true
	plan.Walk(condition, func(e plan.Expr) bool {
		switch e := e.(type) {
		case *plan.Column, *plan.Const, *plan.Param, *plan.Now, *plan.Logic:
		case *plan.Quantified:
			infallible = infallible && cannotFail(e.Op)
		case *plan.Call:
			infallible = infallible && cannotFail(e.Fn)
		default:
			infallible = false
		}
		return infallible
	})
	return infallible
}

func cannotFail(f *fn.Signature) bool {
	if f.Name != fn.CastName {
		return slices.Contains(infallibleCalls, f.Name)
	}
	from := f.Args[0].Base()
	return f.Result == types.Text && from == types.Varchar || f.Result == types.Int8 && (from == types.Int4 || from == types.Int2)
}
