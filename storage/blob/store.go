// Package blob keeps checksummed byte strings in Badger, in bundles that live and die whole.
//
// Badger returns the space of deleted keys late or never, and leaves their bytes in
// its files. So nothing is ever deleted from it. The store is a few Badger databases,
// called shelves. New bundles go on the newest. When enough of a shelf is dead, its
// live bundles move to the newest and its folder is removed.
//
// A bundle is live while its handle is reachable. Snapshots therefore pin what they
// read just by existing, and no reader counts references.
package blob

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"
	"weak"

	"github.com/lookbackdb/lookback/storage/disk"
)

// Store is a folder of shelves.
type Store struct {
	volume     *disk.Volume
	dir        string
	logger     *slog.Logger
	tableBytes int64
	// released is called, on any goroutine, after a bundle dies.
	released func()

	// changing is held to add or remove a shelf, which takes too long to hold mu.
	changing sync.Mutex
	dormancy dormancy

	mu          sync.Mutex
	shelves     []*shelf // oldest first
	bundles     map[uint64]weak.Pointer[Bundle]
	lastID      uint64
	lastCreated time.Time
}

// Open opens or creates a store. Bundles that the caller does not Claim are dead.
func Open(volume *disk.Volume, dir string, memory int, logger *slog.Logger, released func()) (*Store, error) {
	s := &Store{volume: volume, dir: dir, logger: logger, released: released, bundles: map[uint64]weak.Pointer[Bundle]{}, lastCreated: time.Now()}
	s.tableBytes = tableBytesWithin(memory)
	trapAssertions()
	err := s.checkRoomToOpen()
	if disk.IsFull(err) {
		logger.Warn("the disk is full, so reads are slower and writes fail until there is room", "error", err)
		s.dormancy.files, err = Inspect(dir)
	} else if err == nil {
		err = s.openShelves()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) openShelves() error {
	return s.volume.Change("open the page store", s.dir, s.openEachShelf)
}

func (s *Store) openEachShelf() error {
	if err := disk.MakeDir(s.dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == removedSuffix {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.dir, entry.Name())))
		} else if number, notShelf := strconv.Atoi(entry.Name()); notShelf == nil {
			err = errors.Join(err, s.openShelf(number))
		}
	}
	if err == nil && len(s.shelves) == 0 {
		return s.openShelf(1)
	}
	return err
}

func (s *Store) openShelf(number int) error {
	dir := filepath.Join(s.dir, fmt.Sprintf("%08d", number))
	sh, err := openShelf(s.volume, dir, number, s.tableBytes, s.logger)
	if err != nil {
		return blame(dir, err)
	}
	lastID, err := sh.lastBundle()
	if err != nil {
		return errors.Join(blame(dir, err), sh.close())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shelves, s.lastID = append(s.shelves, sh), max(s.lastID, lastID)
	return nil
}

func (s *Store) newest() *shelf {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shelves[len(s.shelves)-1]
}

func (s *Store) addShelf() error {
	if err := s.volume.CheckRoom(0, disk.ForUpkeep); err != nil {
		return err
	}
	return s.volume.Change("extend the page store", s.dir, func() error { return s.openShelf(s.newest().number + 1) })
}

// Create starts an empty bundle that will replace others of the given size. If
// that is much of the store it gets a new shelf, so that the old one empties by itself.
func (s *Store) Create(replacing int64, room *disk.Allowance) (*Bundle, error) {
	if err := s.wake(); err != nil {
		return nil, err
	}
	if s.changing.TryLock() {
		defer s.changing.Unlock()
		if bytes := s.newest().bytes.Load(); replacing >= worthReclaiming && 2*replacing >= bytes || s.tooLarge(bytes) {
			if err := s.addShelf(); err != nil && !disk.IsFull(err) {
				return nil, err
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	bundle := s.track(s.lastID, s.shelves[len(s.shelves)-1])
	bundle.room, s.lastCreated = room, time.Now()
	return bundle, nil
}

// Claim returns a bundle that was stored before Open, given its ID and Size. Every Claim comes before any other use.
func (s *Store) Claim(id uint64, size int64) (_ *Bundle, err error) {
	var home *shelf
	if s.dormancy.files == nil {
		if home, err = s.locate(id); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	bundle := s.track(id, home)
	bundle.size.Store(size)
	return bundle, nil
}

// locate finds a bundle's shelf. An interrupted move leaves copies, whole or in part. A move copies
// every key and blobs are added only at home, so the shelf with the most keys has them all.
func (s *Store) locate(id uint64) (*shelf, error) {
	holders := slices.DeleteFunc(slices.Clone(s.shelves), func(sh *shelf) bool { return !sh.holds(id) })
	if len(holders) == 0 {
		return nil, disk.Corrupt("run %d is missing from %s", id, s.dir)
	}
	return slices.MaxFunc(holders, func(a, b *shelf) int { return a.countKeys(id) - b.countKeys(id) }), nil
}

func (s *Store) track(id uint64, sh *shelf) *Bundle {
	bundle := &Bundle{store: s, id: id}
	bundle.shelf.Store(sh)
	s.bundles[id] = weak.Make(bundle)
	runtime.AddCleanup(bundle, func(id uint64) {
		s.mu.Lock()
		delete(s.bundles, id)
		s.mu.Unlock()
		s.released()
	}, id)
	return bundle
}

// Close closes every shelf. Nothing may be in use.
func (s *Store) Close() error {
	var err error
	for _, sh := range s.shelves {
		// A shelf that cannot be closed is left as by a crash.
		if failure := sh.close(); !disk.IsFull(failure) {
			err = errors.Join(err, failure)
		}
	}
	s.shelves = nil
	return err
}
