package storage

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lookbackdb/lookback/storage/blob"
)

// mergePolicy says which runs to merge: as many of the smallest as are, between them,
// ratio times the size of their largest. A row is thus rewritten a logarithmic number of times.
type mergePolicy struct{ fewest, ratio int }

var (
	residentPolicy = mergePolicy{fewest: 4, ratio: 3}
	storedPolicy   = mergePolicy{fewest: 4, ratio: 3}
	// loadPolicy applies before commit, when nobody is reading and one wide merge beats several narrow ones.
	loadPolicy = mergePolicy{fewest: widestMerge, ratio: widestMerge / 2}
)

const (
	// widestMerge bounds a merge's memory, which is a page of each run.
	widestMerge = 128
	// foldTombstones is how many tombstones are worth rewriting a timeline for: each costs every read of its key a search.
	foldTombstones = 256
	// foldRest is how many times as long as a fold took must pass before the next.
	foldRest = 10
)

func (p mergePolicy) pick(runs []*run, eligible func(*run) bool) []*run {
	if len(runs) < p.fewest {
		return nil
	}
	runs = choose(runs, eligible)
	slices.SortFunc(runs, func(a, b *run) int { return cmp.Compare(a.rows(), b.rows()) })
	var picked []*run
	var total int64
	for i, r := range runs[:min(len(runs), widestMerge)] {
		if total += r.rows(); i+1 >= p.fewest && total >= int64(p.ratio)*r.rows() {
			picked = runs[:i+1]
		}
	}
	return picked
}

// choose returns a new slice of the runs that pass a test, or nil.
func choose(runs []*run, test func(*run) bool) []*run {
	var chosen []*run
	for i, r := range runs {
		if test(r) {
			chosen = append(slices.Grow(chosen, len(runs)-i), r)
		}
	}
	return chosen
}

// mergeRuns makes one run of inputs, with tombstones folded into their rows. It drops the
// rows that no read can see, and returns nil if those were all.
func (s *Store) mergeRuns(ctx context.Context, inputs, tombstones []*run, spec *Spec, stored bool) (merged *run, err error) {
	defer recoverInto(&err)
	widest := slices.MaxFunc(slices.Concat(inputs, tombstones), func(a, b *run) int { return a.columns - b.columns })
	m := &merger{mergeOptions: mergeOptions{
		history: true, wanted: AllColumns(widest.columns - systemColumns), fillers: spec.Fillers, floor: spec.Floor, dropsOld: spec.DropsOld,
		keep: everVisible, keepsAll: func(*run) bool { return true },
	}}
	var replacing int64
	for _, r := range slices.Concat(inputs, tombstones) {
		if m.commit = max(m.commit, r.commit); r.stored() {
			replacing += r.bundle.Size()
		}
	}
	var bundle *blob.Bundle
	if stored {
		bundle, err = s.blobs.Create(replacing)
	}
	if err == nil {
		err = m.addWhole(inputs, false)
	}
	if err == nil {
		err = m.addWhole(tombstones, true)
	}
	if err != nil {
		return nil, err
	}
	return s.writeRun(ctx, m, commitRange{firstCommit(inputs), m.commit}, spec, bundle)
}

func everVisible(commit, removal int64) bool { return removal == 0 || removal > commit }

// retired notes that stored runs may be out of use.
func (s *Store) retired() {
	s.garbage.Store(true)
	s.mergeWork.raise()
}

func (s *Store) mergeIfDue(ctx context.Context) error { return s.tidy(ctx, false) }

// tidy merges stored runs, builds missing tiles and gives back disk space: as far as is due, or all the way.
func (s *Store) tidy(ctx context.Context, thorough bool) error {
	s.merging.Lock()
	defer s.merging.Unlock()
	for again := true; again; {
		again = false
		for _, id := range s.Latest().timelineIDs() {
			if !thorough && s.Latest().damaged(id) {
				continue
			}
			merged, err := s.mergeTimeline(ctx, id, thorough)
			if err == nil && !merged {
				err = s.BuildTiles(ctx, id, s.Latest().spec(id), new(atomic.Int64))
			}
			if err != nil {
				return err
			}
			again = again || merged
		}
	}
	if s.garbage.Swap(false) || thorough {
		runtime.GC()
	}
	return s.blobs.Reclaim(ctx, thorough)
}

// timelineIDs lets a long job go through the timelines without keeping their old runs alive.
func (s *Snapshot) timelineIDs() []TimelineID {
	ids := make([]TimelineID, len(s.timelines))
	for i, line := range s.timelines {
		ids[i] = line.id
	}
	return ids
}

// mergeTimeline does one merge, if one is due. Only checkpointed runs take part, since
// the manifest cannot list a run that also holds commits which are still in the log.
func (s *Store) mergeTimeline(ctx context.Context, id TimelineID, thorough bool) (bool, error) {
	checkpointed := func(r *run) bool { return r.checkpointed }
	s.editing.Lock()
	snapshot := s.Latest()
	all, inputs := choose(snapshot.runs(id), checkpointed), storedPolicy.pick(snapshot.runs(id), checkpointed)
	var tombstones []*run
	if id == id.owner() {
		tombstones = choose(snapshot.runs(id.tombstones()), checkpointed)
		if snapshot.Rows(id.tombstones())-countRows(tombstones) >= foldTombstones {
			s.wantsCheckpoint = true
			s.flushWork.raise()
		}
	}
	s.editing.Unlock()

	start, spec := time.Now(), snapshot.spec(id)
	fold := len(all) <= widestMerge && len(tombstones) > 0 &&
		(thorough || countRows(tombstones) >= foldTombstones && start.After(s.nextFold))
	switch {
	case fold:
		inputs = all
	case inputs == nil && thorough && len(all) > 1:
		inputs = all
	case inputs == nil:
		inputs = choose(all, func(r *run) bool { return spec.DropsOld && r.earliest < spec.Floor })
	}
	if inputs = inputs[:min(len(inputs), widestMerge)]; !fold {
		tombstones = nil
	}
	if len(inputs) == 0 && !fold {
		return false, nil
	}
	merged, err := s.mergeRuns(ctx, inputs, tombstones, spec, true)
	if err != nil {
		return false, err
	}
	if fold {
		s.nextFold = start.Add(foldRest * time.Since(start))
	}
	s.manifestLock.Lock()
	defer s.manifestLock.Unlock()
	s.rearrange(func(next *Snapshot) {
		setCheckpointed(merged)
		next.replace(id, inputs, merged)
		next.replace(id.tombstones(), tombstones)
	})
	s.garbage.Store(true)
	return true, s.writeManifest()
}

// BuildTiles adds tiles to those of a timeline's committed runs that lack them, and counts the rows in done.
func (s *Store) BuildTiles(ctx context.Context, id TimelineID, spec *Spec, done *atomic.Int64) (err error) {
	defer recoverInto(&err)
	for _, r := range s.Latest().runs(id) {
		if err := r.addTiles(ctx, spec, done); err != nil {
			return err
		}
	}
	return nil
}

// Checkpoint empties the log and finishes the background work that is due.
func (s *Store) Checkpoint(ctx context.Context) error {
	if err := s.checkpoint(ctx); err != nil {
		return err
	}
	return s.tidy(ctx, false)
}

// Vacuum leaves each timeline in one run, and on disk nothing that no snapshot reads.
func (s *Store) Vacuum(ctx context.Context) error {
	if err := s.checkpoint(ctx); err != nil {
		return err
	}
	return s.tidy(ctx, true)
}
