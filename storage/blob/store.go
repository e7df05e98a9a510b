// Package blob keeps checksummed byte strings in Badger tables, in files called packs that live and die whole.
//
// A pack is written once, with ordinary writes, so a full disk is an error like any
// other. Deleting its file gives back all of its space and all of its bytes.
//
// A pack is live while its handle is reachable. Snapshots therefore pin what they
// read just by existing, and no reader counts references.
package blob

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"weak"

	"github.com/lookbackdb/lookback/storage/disk"
)

// A pack is named by its ID. A supplement, which adds to another pack, has that one's ID and a number of its own.
// Both are random, so that no file of another store or an earlier time passes for this one's.
const (
	packName       = "%016x.pack"
	supplementName = "%016x-%016x.pack"
)

var anyName = regexp.MustCompile(`^([0-9a-f]{16})(-[0-9a-f]{16})?\.pack(` + regexp.QuoteMeta(disk.TemporarySuffix) + `)?$`)

// Store is a folder of packs.
type Store struct {
	volume *disk.Volume
	dir    string
	// released is called, on any goroutine, after a pack dies.
	released func()
	// supplements has the paths of those that Open found, by ID.
	supplements map[uint64][]string

	mu    sync.Mutex
	files map[string]holding
}

// holding is what a pack takes from the system, until Reclaim. It is zero for a file that was never opened.
type holding struct {
	pack weak.Pointer[Pack]
	file *mappedFile
}

// Open lists a folder and changes nothing in it. Packs that the caller does not Claim are dead.
func Open(volume *disk.Volume, dir string, released func()) (*Store, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, disk.Failure("list the stored runs", err)
	}
	s := &Store{volume: volume, dir: dir, released: released, supplements: map[uint64][]string{}, files: map[string]holding{}}
	for _, entry := range entries {
		if parts := anyName.FindStringSubmatch(entry.Name()); parts != nil {
			path := filepath.Join(dir, entry.Name())
			if s.files[path] = (holding{}); parts[2] != "" && parts[3] == "" {
				id, _ := strconv.ParseUint(parts[1], 16, 64)
				s.supplements[id] = append(s.supplements[id], path)
			}
		}
	}
	return s, nil
}

func (s *Store) pathOf(id uint64) string { return filepath.Join(s.dir, fmt.Sprintf(packName, id)) }

// Claim returns a pack that was stored before Open, and then its supplements. Every Claim comes before any other use.
func (s *Store) Claim(id uint64) (packs []*Pack, err error) {
	for _, path := range append([]string{s.pathOf(id)}, s.supplements[id]...) {
		p, err := s.open(id, path)
		if err != nil {
			return nil, err
		}
		packs = append(packs, p)
	}
	return packs, nil
}

func (s *Store) open(id uint64, path string) (*Pack, error) {
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	p := &Pack{store: s, id: id, file: file}
	runtime.AddCleanup(p, func(released func()) { released() }, s.released)
	s.hold(path, holding{weak.Make(p), file})
	return p, nil
}

func (s *Store) hold(path string, held holding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path] = held
}

// Close unmaps every pack. Reads fail with ErrClosed from then on.
func (s *Store) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, held := range s.files {
		err = errors.Join(err, held.unmap())
	}
	return err
}

func (h holding) unmap() error {
	if h.file == nil {
		return nil
	}
	return h.file.close()
}
