package blob

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dgraph-io/badger/v4"

	"github.com/lookbackdb/lookback/storage/disk"
)

const (
	// partBytes keeps every value out of Badger's value log, whose failed syncs it only logs, and well inside a block.
	partBytes = 31 << 10
	// A value ends with a byte that says whether another part follows, and a checksum of the key and all before.
	trailerBytes = 5
	idBytes      = 8
	partNumBytes = 2
	// LongestName bounds a blob's name.
	LongestName = 32
)

// Bundle is the blobs of one run, each under a name. A blob is written once.
type Bundle struct {
	store *Store
	id    uint64
	size  atomic.Int64
	// shelf is nil while the store is dormant.
	shelf atomic.Pointer[shelf]
	// room is for the first writer.
	room *disk.Allowance
	// writing is held to add blobs and to move them, so that a move misses none.
	writing sync.Mutex
	// stuck says that a move met damage. Only VACUUM tries again.
	stuck   atomic.Bool
	retired atomic.Bool
}

// ID identifies the bundle across restarts.
func (b *Bundle) ID() uint64 { return b.id }

// Size returns the bytes stored.
func (b *Bundle) Size() int64 { return b.size.Load() }

// Retire says that only readers which have already begun will use the bundle.
func (b *Bundle) Retire() { b.retired.Store(true) }

func bundlePrefix(id uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 48), id) }

func partKey(id uint64, name []byte, part int) []byte {
	return binary.BigEndian.AppendUint16(append(bundlePrefix(id), name...), uint16(part))
}

var errWrongChecksum = errors.New("wrong checksum")

func checkPart(key, value []byte) error {
	end := len(value) - trailerBytes
	if end < 0 || binary.LittleEndian.Uint32(value[end+1:]) != disk.Checksum(key, value[:end+1]) {
		return errWrongChecksum
	}
	return nil
}

// joinParts makes a blob from the values that read finds.
func joinParts(id uint64, name []byte, read func(key []byte, use func(value []byte) error) error) ([]byte, error) {
	var blob []byte
	for part, more := 0, true; more; part++ {
		key := partKey(id, name, part)
		err := read(key, func(value []byte) error {
			if err := checkPart(key, value); err != nil {
				return err
			}
			end := len(value) - trailerBytes
			if cap(blob)-len(blob) < end {
				blob = slices.Grow(blob, max(end, len(blob)))
			}
			blob, more = append(blob, value[:end]...), value[end] != 0
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return blob, nil
}

// appendName adds the name of the blob whose first part has a key.
func appendName(names [][]byte, key []byte) [][]byte {
	if end := len(key) - partNumBytes; end > idBytes && binary.BigEndian.Uint16(key[end:]) == 0 {
		return append(names, key[idBytes:end])
	}
	return names
}

// onShelf runs a read, again if the bundle moved from under it.
func (b *Bundle) onShelf(read func(*shelf) error) error {
	defer runtime.KeepAlive(b)
	for {
		sh := b.shelf.Load()
		if err := read(sh); !errors.Is(err, ErrClosed) || sh == b.shelf.Load() {
			return err
		}
	}
}

// Get returns a copy of a blob that must exist. An error other than ErrClosed is damage, and names the file.
func (b *Bundle) Get(name []byte) (blob []byte, err error) {
	if b.readDormant(func(files Inspected) { blob, err = files.Get(name) }) {
		return blob, err
	}
	return joinParts(b.id, name, func(key []byte, use func([]byte) error) error {
		return b.onShelf(func(sh *shelf) error {
			err := sh.view(func(txn *badger.Txn) error {
				item, err := txn.Get(key)
				if err != nil {
					return err
				}
				return item.Value(use)
			})
			if err != nil && !errors.Is(err, ErrClosed) {
				return sh.explain(key, err)
			}
			return err
		})
	})
}

// Names lists the blobs whose names start with prefix.
func (b *Bundle) Names(prefix []byte) (names [][]byte, err error) {
	if b.readDormant(func(files Inspected) { names, err = files.Names(prefix) }) {
		return names, err
	}
	err = b.onShelf(func(sh *shelf) error {
		err := sh.each(append(bundlePrefix(b.id), prefix...), func(item *badger.Item) error {
			names = appendName(names, item.KeyCopy(nil))
			return nil
		})
		if errors.Is(err, errUnreadable) {
			return cmp.Or(sh.verify(keyRange(b.id, prefix)), err)
		}
		return err
	})
	return names, err
}

// moveTo leaves a damaged bundle where it is, so that no sound page is lost with its shelf.
func (b *Bundle) moveTo(ctx context.Context, to *shelf, room *disk.Allowance) error {
	b.writing.Lock()
	defer b.writing.Unlock()
	var pending batch
	var moved int
	from := b.shelf.Load()
	err := from.each(bundlePrefix(b.id), func(item *badger.Item) error {
		err := item.Value(func(value []byte) error {
			pending.add(item.Key(), value)
			moved += len(item.Key()) + len(value)
			return cmp.Or(checkPart(item.Key(), value), ctx.Err())
		})
		if err == nil && pending.full() {
			return to.write(&pending, room)
		}
		return err
	})
	// Badger may pass over damage in silence. The size also differs after a crash while tiles were added.
	if errors.Is(err, errWrongChecksum) || errors.Is(err, errUnreadable) || err == nil && int64(moved) != b.Size() {
		err = cmp.Or(from.verify(keyRange(b.id, nil)), err)
		b.stuck.Store(err != nil)
	}
	if err == nil {
		err = to.write(&pending, room)
	}
	if err == nil {
		b.shelf.Store(to)
		b.size.Store(int64(moved))
	}
	return err
}

// Writer adds blobs to a bundle. They become durable in the order given.
type Writer struct {
	bundle  *Bundle
	room    *disk.Allowance
	pending batch
}

// NewWriter returns a writer for one goroutine.
func (b *Bundle) NewWriter() *Writer {
	if b.Size() == 0 {
		return &Writer{bundle: b, room: b.room}
	}
	return &Writer{bundle: b, room: b.store.volume.Within(disk.ForData)}
}

// Put copies in a blob.
func (w *Writer) Put(name, blob []byte) error {
	for part, more := 0, true; more; part++ {
		key, piece := partKey(w.bundle.id, name, part), blob[:min(len(blob), partBytes)]
		blob = blob[len(piece):]
		trailer := make([]byte, 1, trailerBytes)
		if more = len(blob) > 0; more {
			trailer[0] = 1
		}
		w.pending.add(key, piece, binary.LittleEndian.AppendUint32(trailer, disk.Checksum(key, piece, trailer)))
		if w.pending.full() {
			if err := w.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush makes every blob put so far durable and readable.
func (w *Writer) Flush() error {
	b, bytes := w.bundle, int64(len(w.pending.buffer))
	if err := b.store.wake(); err != nil {
		return err
	}
	b.writing.Lock()
	defer b.writing.Unlock()
	err := b.shelf.Load().write(&w.pending, w.room)
	if err == nil {
		b.size.Add(bytes)
	}
	return err
}
