package blob

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lookbackdb/lookback/storage/blob/inspect"
	"github.com/lookbackdb/lookback/storage/disk"
)

// Inspection reads a store that is not open, and changes nothing in it. One goroutine at a time may use it.
type Inspection struct {
	dir     string
	shelves []*inspect.Shelf
}

// Inspect reads the shelves' lists of what they hold.
func Inspect(dir string) (*Inspection, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, disk.Failure("read the page store", err)
	}
	in := &Inspection{dir: dir}
	for _, entry := range entries {
		if _, notShelf := strconv.Atoi(entry.Name()); notShelf == nil {
			sh, err := inspect.Open(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, disk.Failure("read the page store", err)
			}
			in.shelves = append(in.shelves, sh)
		}
	}
	return in, nil
}

// Faults returns the damage with which Open must not be called.
func (in *Inspection) Faults() (faults []error) {
	for _, sh := range in.shelves {
		faults = append(faults, sh.Faults...)
	}
	return faults
}

// Verify reads every table, and returns the first damage in each.
func (in *Inspection) Verify() (damage []error) {
	for _, sh := range in.shelves {
		damage = append(damage, sh.Verify(nil, nil)...)
	}
	return damage
}

// ErrMissing is in the chain of the error for a blob of which no file has a trace.
var ErrMissing = errors.New("missing")

// read looks on every shelf, since a crash may have interrupted a move.
func (in *Inspection) read(key []byte, use func(value []byte) error) error {
	var damage error
	var suspects []error
	for _, sh := range in.shelves {
		value, path, err := sh.Get(key)
		if err == nil && path != "" {
			if err = use(value); err == nil {
				return nil
			}
			err = fmt.Errorf("%w in %s", err, path)
		}
		if err != nil {
			damage = err
		}
		suspects = append(suspects, sh.Doubts...)
	}
	if damage != nil {
		return damage
	}
	if faults := in.Faults(); len(faults) > 0 {
		suspects = faults
	}
	var causes strings.Builder
	for _, suspect := range suspects {
		causes.WriteString("; " + suspect.Error())
	}
	return fmt.Errorf("it is %w from %s%s", ErrMissing, in.dir, &causes)
}

// Inspected is a bundle as an Inspection finds it.
type Inspected struct {
	in *Inspection
	id uint64
}

// Bundle returns one that need not exist.
func (in *Inspection) Bundle(id uint64) Inspected { return Inspected{in, id} }

// Get is that of a Bundle.
func (b Inspected) Get(name []byte) ([]byte, error) { return joinParts(b.id, name, b.in.read) }

// Names is that of a Bundle.
func (b Inspected) Names(prefix []byte) ([][]byte, error) {
	var names [][]byte
	for _, sh := range b.in.shelves {
		for _, key := range sh.Keys(keyRange(b.id, prefix)) {
			names = appendName(names, key)
		}
	}
	slices.SortFunc(names, bytes.Compare)
	return slices.CompactFunc(names, bytes.Equal), nil
}

// keyRange bounds the keys of the blobs whose names start with prefix.
func keyRange(id uint64, prefix []byte) (first, last []byte) {
	first = append(bundlePrefix(id), prefix...)
	return first, slices.Concat(first, bytes.Repeat([]byte{0xff}, LongestName+partNumBytes))
}
