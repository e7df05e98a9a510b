package blob

import (
	"errors"

	"github.com/dgraph-io/badger/v4"

	"github.com/lookbackdb/lookback/storage/disk"
)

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
func (sh *shelf) write(b *batch, room *disk.Allowance) error {
	if len(b.entries) == 0 {
		return nil
	}
	sh.writing.Lock()
	defer sh.writing.Unlock()
	if err := room.Spend(int64(len(b.buffer))); err != nil {
		return err
	}
	sh.bytes.Add(int64(len(b.buffer)))
	err := sh.volume.Append("write pages", sh.dir, func() (err error) {
		txn := sh.db.NewTransactionAt(version, true)
		defer txn.Discard()
		for _, entry := range b.entries {
			err = errors.Join(err, txn.SetEntry(entry))
		}
		if err != nil {
			return err
		}
		return txn.CommitAt(version, nil)
	})
	if err != nil {
		return err
	}
	sh.compactIfDue()
	b.entries, b.buffer = b.entries[:0], b.buffer[:0]
	// Badger does not sync its folder when it starts a new write-ahead file.
	return sh.volume.Change("write pages", sh.dir, func() error { return disk.SyncDir(sh.dir) })
}
