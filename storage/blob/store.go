// Package blob keeps checksummed byte strings in Badger tables, in bundles that live and die whole.
//
// A bundle is one or more files, called packs. Each is written once, with ordinary writes, so a full
// disk is an error like any other. Deleting the files gives back all of its space and all of its bytes.
//
// A bundle is live while its handle is reachable. Snapshots therefore pin what they
// read just by existing, and no reader counts references.
package blob

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"weak"

	"github.com/lookbackdb/lookback/storage/disk"
)

// packName takes a bundle's ID and the pack's number.
const packName = "%016x-%04d.pack"

// Store is a folder of packs.
type Store struct {
	volume *disk.Volume
	dir    string
	// released is called, on any goroutine, after a bundle dies.
	released func()
	// unfinished is the files that an earlier process was writing, until Reclaim.
	unfinished []string

	mu      sync.Mutex
	bundles map[uint64]*holding
}

// holding is what a bundle takes from the system. It outlives the bundle, until Reclaim. It is guarded by Store.mu.
type holding struct {
	bundle weak.Pointer[Bundle]
	// numbers has one for each pack that was ever begun. Its file may be unfinished, or gone.
	numbers []int
	mapped  []*pack
}

// Open lists a folder and changes nothing in it. Bundles that the caller does not Claim are dead.
func Open(volume *disk.Volume, dir string, released func()) (*Store, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, disk.Failure("list the stored runs", err)
	}
	s := &Store{volume: volume, dir: dir, released: released, bundles: map[uint64]*holding{}}
	for _, entry := range entries {
		var id uint64
		var number int
		name := strings.TrimSuffix(entry.Name(), disk.TemporarySuffix)
		if _, err := fmt.Sscanf(name, "%x-%d.pack", &id, &number); err != nil || name != fmt.Sprintf(packName, id, number) {
			continue
		}
		if name != entry.Name() {
			s.unfinished = append(s.unfinished, s.path(id, number)+disk.TemporarySuffix)
		}
		held := s.holdingOf(id)
		held.numbers = append(held.numbers, number)
	}
	return s, nil
}

func (s *Store) path(id uint64, number int) string {
	return filepath.Join(s.dir, fmt.Sprintf(packName, id, number))
}

func (s *Store) holdingOf(id uint64) *holding {
	if s.bundles[id] == nil {
		s.bundles[id] = new(holding)
	}
	return s.bundles[id]
}

// Create starts an empty bundle. Its ID is random, so that no file of another store or an earlier time passes for its own.
func (s *Store) Create(room *disk.Allowance) *Bundle {
	b := s.track(rand.Uint64())
	b.room = room
	return b
}

// Claim returns a bundle that was stored before Open. Every Claim comes before any other use.
func (s *Store) Claim(id uint64) (*Bundle, error) {
	b := s.track(id)
	if err := b.attach(0); err != nil {
		return nil, err
	}
	for _, number := range b.held.numbers {
		if number > 0 {
			if err := b.attach(number); err != nil && !errors.Is(err, errMissing) {
				return nil, err
			}
		}
	}
	return b, nil
}

func (s *Store) track(id uint64) *Bundle {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := &Bundle{store: s, id: id, held: s.holdingOf(id)}
	b.packs.Store(new([]*pack))
	b.held.bundle = weak.Make(b)
	runtime.AddCleanup(b, func(released func()) { released() }, s.released)
	return b
}

// Close unmaps every pack. Reads fail with ErrClosed from then on.
func (s *Store) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, held := range s.bundles {
		err = errors.Join(err, held.unmap())
	}
	return err
}

func (h *holding) unmap() (err error) {
	for _, p := range h.mapped {
		err = errors.Join(err, p.close())
	}
	return err
}
