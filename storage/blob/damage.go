package blob

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/lookbackdb/lookback/storage/blob/inspect"
	"github.com/lookbackdb/lookback/storage/disk"
)

var errUnreadable = errors.New("a table is unreadable")

// guarded runs a read of Badger's mapped tables. Damage in one can make Badger panic, and a
// file that the disk cannot read, or that has been cut short, is a memory fault.
func guarded(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errUnreadable
		}
	}()
	return read()
}

// explain finds the file behind a failed read of a key. That is slow, so the answer is kept.
func (sh *shelf) explain(key []byte, failure error) error {
	if known, found := sh.explained.Load(string(key)); found {
		return known.(error)
	}
	cause := fmt.Errorf("%w in %s", failure, sh.dir)
	if files, err := inspect.OpenTables(sh.dir); err == nil {
		in := Inspection{dir: sh.dir, shelves: []*inspect.Shelf{files}}
		if err := in.read(key, func(value []byte) error { return checkPart(key, value) }); err != nil {
			cause = err
		} else if damage := files.Verify(key, key); damage != nil {
			// The value is sound, and what leads Badger to it is not.
			cause = damage[0]
		}
	}
	sh.explained.Store(string(key), cause)
	return cause
}

// verify fails if a table that may hold a key from first to last is damaged.
func (sh *shelf) verify(first, last []byte) error {
	// A compaction would replace the files while they are read.
	sh.compacting.Lock()
	defer sh.compacting.Unlock()
	return verifyTables(sh.dir, first, last)
}

// blame returns the damage that may have kept a shelf from opening, or else the failure itself.
func blame(dir string, failure error) error {
	if err := verifyTables(dir, nil, nil); disk.IsCorrupt(err) {
		return err
	}
	return failure
}

// verifyIndexes asks for a key that is in no table.
func verifyIndexes(dir string) error { return verifyTables(dir, []byte{}, []byte{}) }

func verifyTables(dir string, first, last []byte) error {
	files, err := inspect.OpenTables(dir)
	if err != nil {
		return disk.Failure("read the page store", err)
	}
	if damage := append(files.Verify(first, last), files.Faults...); len(damage) > 0 {
		return disk.Corrupt("%v", damage[0])
	}
	return nil
}
