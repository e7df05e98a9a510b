package blob

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"

	"github.com/lookbackdb/lookback/storage/disk"
)

const (
	memtableBytes = 16 << 20
	// blockBytes holds four parts. Badger copies a block that a value outgrows into twice the
	// room, and keeps both, so that with its default a table takes six times its size to build.
	blockBytes = 128 << 10
	// batchBytes keeps a batch and one more part under Badger's limit of 15% of a memtable.
	batchBytes = 1536 << 10
	// version is the only one that keys ever have, since none is changed.
	version       = 1
	removedSuffix = ".removed"
)

// shelf is one Badger database.
type shelf struct {
	volume *disk.Volume
	dir    string
	number int
	// bytes is all that was ever written here, live or dead.
	bytes atomic.Int64
	// inherited says that an earlier process wrote here. Then bytes is an estimate, and may hide dead ones.
	inherited bool
	// writing is held across a write and its sync, so that none can follow a failure.
	writing sync.Mutex

	// open is held shared by readers, so that closing waits for them.
	open sync.RWMutex
	db   *badger.DB // nil once closed

	logger *slog.Logger
	// compacting is held while tables are replaced. It guards uncompactable, which says that
	// one is damaged, and lackedRoom, which is when a compaction was last put off.
	compacting    sync.Mutex
	uncompactable bool
	lackedRoom    time.Time
	// explained has the error for each key that could not be read.
	explained sync.Map
}

func openShelf(volume *disk.Volume, dir string, number int, tableBytes int64, logger *slog.Logger) (*shelf, error) {
	if err := disk.MakeDir(dir); err != nil {
		return nil, err
	}
	unflushed := unflushedBytes(dir)
	db, err := openBadger(dir, tableBytes, logger)
	if err == nil && unflushed > 0 && volume.CheckRoom(unflushed, disk.ForData) != nil {
		// Badger recovers in the background. Closing waits for that, so that the next shelf has the room.
		if err, unflushed = db.Close(), 0; err == nil {
			db, err = openBadger(dir, tableBytes, logger)
		}
	}
	if err != nil {
		return nil, err
	}
	sh := &shelf{volume: volume, dir: dir, number: number, db: db, logger: logger}
	sh.bytes.Store(unflushed)
	for _, table := range db.Tables() {
		sh.bytes.Add(int64(table.OnDiskSize))
	}
	sh.inherited = sh.bytes.Load() > 0
	return sh, nil
}

// tableBytesWithin sizes the tables that a compaction writes. It builds about ten at once, each in twice its size.
func tableBytesWithin(memory int) int64 { return int64(max(2<<20, min(memtableBytes, memory/40))) }

func openBadger(dir string, tableBytes int64, logger *slog.Logger) (*badger.DB, error) {
	if err := removeEmptyFiles(dir); err != nil {
		return nil, err
	}
	// Managed mode, because otherwise a read waits for every commit in progress. Pages
	// come compressed, checksummed and cached, so Badger does none of that again.
	return badger.OpenManaged(badger.DefaultOptions(dir).
		WithSyncWrites(true).WithDetectConflicts(false).WithMetricsEnabled(false).
		WithCompression(options.None).WithBlockSize(blockBytes).WithBlockCacheSize(0).
		WithMemTableSize(memtableBytes).WithNumMemtables(2).WithValueLogFileSize(1 << 20).
		// Keys arrive almost in order, so two levels do, and most bundles die before leaving the first.
		WithMaxLevels(2).WithNumLevelZeroTables(mostUnsortedTables / 2).WithNumLevelZeroTablesStall(math.MaxInt32).
		WithBaseTableSize(tableBytes).WithNumCompactors(0).
		// The data folder has a lock already.
		WithBypassLockGuard(true).WithLogger(badgerLogger{logger}))
}

// removeEmptyFiles clears what holds no keys, and could yet keep Badger from opening: a write-ahead file
// that a killed process created but never sized, and the files of features that are not in use.
func removeEmptyFiles(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		info, _ := entry.Info()
		if filepath.Ext(name) == ".mem" && info != nil && info.Size() == 0 ||
			filepath.Ext(name) == ".vlog" || name == "DISCARD" || name == badger.KeyRegistryFileName {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}

// ErrClosed is the error of a read after Close.
var ErrClosed = errors.New("the page store is closed")

func (sh *shelf) view(read func(*badger.Txn) error) error {
	sh.open.RLock()
	defer sh.open.RUnlock()
	if sh.db == nil {
		return ErrClosed
	}
	txn := sh.db.NewTransactionAt(version, false)
	defer txn.Discard()
	return guarded(func() error { return read(txn) })
}

// each calls visit, in order, for every key with a prefix.
func (sh *shelf) each(prefix []byte, visit func(*badger.Item) error) error {
	return sh.view(func(txn *badger.Txn) error {
		items := txn.NewIterator(badger.IteratorOptions{Prefix: prefix})
		defer items.Close()
		for items.Rewind(); items.Valid(); items.Next() {
			if err := visit(items.Item()); err != nil {
				return err
			}
		}
		return nil
	})
}

func (sh *shelf) holds(bundle uint64) bool {
	found := errors.New("found")
	err := sh.each(bundlePrefix(bundle), func(*badger.Item) error { return found })
	// Where there is damage, reading the bundle will name it.
	return err != nil
}

func (sh *shelf) countKeys(bundle uint64) (keys int) {
	// A damaged copy counts for less.
	_ = sh.each(bundlePrefix(bundle), func(*badger.Item) error {
		keys++
		return nil
	})
	return keys
}

func (sh *shelf) lastBundle() (id uint64, err error) {
	err = sh.view(func(txn *badger.Txn) error {
		items := txn.NewIterator(badger.IteratorOptions{Reverse: true})
		defer items.Close()
		if items.Rewind(); items.Valid() {
			id = binary.BigEndian.Uint64(items.Item().Key())
		}
		return nil
	})
	return id, err
}

// close fails, and leaves Badger as it is, if there is no room for it to write out its memtable.
func (sh *shelf) close() error {
	sh.compacting.Lock()
	defer sh.compacting.Unlock()
	if err := sh.volume.CheckRoom(min(unflushedBytes(sh.dir), memtableBytes+batchBytes)+slackBytes, disk.NoReserve); err != nil {
		return err
	}
	sh.open.Lock()
	db := sh.db
	sh.db = nil
	sh.open.Unlock()
	if db == nil {
		return nil
	}
	closed := make(chan error, 1)
	go func() { closed <- db.Close() }()
	// On a broken disk Badger would try for ever.
	for patience := time.Tick(5 * time.Second); ; {
		select {
		case err := <-closed:
			return err
		case <-patience:
			if err := sh.volume.Stopped(); err != nil {
				return err
			}
		}
	}
}

// remove renames the folder first, so that a crash cannot leave half a database. It can be tried again.
func (sh *shelf) remove() error {
	return sh.volume.Change("remove old pages", sh.dir, func() error {
		if err := sh.close(); err != nil {
			return err
		}
		if err := os.Rename(sh.dir, sh.dir+removedSuffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		if err := disk.SyncDir(filepath.Dir(sh.dir)); err != nil {
			return err
		}
		return os.RemoveAll(sh.dir + removedSuffix)
	})
}

// badgerLogger passes on Badger's problems and drops its progress reports.
type badgerLogger struct{ to *slog.Logger }

func (l badgerLogger) Errorf(format string, args ...any) {
	l.to.Error("badger: " + strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (l badgerLogger) Warningf(format string, args ...any) {
	l.to.Warn("badger: " + strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (badgerLogger) Infof(string, ...any)  {}
func (badgerLogger) Debugf(string, ...any) {}
