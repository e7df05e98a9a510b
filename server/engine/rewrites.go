package engine

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/feed"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// rewriteLog keeps each ERASE and each step of retention for the sinks and subscriptions that it
// concerns, until they have passed it. That pins a snapshot, so one that takes too long loses its turn.
type rewriteLog struct {
	// mu is held across a commit of definitions, so that no reading shows a rewrite that is not yet here.
	mu sync.Mutex
	// pending is in order of commit, under the ID of a sink or a subscription.
	pending map[catalog.ID][]*feed.Rewrite
	// subscribed gives the relation that each subscription follows.
	subscribed map[catalog.ID]catalog.ID
}

func newRewriteLog() rewriteLog {
	return rewriteLog{pending: map[catalog.ID][]*feed.Rewrite{}, subscribed: map[catalog.ID]catalog.ID{}}
}

func (s *schema) subject(id catalog.ID) feed.Subject {
	return feed.Subject{Relation: s.catalog.ByID(id), Plan: s.plans[id]}
}

// reading asks the sources first, so that the snapshot has all the rows of one that has caught up.
func (e *Engine) reading() feed.Reading {
	behind := map[catalog.ID]bool{}
	for _, r := range schemaOf(e.store.Latest()).catalog.Relations() {
		if r.Kind == catalog.Source {
			if status := e.connectors.statusOf(r); status.State != connector.Running || status.Lag != 0 {
				behind[r.Inputs[0].ID] = true
			}
		}
	}
	snapshot, now := e.store.Read()
	return feed.Reading{Snapshot: snapshot, Catalog: schemaOf(snapshot).catalog, Now: now, Behind: behind}
}

// commitDefinitions runs while nothing else can commit.
func (t *transaction) commitDefinitions(ctx context.Context) error {
	log := &t.engine.rewrites
	log.mu.Lock()
	defer log.mu.Unlock()
	rewrite := &feed.Rewrite{Before: t.engine.reading()}
	rewrite.After = rewrite.Before
	rewrite.After.Catalog = t.schema.catalog
	var err error
	if rewrite.Writes, err = t.writes.Since(ctx, storage.Savepoint{}); err != nil {
		return err
	}
	if err := t.writes.Commit(ctx, true); err != nil {
		return err
	}
	rewrite.After.Snapshot = t.engine.store.Latest()
	log.add(rewrite)
	return nil
}

func (l *rewriteLog) add(rewrite *feed.Rewrite) {
	before, followed := schemaOf(rewrite.Before.Snapshot), maps.Clone(l.subscribed)
	for _, r := range rewrite.After.Catalog.Relations() {
		if r.Kind == catalog.Sink {
			followed[r.ID] = r.Inputs[0].ID
		}
	}
	maps.DeleteFunc(l.pending, func(id catalog.ID, _ []*feed.Rewrite) bool { return followed[id] == 0 })
	commit := rewrite.After.Snapshot.Commit
	for id, relation := range followed {
		if subject := before.subject(relation); subject.Relation != nil && rewrite.Concerns(subject) && len(l.pending[id]) < types.MaxPendingRewrites {
			l.pending[id] = append(l.pending[id], rewrite)
			time.AfterFunc(types.MaxRewriteWait, func() { l.release(id, commit) })
		}
	}
}

// release lets go of a follower's rewrites up to a commit.
func (l *rewriteLog) release(id catalog.ID, commit int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending[id] = slices.DeleteFunc(l.pending[id], func(r *feed.Rewrite) bool { return r.After.Snapshot.Commit <= commit }); len(l.pending[id]) == 0 {
		delete(l.pending, id)
	}
}

func (l *rewriteLog) awaits(id catalog.ID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.pending[id]) > 0
}

func (l *rewriteLog) holdsErased() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, rewrites := range l.pending {
		if slices.ContainsFunc(rewrites, (*feed.Rewrite).Erases) {
			return true
		}
	}
	return false
}

func (l *rewriteLog) subscribe(id, relation catalog.ID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.subscribed[id] = relation
}

func (l *rewriteLog) unsubscribe(id catalog.ID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.subscribed, id)
	delete(l.pending, id)
}

// readFor returns a reading and the rewrites before it, whose rows then have the columns that are now in force.
func (e *Engine) readFor(id catalog.ID) (rewrites []feed.Rewrite, reading feed.Reading) {
	e.rewrites.mu.Lock()
	defer e.rewrites.mu.Unlock()
	reading = e.reading()
	for _, pending := range e.rewrites.pending[id] {
		r, current := *pending, reading.Snapshot.Schema
		r.Before.Snapshot, r.After.Snapshot, r.Writes = r.Before.Snapshot.Under(current), r.After.Snapshot.Under(current), r.Writes.Under(current)
		rewrites = append(rewrites, r)
	}
	return rewrites, reading
}
