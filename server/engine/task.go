package engine

import (
	"bytes"
	"context"
	"errors"
	"log/slog"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/headroom"
	"github.com/lookbackdb/lookback/storage"
)

// Task is one run of a source or a sink. One goroutine at a time may commit, and any may report.
type Task struct {
	// Relation is the stream that the connector fills or the relation that it reads. Its columns stay the same for the whole run.
	Connector, Relation *catalog.Relation
	Options             *connector.Options
	// Memory is the most that the run should hold, in bytes.
	Memory int64
	Logger *slog.Logger

	engine     *Engine
	session    *session
	worker     *worker
	assignment *assignment
	// progress is stored as the one row of the connector's timeline, unless its arrival number is 0.
	progress []byte
	arrival  int64
	// succeeded says that the run has been healthy at some time. The supervisor's lock guards it.
	succeeded bool
}

// errReassigned ends a run whose definitions have changed.
var errReassigned = errors.New("the connector's definition has changed")

// noClient is the other end of a connector's session, which never copies or prepares.
type noClient struct{ pgwire.Client }

func (noClient) ProcessID() int32             { return 0 }
func (noClient) Headroom() *headroom.Account  { return nil }
func (noClient) Notice(string, *types.Error)  {}
func (noClient) ReportSetting(string, string) {}

// newTaskSession returns a superuser's session for the server's own work.
func (e *Engine) newTaskSession() *session {
	s := &session{engine: e, client: noClient{}, transaction: e.newTransaction()}
	// There are no parameters to be wrong.
	s.initial, _ = startupSettings(nil)
	s.endBlock(s.initial)
	return s
}

func (e *Engine) newTask(w *worker, a *assignment) *Task {
	e.connectors.mu.Lock()
	defer e.connectors.mu.Unlock()
	return &Task{
		Connector: a.connector, Relation: a.relation, Options: connector.NewOptions(a.connector.Connector.Options, a.secrets),
		Memory: e.connectors.memory / int64(max(1, len(e.connectors.workers))), Logger: e.logger.With(string(a.connector.Kind), a.connector.Name),
		engine: e, session: e.newTaskSession(), worker: w, assignment: a, progress: a.connector.Connector.Initial,
	}
}

// Progress returns what was last committed, by this run or an earlier one, or else what Driver.Define returned.
func (t *Task) Progress() []byte { return t.progress }

func (t *Task) loadProgress() error {
	var scanner storage.Scanner
	defer scanner.Close()
	if err := scanner.Open(t.engine.store.Latest(), maintain.Everything(t.Connector.Timeline, 1)); err != nil {
		return err
	}
	rows, err := scanner.NextRows()
	if rows != nil && err == nil {
		t.progress, t.arrival = bytes.Clone(rows.Columns[0].Bytes(0)), rows.Arrivals[0]
	}
	return err
}

func progressRow(progress []byte, arrival int64) *storage.Rows {
	keys, values := types.NewVector(types.Bytea), types.NewVector(types.Bytea)
	keys.AppendBytes(nil)
	values.AppendBytes(progress)
	return &storage.Rows{Keys: keys, Times: []int64{0}, Arrivals: []int64{arrival}, Columns: []*types.Vector{values}}
}

// Commit stores the progress together with the rows that write adds, or neither. A nil write adds none.
// If a concurrent transaction gets in the way, write is called again. After an error the run must end.
func (t *Task) Commit(ctx context.Context, progress []byte, write func(*Intake) error) error {
	for {
		err := t.commitOnce(ctx, progress, write)
		if err == nil {
			return nil
		}
		if t.session.rollback(); types.AsError(err).Code != types.SerializationFailure {
			return err
		}
	}
}

func (t *Task) commitOnce(ctx context.Context, progress []byte, write func(*Intake) error) error {
	s := t.session
	at, err := s.startStatement(ctx)
	if err != nil {
		return err
	} else if !t.assignment.same(assignmentOf(s.catalog(), t.Connector.ID)) {
		return errReassigned
	}
	// This makes the commit fail if the connector has been paused or dropped by then.
	s.transaction.noteWrite(t.Connector.ID, false)
	intake := &Intake{session: s, stream: s.catalog().ByID(t.Relation.ID), at: at, progress: progress}
	if write != nil {
		if err := intake.run(ctx, write); err != nil {
			return err
		}
	}
	writes, timeline, arrival := s.transaction.writes, storage.TimelineID(t.Connector.Timeline), t.engine.store.Reserve(1)
	if t.arrival != 0 {
		earlier := progressRow(t.progress, t.arrival)
		earlier.Commits = []int64{storage.Erased}
		if err := writes.Remove(ctx, timeline, earlier); err != nil {
			return err
		}
	}
	if err := writes.Add(ctx, timeline, progressRow(intake.progress, arrival)); err != nil {
		return err
	}
	if err := s.commit(ctx); err != nil {
		return err
	}
	t.progress, t.arrival = bytes.Clone(intake.progress), arrival
	t.count(intake.stored, intake.rejected)
	return nil
}

func (t *Task) count(rows, rejected int64) {
	t.engine.connectors.mu.Lock()
	defer t.engine.connectors.mu.Unlock()
	t.worker.status.Rows += rows
	t.worker.status.Rejected += rejected
}

// ReportSent counts rows that a sink has delivered. Commit counts a source's.
func (t *Task) ReportSent(rows int64) { t.count(rows, 0) }

// ReportLag says that the connector is healthy, and how far behind.
func (t *Task) ReportLag(lag int64) {
	t.engine.connectors.mu.Lock()
	defer t.engine.connectors.mu.Unlock()
	if t.worker.assignment == t.assignment {
		t.worker.status.State, t.worker.status.Lag, t.succeeded = connector.Running, lag, true
	}
}

// ReportError shows an error that the run gets over by itself, until the next ReportLag. One that ends the run is just returned.
func (t *Task) ReportError(err error) {
	state, message := connector.Retrying, connector.Describe(err)
	if connector.IsPermanent(err) {
		state = connector.Failed
	}
	_, now := t.engine.store.Read()
	t.engine.connectors.mu.Lock()
	before := t.worker.status
	if status := &t.worker.status; t.worker.assignment == t.assignment {
		status.State, status.Lag, status.LastError, status.LastErrorAt = state, connector.UnknownLag, message, now
	}
	t.engine.connectors.mu.Unlock()
	if before.State != state || before.LastError != message {
		t.Logger.Warn("connector met an error", "state", state, "error", message)
	}
}
