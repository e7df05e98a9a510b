package storage

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/lookbackdb/lookback/storage/disk"
)

// logBytes is the log that a checkpoint is taken at. Of one-row commits, it replays in about a second.
const logBytes = 16 << 20

// pressure is what the next checkpoint has to do. It is guarded by Store.editing.
type pressure struct {
	loggedBytes int
	// wantsCheckpoint says that runs wait for one to be merged, or to give up their space.
	wantsCheckpoint bool
	// full holds writers back. relieved is closed after each attempt at a checkpoint, and flushErr is its result.
	full     atomic.Bool
	relieved chan struct{}
	flushErr error
}

// notePressure reports whether a checkpoint is due. The caller holds editing.
func (s *Store) notePressure() bool {
	resident := s.Latest().residentBytes()
	s.full.Store(resident > 2*s.budget.resident || s.loggedBytes > 2*logBytes)
	return s.wantsCheckpoint || resident > s.budget.resident || s.loggedBytes > logBytes
}

// awaitRoom slows writers to the pace of the disk.
func (s *Store) awaitRoom(ctx context.Context) error {
	for s.full.Load() {
		s.editing.Lock()
		full, relieved, err := s.full.Load(), s.relieved, s.flushErr
		s.editing.Unlock()
		if !full {
			break
		}
		if err != nil {
			return err
		}
		select {
		case <-relieved:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (s *Store) flushIfDue(ctx context.Context) error {
	// Another program may have filled the disk, and commits go by the last measurement.
	if _, err := s.volume.Spare(disk.ForData); err != nil {
		return err
	}
	s.editing.Lock()
	due := s.notePressure()
	s.editing.Unlock()
	if due {
		if err := s.checkpoint(ctx); err != nil {
			return err
		}
	}
	s.flushing.Lock()
	defer s.flushing.Unlock()
	for _, line := range s.Latest().timelines {
		inputs := s.claim(line.id, func(runs []*run) []*run { return residentPolicy.pick(runs, (*run).mergeableInMemory) })
		if err := s.mergeClaimed(ctx, line.id, inputs); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) mergeableInMemory() bool { return !r.stored() && !r.claimed }

// claim picks runs of a timeline and keeps commits from merging them.
func (s *Store) claim(id TimelineID, pick func([]*run) []*run) []*run {
	s.editing.Lock()
	defer s.editing.Unlock()
	runs := pick(s.Latest().runs(id))
	setClaimed(runs, true)
	return runs
}

func setClaimed(runs []*run, claimed bool) {
	for _, r := range runs {
		r.claimed = claimed
	}
}

// mergeClaimed replaces resident runs with one.
func (s *Store) mergeClaimed(ctx context.Context, id TimelineID, inputs []*run) error {
	if len(inputs) == 0 {
		return nil
	}
	merged, err := s.mergeRuns(ctx, inputs, nil, s.Latest().spec(id), nil)
	s.rearrange(func(next *Snapshot) {
		if setClaimed(inputs, false); err == nil {
			next.replace(id, inputs, merged)
		}
	})
	return err
}

// rearrange publishes an edit that changes no answer.
func (s *Store) rearrange(edit func(next *Snapshot)) {
	s.editing.Lock()
	defer s.editing.Unlock()
	next := s.Latest().clone()
	edit(next)
	next.dropUnused()
	s.clock.rearrange(next)
}

// cut is the store at the end of a log segment.
type cut struct {
	manifest
	snapshot    *Snapshot
	loggedBytes int
}

// checkpoint moves everything committed so far out of the log.
func (s *Store) checkpoint(ctx context.Context) (err error) {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	defer func() {
		s.editing.Lock()
		defer s.editing.Unlock()
		s.wantsCheckpoint = s.wantsCheckpoint || err != nil
		s.notePressure()
		close(s.relieved)
		s.relieved, s.flushErr = make(chan struct{}), err
	}()
	at, err := s.cutLog()
	if err != nil || at == nil {
		return err
	}
	defer s.mergeWork.raise()
	defer s.retired()
	resident, flushed := make([][]*run, len(at.snapshot.timelines)), make([]*run, len(at.snapshot.timelines))
	for i, line := range at.snapshot.timelines {
		if resident[i] = choose(line.runs, func(r *run) bool { return !r.stored() }); resident[i] != nil && err == nil {
			flushed[i], err = s.mergeRuns(ctx, resident[i], nil, at.snapshot.spec(line.id), s.volume.Within(disk.ForUpkeep))
		}
	}
	s.manifestLock.Lock()
	defer s.manifestLock.Unlock()
	s.rearrange(func(next *Snapshot) {
		for i, line := range at.snapshot.timelines {
			if setClaimed(resident[i], false); err == nil {
				next.replace(line.id, resident[i], flushed[i])
				setCheckpointed(line.runs...)
				setCheckpointed(flushed[i])
			}
		}
		if err == nil {
			s.loggedBytes -= at.loggedBytes
		}
	})
	if err != nil {
		return err
	}
	at.runs = s.manifest.runs
	s.manifest = at.manifest
	if err := s.writeManifest(); err != nil {
		return err
	}
	return s.log.RemoveBefore(at.segment)
}

func setCheckpointed(runs ...*run) {
	for _, r := range runs {
		if r != nil {
			r.checkpointed = true
		}
	}
}

// cutLog starts a new segment and claims the runs of the old ones. It returns nil if they are empty.
func (s *Store) cutLog() (*cut, error) {
	s.logging.Lock()
	defer s.logging.Unlock()
	s.editing.Lock()
	defer s.editing.Unlock()
	if s.loggedBytes == 0 && !s.wantsCheckpoint {
		return nil, nil
	}
	// An attempt that ran out of room would only leave another log segment.
	if resident := s.Latest().residentBytes(); resident > 0 {
		if err := s.volume.CheckRoom(int64(min(resident, s.loggedBytes)), disk.ForUpkeep); err != nil {
			return nil, err
		}
	}
	segment, err := s.log.Rotate()
	if err != nil {
		return nil, err
	}
	snapshot, now := s.clock.read(s.clock.wall())
	for _, line := range snapshot.timelines {
		setClaimed(choose(line.runs, (*run).mergeableInMemory), true)
	}
	s.wantsCheckpoint = false
	header := recordHeader{commit: snapshot.Commit, floor: now, counter: s.counter.Load()}
	return &cut{manifest{recordHeader: header, segment: segment, schema: snapshot.Schema.Encoded()}, snapshot, s.loggedBytes}, nil
}

// recoverInto turns a bug in work done off the client's goroutine into an error.
func recoverInto(err *error) {
	if bug := recover(); bug != nil {
		*err = fmt.Errorf("panic: %v\n%s", bug, debug.Stack())
	}
}
