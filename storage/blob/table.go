package blob

import (
	"bytes"
	"errors"
	"runtime/debug"
	"slices"

	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
)

const (
	// tableBytes of entries, in blocks that are three quarters full or more, take Badger 4 MiB to build.
	tableBytes = 2800 << 10
	// blockBytes holds four parts. Badger copies a block that a value outgrows into twice the room, and keeps both.
	blockBytes = 128 << 10
)

// entry is a key and a value of a table.
type entry struct{ key, value []byte }

// compareKeys is Badger's order.
func compareKeys(a, b []byte) int { return y.CompareKeys(a, b) }

// buildTable returns the bytes of a table of sorted entries. It may overwrite scratch, which may be where they lie.
func buildTable(entries []entry, scratch []byte) []byte {
	// Pages come compressed, checksummed and cached, so Badger does none of that again. It sets aside twice TableSize.
	builder := table.NewTableBuilder(table.Options{BlockSize: blockBytes, TableSize: uint64(len(scratch)*2/3 + blockBytes)})
	defer builder.Close()
	for _, e := range entries {
		builder.Add(e.key, y.ValueStruct{Value: e.value}, 0)
	}
	built := builder.Done()
	data := slices.Grow(scratch[:0], built.Size)[:built.Size]
	built.Copy(data)
	return data
}

var (
	errUnreadable = errors.New("a table is unreadable")
	errLostKey    = errors.New("its key is lost")
	readOptions   table.Options
)

// guarded runs a read of mapped bytes. Damage can make Badger panic, and a file
// that the disk cannot read, or that has been cut short, is a memory fault.
func guarded(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errUnreadable
		}
	}()
	return read()
}

// withTable opens a table for each use. That is when Badger verifies the index, and it
// would end the process on meeting damage in one that it had verified long before.
func withTable(data []byte, use func(*table.Table) error) error {
	return guarded(func() error {
		opened, err := table.OpenInMemoryTable(data, 0, &readOptions)
		if err != nil {
			return errUnreadable
		}
		return use(opened)
	})
}

// findValues lends use a way to get the value of each key that it must find in a table.
func findValues(data []byte, use func(find func(key []byte) ([]byte, error)) error) error {
	return withTable(data, func(t *table.Table) error {
		entries := t.NewIterator(table.NOCACHE)
		err := use(func(key []byte) ([]byte, error) {
			if entries.Seek(key); !entries.Valid() || !bytes.Equal(entries.Key(), key) {
				return nil, errLostKey
			}
			return entries.Value().Value, nil
		})
		return errors.Join(err, entries.Close())
	})
}

func verifyTable(data []byte) error { return withTable(data, (*table.Table).VerifyChecksum) }
