package blob

import (
	"bytes"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/y"

	"github.com/lookbackdb/lookback/storage/disk"
)

// mostUnsortedTables is how many tables may be in Badger's first level, all of which each read consults.
const mostUnsortedTables = 24

// compactIfDue stands in for Badger's own compactors. They read tables unchecked on goroutines
// of their own, where damage ends the process or silently costs the keys that follow it.
func (sh *shelf) compactIfDue() {
	if sh.db.Levels()[0].NumTables < mostUnsortedTables || !sh.compacting.TryLock() {
		return
	}
	db := sh.db
	go func() {
		defer sh.compacting.Unlock()
		// Each attempt reads every table's index.
		const rest = 10 * time.Second
		if sh.uncompactable || time.Since(sh.lackedRoom) < rest {
			return
		}
		if err := sh.compact(db); disk.IsFull(err) {
			sh.lackedRoom = time.Now()
		} else if err != nil {
			sh.uncompactable = disk.IsCorrupt(err)
			sh.logger.Error("could not compact a shelf, so reads will slow down", "error", err)
		}
	}()
}

func (sh *shelf) compact(db *badger.DB) error {
	// Even to list its tables Badger reads their indexes, under a lock that a panic would leave held.
	if err := verifyIndexes(sh.dir); err != nil {
		return err
	}
	var first, last []byte
	for _, table := range db.Tables() {
		if table.Level == 0 {
			if left := y.ParseKey(table.Left); first == nil || bytes.Compare(left, first) < 0 {
				first = left
			}
			if right := y.ParseKey(table.Right); bytes.Compare(right, last) > 0 {
				last = right
			}
		}
	}
	room := sh.volume.Within(disk.ForData)
	defer room.Release()
	// Badger writes new tables before it removes the old, and cannot be stopped when the disk fills.
	if err := room.Promise(overlapping(db, first, last)); err != nil {
		return err
	}
	if err := verifyTables(sh.dir, first, last); err != nil {
		return err
	}
	return sh.volume.Change("compact pages", sh.dir, func() error { return db.Flatten(1) })
}

// overlapping returns the size of the tables that may hold a key from first to last.
func overlapping(db *badger.DB, first, last []byte) (size int64) {
	for _, table := range db.Tables() {
		if bytes.Compare(y.ParseKey(table.Left), last) <= 0 && bytes.Compare(first, y.ParseKey(table.Right)) <= 0 {
			size += int64(table.OnDiskSize)
		}
	}
	return size
}
