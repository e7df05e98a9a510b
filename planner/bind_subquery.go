package planner

import (
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// bindSubquery binds a query in an expression. A scalar one that has a Left is `(a, b) op (SELECT ...)`.
func (s *scope) bindSubquery(node *ast.Subquery) (plan.Expr, error) {
	if place := s.rules().standalone; place != "" {
		return nil, types.Errorf(types.FeatureNotSupported, "cannot use subquery in %s", place)
	}
	rows, err := s.bindQuery(node.Query, typedColumns)
	switch {
	case err != nil:
		return nil, err
	case node.Kind == ast.ExistsSubquery:
		return &plan.Subquery{Kind: plan.SubqueryExists, Plan: rows.node, T: types.Bool}, nil
	case node.Left != nil:
		return s.compareWithRows(node, rows)
	case len(rows.fields) != 1:
		return nil, types.Errorf(types.SyntaxError, "subquery must return only one column")
	}
	column := rows.fields[0]
	if node.Kind == ast.ScalarSubquery {
		s.subqueryNames[node] = column.name
		return &plan.Subquery{Kind: plan.SubqueryScalar, Plan: rows.visible(), T: column.value.Type()}, nil
	}
	if column.value.Type().Array {
		return nil, types.Unsupported("a multidimensional array")
	}
	return arrayOfRows(rows.visible()), nil
}

func arrayOfRows(rows plan.Node) *plan.Subquery {
	return &plan.Subquery{Kind: plan.SubqueryArray, Plan: rows, T: types.ArrayOf(rows.Output()[0].T)}
}

func (s *scope) compareWithRows(node *ast.Subquery, rows *result) (plan.Expr, error) {
	left, err := s.bindRow(node.Left)
	switch {
	case err != nil:
		return nil, err
	case len(left) < len(rows.fields):
		return nil, types.Errorf(types.SyntaxError, "subquery has too many columns")
	case len(left) > len(rows.fields):
		return nil, types.Errorf(types.SyntaxError, "subquery has too few columns")
	}
	right, all := fieldValues(rows.fields), node.Kind == ast.AllSubquery
	if node.Kind != ast.ScalarSubquery && len(left) == 1 && !right[0].Type().Array {
		op, err := fn.ResolveOperator(node.Operator, []types.Type{left[0].Type(), right[0].Type()})
		if err != nil {
			return nil, err
		}
		element, err := s.coerceArg(right[0], op.Args[1])
		if err != nil {
			return nil, err
		}
		return s.quantify(node.Operator, all, left[0], arrayOfRows(projectOne(rows.node, element)))
	}
	// No array holds rows or arrays, so the subquery yields each comparison's result.
	return reuse(left, func(left []plan.Expr) (plan.Expr, error) {
		test, err := s.compare(node.Operator, left, right)
		if err != nil {
			return nil, err
		}
		tests := projectOne(rows.node, test)
		if node.Kind == ast.ScalarSubquery {
			return &plan.Subquery{Kind: plan.SubqueryScalar, Plan: tests, T: types.Bool}, nil
		}
		return s.quantify("=", all, boolConst(true), arrayOfRows(tests))
	})
}

func projectOne(input plan.Node, value plan.Expr) plan.Node {
	return project(input, []field{{name: "value", value: value}})
}
