package blob

import (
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
)

// Bundle is the blobs of one run, each under a name. A blob is written once.
type Bundle struct {
	id    uint64
	size  atomic.Int64
	shelf atomic.Pointer[shelf]
	// writing is held to add blobs and to move them, so that a move misses none.
	writing sync.Mutex
}

// ID identifies the bundle across restarts.
func (b *Bundle) ID() uint64 { return b.id }

// Size returns the bytes stored.
func (b *Bundle) Size() int64 { return b.size.Load() }

func bundlePrefix(id uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 48), id) }

func (b *Bundle) key(name []byte, part int) []byte {
	return binary.BigEndian.AppendUint16(append(bundlePrefix(b.id), name...), uint16(part))
}

// onShelf runs a read, again if the bundle moved from under it.
func (b *Bundle) onShelf(read func(*shelf) error) error {
	defer runtime.KeepAlive(b)
	for {
		sh := b.shelf.Load()
		if err := read(sh); !errors.Is(err, errShelfClosed) || sh == b.shelf.Load() {
			return err
		}
	}
}

// Get returns a copy of a blob that must exist.
func (b *Bundle) Get(name []byte) ([]byte, error) {
	var blob []byte
	err := b.onShelf(func(sh *shelf) error {
		return sh.view(func(txn *badger.Txn) error {
			for part, more := 0, true; more; part++ {
				key := b.key(name, part)
				item, err := txn.Get(key)
				if err == nil {
					err = item.Value(func(value []byte) error {
						end := len(value) - trailerBytes
						if end < 0 || binary.LittleEndian.Uint32(value[end+1:]) != disk.Checksum(key, value[:end+1]) {
							return errors.New("wrong checksum")
						}
						if cap(blob)-len(blob) < end {
							blob = slices.Grow(blob, max(end, len(blob)))
						}
						blob, more = append(blob, value[:end]...), value[end] != 0
						return nil
					})
				}
				if err != nil {
					return disk.Corrupt("could not read blob %c%x of run %d in %s: %v", name[0], name[1:], b.id, sh.dir, err)
				}
			}
			return nil
		})
	})
	return blob, err
}

// Names lists the blobs whose names start with prefix.
func (b *Bundle) Names(prefix []byte) ([][]byte, error) {
	var names [][]byte
	err := b.onShelf(func(sh *shelf) error {
		return sh.each(append(bundlePrefix(b.id), prefix...), func(item *badger.Item) error {
			key := item.KeyCopy(nil)
			if end := len(key) - partNumBytes; binary.BigEndian.Uint16(key[end:]) == 0 {
				names = append(names, key[idBytes:end])
			}
			return nil
		})
	})
	return names, err
}

func (b *Bundle) moveTo(ctx context.Context, to *shelf) error {
	b.writing.Lock()
	defer b.writing.Unlock()
	var pending batch
	err := b.shelf.Load().each(bundlePrefix(b.id), func(item *badger.Item) error {
		err := item.Value(func(value []byte) error {
			pending.add(item.Key(), value)
			return ctx.Err()
		})
		if err == nil && pending.full() {
			return to.write(&pending)
		}
		return err
	})
	if err == nil {
		err = to.write(&pending)
	}
	if err == nil {
		b.shelf.Store(to)
	}
	return err
}

// Writer adds blobs to a bundle. They become durable in the order given.
type Writer struct {
	bundle  *Bundle
	pending batch
}

// NewWriter returns a writer for one goroutine.
func (b *Bundle) NewWriter() *Writer { return &Writer{bundle: b} }

// Put copies in a blob.
func (w *Writer) Put(name, blob []byte) error {
	for part, more := 0, true; more; part++ {
		key, piece := w.bundle.key(name, part), blob[:min(len(blob), partBytes)]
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
	w.bundle.writing.Lock()
	defer w.bundle.writing.Unlock()
	w.bundle.size.Add(int64(len(w.pending.buffer)))
	return w.bundle.shelf.Load().write(&w.pending)
}
