package planner

import (
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

var frameUnits = [...]struct {
	unit plan.FrameUnit
	name string
}{
	ast.FrameRange:  {plan.FrameRange, "RANGE"},
	ast.FrameRows:   {plan.FrameRows, "ROWS"},
	ast.FrameGroups: {plan.FrameGroups, "GROUPS"},
}

// bindWindow returns a node with the window's partition and order, and fills in its frame.
func (s *scope) bindWindow(node *ast.Window, frame *plan.Frame) (*plan.Analytic, error) {
	// A named window is bound again for each call, as a view is for each read.
	s.depth++
	defer func() { s.depth-- }()

	window := &plan.Analytic{}
	for _, key := range node.PartitionBy {
		e, err := s.bindSettled(key)
		if err != nil {
			return nil, err
		}
		if err := checkGroupable(e.Type(), startOf(key)); err != nil {
			return nil, err
		}
		window.Partition = append(window.Partition, e)
	}
	var err error
	if window.OrderBy, err = s.bindSortKeys(node.OrderBy); err != nil {
		return nil, err
	}
	if node.Frame == nil {
		*frame = plan.Frame{Start: plan.FrameBound{Unbounded: true}}
		return window, nil
	}
	if node.Frame.Unit == ast.FrameGroups && len(window.OrderBy) == 0 {
		return nil, errorAt(node, types.WindowingError, "GROUPS mode requires an ORDER BY clause")
	}
	s, frame.Unit = s.in(frameClause), frameUnits[node.Frame.Unit].unit
	if frame.Start, err = s.bindFrameBound(node, node.Frame.Start, window.OrderBy); err != nil {
		return nil, err
	}
	frame.End, err = s.bindFrameBound(node, node.Frame.End, window.OrderBy)
	return window, err
}

func (s *scope) bindFrameBound(window *ast.Window, node ast.FrameBound, order []plan.SortKey) (plan.FrameBound, error) {
	bound := plan.FrameBound{Unbounded: node.Unbounded, Following: node.Following}
	if node.Offset == nil {
		return bound, nil
	}
	var err error
	unit := frameUnits[window.Frame.Unit]
	switch {
	case unit.unit != plan.FrameRange:
		bound.Offset, err = s.bindAs(unit.name, node.Offset, types.Int8)
	case len(order) != 1:
		err = errorAt(window, types.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	default:
		err = located(s.bindRangeBound(&bound, node.Offset, &order[0]), startOf(node.Offset))
	}
	if err == nil && s.dependsOnRow(bound.Offset) {
		err = errorAt(startOf(node.Offset), types.InvalidColumnReference, "argument of %s must not contain variables", unit.name)
	}
	return bound, err
}

// rangeTypes gives, for the type of a sort key, the type in which it is moved and that of the distance.
// Narrow keys are widened, so that a frame may reach past the end of their range.
var rangeTypes = map[types.Type]struct{ key, offset types.Type }{
	types.Int2: {types.Int8, types.Int8}, types.Int4: {types.Int8, types.Int8}, types.Int8: {types.Int8, types.Int8},
	types.Float4: {types.Float8, types.Float8}, types.Float8: {types.Float8, types.Float8},
	types.Numeric: {types.Numeric, types.Numeric},
	types.Date:    {types.Timestamp, types.IntervalType}, types.Timestamp: {types.Timestamp, types.IntervalType},
	types.TimestampTZ: {types.TimestampTZ, types.IntervalType}, types.IntervalType: {types.IntervalType, types.IntervalType},
}

func (s *scope) bindRangeBound(bound *plan.FrameBound, node ast.Expr, key *plan.SortKey) error {
	offset, err := s.bindExpr(node)
	if err != nil {
		return err
	}
	keyType := key.Expr.Type().Base()
	wanted, ok := rangeTypes[keyType]
	switch {
	case !ok:
		return types.Errorf(types.FeatureNotSupported, "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s", keyType)
	case !canCoerce(offset.Type(), wanted.offset, fn.Implicit):
		return types.Errorf(types.FeatureNotSupported,
			"RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s and offset type %s", keyType, offset.Type().Base()).
			WithHint("Cast the offset value to an appropriate type.")
	case plan.IsVolatile(key.Expr) || plan.IsVolatile(offset):
		return types.Unsupported("a volatile function in a RANGE frame")
	}
	if key.Expr, err = s.coerceArg(key.Expr, wanted.key); err != nil {
		return err
	}
	if bound.Offset, err = s.coerceArg(offset, wanted.offset); err != nil {
		return err
	}
	symbol := "-"
	if bound.Following != key.Descending {
		symbol = "+"
	}
	bound.Edge, err = s.callOperator(symbol, key.Expr, bound.Offset)
	return err
}
