package storage

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lookbackdb/lookback/storage/disk"
)

// mergePolicy says which runs to merge: as many of the smallest as are, between them,
// ratio times the size of their largest. A row is thus rewritten a logarithmic number of times.
type mergePolicy struct{ fewest, ratio int }

var (
	residentPolicy = mergePolicy{fewest: narrowestMerge, ratio: 3}
	storedPolicy   = mergePolicy{fewest: narrowestMerge, ratio: 3}
	// loadPolicy applies before commit, when nobody is reading and one wide merge beats several narrow ones.
	loadPolicy = mergePolicy{fewest: widestMerge, ratio: widestMerge / 2}
)

const (
	narrowestMerge = 4
	// widestMerge and mergeBytes bound a merge's memory, which is a page of each run.
	widestMerge = 128
	mergeBytes  = 64 << 20
	// foldTombstones is how many tombstones are worth rewriting a timeline for: each costs every read of its key a search.
	foldTombstones = 256
	// rest is how many times as long as a fold or a wasted attempt took must pass before the next.
	rest = 10
	// A run is written again once more than one part in deadTileShare is the tiles of dropped views.
	deadTileShare = 10
)

func (p mergePolicy) pick(runs []*run, eligible func(*run) bool) []*run {
	if len(runs) < narrowestMerge {
		return nil
	}
	// Runs of large pages are merged sooner and a few at a time, since a scan too holds a page of each.
	widest := max(narrowestMerge, min(widestMerge, mergeBytes/(largestPage(runs)+1)))
	if p.fewest, p.ratio = min(p.fewest, widest), min(p.ratio, max(narrowestMerge-1, widest/2)); len(runs) < p.fewest {
		return nil
	}
	runs = choose(runs, eligible)
	slices.SortFunc(runs, func(a, b *run) int { return cmp.Compare(a.rows(), b.rows()) })
	var picked []*run
	var total int64
	for i, r := range runs[:min(len(runs), widest)] {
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
// rows that no read can see, and returns nil if those were all. Without room on disk, the run is resident.
func (s *Store) mergeRuns(ctx context.Context, inputs, tombstones []*run, spec *Spec, room *disk.Allowance) (merged *run, err error) {
	defer recoverInto(&err)
	widest := slices.MaxFunc(slices.Concat(inputs, tombstones), func(a, b *run) int { return a.columns - b.columns })
	m := &merger{mergeOptions: mergeOptions{
		history: true, wanted: AllColumns(widest.columns - systemColumns), fillers: spec.Fillers, floor: spec.Floor, dropsOld: spec.DropsOld,
		keep: everVisible, keepsAll: func(*run) bool { return true },
	}}
	for _, r := range slices.Concat(inputs, tombstones) {
		m.commit = max(m.commit, r.commit)
	}
	if err = m.addWhole(inputs, false); err == nil {
		err = m.addWhole(tombstones, true)
	}
	if err != nil {
		return nil, err
	}
	return s.writeRun(ctx, m, commitRange{firstCommit(inputs), m.commit}, spec, room)
}

func everVisible(commit, removal int64) bool { return removal == 0 || removal > commit }

// mergeTimeline does one merge, if one is due, and reports whether to call it again. Only checkpointed runs
// take part, since the manifest cannot list a run that also holds commits which are still in the log.
//
// A thorough merge is the last, unless it had to leave runs out: going on to those that arrive meanwhile might never end.
func (s *Store) mergeTimeline(ctx context.Context, id TimelineID, thorough bool) (again bool, err error) {
	checkpointed := func(r *run) bool { return r.checkpointed }
	mayShedTiles := s.tiling.Load() == 0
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
	// These go first and unread, so that retention frees space even when there is damage, or no room to merge.
	if expired := choose(all, func(r *run) bool { return spec.DropsOld && r.latest < spec.Floor }); expired != nil {
		return true, s.replaceStored(id, expired, nil, nil)
	}
	fold := len(all) <= widestMerge && len(tombstones) > 0 &&
		(thorough || countRows(tombstones) >= foldTombstones && start.After(s.nextFold))
	wasteful := choose(all, func(r *run) bool {
		deadTiles := r.tileBytesBeyond(spec.TileSets)
		return spec.DropsOld && r.earliest < spec.Floor || thorough && deadTiles > 0 || mayShedTiles && deadTileShare*deadTiles > r.storedBytes()
	})
	switch {
	case !thorough && s.leavesAlone(id):
		return false, nil
	case fold, thorough && len(all) > 1:
		inputs = all
	case inputs == nil || thorough:
		inputs = wasteful
	}
	if inputs = inputs[:min(len(inputs), widestMerge)]; !fold {
		tombstones = nil
	}
	if len(inputs) == 0 && !fold {
		return false, nil
	}
	room := s.volume.Within(disk.ForData)
	if thorough {
		room = s.volume.Within(disk.ForUpkeep)
	}
	defer room.Release()
	again = !thorough || len(all) > widestMerge
	// A merge that ran out of room would be wasted. With too little, one run that will shrink may yet fit.
	if err := room.Promise(liveBytes(inputs, spec)); err != nil {
		fitting := slices.IndexFunc(wasteful, func(r *run) bool { return room.Promise(liveBytes([]*run{r}, spec)) == nil })
		if fitting < 0 {
			return false, err
		}
		inputs, tombstones, fold, again = wasteful[fitting:fitting+1], nil, false, true
	}
	merged, err := s.mergeRuns(ctx, inputs, tombstones, spec, room)
	if err != nil {
		for _, r := range inputs {
			r.outgrewRoom = r.outgrewRoom || disk.IsFull(err)
		}
		return false, s.restIfFull(id, start, err)
	}
	if fold {
		s.nextFold = start.Add(rest * time.Since(start))
	}
	return again, s.replaceStored(id, inputs, tombstones, merged)
}

// replaceStored puts one checkpointed run, or none, in the place of others and of some tombstones.
func (s *Store) replaceStored(id TimelineID, inputs, tombstones []*run, merged *run) error {
	defer s.retired()
	s.manifestLock.Lock()
	defer s.manifestLock.Unlock()
	s.rearrange(func(next *Snapshot) {
		setCheckpointed(merged)
		next.replace(id, inputs, merged)
		next.replace(id.tombstones(), tombstones)
	})
	return s.writeManifest()
}

// BuildTiles adds tiles to those of a timeline's committed runs that lack them, and counts
// the rows in done. Until the transaction ends, they are not taken for those of a dropped view.
func (t *Txn) BuildTiles(ctx context.Context, id TimelineID, spec *Spec, done *atomic.Int64) error {
	if !t.builtTiles {
		t.builtTiles = true
		t.store.tiling.Add(1)
	}
	return t.store.buildTiles(ctx, id, spec, done)
}

func (s *Store) buildTiles(ctx context.Context, id TimelineID, spec *Spec, done *atomic.Int64) (err error) {
	defer recoverInto(&err)
	for _, r := range s.Latest().runs(id) {
		if err := r.addTiles(ctx, spec, done); err != nil {
			return err
		}
	}
	return nil
}
