package blob

import (
	"bytes"
	"cmp"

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
		if sh.uncompactable {
			return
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
		err := cmp.Or(disk.CheckRoom(sh.dir), sh.verifyLocked(first, last))
		if sh.uncompactable = disk.IsCorrupt(err); err == nil {
			err = db.Flatten(1)
		}
		if err != nil {
			sh.logger.Error("could not compact a shelf, so reads will slow down", "error", err)
		}
	}()
}
