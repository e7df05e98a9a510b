package planner

import (
	"fmt"
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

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
		if key := slices.IndexFunc(input.fields, func(f field) bool { return f.mark == keyMark }); key >= 0 {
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
	if hasEvents && markOf(inner.items, value) != timeMark {
		err := errorAt(ref, types.InvalidColumnReference, "%s needs the event time of %q, and %q is not that", function, input.name, ref.Name)
		if i := slices.IndexFunc(input.fields, func(f field) bool { return f.mark == timeMark }); i >= 0 {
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
