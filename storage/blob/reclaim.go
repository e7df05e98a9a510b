package blob

import (
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/lookbackdb/lookback/storage/disk"
)

// Reclaim deletes the packs that the garbage collector has found unreachable. That needs no room.
// One goroutine at a time may call it.
func (s *Store) Reclaim() error {
	s.mu.Lock()
	dead := maps.Clone(s.files)
	s.mu.Unlock()
	maps.DeleteFunc(dead, func(_ string, held holding) bool { return held.pack.Value() != nil })
	if len(dead) == 0 {
		return nil
	}
	err := s.volume.Change("remove old pages", s.dir, func() (err error) {
		for path, held := range dead {
			err = errors.Join(err, held.unmap(), os.RemoveAll(path))
		}
		// Otherwise a power cut could bring erased rows back into the folder.
		return errors.Join(disk.SyncDir(s.dir), err)
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for path := range dead {
		delete(s.files, path)
	}
	return nil
}

// Retired lists the files of the retired packs that the garbage collector has not yet found unreachable.
func (s *Store) Retired() (paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, held := range s.files {
		if p := held.pack.Value(); p != nil && p.retired.Load() {
			paths = append(paths, path)
		}
	}
	return paths
}

// AnyLive reports whether that is still so of any in a list from Retired.
func (s *Store) AnyLive(paths []string) bool {
	return slices.ContainsFunc(s.Retired(), func(path string) bool { return slices.Contains(paths, path) })
}

// Count returns how many packs are not yet reclaimed.
func (s *Store) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.files)
}
