package planner

import (
	"cmp"
	"strings"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// bindTableFunction binds a call in FROM, which may read the items to its left.
func (s *scope) bindTableFunction(node *ast.TableFunction) (*result, fromItem, error) {
	if table := tableBehind(node); table != nil {
		return s.bindTable(table, nil)
	}
	calls := []*ast.Call{node.Call}
	if node.Call.Name == "unnest" && len(node.Call.Args) > 1 {
		calls = nil
		for _, array := range node.Call.Args {
			calls = append(calls, &ast.Call{At: node.Call.At, Name: "unnest", Args: []ast.Expr{array}})
		}
	}
	item := fromItem{name: node.Call.Name, scalar: len(calls) == 1 && !node.Ordinality}
	name := node.Call.Name
	if strings.Contains(name, "_array_elements") {
		name = "value"
	} else if len(calls) == 1 {
		name = cmp.Or(node.Alias.Name, name)
	}
	var ordinal *plan.Column
	if node.Ordinality {
		ordinal = &plan.Column{Name: "ordinality", T: types.Int8}
	}

	expand := &plan.Expand{Input: oneRow(), Ordinal: ordinal}
	rows := &result{node: expand}
	for _, written := range calls {
		bind := s.in(functionClause).bindFunction
		if fn.IsAggregate(written.Name) {
			bind = s.in(functionClause).bindCall
		}
		value, err := bind(written)
		if err != nil {
			return nil, item, located(err, written)
		}
		column := &plan.Column{Name: name, T: value.Type()}
		if call, ok := value.(*plan.Call); ok && call.Fn.ReturnsSet {
			expand.Columns, expand.Calls = append(expand.Columns, column), append(expand.Calls, call)
		} else if ordinal == nil {
			rows.node = &plan.Values{Columns: []*plan.Column{column}, Rows: [][]plan.Expr{{value}}}
		} else {
			rows.node = &plan.Values{Columns: []*plan.Column{column, ordinal}, Rows: [][]plan.Expr{{value, intConst(types.Int8, 1)}}}
		}
	}
	for _, column := range rows.node.Output() {
		rows.fields = append(rows.fields, field{name: column.Name, value: column})
	}
	s.level.clock.readers = append(s.level.clock.readers, rows.node)
	return rows, item, nil
}
