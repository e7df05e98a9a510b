// Package inspect reads the files of a Badger database without Badger, and changes none.
//
// Badger cannot be shown damaged files. It ends the process on a bad table footer, deletes the
// tables that a shortened MANIFEST omits, and does not say in which file a key lies. Nor can it
// read a database that was not closed without first repairing it.
package inspect

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dgraph-io/badger/v4"
	badgertable "github.com/dgraph-io/badger/v4/table"
)

// versionBytes end each of Badger's keys.
const versionBytes = 8

// Shelf is a view of one database. One goroutine at a time may use it.
type Shelf struct {
	// Faults are the damaged files on which Badger must not be opened.
	Faults []error
	// Doubts are the files that may have lost keys. A crash leaves such files too, so they matter only if a key is missing.
	Doubts []error

	tables []*table
	logged map[string]loggedValue
	// recent holds the blocks last read, since keys are mostly asked for in order.
	recent map[*blockPlace]*block
}

// Open reads the manifest, the tables' indexes and the write-ahead files.
func Open(dir string) (*Shelf, error) { return open(dir, true) }

// OpenTables leaves out the write-ahead files, which a running Badger may remove at any moment.
func OpenTables(dir string) (*Shelf, error) { return open(dir, false) }

func open(dir string, writeAhead bool) (*Shelf, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	s := &Shelf{logged: map[string]loggedValue{}, recent: map[*blockPlace]*block{}}
	manifest := filepath.Join(dir, badger.ManifestFilename)
	listed, err := listedTables(manifest)
	var unlisted []string
	for _, entry := range entries {
		if id, isTable := badgertable.ParseFileID(entry.Name()); isTable && !slices.Contains(listed, id) {
			unlisted = append(unlisted, entry.Name())
		} else if writeAhead && filepath.Ext(entry.Name()) == ".mem" {
			s.readWriteAhead(filepath.Join(dir, entry.Name()))
		}
	}
	if writeAhead && lacksWriteAhead(entries) {
		s.Doubts = append(s.Doubts, fmt.Errorf("%s is missing, though its server did not stop cleanly", filepath.Join(dir, "*.mem")))
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && unlisted == nil:
		// Badger was stopped while it made the database.
	case err != nil:
		s.Faults = append(s.Faults, inFile(manifest, err))
	case unlisted != nil:
		s.Doubts = slices.Insert(s.Doubts, 0, fmt.Errorf("%s does not list %s", manifest, strings.Join(unlisted, ", ")))
	}
	for _, id := range listed {
		if t, err := openTable(badgertable.NewFilename(id, dir)); err != nil {
			s.Faults = append(s.Faults, err)
		} else {
			s.tables = append(s.tables, t)
		}
	}
	return s, nil
}

func listedTables(path string) ([]uint64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	manifest, _, err := badger.ReplayManifestFile(file, 0, badger.Options{})
	return slices.Sorted(maps.Keys(manifest.Tables)), errors.Join(err, file.Close())
}

// inFile says which file an error is about.
func inFile(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing", path)
	} else if _, named := errors.AsType[*fs.PathError](err); named {
		return err
	}
	// The rest of one of Badger's messages is advice for its own users.
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Errorf("%s is damaged: %s", path, cause)
}

// Get returns a key's value and the file that has it, or no file if none has. A value comes
// even from a damaged block, since it has a checksum of its own. A key lost in one is an error.
func (s *Shelf) Get(key []byte) (value []byte, path string, err error) {
	if logged, found := s.logged[string(key)]; found {
		value, err = readAt(logged.path, logged.offset, logged.size)
		return value, logged.path, err
	}
	for _, t := range slices.Backward(s.tables) {
		for _, place := range t.between(key, key) {
			b := s.block(t, place)
			if i, found := slices.BinarySearchFunc(b.keys, key, bytes.Compare); found {
				return b.values[i], t.path, nil
			} else if b.err != nil {
				err = b.err
			}
		}
	}
	return nil, "", err
}

// Keys lists the readable keys from first to last, in no order and perhaps more than once.
func (s *Shelf) Keys(first, last []byte) (keys [][]byte) {
	add := func(key []byte) {
		if bytes.Compare(first, key) <= 0 && bytes.Compare(key, last) <= 0 {
			keys = append(keys, key)
		}
	}
	for key := range s.logged {
		add([]byte(key))
	}
	for _, t := range s.tables {
		for _, place := range t.between(first, last) {
			for _, key := range s.block(t, place).keys {
				add(key)
			}
		}
	}
	return keys
}

func (s *Shelf) block(t *table, place *blockPlace) *block {
	const mostRecent = 64
	if s.recent[place] == nil {
		if len(s.recent) == mostRecent {
			clear(s.recent)
		}
		s.recent[place] = t.read(place)
	}
	return s.recent[place]
}

// Verify reads every block of the tables that may hold a key from first to last, and
// returns the first damage in each table. A nil last stands for the end.
func (s *Shelf) Verify(first, last []byte) (damage []error) {
	for _, t := range s.tables {
		if len(t.between(first, last)) > 0 {
			if err := t.verify(); err != nil {
				damage = append(damage, err)
			}
		}
	}
	return damage
}
