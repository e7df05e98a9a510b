package storage

import (
	"context"
	"slices"
	"sync"
)

// commitRequest is one transaction waiting in the queue.
type commitRequest struct {
	// entries is its part of the log record.
	entries []byte
	runs    *Snapshot
	schema  Schema // nil if unchanged

	// wake is sent to when the request is done or must lead.
	wake chan struct{}
	done bool
	err  error
}

// commitQueue groups commits. The first in line leads: it logs all that are waiting
// as one record with one sync, publishes them, and hands over to the next in line.
type commitQueue struct {
	mu      sync.Mutex
	waiting []*commitRequest
	led     bool
	// These belong to the leader.
	group  []*commitRequest
	header []byte
	parts  [][]byte
}

// groupBytes bounds a log record, apart from its first request.
const groupBytes = 16 << 20

// Commit makes the writes durable and visible, with t.Schema as the new schema if changesSchema.
// The caller sees to it that the writes fit the schema in force. Either way the transaction ends.
func (t *Txn) Commit(ctx context.Context, changesSchema bool) error {
	defer t.Rollback()
	if t.Empty() && !changesSchema {
		return nil
	}
	if err := t.Prepare(ctx); err != nil {
		return err
	}
	// A change of schema is let through, since DROP and retention are how room is made.
	if !changesSchema {
		if err := t.store.volume.CheckNotShort(); err != nil {
			return err
		}
	}
	request := &t.request
	request.entries, request.runs = request.entries[:0], t.runs
	if changesSchema {
		request.schema = t.Schema
		request.entries = appendSchemaEntry(request.entries, t.Schema.Encoded())
	}
	encoder := logEncoders.Get().(*pageEncoder)
	for _, line := range t.runs.timelines {
		for _, r := range line.runs {
			request.entries = appendRunEntries(request.entries, encoder, line.id, r)
		}
	}
	logEncoders.Put(encoder)
	err := t.store.commit(request)
	if request.runs, request.schema = nil, nil; cap(request.entries) > pageBytes {
		request.entries = nil
	}
	return err
}

var logEncoders = sync.Pool{New: func() any {
	e := new(pageEncoder)
	e.Uncompressed = true
	return e
}}

// Prepare does the slow part of Commit ahead of it, for a caller that commits under a lock.
func (t *Txn) Prepare(ctx context.Context) error {
	// With no rows it is not held back, since DROP may be the way to end what keeps checkpoints failing.
	if err := t.seal(ctx); err != nil || t.Empty() {
		return err
	}
	return t.store.awaitRoom(ctx)
}

func (s *Store) commit(request *commitRequest) error {
	q := &s.queue
	request.done = false
	q.mu.Lock()
	q.waiting = append(q.waiting, request)
	if q.led {
		q.mu.Unlock()
		if <-request.wake; request.done {
			return request.err
		}
		q.mu.Lock()
	}
	q.led = true
	count, size := 0, 0
	for ; count < len(q.waiting) && size < groupBytes; count++ {
		size += len(q.waiting[count].entries)
	}
	q.group = append(q.group[:0], q.waiting[:count]...)
	q.waiting = slices.Delete(q.waiting, 0, count)
	q.mu.Unlock()

	err := s.commitGroup(q.group)
	for _, follower := range q.group[1:] {
		follower.done, follower.err = true, err
		follower.wake <- struct{}{}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.led = len(q.waiting) > 0; q.led {
		q.waiting[0].wake <- struct{}{}
	}
	return err
}

// commitGroup gives a group one commit number, since its members become visible together.
func (s *Store) commitGroup(group []*commitRequest) (err error) {
	s.logging.Lock()
	defer s.logging.Unlock()
	defer s.survivePanic(group, &err)
	q := &s.queue
	header := recordHeader{commit: s.clock.startCommit(), counter: s.counter.Load()}
	header.floor = header.commit
	q.parts = append(q.parts[:0], nil)
	logged := 0
	for _, request := range group {
		for _, line := range request.runs.timelines {
			header.floor = max(header.floor, latestPresent(line.runs))
		}
		q.parts = append(q.parts, request.entries)
		logged += len(request.entries)
	}
	q.header = header.append(q.header[:0])
	q.parts[0] = q.header
	err = s.log.Append(q.parts...)
	if clear(q.parts); err != nil && s.volume.Stopped() != nil && s.inDoubt == nil {
		for _, request := range group {
			s.inDoubt = append(s.inDoubt, request.runs)
		}
	}

	s.editing.Lock()
	defer s.editing.Unlock()
	if err != nil {
		s.clock.endCommit(s.Latest(), 0)
		return err
	}
	s.loggedBytes += logged
	s.lease.logged(header.floor)
	s.clock.endCommit(s.withGroup(group, header.commit), header.floor)
	if s.notePressure() {
		s.flushWork.raise()
	}
	return nil
}

func (s *Store) withGroup(group []*commitRequest, commit int64) *Snapshot {
	next := s.Latest().clone()
	next.Commit = commit
	for _, request := range group {
		for _, line := range request.runs.timelines {
			for _, r := range line.runs {
				r.commit = commit
				s.changes.note(line.id, r)
				s.wantsCheckpoint = s.wantsCheckpoint || r.stored()
			}
			next.replace(line.id, nil, line.runs...)
		}
		if request.schema != nil {
			next.Schema = request.schema
		}
	}
	before := len(next.timelines)
	next.dropUnused()
	s.wantsCheckpoint = s.wantsCheckpoint || len(next.timelines) < before
	for _, line := range slices.Clone(next.timelines) {
		if slices.ContainsFunc(line.runs, func(r *run) bool { return r.commit == commit }) {
			s.mergeSmallest(next, line)
		}
	}
	return next
}

// mergeSmallest merges tiny runs on the spot: it takes microseconds, and
// thousands of them would pile up while the background merged a large one.
func (s *Store) mergeSmallest(next *Snapshot, line timeline) {
	inputs := residentPolicy.pick(line.runs, func(r *run) bool { return r.mergeableInMemory() && r.rows() <= pageRows/4 })
	if inputs != nil {
		// The commit is durable, so a failure here only leaves more runs.
		if merged, err := s.mergeRuns(context.Background(), inputs, nil, next.spec(line.id), nil); err == nil {
			next.replace(line.id, inputs, merged)
		}
	}
	if residentPolicy.pick(next.runs(line.id), (*run).mergeableInMemory) != nil {
		s.flushWork.raise()
	}
}
