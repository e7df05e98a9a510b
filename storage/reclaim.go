package storage

import (
	"cmp"
	"context"
	"runtime"
	"time"
)

// collectEvery is how often the garbage collector is asked about retired runs that a reader held when it last ran.
const collectEvery = 5 * time.Second

// retired notes that stored runs may have gone out of use.
func (s *Store) retired() {
	s.garbage.Store(true)
	s.reclaimWork.raise()
}

// reclaim gives back the disk space of the runs that nothing reads.
func (s *Store) reclaim(context.Context) error {
	s.reclaiming.Lock()
	defer s.reclaiming.Unlock()
	// If this fails, what is deleted below may make room for it.
	failure := s.unlistDead()
	shed := s.shedSupplements()
	fresh := s.garbage.Swap(false) || shed
	// Whoever reported garbage may have held it a moment longer, so each report gets a second look.
	lingering := time.Since(s.collected) > collectEvery && (s.secondLook || s.blobs.Retired() != nil)
	if fresh || lingering {
		if s.collected, s.secondLook = time.Now(), fresh; s.Latest().countPacks() < s.blobs.Count() {
			runtime.GC()
		}
	}
	return cmp.Or(s.blobs.Reclaim(), failure)
}

// shedSupplements lets go of the packs that hold only tiles of views that are gone, and reports whether there were any.
func (s *Store) shedSupplements() (shed bool) {
	if s.tiling.Load() > 0 {
		return false
	}
	latest := s.Latest()
	for _, line := range latest.timelines {
		for _, r := range choose(line.runs, (*run).stored) {
			shed = r.shedSupplements(latest.spec(line.id).TileSets) || shed
		}
	}
	return shed
}

func (s *Snapshot) countPacks() (packs int) {
	for _, line := range s.timelines {
		for _, r := range line.runs {
			packs += len(r.packs())
		}
	}
	return packs
}

// reclaimAll waits a while for readers that hold retired runs, and reports whether one still does.
func (s *Store) reclaimAll(ctx context.Context, patience time.Duration) (pinned bool, err error) {
	s.reclaiming.Lock()
	defer s.reclaiming.Unlock()
	failure := s.unlistDead()
	retired := s.blobs.Retired()
	for start, pause := time.Now(), time.Millisecond; ; pause *= 2 {
		runtime.GC()
		if pinned = s.blobs.AnyLive(retired); !pinned || time.Since(start) > patience || ctx.Err() != nil {
			return pinned, cmp.Or(s.blobs.Reclaim(), failure)
		}
		time.Sleep(min(pause, patience/8))
	}
}
