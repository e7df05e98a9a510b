package engine

import (
	"context"
	"hash/maphash"
	"math/bits"
	"sync"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/storage"
)

// Most commits take no lock but the schema gate, shared. One whose rows depend on others'
// (removals, EVENT IDs, joins) also locks what it depends on, catches up and checks once more,
// and keeps the locks until it is visible. Locks are striped, so unrelated keys seldom wait.
const (
	keyLocks  = 192
	joinLocks = 64
)

type lockTable [keyLocks + joinLocks]sync.Mutex

// lockSet has a bit for each lock in the table.
type lockSet [(keyLocks + joinLocks) / 64]uint64

var lockSeed = maphash.MakeSeed()

func (s *lockSet) add(lock uint64) { s[lock/64] |= 1 << (lock % 64) }

func (s *lockSet) addKeys(rows *storage.Rows) {
	for row := range rows.Times {
		s.add(maphash.Bytes(lockSeed, rows.Keys.Bytes(row)) % keyLocks)
	}
}

// each goes in ascending order, so that commits cannot deadlock.
func (l *lockTable) each(set lockSet, act func(*sync.Mutex)) {
	for word, held := range set {
		for ; held != 0; held &= held - 1 {
			act(&l[64*word+bits.TrailingZeros64(held)])
		}
	}
}

// commit ends the transaction, whether or not it succeeds.
func (t *transaction) commit(ctx context.Context) error {
	defer t.rollback()
	if len(t.changes) == 0 && len(t.written) == 0 && t.writes.Empty() {
		return nil
	}
	start, writes := time.Now(), len(t.changes) > 0 || !t.writes.Empty()
	if err := t.publish(ctx); err != nil {
		return err
	}
	if writes && t.engine.committed != nil {
		t.engine.committed(time.Since(start))
	}
	t.engine.count(t.written)
	return nil
}

func (t *transaction) publish(ctx context.Context) error {
	if len(t.changes) > 0 {
		return t.commitChanges(ctx)
	}
	for !t.writes.Empty() {
		if err := t.prepare(ctx); err != nil {
			return err
		}
		if err := t.commitRows(ctx); err != nil {
			return err
		}
	}
	return nil
}

// prepare does what it can before any lock is taken.
func (t *transaction) prepare(ctx context.Context) error {
	if err := t.catchUp(ctx, t.engine.store.Latest()); err != nil {
		return err
	}
	return t.writes.Prepare(ctx)
}

// commitRows does nothing if the schema has changed since prepare.
func (t *transaction) commitRows(ctx context.Context) error {
	t.engine.schemaGate.RLock()
	defer t.engine.schemaGate.RUnlock()
	if schemaOf(t.engine.store.Latest()) != t.base {
		return nil
	}
	if locks := t.allLocks(); locks != (lockSet{}) {
		t.engine.locks.each(locks, (*sync.Mutex).Lock)
		defer t.engine.locks.each(locks, (*sync.Mutex).Unlock)
		if err := t.recheck(ctx); err != nil {
			return err
		}
	}
	return t.writes.Commit(ctx, false)
}

// allLocks includes every join that a written stream leads to, since catching up may yet concern any of them.
func (t *transaction) allLocks() lockSet {
	locks := t.locks
	for _, join := range t.schema.graph.Joins {
		for _, w := range t.written {
			if _, reads := join.Lineage.Streams[w.id]; reads {
				locks.add(keyLocks + uint64(join.Timeline)%joinLocks)
			}
		}
	}
	return locks
}

// commitChanges catches up until little is left, and only then stops other commits to do the rest.
func (t *transaction) commitChanges(ctx context.Context) error {
	const brief, mostRounds = 10 * time.Millisecond, 16
	for range mostRounds {
		start := time.Now()
		if err := t.prepare(ctx); err != nil {
			return err
		}
		if time.Since(start) < brief {
			break
		}
	}
	t.engine.schemaGate.Lock()
	defer t.engine.schemaGate.Unlock()
	if err := t.recheck(ctx); err != nil {
		return err
	}
	t.engine.forgetDropped(t.base.catalog)
	defer t.engine.superviseConnectors()
	return t.commitDefinitions(ctx)
}

// recheck runs while nothing that the writes depend on can be committed.
func (t *transaction) recheck(ctx context.Context) error {
	committed := t.engine.store.Latest()
	if err := t.catchUp(ctx, committed); err != nil {
		return err
	}
	for _, w := range t.written {
		relation := t.schema.catalog.ByID(w.id)
		if relation == nil || !committed.ChangedSince(storage.TimelineID(relation.Timeline), w.since) {
			continue
		}
		if w.removes {
			if err := t.checkNotOvertaken(ctx, relation, committed); err != nil {
				return err
			}
		}
		if relation.EventID() != catalog.NoColumn {
			withdrawn, err := t.withdrawRetries(ctx, relation, committed, storage.Savepoint{}, true)
			if err != nil {
				return err
			}
			t.tally(w.id, &system.Counters{Stored: -min(withdrawn, w.rows.Stored), Repeated: withdrawn})
		}
	}
	return t.keepJoins(ctx, committed, maintain.Commits{})
}

func (t *transaction) checkNotOvertaken(ctx context.Context, relation *catalog.Relation, committed *storage.Snapshot) error {
	overtaken, err := maintain.Overtaken(ctx, t.writes, committed, relation.Timeline)
	if overtaken && err == nil {
		return errConcurrent("updated or deleted the same row of %q", relation.Name)
	}
	return err
}

// withdrawRetries takes back the rows written after a savepoint that repeat an event, and returns their number.
func (t *transaction) withdrawRetries(ctx context.Context, stream *catalog.Relation, committed *storage.Snapshot, since storage.Savepoint, yields bool) (int64, error) {
	own, err := t.writes.Since(ctx, since)
	if err != nil {
		return 0, err
	}
	all, err := t.writes.Over(ctx, committed)
	if err != nil {
		return 0, err
	}
	writer, err := t.operators().Writer(stream.Timeline)
	if err != nil {
		return 0, err
	}
	return (&maintain.Retries{Stream: stream}).Withdraw(ctx, writer, own, all, yields)
}
