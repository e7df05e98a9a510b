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
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"weak"

	"github.com/lookbackdb/lookback/storage/disk"
)

const (
	// worthReclaiming is the least dead space that is worth opening a new shelf for.
	worthReclaiming = 16 << 20
	// mostShelves bounds memory, since each shelf has a memtable.
	mostShelves = 4
)

// Store is a folder of shelves.
type Store struct {
	dir    string
	logger *slog.Logger
	// released is called, on any goroutine, after a bundle dies.
	released func()

	// changing is held to add or remove a shelf, which takes too long to hold mu.
	changing sync.Mutex

	mu      sync.Mutex
	shelves []*shelf // oldest first
	bundles map[uint64]weak.Pointer[Bundle]
	lastID  uint64
}

// Open opens or creates a store. Bundles that the caller does not Claim are dead.
func Open(dir string, logger *slog.Logger, released func()) (*Store, error) {
	s := &Store{dir: dir, logger: logger, released: released, bundles: map[uint64]weak.Pointer[Bundle]{}}
	if err := s.openShelves(); err != nil {
		return nil, errors.Join(disk.Failure("open the page store", err), s.Close())
	}
	return s, nil
}

func (s *Store) openShelves() error {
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
	sh, err := openShelf(filepath.Join(s.dir, fmt.Sprintf("%08d", number)), number, s.logger)
	if err != nil {
		return err
	}
	lastID := sh.lastBundle()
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
	if err := disk.CheckRoom(s.dir); err != nil {
		return err
	}
	return disk.Failure("extend the page store", s.openShelf(s.newest().number+1))
}

// Create starts an empty bundle that will replace others of the given size. If
// that is much of the store it gets a new shelf, so that the old one empties by itself.
func (s *Store) Create(replacing int64) (*Bundle, error) {
	if replacing >= worthReclaiming && s.changing.TryLock() {
		defer s.changing.Unlock()
		if newest := s.newest(); 2*replacing >= newest.bytes.Load() {
			if err := s.addShelf(); err != nil {
				return nil, err
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	return s.track(s.lastID, s.shelves[len(s.shelves)-1]), nil
}

// Claim returns a bundle that was stored before Open, given its ID and Size.
func (s *Store) Claim(id uint64, size int64) (*Bundle, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var bundle *Bundle
	for _, sh := range s.shelves {
		switch {
		case !sh.holds(id):
		case bundle == nil:
			bundle = s.track(id, sh)
			bundle.size.Store(size)
		default:
			// A crash interrupted a move. Either shelf may have blobs that the other lacks.
			if err := bundle.moveTo(context.Background(), sh); err != nil {
				return nil, err
			}
		}
	}
	if bundle == nil {
		return nil, disk.Corrupt("run %d is missing from %s", id, s.dir)
	}
	return bundle, nil
}

func (s *Store) track(id uint64, sh *shelf) *Bundle {
	bundle := &Bundle{id: id}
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

// Reclaim gives back dead space: all of it if thorough, else as much as is cheap.
// A bundle counts as dead once the garbage collector has found it unreachable.
func (s *Store) Reclaim(ctx context.Context, thorough bool) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	shelves := slices.Clone(s.shelves)
	s.mu.Unlock()
	for i, sh := range shelves {
		if !thorough && s.isStuck(sh) {
			continue
		}
		live := sizeOf(s.bundlesOn(sh))
		dead := sh.bytes.Load() - live
		newest := i == len(shelves)-1
		if thorough && dead > 0 || dead >= max(worthReclaiming, live/2) || !newest && live < worthReclaiming {
			if err := s.drain(ctx, sh); err != nil {
				return err
			}
		}
	}
	if smallest := s.surplusShelf(); smallest != nil && !s.isStuck(smallest) {
		return s.drain(ctx, smallest)
	}
	return nil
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
	return slices.MinFunc(s.shelves[:len(s.shelves)-1], func(a, b *shelf) int { return int(a.bytes.Load() - b.bytes.Load()) })
}

func (s *Store) drain(ctx context.Context, sh *shelf) error {
	if sh == s.newest() {
		if err := s.addShelf(); err != nil {
			return err
		}
	}
	for _, bundle := range s.bundlesOn(sh) {
		if err := bundle.moveTo(ctx, s.newest()); err != nil {
			return err
		}
	}
	s.mu.Lock()
	s.shelves = slices.DeleteFunc(s.shelves, func(other *shelf) bool { return other == sh })
	s.mu.Unlock()
	return disk.Failure("remove old pages", sh.remove())
}

func (s *Store) bundlesOn(sh *shelf) []*Bundle {
	s.mu.Lock()
	defer s.mu.Unlock()
	var live []*Bundle
	for _, pointer := range s.bundles {
		if bundle := pointer.Value(); bundle != nil && bundle.shelf.Load() == sh {
			live = append(live, bundle)
		}
	}
	// In key order, so that a move appends to Badger's tables and overlaps none.
	slices.SortFunc(live, func(a, b *Bundle) int { return int(a.id - b.id) })
	return live
}

func sizeOf(bundles []*Bundle) int64 {
	var size int64
	for _, bundle := range bundles {
		size += bundle.Size()
	}
	return size
}

// Close closes every shelf. Nothing may be in use.
func (s *Store) Close() error {
	var err error
	for _, sh := range s.shelves {
		err = errors.Join(err, sh.close())
	}
	return err
}
