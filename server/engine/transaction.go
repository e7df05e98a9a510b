package engine

import (
	"context"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// transaction is uncommitted work. It takes no locks until it commits.
//
// Its definitions are a list of changes, applied again whenever another transaction commits
// some. Two kinds of catching up then keep every view whole: what is defined here is fed the
// rows that others have committed since, and what others defined is fed the rows written here.
type transaction struct {
	engine *Engine
	writes *storage.Txn
	// compiled is kept from one transaction to the next while the schema stays the same.
	compiled *maintain.Operators
	// holdsFloors says that the transaction counts in Engine.floorHolders.
	holdsFloors bool
	// discreet keeps the values of other streams out of the errors of joins.
	discreet bool
	progress
}

// progress is the part of a transaction that a savepoint restores along with its rows.
// Its slices and maps, but for written, are shared with savepoints, so they are copied before they are changed.
type progress struct {
	// schema is base with the changes applied.
	base, schema *schema
	changes      []schemaChange
	// levelWith is the last commit that the transaction has caught up with.
	levelWith int64
	// first is the snapshot that rows are judged late against, if any stream cares.
	first *storage.Snapshot
	// watermarks takes the place of first once the transaction waits for its client.
	watermarks map[catalog.ID]int64

	written []written
	// joins has, for each join that the writes concern, the writes that it is level with.
	joins    map[catalog.ID]storage.Savepoint
	erasures []erasure
	// ahead is the latest event written here that moves the clock, if any was later than its statement.
	ahead int64
	// quiet lists timelines whose rows were checked for a definition, and so must not change before the commit.
	quiet []catalog.ID
	locks lockSet
	// rehearsing says that the changes will be undone, so that no view need be filled.
	rehearsing bool
}

// written is a relation that has rows here.
type written struct {
	id catalog.ID
	// since is the commit that the first statement to write it read.
	since   int64
	removes bool
	// rows is added to the engine's counters at the commit.
	rows system.Counters
}

// schemaChange returns a schema with the change made, or says why it no longer can be.
type schemaChange func(*schema) (*schema, error)

func (e *Engine) newTransaction() transaction {
	return transaction{engine: e, writes: e.store.NewTxn()}
}

func errConcurrent(format string, args ...any) error {
	return types.Errorf(types.SerializationFailure, "could not serialize access: a concurrent transaction "+format, args...).
		WithHint("Run the transaction again.")
}

func (t *transaction) setSchema(s *schema) { t.schema, t.writes.Schema = s, s }

func (t *transaction) operators() *maintain.Operators {
	if t.compiled == nil || t.compiled.Graph != &t.schema.graph {
		t.compiled = maintain.NewOperators(&t.schema.graph, t.writes, t.engine.pool)
	}
	return t.compiled
}

// change makes a change to the schema, and fills what it adds from committed, with which the transaction is level.
func (t *transaction) change(ctx context.Context, change schemaChange, fill maintain.Backfill) error {
	before := t.schema
	changed, err := change(before)
	if err != nil {
		return err
	}
	t.changes = append(slices.Clip(t.changes), change)
	t.setSchema(changed)
	fill.Txn, fill.Commits = t.writes, maintain.AllCommits
	return t.backfill(ctx, before, fill)
}

func (t *transaction) noteWrite(id catalog.ID, removes bool) {
	switch i := slices.IndexFunc(t.written, func(w written) bool { return w.id == id }); {
	case i < 0:
		t.written = append(t.written, written{id: id, since: t.levelWith, removes: removes})
	case removes:
		t.written[i].removes = true
	}
}

// tally counts rows of a relation for which noteWrite has been called.
func (t *transaction) tally(id catalog.ID, rows *system.Counters) {
	t.written[slices.IndexFunc(t.written, func(w written) bool { return w.id == id })].rows.Add(rows)
}

// noteAhead lets a writer whose clock is slightly fast read its own events before it commits.
func (t *transaction) noteAhead(times []int64, now int64) {
	if slices.Max(times) <= now {
		return
	}
	horizon := t.engine.store.Horizon()
	for _, at := range times {
		if at <= horizon {
			t.ahead = max(t.ahead, at)
		}
	}
}

func (t *transaction) rollback() {
	t.releaseFloors()
	t.writes.Rollback()
	t.progress = progress{written: t.written[:0]}
}

// savepoint is a transaction at some moment.
type savepoint struct {
	rows storage.Savepoint
	progress
}

func (t *transaction) savepoint(ctx context.Context) (savepoint, error) {
	t.releaseFirst()
	rows, err := t.writes.Savepoint(ctx)
	point := savepoint{rows, t.progress}
	point.written = slices.Clone(t.written)
	return point, err
}

func (t *transaction) rollbackTo(point savepoint) {
	t.writes.RollbackTo(point.rows)
	t.progress = point.progress
	t.written = slices.Clone(point.written)
	t.setSchema(point.schema)
}
