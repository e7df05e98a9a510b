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
	dir    string
	number int
	// bytes is all that was ever written here, live or dead.
	bytes atomic.Int64

	// open is held shared by readers, so that closing waits for them.
	open sync.RWMutex
	db   *badger.DB // nil once closed

	logger *slog.Logger
	// compacting is held while tables are replaced. It guards uncompactable, which says that one is damaged.
	compacting    sync.Mutex
	uncompactable bool
	// explained has the error for each key that could not be read.
	explained sync.Map
}

func openShelf(dir string, number int, logger *slog.Logger) (*shelf, error) {
	if err := disk.MakeDir(dir); err != nil {
		return nil, err
	}
	if err := removeEmptyFiles(dir); err != nil {
		return nil, err
	}
	// Managed mode, because otherwise a read waits for every commit in progress. Pages
	// come compressed, checksummed and cached, so Badger does none of that again.
	db, err := badger.OpenManaged(badger.DefaultOptions(dir).
		WithSyncWrites(true).WithDetectConflicts(false).WithMetricsEnabled(false).
		WithCompression(options.None).WithBlockSize(blockBytes).WithBlockCacheSize(0).
		WithMemTableSize(memtableBytes).WithNumMemtables(2).WithValueLogFileSize(1 << 20).
		// Keys arrive almost in order, so two levels do, and most bundles die before leaving the first.
		WithMaxLevels(2).WithNumLevelZeroTables(mostUnsortedTables / 2).WithNumLevelZeroTablesStall(math.MaxInt32).
		WithBaseTableSize(memtableBytes).WithNumCompactors(0).
		WithLogger(badgerLogger{logger}))
	if err != nil {
		return nil, err
	}
	sh := &shelf{dir: dir, number: number, db: db, logger: logger}
	for _, table := range db.Tables() {
		sh.bytes.Add(int64(table.OnDiskSize))
	}
	return sh, nil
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

func (sh *shelf) lastBundle() uint64 {
	txn := sh.db.NewTransactionAt(version, false)
	defer txn.Discard()
	items := txn.NewIterator(badger.IteratorOptions{Reverse: true})
	defer items.Close()
	if items.Rewind(); items.Valid() {
		return binary.BigEndian.Uint64(items.Item().Key())
	}
	return 0
}

// batch is keys and values waiting to be written. They share one buffer.
type batch struct {
	entries []*badger.Entry
	buffer  []byte
}

// add copies in a key and the pieces of its value.
func (b *batch) add(key []byte, value ...[]byte) {
	start := len(b.buffer)
	b.buffer = append(b.buffer, key...)
	for _, piece := range value {
		b.buffer = append(b.buffer, piece...)
	}
	entry := b.buffer[start:]
	b.entries = append(b.entries, badger.NewEntry(entry[:len(key):len(key)], entry[len(key):]))
}

func (b *batch) full() bool { return len(b.buffer)+64*len(b.entries) >= batchBytes }

// write makes a batch durable and empties it.
func (sh *shelf) write(b *batch) error {
	if len(b.entries) == 0 {
		return nil
	}
	if err := disk.CheckRoom(sh.dir); err != nil {
		return err
	}
	txn := sh.db.NewTransactionAt(version, true)
	defer txn.Discard()
	var err error
	for _, entry := range b.entries {
		err = errors.Join(err, txn.SetEntry(entry))
	}
	if err == nil {
		// Badger does not sync its folder when it starts a new write-ahead file.
		err = errors.Join(txn.CommitAt(version, nil), disk.SyncDir(sh.dir))
	}
	sh.bytes.Add(int64(len(b.buffer)))
	sh.compactIfDue()
	b.entries, b.buffer = b.entries[:0], b.buffer[:0]
	return disk.Failure("write pages", err)
}

func (sh *shelf) close() error {
	sh.compacting.Lock()
	defer sh.compacting.Unlock()
	sh.open.Lock()
	db := sh.db
	sh.db = nil
	sh.open.Unlock()
	return db.Close()
}

// remove renames the folder first, so that a crash cannot leave half a database.
func (sh *shelf) remove() error {
	if err := errors.Join(sh.close(), os.Rename(sh.dir, sh.dir+removedSuffix), disk.SyncDir(filepath.Dir(sh.dir))); err != nil {
		return err
	}
	return os.RemoveAll(sh.dir + removedSuffix)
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
