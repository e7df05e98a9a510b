package engine

import (
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/types"
)

func errWouldBreak(change string, view *catalog.Relation) *types.Error {
	return blockedBy(view, types.Errorf(types.DependentObjectsStillExist, "%s would break %s %q", change, view.Kind, view.Name).
		WithHint("Replace or drop that view first, in the same transaction if it must not be missed."))
}

func blockedBy(view *catalog.Relation, failure *types.Error) *types.Error {
	failure.Blocker = uint64(view.ID)
	return failure
}

// storedFrom returns a materialized view whose rows were worked out through a relation, or nil.
func storedFrom(c *catalog.Catalog, id catalog.ID) *catalog.Relation {
	for _, view := range c.Downstream(id) {
		if view.Kind == catalog.MaterializedView {
			return view
		}
	}
	return nil
}

// followName points the plain views that read one version of a materialized view by name at
// another. Materialized views stay with the version that their rows came from, and so do the plain views beneath them.
func followName(s *schema, from, to catalog.ID) (*schema, error) {
	var moved []*catalog.Relation
	for _, view := range s.catalog.Dependents(from) {
		if storedFrom(s.catalog, view.ID) != nil || view.Kind != catalog.View {
			continue
		}
		view = view.Clone()
		for i, input := range view.Inputs {
			if input.ID == from && !input.Pinned {
				view.Inputs[i].ID = to
			}
		}
		moved = append(moved, view)
	}
	s, err := s.with(moved...)
	if err != nil {
		return nil, err
	}
	return rebindDownstream(s, to)
}

func replacePlainView(s *schema, old, view *catalog.Relation) (*schema, error) {
	circular := func(r *catalog.Relation) bool { return view.Reads(r.ID) }
	switch stored := storedFrom(s.catalog, old.ID); {
	case stored != nil:
		return nil, errWouldBreak("replacing view "+old.Name, stored)
	case circular(old) || slices.ContainsFunc(s.catalog.Downstream(old.ID), circular):
		return nil, types.Errorf(types.InvalidObjectDefinition, "view %q would read itself", view.Name)
	case len(view.Columns) < len(old.Columns) || !slices.EqualFunc(old.Columns, view.Columns[:len(old.Columns)], sameColumn):
		return nil, blockedBy(old, types.Errorf(types.InvalidTableDefinition, "cannot drop, rename or retype columns of view %q", view.Name).
			WithHint("Add new columns at the end, or drop the view first."))
	}
	s, err := s.with(view)
	if err != nil {
		return nil, err
	}
	return rebindDownstream(s, view.ID)
}

// rebindDownstream makes sure that the plain views over a changed relation
// still have their columns. One that selects * may gain some at the end.
func rebindDownstream(s *schema, id catalog.ID) (*schema, error) {
	for _, view := range s.catalog.Downstream(id) {
		if view.Kind != catalog.View {
			continue
		}
		query, err := planner.ParseView(view)
		if err != nil {
			return nil, err
		}
		broken := errWouldBreak("the new definition of "+s.catalog.ByID(id).Name, view)
		rebound, err := bindPlainView(planningContext(s.catalog.ForView(view), time.UTC), query)
		if err != nil {
			return nil, broken.WithDetail("It would fail with: %v.", err)
		}
		for i, column := range view.Columns {
			if i >= len(rebound.Columns) || rebound.Columns[i].Type != column.Type || rebound.Columns[i].Name != column.SelectedAs() {
				return nil, broken.WithDetail("Its column %q would go, move or change its type.", column.Name)
			}
		}
		view = view.Clone()
		if view.Columns = append(view.Columns, rebound.Columns[len(view.Columns):]...); checkColumns(view) != nil {
			return nil, broken.WithDetail("It would have two columns of one name.")
		}
		if s, err = s.with(view); err != nil {
			return nil, err
		}
	}
	return s, nil
}
