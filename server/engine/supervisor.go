package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"sync"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
)

// supervisor keeps one goroutine for each committed source and sink.
//
// A connector is run for one definition of itself, its relation and its secrets. When any of
// those changes, the run is cancelled and a new one starts from the committed progress. So a
// driver never sees a definition change, and two runs of one connector never overlap.
type supervisor struct {
	drivers []Driver
	memory  int64

	mu      sync.Mutex
	workers map[catalog.ID]*worker
}

// worker is one connector. Its fields are guarded by the supervisor's lock.
type worker struct {
	status connector.Status
	// assignment is the latest, which cancel ends. It is nil once the connector is dropped.
	*assignment
	cancel context.CancelFunc
	// stopped is closed when the last run has ended.
	stopped chan struct{}
}

// assignment is all that a run depends on.
type assignment struct {
	connector, relation *catalog.Relation
	secrets             map[string]string
}

func assignmentOf(c *catalog.Catalog, id catalog.ID) *assignment {
	r := c.ByID(id)
	if r == nil {
		return nil
	}
	// A secret cannot be dropped while a connector names it.
	secrets, _ := secretsOf(c, r.Connector)
	return &assignment{r, c.ByID(r.Inputs[0].ID), secrets}
}

func (a *assignment) same(b *assignment) bool {
	return b != nil && a.connector.Version == b.connector.Version && a.relation.ID == b.relation.ID &&
		a.relation.Version == b.relation.Version && maps.Equal(a.secrets, b.secrets)
}

// superviseConnectors follows the latest schema. It never waits for a connector.
func (e *Engine) superviseConnectors() {
	s := &e.connectors
	s.mu.Lock()
	defer s.mu.Unlock()
	c := schemaOf(e.store.Latest()).catalog
	for id, w := range s.workers {
		if next := assignmentOf(c, id); !w.same(next) {
			w.cancel()
			w.assignment, w.status.State, w.status.Lag = next, connector.Starting, connector.UnknownLag
		}
	}
	maps.DeleteFunc(s.workers, func(_ catalog.ID, w *worker) bool { return w.assignment == nil })
	for _, r := range c.Relations() {
		if r.Connector != nil && s.workers[r.ID] == nil {
			w := &worker{status: startingStatus, assignment: assignmentOf(c, r.ID), cancel: func() {}, stopped: make(chan struct{})}
			s.workers[r.ID] = w
			e.background.Go(func() { e.work(w) })
		}
	}
}

var startingStatus = connector.Status{State: connector.Starting, Lag: connector.UnknownLag}

// work runs each of a connector's assignments in turn.
func (e *Engine) work(w *worker) {
	defer close(w.stopped)
	for e.open.Err() == nil {
		ctx, cancel := context.WithCancel(e.open)
		e.connectors.mu.Lock()
		a := w.assignment
		w.cancel = cancel
		e.connectors.mu.Unlock()
		if a == nil {
			cancel()
			return
		}
		if !a.connector.Connector.Paused {
			e.runWithRetries(ctx, w, a)
		}
		<-ctx.Done()
		cancel()
	}
}

func (e *Engine) runWithRetries(ctx context.Context, w *worker, a *assignment) {
	const shortest, longest = 100 * time.Millisecond, 10 * time.Second
	for delay := shortest; ; delay = min(2*delay, longest) {
		task, began := e.newTask(w, a), time.Now()
		err := task.run(ctx)
		if ctx.Err() != nil || errors.Is(err, errReassigned) {
			return
		}
		if task.ReportError(err); connector.IsPermanent(err) {
			return
		}
		if task.succeeded && time.Since(began) > delay {
			delay = shortest
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return
		}
	}
}

// run always returns an error.
func (t *Task) run(ctx context.Context) (err error) {
	defer t.Recover(&err)
	defer t.session.transaction.rollback()
	driver, err := t.engine.driverOf(t.Connector.Kind, t.Connector.Connector.System)
	if err != nil {
		return connector.Permanent(err)
	}
	if err = t.loadProgress(); err == nil {
		err = driver.Run(ctx, t)
	}
	if err == nil {
		err = errors.New("it stopped without a reason")
	}
	return err
}

// Recover, deferred, turns a panic into an error. A driver does so in each goroutine that it starts.
func (t *Task) Recover(err *error) { notePanic(t.Logger, "connector panicked", recover(), err) }

// notePanic logs what recover returned, unless that is nil, and makes an error of it.
func notePanic(logger *slog.Logger, message string, cause any, err *error) {
	if cause != nil {
		logger.Error(message, "cause", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("internal error: %v", cause)
	}
}

// statusOf also serves a connector that only the asking transaction can see.
func (s *supervisor) statusOf(r *catalog.Relation) connector.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := startingStatus
	if w := s.workers[r.ID]; w != nil {
		status = w.status
	}
	if r.Connector.Paused {
		status.State = connector.Paused
	}
	return status
}
