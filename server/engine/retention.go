package engine

import (
	"context"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// A stream with a retention has a floor, which trails its watermark. Raising the floor is a
// transaction: it changes the schema, and carries running aggregates' share of the rows passed.
// Nothing reads below the floor after that, and merges drop the rows there.
const (
	// floorSteps is how many times the floor rises in one retention. Each rise rewrites the stream.
	floorSteps = 4
	// floorCheckEvery is also how soon a rise that lost to a concurrent transaction is tried again.
	floorCheckEvery = time.Second
)

func (e *Engine) expireUntilDone(ctx context.Context) {
	ticker := time.NewTicker(floorCheckEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if err := e.expire(ctx, false); err != nil && ctx.Err() == nil && types.AsError(err).Code != types.SerializationFailure {
			e.logger.Error("retention failed and will be retried", "error", err)
		}
	}
}

// expire raises the floors that are due a step or, if thorough, every one that can rise.
func (e *Engine) expire(ctx context.Context, thorough bool) (err error) {
	defer func() { notePanic(e.logger, "retention panicked", recover(), &err) }()
	e.expiring.Lock()
	defer e.expiring.Unlock()
	for _, relation := range schemaOf(e.store.Latest()).catalog.Relations() {
		if relation.Options.Retention != 0 && e.floorHolders.Load() == 0 {
			if err := e.raiseFloor(ctx, relation.ID, thorough); err != nil {
				return err
			}
		}
	}
	return nil
}

// holdFloors keeps every floor where it is until the transaction ends, and returns a moment
// that has them. It is for work that a rise would undo: building a view, and erasing.
func (s *session) holdFloors(ctx context.Context) (moment, error) {
	if t, e := &s.transaction, s.engine; !t.holdsFloors {
		e.expiring.Lock()
		e.floorHolders.Add(1)
		e.expiring.Unlock()
		t.holdsFloors = true
	}
	return s.startStatement(ctx)
}

func (t *transaction) releaseFloors() {
	if t.holdsFloors {
		t.engine.floorHolders.Add(-1)
		t.holdsFloors = false
	}
}

// checkNothingDropped refuses aggregates that would lack the rows given up before their view was made.
func (s *session) checkNothingDropped(view *newView, now int64) error {
	history := view.plan.Lineage.History(s.catalog())
	refuse := func(what string) *types.Error {
		return types.Errorf(types.ObjectNotInPrerequisiteState, "the %s of %q need rows that retention has dropped", what, view.Name).
			WithDetail("The rows before %s are gone.", types.AppendTimestamp(nil, history.Floor, s.Zone(), ' '))
	}
	switch a := view.plan.Aggregation; {
	case history.ExpiredAt == 0 || a == nil:
	case maintain.View{View: view.plan}.Carries():
		return refuse("running aggregates").
			WithHint("Give each aggregate a window. Create running aggregates before loading history that is older than the retention.")
	case a.Fixed == nil && plan.Before(now, a.Reach()) < history.Floor:
		return refuse("windows").WithHint("The retention was shorter then. Use a shorter window until enough rows have been kept.")
	}
	return nil
}

func (e *Engine) raiseFloor(ctx context.Context, id catalog.ID, thorough bool) error {
	committed, now := e.store.Read()
	current, timeline := schemaOf(committed), storage.TimelineID(id)
	stream := current.catalog.ByID(id)
	if stream == nil {
		return nil
	}
	floor := plan.Before(min(committed.Watermark(timeline), now), stream.Options.Retention)
	oldest, _ := committed.Span(timeline)
	step := stream.Options.Retention / floorSteps
	if thorough {
		step = 0
	}
	if plan.Before(floor, step) <= max(oldest, current.graph.Floor(id)) {
		return nil
	}
	t := e.newTransaction()
	defer t.rollback()
	if err := t.catchUp(ctx, committed); err != nil {
		return err
	}
	raise := changeHistory(current, stream, func(h *catalog.History) { h.Floor, h.ExpiredAt = floor, now })
	if err := t.change(ctx, raise, maintain.Backfill{Committed: committed}); err != nil {
		return err
	}
	return t.commit(ctx)
}
