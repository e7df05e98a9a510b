package planner

import (
	"slices"
	"strconv"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func checkRowLengths(node *ast.Values) error {
	for _, row := range node.Rows {
		if len(row) != len(node.Rows[0]) {
			return errorAt(startOf(row[0]), types.SyntaxError, "VALUES lists must all be the same length")
		}
	}
	if len(node.Rows[0]) > types.MaxColumns {
		return errTooManyTargets()
	}
	return nil
}

func (s *scope) bindValues(node *ast.Values) (*result, error) {
	if err := checkRowLengths(node); err != nil {
		return nil, err
	}
	s.enterLevel(&source{node: oneRow()})
	s = s.in(valuesClause)
	values := &plan.Values{Rows: make([][]plan.Expr, len(node.Rows))}
	for i, row := range node.Rows {
		var err error
		if values.Rows[i], err = s.bindExprs(row); err != nil {
			return nil, err
		}
	}
	rows := &result{node: values}
	cells, nodes := make([]plan.Expr, len(node.Rows)), make([]ast.Expr, len(node.Rows))
	for j, first := range node.Rows[0] {
		for i := range cells {
			cells[i], nodes[i] = values.Rows[i][j], node.Rows[i][j]
		}
		if err := s.unify("VALUES", cells, nodes); err != nil {
			return nil, err
		}
		for i, cell := range cells {
			values.Rows[i][j] = cell
		}
		column := &plan.Column{Name: "column" + strconv.Itoa(j+1), T: cells[0].Type()}
		values.Columns = append(values.Columns, column)
		rows.fields, rows.places = append(rows.fields, field{name: column.Name, value: column}), append(rows.places, startOf(first))
	}
	return rows, nil
}

var setOpNames = [...]string{ast.Union: "UNION", ast.Intersect: "INTERSECT", ast.Except: "EXCEPT"}

func (s *scope) bindSetOp(node *ast.SetOp) (*result, error) {
	left, err := s.bindQuery(node.Left, untypedColumns)
	if err != nil {
		return nil, err
	}
	right, err := s.bindQuery(node.Right, untypedColumns)
	if err != nil {
		return nil, err
	}
	return s.combine(node, left, right)
}

// setOpTypes returns the type of each column of a set operation.
func setOpTypes(node *ast.SetOp, left, right *result) ([]types.Type, error) {
	name := setOpNames[node.Kind]
	if len(left.fields) != len(right.fields) {
		at := node.Right.At
		if len(right.places) > 0 {
			at = right.places[0]
		}
		return nil, errorAt(at, types.SyntaxError, "each %s query must have the same number of columns", name)
	}
	common := make([]types.Type, len(left.fields))
	for i := range common {
		var err error
		if common[i], err = fn.CommonType(name, []types.Type{left.fields[i].value.Type(), right.fields[i].value.Type()}); err != nil {
			return nil, located(err, right.places[i])
		}
		if err := checkGroupable(common[i], left.places[i]); err != nil && (node.Kind != ast.Union || !node.All) {
			return nil, err
		}
	}
	return common, nil
}

func (s *scope) combine(node *ast.SetOp, left, right *result) (*result, error) {
	common, err := setOpTypes(node, left, right)
	if err != nil {
		return nil, err
	}
	keepEvents := node.Kind == ast.Union && node.All && left.events != nil && right.events != nil
	var inputs [2]plan.Node
	for i, side := range []*result{left, right} {
		if inputs[i], err = s.conform(side, common, fn.Implicit, keepEvents); err != nil {
			return nil, err
		}
	}
	rows := &result{places: left.places, time: left.time.with(right.time)}
	if node.Kind == ast.Union {
		rows.node = appendRows(inputs[0], inputs[1])
		if !node.All {
			rows.node = &plan.Distinct{Input: rows.node, Keys: columnExprs(rows.node.Output())}
		}
	} else {
		rows.node = &plan.SetOp{Left: inputs[0], Right: inputs[1], Except: node.Kind == ast.Except, All: node.All}
	}
	rows.fields = fieldsOver(left.fields, rows.node.Output())
	for i := range rows.fields {
		if rows.fields[i].mark != right.fields[i].mark {
			rows.fields[i].mark = noMark
		}
	}
	if keepEvents {
		rows.events = lastTwoAsEvents(rows.node)
	}
	return rows, nil
}

// appendRows returns one Append for a whole chain of UNION ALL.
func appendRows(left, right plan.Node) *plan.Append {
	chain, ok := left.(*plan.Append)
	if !ok {
		chain = &plan.Append{Columns: copyColumns(left.Output()), Inputs: []plan.Node{left}}
	}
	chain.Inputs = append(chain.Inputs, right)
	return chain
}

// conform returns a node that yields the fields of rows in the given types, and perhaps their events.
func (s *scope) conform(rows *result, to []types.Type, how fn.Coercion, keepEvents bool) (plan.Node, error) {
	s = s.in(SelectClause)
	fields := slices.Clone(rows.fields)
	for i, column := range rows.columns() {
		var err error
		if column.T == types.Unknown {
			column.T = to[i]
			rows.untyped.Exprs[i], err = s.coerce(rows.untyped.Exprs[i], to[i], how)
		} else {
			fields[i].value, err = s.coerce(column, to[i], how)
		}
		if err != nil {
			return nil, located(err, rows.places[i])
		}
	}
	if keepEvents {
		fields = append(fields, rows.events.fields()...)
	}
	if slices.Equal(fieldValues(fields), columnExprs(rows.node.Output())) {
		return rows.node, nil
	}
	return project(rows.node, fields), nil
}
