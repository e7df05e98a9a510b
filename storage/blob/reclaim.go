package blob

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/storage/disk"
)

const (
	// worthReclaiming is the least dead space that is worth opening a new shelf for. In a lull, worthReclaimingIdle is.
	worthReclaiming     = 16 << 20
	worthReclaimingIdle = 256 << 10
	lull                = 2 * time.Second
	// mostShelves bounds memory, since each shelf has a memtable. A disk that is filling up may have more.
	mostShelves = 4
)

// tooLarge reports whether a shelf of some size might not fit in the room that is left once it is written.
//
// Dead space comes back only by copying what is live beside it. So shelves get smaller as the
// disk fills: the last can be copied within the reserve, and that makes room for the one before.
func (s *Store) tooLarge(bytes int64) bool {
	spare, err := s.volume.Spare(disk.ForData)
	return err == nil && bytes >= max(worthReclaiming, spare/2)
}

// Reclaim gives back dead space: all of it if thorough, else as much as is cheap and there is room to.
// A bundle counts as dead once the garbage collector has found it unreachable.
func (s *Store) Reclaim(ctx context.Context, thorough bool) error {
	if err := s.wake(); err != nil {
		return err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	shelves, idle := slices.Clone(s.shelves), time.Since(s.lastCreated) > lull
	s.mu.Unlock()
	live := map[*shelf]int64{}
	for _, sh := range shelves {
		live[sh] = sizeOf(s.bundlesOn(sh))
	}
	// The emptiest go first, since they need the least room and leave more.
	slices.SortStableFunc(shelves, func(a, b *shelf) int { return cmp.Compare(live[a], live[b]) })
	var lacksRoom error
	for _, sh := range shelves {
		if !s.worthDraining(sh, thorough, idle) {
			continue
		}
		if err := s.drain(ctx, sh); disk.IsFull(err) {
			lacksRoom = err
		} else if err != nil {
			return err
		}
	}
	if smallest := s.surplusShelf(); smallest != nil && !s.isStuck(smallest) && !s.tooLarge(smallest.bytes.Load()+s.newest().bytes.Load()) {
		return cmp.Or(s.drain(ctx, smallest), lacksRoom)
	}
	return lacksRoom
}

func (s *Store) worthDraining(sh *shelf, thorough, idle bool) bool {
	live := sizeOf(s.bundlesOn(sh))
	dead := sh.bytes.Load() - live
	switch {
	case thorough && (dead > 0 || sh.inherited):
		return true
	case s.isStuck(sh):
		return false
	case dead >= worthReclaimingIdle && (idle && dead >= live/4 || s.volume.CheckNotShort() != nil):
		return true
	}
	return dead >= max(worthReclaiming, live/2) || sh != s.newest() && live < worthReclaiming
}

func (s *Store) isStuck(sh *shelf) bool {
	return slices.ContainsFunc(s.bundlesOn(sh), func(b *Bundle) bool { return b.stuck.Load() })
}

func (s *Store) surplusShelf() *shelf {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.shelves) <= mostShelves {
		return nil
	}
	return slices.MinFunc(s.shelves[:len(s.shelves)-1], func(a, b *shelf) int { return cmp.Compare(a.bytes.Load(), b.bytes.Load()) })
}

// drain takes its room first, since a copy that stopped halfway would leave less.
func (s *Store) drain(ctx context.Context, sh *shelf) error {
	room := s.volume.Within(disk.ForUpkeep)
	defer room.Release()
	if err := room.Promise(sizeOf(s.bundlesOn(sh))); err != nil {
		return err
	}
	if sh == s.newest() {
		if err := s.addShelf(); err != nil {
			return err
		}
	}
	for _, bundle := range s.bundlesOn(sh) {
		if err := bundle.moveTo(ctx, s.newest(), room); err != nil {
			return err
		}
	}
	// Until its files are gone the shelf stays listed, so that a failure is tried again.
	if err := sh.remove(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shelves = slices.DeleteFunc(s.shelves, func(other *shelf) bool { return other == sh })
	return nil
}

// Retired lists the retired bundles that the garbage collector has not yet found unreachable.
func (s *Store) Retired() (ids []uint64) {
	for _, bundle := range s.bundlesWhere(func(b *Bundle) bool { return b.retired.Load() }) {
		ids = append(ids, bundle.id)
	}
	return ids
}

// AnyLive reports whether that is still so of any in a list from Retired.
func (s *Store) AnyLive(ids []uint64) bool {
	return slices.ContainsFunc(s.Retired(), func(id uint64) bool { return slices.Contains(ids, id) })
}

func (s *Store) bundlesOn(sh *shelf) []*Bundle {
	return s.bundlesWhere(func(b *Bundle) bool { return b.shelf.Load() == sh })
}

func (s *Store) bundlesWhere(test func(*Bundle) bool) []*Bundle {
	s.mu.Lock()
	defer s.mu.Unlock()
	var live []*Bundle
	for _, pointer := range s.bundles {
		if bundle := pointer.Value(); bundle != nil && test(bundle) {
			live = append(live, bundle)
		}
	}
	// In key order, so that a move appends to Badger's tables and overlaps none.
	slices.SortFunc(live, func(a, b *Bundle) int { return cmp.Compare(a.id, b.id) })
	return live
}

func sizeOf(bundles []*Bundle) int64 {
	var size int64
	for _, bundle := range bundles {
		size += bundle.Size()
	}
	return size
}
