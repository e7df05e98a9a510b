package blob_test

import (
	"bytes"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"

	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/disk"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLargeBlobsComeBackWholeAndTakeLittleMemory(t *testing.T) {
	dir := t.TempDir()
	volume := disk.NewVolume(dir, nil)
	store, err := blob.Open(volume, dir, 1<<30, slog.Default(), func() {})
	must(t, err)
	defer func() { must(t, store.Close()) }()
	bundle, err := store.Create(0, volume.Within(disk.ForData))
	must(t, err)

	// These fill three memtables.
	const blobs, step = 200, 2560
	data := make([]byte, blobs*step)
	_, err = rand.NewChaCha8([32]byte{}).Read(data)
	must(t, err)
	writer := bundle.NewWriter()
	for i := range blobs {
		must(t, writer.Put([]byte(strconv.Itoa(1000+i)), data[:i*step]))
	}
	must(t, writer.Flush())

	// There is room for three memtables and for building one table.
	const most = 112 << 20
	var memory runtime.MemStats
	runtime.GC()
	if runtime.ReadMemStats(&memory); memory.HeapAlloc > most {
		t.Errorf("the heap holds %d MiB", memory.HeapAlloc>>20)
	}
	for i := range blobs {
		got, err := bundle.Get([]byte(strconv.Itoa(1000 + i)))
		if must(t, err); !bytes.Equal(got, data[:i*step]) {
			t.Errorf("blob %d came back changed", i)
		}
	}
}
