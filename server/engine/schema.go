package engine

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// schema is a catalog with its materialized views planned. It is immutable,
// so whatever was compiled for one stays valid while that pointer is current.
type schema struct {
	catalog *catalog.Catalog
	encoded []byte
	plans   map[catalog.ID]*plan.View
	graph   maintain.Graph
	specs   map[catalog.ID]*storage.Spec
	// limitsLateness says that some stream has a max_lateness.
	limitsLateness bool
}

func (s *schema) Encoded() []byte { return s.encoded }

func (s *schema) Timeline(id storage.TimelineID) *storage.Spec { return s.specs[catalog.ID(id)] }

func (s *schema) planOf(id catalog.ID) *plan.View { return s.plans[id] }

func schemaOf(snapshot *storage.Snapshot) *schema { return snapshot.Schema.(*schema) }

func newSchema(c *catalog.Catalog, plans map[catalog.ID]*plan.View) (s *schema, err error) {
	s = &schema{catalog: c, plans: map[catalog.ID]*plan.View{}, specs: map[catalog.ID]*storage.Spec{}}
	s.graph.Floors = map[catalog.ID]int64{}
	for _, relation := range c.Relations() {
		if view := plans[relation.ID]; view != nil {
			s.plans[relation.ID], err = view, s.addView(relation, view)
		} else if relation.Timeline != 0 {
			s.limitsLateness = s.limitsLateness || relation.Options.MaxLateness != nil
			s.addTimeline(relation, relation.Timeline, plan.StreamLineage(relation.ID)).Fillers, err = fillersOf(relation)
		}
		if err != nil {
			return nil, err
		}
	}
	s.encoded, err = c.Encode()
	return s, err
}

func (s *schema) addTimeline(owner *catalog.Relation, id catalog.ID, lineage plan.Lineage) *storage.Spec {
	if s.specs[id] == nil {
		s.specs[id] = &storage.Spec{ID: storage.TimelineID(id), Owner: fmt.Sprintf("%s %q", owner.Kind, owner.Name)}
		if floor := lineage.History(s.catalog).Floor; floor != math.MinInt64 {
			s.specs[id].Floor, s.specs[id].DropsOld, s.graph.Floors[id] = floor, true, floor
		}
	}
	return s.specs[id]
}

func (s *schema) addView(relation *catalog.Relation, view *plan.View) (err error) {
	if view.Timeline == 0 {
		return nil
	}
	s.graph.Add(maintain.View{Name: relation.Name, View: view})
	for _, stage := range view.Stages {
		if s.addTimeline(relation, stage.Timeline, stage.Lineage); stage.Join != nil {
			s.addTimeline(relation, plan.RewritesOf(stage.Timeline), plan.Lineage{})
		}
	}
	if a := view.Aggregation; a != nil {
		spec := s.specs[view.Timeline]
		if spec.TileSets, err = timeline.AppendTileSets(spec.TileSets, a); a.Carry != nil {
			s.addTimeline(relation, a.Carry.Timeline, plan.Lineage{})
		}
	}
	return err
}

// with returns the schema with relations added, or put in place of those with the same IDs.
func (s *schema) with(relations ...*catalog.Relation) (*schema, error) {
	c := s.catalog
	for _, relation := range relations {
		c = c.With(relation)
	}
	return newSchema(c, s.plans)
}

// withView is with, where one of the relations is a new materialized view.
func (s *schema) withView(id catalog.ID, view *plan.View, relations ...*catalog.Relation) (*schema, error) {
	planned := *s
	planned.plans = maps.Clone(s.plans)
	planned.plans[id] = view
	return planned.with(relations...)
}

func (s *schema) without(id catalog.ID) (*schema, error) {
	return newSchema(s.catalog.Without(id), s.plans)
}

// loadSchema plans each stored view again from its text.
func loadSchema(encoded []byte) (storage.Schema, error) {
	c, err := catalog.Decode(encoded, system.Relations()...)
	if err != nil {
		return nil, err
	}
	loaded := &schema{plans: map[catalog.ID]*plan.View{}}
	for _, relation := range c.Relations() {
		if relation.Kind == catalog.MaterializedView {
			if loaded.plans[relation.ID], err = replan(c, loaded.planOf, relation); err != nil {
				return nil, fmt.Errorf("plan materialized view %q: %w", relation.Name, err)
			}
		}
	}
	return newSchema(c, loaded.plans)
}

var errOtherTimelines = errors.New("its plan has other timelines")

func replan(c *catalog.Catalog, views planner.Views, stored *catalog.Relation) (*plan.View, error) {
	query, err := planner.ParseView(stored)
	if err != nil {
		return nil, err
	}
	unnamed := append(slices.Clone(stored.Timelines), 0)
	relation, view, err := planner.LowerView(planningContext(c.ForView(stored), time.UTC), views, query, func(string) (id catalog.ID) {
		id, unnamed = unnamed[0], unnamed[min(1, len(unnamed)-1):]
		return id
	})
	if err == nil && (!slices.Equal(relation.Timelines, stored.Timelines) || relation.Timeline != stored.Timeline) {
		err = fmt.Errorf("%w: it needs %v, and the store has %v", errOtherTimelines, relation.Timelines, stored.Timelines)
	}
	return view, err
}

func planningContext(c *catalog.Catalog, zone *time.Location) *planner.Context {
	return &planner.Context{Catalog: c, Zone: zone, Evaluate: func(e plan.Expr) (*types.Vector, error) {
		return eval.Fold(e, zone)
	}}
}
