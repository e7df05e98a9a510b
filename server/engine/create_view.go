package engine

import (
	"context"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// newView is a view on its way into a schema.
type newView struct {
	*catalog.Relation
	// plan is nil for a plain view, and replaces is nil unless another has the name.
	plan     *plan.View
	replaces *catalog.Relation
	// read is the schema in which it was defined.
	read *schema
}

func (s *session) createView(ctx context.Context, node *ast.CreateView, at moment) (err error) {
	if node.Materialized {
		if at, err = s.holdFloors(ctx); err != nil {
			return err
		}
	}
	replacing := node.OrReplace && nameTaken(s.catalog(), node.Name.Name, 0)
	if !replacing {
		if create, err := s.claimName(node.Name, 0, node.IfNotExists); !create {
			return err
		}
	}
	view, err := s.defineView(node)
	if err != nil {
		return err
	}
	if replacing {
		old := s.schema().catalog.Named(view.Name)
		if changed, err := view.succeed(old, node, old.Kind == view.Kind && s.isSameView(old, view.Relation, node.Query)); !changed {
			if err == nil {
				s.notice(types.SuccessfulCompletion, "%s %q is unchanged, skipping", view.Kind, view.Name)
			}
			return err
		}
	}
	if view.plan == nil {
		return s.change(ctx, view.add, at)
	}
	return s.buildView(ctx, view, at)
}

func (s *session) defineView(node *ast.CreateView) (view *newView, err error) {
	view = &newView{read: s.schema()}
	var options []string
	if node.Materialized {
		options = []string{"version"}
		view.Relation, view.plan, err = planner.LowerView(planningContext(s.catalog(), time.UTC), s.schema().planOf, node.Query, s.nameTimeline)
	} else {
		view.Relation, err = bindPlainView(s.planningContext(nil, false), node.Query)
	}
	if err != nil {
		return nil, err
	}
	if view.ID, view.Name, view.Query = s.newID(), node.Name.Name, node.Text; !node.Materialized {
		view.Zone = s.Zone().String()
	}
	if slices.ContainsFunc(view.Inputs, func(input catalog.Input) bool { return s.catalog().ByID(input.ID).Owner != 0 }) {
		return nil, types.Unsupported("a view on a temporary table")
	}
	if err := readOptions(view.Relation, node.Options, options...); err != nil {
		return nil, err
	}
	if err := renameColumns(view.Relation, node.Columns); err != nil {
		return nil, err
	}
	return view, checkColumns(view.Relation)
}

// nameTimeline shares a timeline that is derived in the same way, if there is one.
func (s *session) nameTimeline(signature string) catalog.ID {
	for _, stage := range s.schema().graph.Stages {
		if stage.Signature == signature {
			return stage.Timeline
		}
	}
	return s.newID()
}

func bindPlainView(ctx *planner.Context, query *ast.Query) (*catalog.Relation, error) {
	bound, err := planner.Bind(ctx, query)
	if err != nil {
		return nil, err
	}
	return planner.RelationOf(bound, catalog.View), checkParamCount(bound.Params, 0)
}

// succeed makes the view the next version of another, and reports whether it differs from that.
func (v *newView) succeed(old *catalog.Relation, node *ast.CreateView, same bool) (bool, error) {
	if old.Kind != v.Kind {
		return false, errWrongKind(old, v.Kind)
	}
	switch explicit := len(node.Options) > 0; {
	case same && (!explicit || v.Version == old.Version):
		return false, nil
	case !explicit:
		v.Version = old.Version + 1
	case v.Version <= old.Version:
		return false, types.Errorf(types.InvalidObjectDefinition, "materialized view %q is at version %d, and a changed definition needs a higher one", old.Name, old.Version).
			WithHint("Write WITH (version = %d), or leave the version out.", old.Version+1)
	}
	if v.replaces, v.Comment = old, old.Comment; v.plan == nil {
		v.ID = old.ID
	}
	return true, nil
}

// isSameView compares by meaning.
func (s *session) isSameView(old, view *catalog.Relation, query *ast.Query) bool {
	if !slices.EqualFunc(old.Inputs, view.Inputs, func(a, b catalog.Input) bool { return a.ID == b.ID && a.Pinned == b.Pinned }) ||
		!slices.EqualFunc(old.Columns, view.Columns, sameColumn) {
		return false
	}
	then, now := time.UTC, time.UTC
	if old.Kind == catalog.View {
		var err error
		if then, err = types.LoadZone(old.Zone); err != nil {
			return false
		}
		now = s.Zone()
	}
	return planner.MeansTheSame(old, *planningContext(s.catalog(), then), query, *planningContext(s.catalog(), now))
}

// add is the view's schemaChange.
func (v *newView) add(current *schema) (*schema, error) {
	if err := checkSameInputs(v.read, current, v.Relation, map[catalog.ID]bool{}); err != nil {
		return nil, err
	}
	switch old := current.catalog.Named(v.Name); {
	case v.replaces == nil && old != nil:
		return nil, errExists(v.Name)
	case v.replaces == nil:
		return current.withView(v.ID, v.plan, v.Relation)
	case old == nil || old.ID != v.replaces.ID || old.Version != v.replaces.Version:
		return nil, errConcurrent("dropped or replaced view %q", v.Name)
	case v.plan == nil:
		return replacePlainView(current, old, v.Relation)
	default:
		superseded := old.Clone()
		superseded.Superseded = true
		next, err := current.withView(v.ID, v.plan, superseded, v.Relation)
		if err != nil {
			return nil, err
		}
		return followName(next, old.ID, v.ID)
	}
}

// buildView adds a materialized view and fills it, showing the progress to other sessions.
func (s *session) buildView(ctx context.Context, view *newView, at moment) error {
	progress := &system.Backfill{View: view.Relation, ProcessID: s.ProcessID(), StartedAt: at.now}
	// A timeline that is yet to be filled is taken to get a row for each that it reads.
	expected := map[catalog.ID]int64{}
	for _, stage := range view.plan.Stages {
		if s.schema().specs[stage.Timeline] != nil {
			continue
		}
		for _, input := range stage.Drivers() {
			expected[stage.Timeline] += expected[input] + at.committed.Rows(storage.TimelineID(input))
		}
		progress.Total += expected[stage.Timeline]
	}
	if err := s.checkNothingDropped(view, at.now); err != nil {
		return err
	}
	timeline := storage.TimelineID(view.Timeline)
	progress.Total += at.committed.Rows(timeline)
	defer s.engine.showBackfill(progress)()
	err := s.transaction.change(ctx, view.add, maintain.Backfill{Committed: at.committed, Done: &progress.Done})
	if err != nil || view.Timeline == 0 || s.transaction.rehearsing {
		return err
	}
	return s.transaction.writes.BuildTiles(ctx, timeline, s.schema().Timeline(timeline), &progress.Done)
}
