package corruption_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"

	"github.com/lookbackdb/lookback/tests/format"
	"github.com/lookbackdb/lookback/tests/harness"
)

// loseValues rewrites the store's shelf, with every checksum right, but without the values that hold a needle.
func loseValues(t *testing.T, store, needle string) {
	shelves, err := filepath.Glob(filepath.Join(store, "pages", "*"))
	harness.Check(t, err)
	old := filepath.Join(t.TempDir(), "old")
	harness.Check(t, os.Rename(shelves[0], old))
	open := func(dir string) *badger.DB {
		db, err := badger.OpenManaged(badger.DefaultOptions(dir).WithLogger(nil).WithCompression(options.None).WithMemTableSize(16 << 20))
		harness.Check(t, err)
		return db
	}
	from, to := open(old), open(shelves[0])
	reading, writing := from.NewTransactionAt(1, false), to.NewTransactionAt(1, true)
	items := reading.NewIterator(badger.IteratorOptions{})
	for items.Rewind(); items.Valid(); items.Next() {
		value, err := items.Item().ValueCopy(nil)
		harness.Check(t, err)
		if !bytes.Contains(value, []byte(needle)) || needle == format.PageNeedle && bytes.Contains(value, []byte(format.TileNeedle)) {
			harness.Check(t, writing.Set(items.Item().KeyCopy(nil), value))
		}
	}
	items.Close()
	harness.Check(t, writing.CommitAt(1, nil))
	harness.Check(t, from.Close())
	harness.Check(t, to.Close())
}

func TestAMissingPageOrTileIsAnError(t *testing.T) {
	for needle, query := range map[string]string{format.PageNeedle: scanBusy, format.TileNeedle: "SELECT marked FROM tiled WHERE k = 1"} {
		store, _ := format.Unpack(t)
		loseValues(t, store, needle)
		if got := report(t, store); !strings.Contains(got, `stream "busy": it is missing from `+store) {
			t.Errorf("the check says %q", got)
		}
		conn := serve(t, store).Connect(t)
		for _, statement := range []string{query, "BACKUP"} {
			expectDamage(t, conn, statement, `stream "busy": it is missing from `+store)
		}
	}
}
