package planner

import (
	"fmt"
	"math"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// eventColumns are the hidden columns of rows that have an event time.
type eventColumns struct{ time, arrival *plan.Column }

func lastTwoAsEvents(n plan.Node) *eventColumns {
	columns := n.Output()
	return &eventColumns{time: columns[len(columns)-2], arrival: columns[len(columns)-1]}
}

func (e eventColumns) fields() []field {
	return []field{{name: e.time.Name, value: e.time}, {name: e.arrival.Name, value: e.arrival}}
}

// eventsFor returns the event columns of the level's FROM clause, for a construct that needs them.
func (l *level) eventsFor(construct string) (eventColumns, *types.Error) {
	switch len(l.events) {
	case 0:
		return eventColumns{}, types.Errorf(types.WrongObjectType, "%s needs an event time, and the rows of this FROM clause have none", construct)
	case 1:
		return l.events[0], nil
	}
	return eventColumns{}, types.Errorf(types.AmbiguousColumn, "%s needs one event time, and this FROM clause has %d", construct, len(l.events))
}

// bindOverLast returns the condition that a row is inside a rolling window.
func (s *scope) bindOverLast(length ast.Expr) (plan.Expr, error) {
	micros, err := s.bindLength("a rolling window", length)
	if err != nil {
		return nil, err
	}
	events, missing := s.level.eventsFor("OVER LAST")
	if missing != nil {
		return nil, missing.WithHint("Read one stream, or name the time: FILTER (WHERE ts > now() - interval '7 days').")
	}
	now, err := s.now()
	if err != nil {
		return nil, err
	}
	floor, err := s.callFunction("window_floor", now, intConst(types.Int8, micros))
	if err != nil {
		return nil, err
	}
	after, err := s.callOperator(">", events.time, floor)
	if err != nil {
		return nil, err
	}
	// A stream read live also shows events from the future, and a fixed-window view its open windows.
	until, err := s.callOperator("<=", events.time, now)
	return &plan.Logic{Args: []plan.Expr{after, until}}, err
}

// bindLength returns the microseconds in the length of a window, where a day has 24 hours.
func (s *scope) bindLength(what string, node ast.Expr) (int64, error) {
	e, err := s.in(lengthClause).bindAs(what, node, types.IntervalType)
	if err != nil {
		return 0, err
	}
	at := startOf(node)
	constant, ok := Fold(s.ctx, e).(*plan.Const)
	if !ok || isNullConst(constant) {
		return 0, errorAt(at, types.InvalidParameterValue, "%s needs a constant length", what).WithHint("Write an interval, such as '1h'.")
	}
	text := string(types.TextFormatter(types.IntervalType)(nil, constant.Value, 0, nil))
	if cast, ok := node.(*ast.Cast); ok && len(cast.Type.Mods) == 0 {
		node = cast.Expr
	}
	if written, ok := node.(*ast.Literal); ok {
		text = written.Text
	}
	length := types.DecodeInterval(constant.Value.Bytes(0))
	micros, fixed := length.FixedMicros()
	switch {
	case length.Sign() <= 0:
		return 0, errorAt(at, types.InvalidParameterValue, "%s needs a positive length, and '%s' is not", what, text)
	case length.Months != 0 && !length.IsInf():
		return 0, errorAt(at, types.InvalidParameterValue, "%s needs a fixed length, and '%s' has none", what, text).
			WithHint("Use '%s'.", inDays(length))
	case !fixed || micros > math.MaxInt64/2:
		return 0, errorAt(at, types.InvalidParameterValue, "'%s' is too long for %s", text, what)
	}
	return micros, nil
}

func inDays(length types.Interval) string {
	const monthsPerYear, daysPerYear = 12, 365
	months := int64(length.Months)
	return fmt.Sprintf("%dd", months/monthsPerYear*daysPerYear+months%monthsPerYear*types.DaysPerMonth+int64(length.Days))
}
