package blob

import (
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/lookbackdb/lookback/storage/disk"
)

// Reclaim deletes the files of the bundles that the garbage collector has found unreachable. That needs no room.
// One goroutine at a time may call it.
func (s *Store) Reclaim() error {
	s.mu.Lock()
	dead := maps.Clone(s.bundles)
	maps.DeleteFunc(dead, func(_ uint64, held *holding) bool { return held.bundle.Value() != nil })
	s.mu.Unlock()
	if len(dead) == 0 && s.unfinished == nil {
		return nil
	}
	err := s.volume.Change("remove old pages", s.dir, func() (err error) {
		for _, path := range s.unfinished {
			err = errors.Join(err, os.RemoveAll(path))
		}
		for id, held := range dead {
			err = errors.Join(err, held.unmap())
			for _, number := range held.numbers {
				err = errors.Join(err, removePack(s.path(id, number)))
			}
		}
		// Otherwise a power cut could bring erased rows back into the folder.
		return errors.Join(disk.SyncDir(s.dir), err)
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range dead {
		delete(s.bundles, id)
	}
	s.unfinished = nil
	return nil
}

// removePack takes one that is finished, unfinished or gone.
func removePack(path string) error {
	return errors.Join(os.RemoveAll(path+disk.TemporarySuffix), os.RemoveAll(path))
}

// Retired lists the retired bundles that the garbage collector has not yet found unreachable.
func (s *Store) Retired() (ids []uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, held := range s.bundles {
		if bundle := held.bundle.Value(); bundle != nil && bundle.retired.Load() {
			ids = append(ids, id)
		}
	}
	return ids
}

// AnyLive reports whether that is still so of any in a list from Retired.
func (s *Store) AnyLive(ids []uint64) bool {
	return slices.ContainsFunc(s.Retired(), func(id uint64) bool { return slices.Contains(ids, id) })
}

// Count returns how many bundles are not yet reclaimed.
func (s *Store) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.bundles)
}
