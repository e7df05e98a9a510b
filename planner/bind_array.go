package planner

import (
	"math"
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// bindArray binds ARRAY[...]. The type of its elements is Unknown unless a cast around it gives one.
func (s *scope) bindArray(node *ast.Array, element types.Type) (plan.Expr, error) {
	elements, err := s.bindExprs(node.Elements)
	if err != nil {
		return nil, err
	}
	switch {
	case slices.ContainsFunc(elements, func(e plan.Expr) bool { return e.Type().Array }):
		return nil, unsupportedAt(node, "a multidimensional array")
	case element != types.Unknown:
		return s.constructArray(elements, element, fn.Explicit)
	case len(elements) == 0:
		return nil, types.Errorf(types.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
	}
	if element, err = commonType("ARRAY", elements, func(i int) ast.Node { return startOf(node.Elements[i]) }); err != nil {
		return nil, err
	}
	return s.constructArray(elements, element, fn.Implicit)
}

func (s *scope) constructArray(elements []plan.Expr, element types.Type, how fn.Coercion) (plan.Expr, error) {
	if len(elements) == 0 {
		empty := types.NewVector(types.ArrayOf(element))
		empty.AppendData(types.AppendArray(nil, types.NewVector(element), 0, 0))
		return &plan.Const{Value: empty}, nil
	}
	coerced := make([]plan.Expr, len(elements))
	for i, e := range elements {
		var err error
		if coerced[i], err = s.coerce(e, element, how); err != nil {
			return nil, err
		}
	}
	return s.callFunction("array_construct", coerced...)
}

func (s *scope) bindSubscript(node *ast.Subscript) (plan.Expr, error) {
	container, err := s.bindSettled(node.Expr)
	if err != nil {
		return nil, err
	}
	inner, nested := node.Expr.(*ast.Subscript)
	switch t := container.Type(); {
	case t == types.JSONB && node.Slice:
		return nil, types.Errorf(types.DatatypeMismatch, "jsonb subscript does not support slices")
	case t == types.JSONB:
		key, err := s.bindSettled(node.Index)
		if err != nil {
			return nil, err
		}
		return s.callFunction("jsonb_subscript", container, key)
	case nested:
		return nil, unsupportedAt(inner, "a multidimensional array")
	case !t.Array:
		return nil, errorAt(startOf(node), types.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", t.Base())
	}
	lower, err := s.bindIndex(node.Index, 1)
	if err != nil {
		return nil, err
	}
	if !node.Slice {
		return s.callFunction("array_subscript", container, lower)
	}
	upper, err := s.bindIndex(node.Upper, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	return s.callFunction("array_slice", container, lower, upper)
}

func (s *scope) bindIndex(node ast.Expr, omitted int64) (plan.Expr, error) {
	if node == nil {
		return intConst(types.Int4, omitted), nil
	}
	index, err := s.bindExpr(node)
	if err != nil {
		return nil, err
	}
	if !canCoerce(index.Type(), types.Int4, fn.Assignment) {
		return nil, errorAt(startOf(node), types.DatatypeMismatch, "array subscript must have type integer")
	}
	return s.coerce(index, types.Int4, fn.Assignment)
}
