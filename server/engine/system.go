package engine

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// observed is what the system views show that is not stored.
type observed struct {
	mu        sync.Mutex
	counters  map[catalog.ID]system.Counters
	backfills []*system.Backfill
}

func (o *observed) countersOf(stream catalog.ID) system.Counters {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.counters[stream]
}

// count adds the rows of a transaction that has committed.
func (o *observed) count(all []written) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for i := range all {
		counters := o.counters[all[i].id]
		counters.Add(&all[i].rows)
		o.counters[all[i].id] = counters
	}
}

// forgetDropped keeps the counters from growing with every temporary table that has come and gone.
func (o *observed) forgetDropped(c *catalog.Catalog) {
	o.mu.Lock()
	defer o.mu.Unlock()
	maps.DeleteFunc(o.counters, func(id catalog.ID, _ system.Counters) bool { return c.ByID(id) == nil })
}

// showBackfill lists a backfill until the result is called.
func (o *observed) showBackfill(b *system.Backfill) (done func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.backfills = append(o.backfills, b)
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.backfills = slices.DeleteFunc(o.backfills, func(other *system.Backfill) bool { return other == b })
	}
}

// stateAt has no session, and no rights.
func (e *Engine) stateAt(snapshot *storage.Snapshot) *system.State {
	e.mu.Lock()
	defer e.mu.Unlock()
	return &system.State{
		Catalog: schemaOf(snapshot).catalog, Snapshot: snapshot, Counters: e.countersOf, Connector: e.connectors.statusOf, Backfills: slices.Clone(e.backfills),
	}
}

// SystemRows implements exec.System.
func (s *session) SystemRows(relation *catalog.Relation, snapshot *storage.Snapshot) (*types.Batch, error) {
	state := s.engine.stateAt(snapshot)
	state.Rights, state.Session, state.Connections = s.rights, s, s.client.Connections
	state.Tracer = func() *planner.Tracer { return planner.NewTracer(planningContext(state.Catalog, time.UTC)) }
	return system.Rows(relation, state)
}
