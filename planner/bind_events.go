package planner

import (
	"fmt"
	"math"
	"slices"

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

var windowShapes = [...]struct {
	shape plan.WindowShape
	name  string
}{
	ast.Tumble:  {plan.Tumble, "TUMBLE"},
	ast.Hop:     {plan.Hop, "HOP"},
	ast.Session: {plan.Session, "SESSION"},
}

func (s *scope) bindFixedWindows(node *ast.FixedWindows) (*result, fromItem, error) {
	written := node.Input.AsOf
	if node.AsOf != nil {
		written = node.AsOf
	}
	input, item, err := s.bindTable(node.Input, written)
	if err != nil {
		return nil, item, err
	}
	item.fields = input.fields
	shape := windowShapes[node.Shape]
	windows := &plan.Windows{Input: input.node, FixedWindow: plan.FixedWindow{Shape: shape.shape}}
	if windows.Time, err = s.bindWindowTime(shape.name, node.Time, item, input.events != nil); err != nil {
		return nil, item, err
	}
	if windows.Size, err = s.bindLength(shape.name, node.Size); err != nil {
		return nil, item, err
	}
	if windows.Slide = windows.Size; node.Slide != nil {
		if windows.Slide, err = s.bindLength("the slide of HOP", node.Slide); err != nil {
			return nil, item, err
		}
	}
	windows.Start = &plan.Column{Name: "window_start", T: windows.Time.Type().Base()}
	windows.End = &plan.Column{Name: "window_end", T: windows.Start.T}
	if node.Shape == ast.Session {
		session := sessionWindows{At: node.At, windows: windows}
		if key := slices.IndexFunc(input.fields, func(f field) bool { return f.role == keyRole }); key >= 0 {
			session.key = []plan.Expr{input.fields[key].value}
		}
		s.level.sessions = append(s.level.sessions, session)
	}
	// Over the windows of a fixed-window view, the new bounds hide the old.
	fields := slices.DeleteFunc(slices.Clone(input.fields), func(f field) bool {
		return f.name == windows.Start.Name || f.name == windows.End.Name
	})
	fields = append(fields, field{name: windows.Start.Name, value: windows.Start}, field{name: windows.End.Name, value: windows.End})
	return &result{node: windows, fields: fields, events: input.events, time: input.time}, item, nil
}

func (s *scope) bindWindowTime(function string, ref *ast.ColumnRef, input fromItem, hasEvents bool) (plan.Expr, error) {
	inner := s.rootScope().seeing([]fromItem{input})
	inner.level.seen = inner.items
	value, err := inner.bindColumn(ref)
	if err != nil {
		return nil, err
	}
	if hasEvents && roleOf(inner.items, value) != timeRole {
		err := errorAt(ref, types.InvalidColumnReference, "%s needs the event time of %q, and %q is not that", function, input.name, ref.Name)
		if i := slices.IndexFunc(input.fields, func(f field) bool { return f.role == timeRole }); i >= 0 {
			err.Hint = fmt.Sprintf("Use %q.", input.fields[i].name)
		}
		return nil, err
	}
	if t := value.Type().Base(); t != types.Timestamp && t != types.TimestampTZ {
		return nil, errorAt(ref, types.DatatypeMismatch, "%s needs a timestamp, and %q has type %s", function, ref.Name, t)
	}
	return value, nil
}

// sessionWindows is a SESSION in FROM.
type sessionWindows struct {
	ast.At
	windows *plan.Windows
	// key keeps sessions apart in a query that does not aggregate.
	key []plan.Expr
}

// formSessions says what keeps the level's sessions apart, and puts beneath them the conditions
// that read only their input. It returns the conditions that are left for above the FROM clause.
func (l *level) formSessions(from plan.Node, where []plan.Expr, keys []field, grouped bool) ([]plan.Expr, error) {
	for _, session := range l.sessions {
		windows := session.windows
		bounds, input := newColumnSet(windows.Start, windows.End), newColumnSet(windows.Input.Output()...)
		readsOnlyInput := func(e plan.Expr) bool {
			return !slices.ContainsFunc(plan.ColumnsOf(e), func(column *plan.Column) bool {
				isSet := slices.ContainsFunc(l.sets, func(set setCall) bool { return set.result == column })
				return isSet || l.columns[column] && !input[column]
			})
		}
		before, after := partition(where, readsOnlyInput)
		if from == windows {
			where = after
		} else if slices.ContainsFunc(before, func(e plan.Expr) bool { return !isRepeatable(e) }) {
			// In a join the conditions also stay above, where they reject rows padded with NULLs.
			return nil, unsupportedAt(session, "a subquery or volatile function in the WHERE of a joined SESSION")
		}
		windows.Input = filtered(windows.Input, before)

		if !grouped {
			windows.Partition = session.key
		}
		for _, key := range keys {
			if bounds.readBy(key.value) {
				continue
			}
			if !readsOnlyInput(key.value) || !isRepeatable(key.value) {
				return nil, unsupportedAt(session, "grouping a SESSION by anything but a plain expression of its own columns")
			}
			windows.Partition = append(windows.Partition, key.value)
		}
	}
	return where, nil
}
