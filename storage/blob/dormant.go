package blob

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/lookbackdb/lookback/storage/disk"
)

// slackBytes covers the small files that Badger writes when it opens or closes, and a file system's rounding.
const slackBytes = 4 << 20

// dormancy lets a server start on a full disk. Badger cannot open without writing, and
// would die of SIGBUS. So until there is room, reads go to the files and Badger stays shut.
type dormancy struct {
	mu sync.Mutex
	// files is nil once the shelves are open.
	files *Inspection
}

// readDormant reports false if the bundle is on an open shelf, and must be read from there.
func (b *Bundle) readDormant(read func(Inspected)) bool {
	if b.shelf.Load() != nil {
		return false
	}
	d := &b.store.dormancy
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.files != nil {
		read(d.files.Bundle(b.id))
	}
	return d.files != nil
}

// wake comes before every change. It fails while there is no room to open the shelves.
func (s *Store) wake() error {
	d := &s.dormancy
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.files == nil {
		return nil
	}
	if err := s.checkRoomToOpen(); err != nil {
		return err
	}
	err := s.openShelves()
	homes := map[*Bundle]*shelf{}
	for _, bundle := range s.bundlesOn(nil) {
		if err == nil {
			homes[bundle], err = s.locate(bundle.id)
		}
	}
	if err != nil {
		// Badger may have replaced some files by now.
		err = errors.Join(err, s.Close())
		if files, unreadable := Inspect(s.dir); unreadable == nil {
			d.files = files
		}
		return err
	}
	for bundle, home := range homes {
		bundle.shelf.Store(home)
	}
	d.files = nil
	return nil
}

// checkRoomToOpen allows for one shelf's recovery, since each gives back as much room as it takes.
func (s *Store) checkRoomToOpen() error {
	// A folder that cannot be read is for openShelves to report.
	entries, _ := os.ReadDir(s.dir)
	var most int64
	for _, entry := range entries {
		most = max(most, min(unflushedBytes(filepath.Join(s.dir, entry.Name())), memtableBytes+batchBytes))
	}
	return s.volume.CheckRoom(most+slackBytes, disk.NoReserve)
}

// unflushedBytes measures a shelf's write-ahead files, which Badger turns into tables when it opens or closes.
func unflushedBytes(dir string) (bytes int64) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		// The files are sparse, and one may vanish at any moment.
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".mem" {
			bytes += 512 * info.Sys().(*syscall.Stat_t).Blocks
		}
	}
	return bytes
}
