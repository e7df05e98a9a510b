package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// maxRepeatedSize is the largest operand that is written out again at each use. Without
// a bound, BETWEEN inside BETWEEN would double the expression at each level.
const maxRepeatedSize = 32

// reuse builds an expression that may use each operand many times, though none is evaluated twice to any effect.
func reuse(operands []plan.Expr, build func(operands []plan.Expr) (plan.Expr, error)) (plan.Expr, error) {
	var lets []*plan.Let
	operands = slices.Clone(operands)
	for i, operand := range operands {
		if !isRepeatable(operand) || exprSize(operand) > maxRepeatedSize {
			let := &plan.Let{Column: &plan.Column{Name: "operand", T: operand.Type()}, Value: operand}
			lets, operands[i] = append(lets, let), let.Column
		}
	}
	body, err := build(operands)
	if err != nil {
		return nil, err
	}
	for _, let := range slices.Backward(lets) {
		let.Body, body = body, let
	}
	return body, nil
}

// bindRow binds one side of a comparison: the fields of a row, or one value.
func (s *scope) bindRow(node ast.Expr) ([]plan.Expr, error) {
	row, ok := node.(*ast.Row)
	switch {
	case !ok:
		return s.bindExprs([]ast.Expr{node})
	case len(row.Fields) == 0:
		return nil, errorAt(row, types.FeatureNotSupported, "cannot compare rows of zero length")
	case len(row.Fields) > types.MaxColumns:
		return nil, errorAt(row, types.TooManyColumns, "ROW expressions can have at most %d entries", types.MaxColumns)
	}
	return s.bindExprs(row.Fields)
}

// bindRows binds values or rows that are compared with one another, and returns their fields end to end.
func (s *scope) bindRows(nodes ...ast.Expr) (fields []plan.Expr, width int, err error) {
	for i, node := range nodes {
		row, err := s.bindRow(node)
		if err != nil {
			return nil, 0, err
		}
		if i > 0 && len(row) != width {
			return nil, 0, types.Errorf(types.SyntaxError, "unequal number of entries in row expressions")
		}
		fields, width = append(fields, row...), len(row)
	}
	return fields, width, nil
}

func (s *scope) bindOperator(node *ast.Operator) (plan.Expr, error) {
	_, isRow := node.Args[0].(*ast.Row)
	switch node.Name {
	case "NOT", "IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NOT FALSE":
		arg, err := s.bindAs(node.Name, node.Args[0], types.Bool)
		if err != nil {
			return nil, err
		}
		return s.callOperator(node.Name, arg)
	case "IS NULL", "IS NOT NULL":
		return s.bindNullTest(node)
	}
	if !isRow || len(node.Args) != 2 {
		args, err := s.bindExprs(node.Args)
		if err != nil {
			return nil, err
		}
		return s.callOperator(node.Name, args...)
	}
	if subquery, ok := node.Args[1].(*ast.Subquery); ok && subquery.Kind == ast.ScalarSubquery {
		return s.bindSubquery(&ast.Subquery{At: node.At, Left: node.Args[0], Operator: node.Name, Query: subquery.Query})
	}
	fields, width, err := s.bindRows(node.Args...)
	if err != nil {
		return nil, err
	}
	return s.compare(node.Name, fields[:width], fields[width:])
}

func (s *scope) bindNullTest(node *ast.Operator) (plan.Expr, error) {
	tests, err := s.bindRow(node.Args[0])
	if err != nil {
		return nil, err
	}
	for i, value := range tests {
		if param, ok := value.(*parameter); ok && param.Type() == types.Unknown {
			return nil, errIndeterminateParam(param.Number - 1).At(param.Pos())
		}
		if tests[i], err = s.callOperator(node.Name, value); err != nil {
			return nil, err
		}
	}
	return logic(false, tests), nil
}

// compare applies a comparison to two values, or to two rows of one width.
func (s *scope) compare(symbol string, left, right []plan.Expr) (plan.Expr, error) {
	if len(left) == 1 {
		test, err := s.callOperator(symbol, left[0], right[0])
		if err == nil && test.Type() != types.Bool {
			return nil, types.Errorf(types.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", test.Type())
		}
		return test, err
	}
	switch symbol {
	case "<", "<=", ">", ">=":
		return s.compareInOrder(symbol, left, right)
	case "=", "<>", "IS DISTINCT FROM", "IS NOT DISTINCT FROM":
		tests := make([]plan.Expr, len(left))
		for i := range left {
			var err error
			if tests[i], err = s.callOperator(symbol, left[i], right[i]); err != nil {
				return nil, err
			}
		}
		return logic(symbol == "<>" || symbol == "IS DISTINCT FROM", tests), nil
	}
	return nil, types.Errorf(types.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", symbol)
}

// compareInOrder lets the first pair of fields that is unequal, or has a NULL, decide.
func (s *scope) compareInOrder(symbol string, left, right []plan.Expr) (plan.Expr, error) {
	return reuse([]plan.Expr{left[0], right[0]}, func(pair []plan.Expr) (plan.Expr, error) {
		equal, err := s.callOperator("=", pair...)
		if err != nil {
			return nil, err
		}
		decided, err := s.callOperator(symbol, pair...)
		if err != nil {
			return nil, err
		}
		rest, err := s.compare(symbol, left[1:], right[1:])
		return &plan.Case{Whens: []plan.When{{Condition: equal, Result: rest}}, Else: decided}, err
	})
}

func (s *scope) bindBetween(node *ast.Between) (plan.Expr, error) {
	fields, width, err := s.bindRows(node.Expr, node.Low, node.High)
	if err != nil {
		return nil, err
	}
	symbols := [2]string{">=", "<="}
	if node.Not {
		symbols = [2]string{"<", ">"}
	}
	within := func(value, low, high []plan.Expr) (plan.Expr, error) {
		above, err := s.compare(symbols[0], value, low)
		if err != nil {
			return nil, err
		}
		below, err := s.compare(symbols[1], value, high)
		return logic(node.Not, []plan.Expr{above, below}), err
	}
	if !node.Symmetric {
		return reuse(fields[:width], func(value []plan.Expr) (plan.Expr, error) {
			return within(value, fields[width:2*width], fields[2*width:])
		})
	}
	return reuse(fields, func(fields []plan.Expr) (plan.Expr, error) {
		value, low, high := fields[:width], fields[width:2*width], fields[2*width:]
		forward, err := within(value, low, high)
		if err != nil {
			return nil, err
		}
		backward, err := within(value, high, low)
		return logic(!node.Not, []plan.Expr{forward, backward}), err
	})
}

func (s *scope) bindIn(node *ast.In) (plan.Expr, error) {
	fields, width, err := s.bindRows(append([]ast.Expr{node.Expr}, node.List...)...)
	if err != nil {
		return nil, err
	}
	symbol, list := "=", fields[width:]
	if node.Not {
		symbol = "<>"
	}
	if len(node.List) == 1 {
		return s.compare(symbol, fields[:width], list)
	}
	if width == 1 && !slices.ContainsFunc(list, func(e plan.Expr) bool { return len(plan.ColumnsOf(e)) > 0 }) {
		if common, err := fn.CommonType("IN", plan.Types(fields)); err == nil && !common.Array {
			if common.Kind == types.KindVarchar {
				common = types.Text // which is what it is compared as
			}
			array, err := s.constructArray(list, common.Base(), fn.Implicit)
			if err != nil {
				return nil, err
			}
			return s.quantify(symbol, node.Not, fields[0], array)
		}
	}
	return reuse(fields[:width], func(value []plan.Expr) (plan.Expr, error) {
		var tests []plan.Expr
		for candidate := range slices.Chunk(list, width) {
			test, err := s.compare(symbol, value, candidate)
			if err != nil {
				return nil, err
			}
			tests = append(tests, test)
		}
		return logic(!node.Not, tests), nil
	})
}

func (s *scope) bindQuantified(node *ast.Quantified) (plan.Expr, error) {
	args, err := s.bindExprs([]ast.Expr{node.Left, node.Array})
	if err != nil {
		return nil, err
	}
	return s.quantify(node.Operator, node.All, args[0], args[1])
}

// quantify compares a value with any, or all, of an array's elements.
func (s *scope) quantify(symbol string, all bool, left, array plan.Expr) (plan.Expr, error) {
	if t := array.Type(); !t.Array && t != types.Unknown {
		return nil, types.Errorf(types.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	op, err := fn.ResolveOperator(symbol, []types.Type{left.Type(), array.Type().Elem()})
	switch {
	case err != nil:
		return nil, err
	case op.Result != types.Bool:
		return nil, types.Errorf(types.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
	case op.Args[1].Array:
		return nil, types.Errorf(types.UndefinedObject, "could not find array type for data type %s", op.Args[1])
	}
	args, err := s.coerceArgs([]plan.Expr{left, array}, []types.Type{op.Args[0], types.ArrayOf(op.Args[1])})
	if err != nil {
		return nil, err
	}
	return &plan.Quantified{Op: op, All: all, Left: args[0], Array: args[1]}, nil
}
