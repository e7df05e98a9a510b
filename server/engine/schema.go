package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// schema is a catalog with its materialized views planned. It is immutable,
// so whatever was compiled for one stays valid while that pointer is current.
type schema struct {
	catalog *catalog.Catalog
	encoded []byte
	plans   map[catalog.ID]*plan.View
	// views lists those that have a timeline, each after its inputs.
	views []maintain.View
	specs map[catalog.ID]*storage.Spec
}

func (s *schema) Encoded() []byte { return s.encoded }

func (s *schema) Timeline(id storage.TimelineID) *storage.Spec { return s.specs[catalog.ID(id)] }

func (s *schema) hasTimeline(id catalog.ID) bool { return s.specs[id] != nil }

func (s *schema) planOf(id catalog.ID) *plan.View { return s.plans[id] }

func schemaOf(snapshot *storage.Snapshot) *schema { return snapshot.Schema.(*schema) }

func newSchema(c *catalog.Catalog, plans map[catalog.ID]*plan.View) (*schema, error) {
	s := &schema{catalog: c, plans: map[catalog.ID]*plan.View{}, specs: map[catalog.ID]*storage.Spec{}}
	var err error
	for _, relation := range c.Relations() {
		view := plans[relation.ID]
		if view != nil {
			s.plans[relation.ID] = view
		}
		if relation.Timeline == 0 {
			continue
		}
		spec := cmp.Or(s.specs[relation.Timeline], new(storage.Spec))
		if view != nil {
			s.views = append(s.views, maintain.View{Name: relation.Name, View: view})
		}
		if relation.Aggregates {
			if spec.TileSets, err = timeline.AppendTileSets(spec.TileSets, view.Aggregation); err != nil {
				return nil, err
			}
		}
		s.specs[relation.Timeline] = spec
	}
	s.encoded, err = c.Encode()
	return s, err
}

// with returns the schema with one more relation. view is nil unless that is a materialized view.
func (s *schema) with(relation *catalog.Relation, view *plan.View) (*schema, error) {
	plans := maps.Clone(s.plans)
	plans[relation.ID] = view
	return newSchema(s.catalog.With(relation), plans)
}

func (s *schema) without(id catalog.ID) (*schema, error) {
	return newSchema(s.catalog.Without(id), s.plans)
}

// timelineLike returns a timeline that is derived as a new view's would be, or 0.
func (s *schema) timelineLike(d *plan.Derivation) catalog.ID {
	i := slices.IndexFunc(s.views, func(v maintain.View) bool { return v.Derivation != nil && v.Derivation.Signature == d.Signature })
	if i < 0 {
		return 0
	}
	return s.views[i].Timeline
}

// loadSchema plans each stored view again from its text.
func loadSchema(encoded []byte) (storage.Schema, error) {
	c, err := catalog.Decode(encoded)
	if err != nil {
		return nil, err
	}
	plans := map[catalog.ID]*plan.View{}
	for _, relation := range c.Relations() {
		if relation.Kind != catalog.MaterializedView {
			continue
		}
		query, err := planner.ParseView(relation)
		if err == nil {
			_, plans[relation.ID], err = planner.LowerView(planningContext(c, time.UTC), query, relation.Timeline)
		}
		if err != nil {
			return nil, fmt.Errorf("plan materialized view %q: %w", relation.Name, err)
		}
	}
	return newSchema(c, plans)
}

func planningContext(c *catalog.Catalog, zone *time.Location) *planner.Context {
	return &planner.Context{Catalog: c, Zone: zone, Evaluate: func(e plan.Expr) (*types.Vector, error) {
		return eval.Constant(e, &eval.Env{Env: scalar.Env{Zone: zone}})
	}}
}
