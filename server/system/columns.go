package system

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/types"
)

// traced is one column of a user's relation. In lookback.origins it may stand for none.
type traced struct {
	relation *catalog.Relation
	position int
	catalog.Column
	role               planner.Role
	events, expression string
}

var (
	currentRelations = relationsWhere(func(r *catalog.Relation) bool { return !r.Superseded && r.Connector == nil })
	relationColumn   = text("relation", func(t traced) string { return t.relation.Name })
)

var tracedColumns = newTable("lookback.columns",
	func(state *State) (found []traced) {
		tracer := state.Tracer()
		for _, d := range currentRelations(state) {
			for i, role := range tracer.Trace(d.Relation).Roles {
				found = append(found, traced{relation: d.Relation, position: i + 1, Column: d.Columns[i], role: role})
			}
		}
		return found
	},
	relationColumn,
	number("position", types.Int4, func(t traced) int64 { return int64(t.position) }),
	text("name", func(t traced) string { return t.Name }),
	text("type", func(t traced) string { return t.Type.String() }),
	text("role", func(t traced) string { return string(t.role) }),
	text("comment", func(t traced) string { return t.Comment }),
)

var origins = newTable("lookback.origins",
	func(state *State) (found []traced) {
		tracer := state.Tracer()
		for _, d := range currentRelations(state) {
			if state.seesViewsUnder(d.Relation, map[catalog.ID]bool{}) {
				found = append(found, state.originsOf(d.Relation, tracer.Trace(d.Relation))...)
			}
		}
		return found
	},
	relationColumn,
	text("events", func(t traced) string { return t.events }),
	text("key", func(t traced) string { return t.Name }),
	text("expression", func(t traced) string { return t.expression }),
)

func (s *State) originsOf(view *catalog.Relation, trace *planner.Trace) (found []traced) {
	for _, events := range trace.Events {
		if !s.Sees(events) || events.Superseded {
			continue
		}
		if !slices.Contains(trace.Roles, planner.RoleKey) {
			found = append(found, traced{relation: view, events: events.Name})
		}
		for i, origins := range trace.Origins {
			for _, origin := range origins {
				if trace.Roles[i] == planner.RoleKey && origin.Events == events {
					found = append(found, traced{relation: view, Column: view.Columns[i], events: events.Name, expression: origin.SQL()})
				}
			}
		}
	}
	return found
}

// seesViewsUnder guards the definitions of the views in between, which an origin could quote.
func (s *State) seesViewsUnder(r *catalog.Relation, checked map[catalog.ID]bool) bool {
	if checked[r.ID] || r.Query == "" {
		return true
	}
	checked[r.ID] = true
	return s.Sees(r) && !slices.ContainsFunc(r.Inputs, func(input catalog.Input) bool { return !s.seesViewsUnder(s.Catalog.ByID(input.ID), checked) })
}
