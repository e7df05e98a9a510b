package storage

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/lookbackdb/lookback/storage/disk"
)

// mergeIfDue merges stored runs and builds missing tiles, as far as is due and there is room.
func (s *Store) mergeIfDue(ctx context.Context) error {
	if err := s.merging.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.merging.Release(1)
	if err := s.mergeAll(ctx, false); !disk.IsFull(err) {
		return err
	}
	return nil
}

// mergeAll, unless thorough, goes on past a timeline that fails. It reports a lack of room only if nothing else went wrong.
func (s *Store) mergeAll(ctx context.Context, thorough bool) error {
	var failure, lacksRoom error
	// Under a steady load a merge is always due, and that must not keep CHECKPOINT or VACUUM waiting for ever.
	const mostPasses = 8
	for pass, again := 0, true; again; pass++ {
		if pass == mostPasses && !thorough {
			s.mergeWork.raise()
			break
		}
		again = false
		for _, id := range s.Latest().timelineIDs() {
			more, err := s.mergeTimeline(ctx, id, thorough)
			if start := time.Now(); err == nil && !more && (thorough || !s.leavesAlone(id)) && s.volume.CheckNotShort() == nil {
				err = s.restIfFull(id, start, s.buildTiles(ctx, id, s.Latest().spec(id), new(atomic.Int64)))
			}
			if disk.IsFull(err) {
				lacksRoom = err
			} else if err != nil {
				failure, more = cmp.Or(failure, err), false
			}
			if failure != nil && (thorough || cmp.Or(ctx.Err(), s.volume.Stopped()) != nil) {
				return failure
			}
			again = again || more
		}
	}
	return cmp.Or(failure, lacksRoom)
}

// timelineIDs lets a long job go through the timelines without keeping their old runs alive.
func (s *Snapshot) timelineIDs() []TimelineID {
	ids := make([]TimelineID, len(s.timelines))
	for i, line := range s.timelines {
		ids[i] = line.id
	}
	return ids
}

// Checkpoint empties the log and finishes the background work that is due.
func (s *Store) Checkpoint(ctx context.Context) error {
	if err := s.checkpoint(ctx); err != nil {
		return err
	}
	return cmp.Or(s.mergeIfDue(ctx), s.reclaim(ctx))
}

// Vacuum leaves each timeline in one run, and on disk nothing that no snapshot reads.
// It waits a while for readers that hold replaced or dropped runs, and reports whether one still does.
func (s *Store) Vacuum(ctx context.Context, patience time.Duration) (pinned bool, err error) {
	if err := s.checkpoint(ctx); err != nil {
		return false, err
	}
	if err := s.merging.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer s.merging.Release(1)
	// This spares the merges from writing a run again only to be rid of a supplement.
	s.shedSupplements()
	if err = s.mergeAll(ctx, true); disk.IsFull(err) {
		// Whatever this cannot do, the second one below reports.
		_, _ = s.reclaimAll(ctx, 0)
		err = s.mergeAll(ctx, true)
	}
	pinned, failure := s.reclaimAll(ctx, patience)
	return pinned, cmp.Or(err, failure)
}
