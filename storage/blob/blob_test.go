package blob_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/disk"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// folder is an open store.
type folder struct {
	*blob.Store
	dir    string
	volume *disk.Volume
}

func open(tb testing.TB, dir string, fault disk.Fault) folder {
	volume := disk.NewVolume(dir, fault)
	store, err := blob.Open(volume, dir, func() {})
	must(tb, err)
	tb.Cleanup(func() { must(tb, store.Close()) })
	return folder{store, dir, volume}
}

func (f folder) newWriter() *blob.Writer { return f.NewWriter(f.volume.Within(disk.ForData)) }

func (f folder) files(tb testing.TB) []string {
	paths, err := filepath.Glob(filepath.Join(f.dir, "*"))
	must(tb, err)
	return paths
}

// blobs is the contents of a pack, by name. It is written in no order.
type blobs map[string][]byte

func (all blobs) write(writer *blob.Writer) (*blob.Pack, error) {
	defer writer.Close()
	for name, data := range all {
		if err := writer.Put([]byte(name), data); err != nil {
			return nil, err
		}
	}
	return writer.Finish()
}

func (all blobs) mustWrite(tb testing.TB, writer *blob.Writer) *blob.Pack {
	pack, err := all.write(writer)
	must(tb, err)
	return pack
}

func (all blobs) expectIn(t *testing.T, pack *blob.Pack) {
	t.Helper()
	for name, want := range all {
		if got, err := pack.Get([]byte(name)); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("blob %q came back with %d of %d bytes: %v", name, len(got), len(want), err)
		}
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

func TestBlobsOfEverySizeComeBackWhole(t *testing.T) {
	const part = 31 << 10
	random := rand.New(rand.NewPCG(1, 2))
	first := blobs{"": nil, "a": noise(part), "a\x00": noise(part + 1), "a\x00\x01": noise(part - 1), "spans tables": noise(9 << 20)}
	for i := range 400 {
		first[fmt.Sprint(i)] = noise(random.IntN(1 << random.IntN(19)))
	}
	second := blobs{"a": []byte("added later")}
	f := open(t, t.TempDir(), nil)
	pack := first.mustWrite(t, f.newWriter())
	first.expectIn(t, pack)
	second.expectIn(t, second.mustWrite(t, pack.Supplement()))
	must(t, f.Close())
	if _, err := pack.Get([]byte("a")); !errors.Is(err, blob.ErrClosed) {
		t.Errorf("a closed store gave %v", err)
	}

	again, err := open(t, f.dir, nil).Claim(pack.ID())
	must(t, err)
	first.expectIn(t, again[0])
	second.expectIn(t, again[1])
	must(t, again[0].Verify())
	for _, absent := range []string{"\x00", "a\x01", "zz"} {
		if _, err := again[0].Get([]byte(absent)); err == nil {
			t.Errorf("there is a blob %q", absent)
		}
	}
}

func TestWritingTakesLittleMemory(t *testing.T) {
	writer, large := open(t, t.TempDir(), nil).newWriter(), noise(40<<20)
	defer writer.Close()
	heap := func() int64 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	before := heap()
	must(t, writer.Put([]byte("large"), large))
	if held := heap() - before; held > 4<<20 {
		t.Errorf("the writer holds %d KiB", held>>10)
	}
	runtime.KeepAlive(large)
}

func TestOnlyDeadPacksAreRemoved(t *testing.T) {
	f, contents := open(t, t.TempDir(), nil), blobs{"a": noise(100)}
	kept := contents.mustWrite(t, f.newWriter())
	want := append(f.files(t), filepath.Join(f.dir, "notes.pack"))
	must(t, os.WriteFile(want[1], nil, 0o600))
	expectKept := func(f folder, kept *blob.Pack) {
		runtime.GC()
		if must(t, f.Reclaim()); !slices.Equal(f.files(t), want) {
			t.Errorf("the files are %v, want %v", f.files(t), want)
		}
		contents.expectIn(t, kept)
	}
	contents.mustWrite(t, f.newWriter())
	contents.mustWrite(t, kept.Supplement())
	expectKept(f, kept)

	// A crash leaves a pack that nothing refers to, its supplement, and unfinished files.
	contents.mustWrite(t, contents.mustWrite(t, f.newWriter()).Supplement())
	for _, writer := range []*blob.Writer{f.newWriter(), kept.Supplement()} {
		must(t, writer.Put([]byte("large"), noise(4<<20)))
	}
	f = open(t, f.dir, nil)
	claimed, err := f.Claim(kept.ID())
	must(t, err)
	expectKept(f, claimed[0])
}

func TestAFailedWriteLeavesNothingAndOnlyAFailedSyncStopsWrites(t *testing.T) {
	contents := blobs{"three tables": noise(7 << 20)}
	for _, failing := range []disk.Op{disk.Write, disk.Sync} {
		for nth := 1; ; nth++ {
			calls := 0
			f := open(t, t.TempDir(), func(op disk.Op, _ string) error {
				if op == failing {
					if calls++; calls == nth {
						return syscall.ENOSPC
					}
				}
				return nil
			})
			_, err := contents.write(f.newWriter())
			if err == nil && nth > 1 {
				break
			}
			_, next := contents.write(f.newWriter())
			if harmless := failing == disk.Write; disk.IsFull(err) != harmless || (next == nil) != harmless || len(f.files(t)) > 1 {
				t.Fatalf("%s number %d gave %v, and then %v, and left %v", failing, nth, err, next, f.files(t))
			}
		}
	}
}

func BenchmarkGet(b *testing.B) {
	pages := blobs{}
	for i := range 4096 {
		pages[fmt.Sprintf("%04d", i)] = noise(12 << 10)
	}
	pack := pages.mustWrite(b, open(b, b.TempDir(), nil).newWriter())
	for name := []byte(nil); b.Loop(); {
		name = fmt.Appendf(name[:0], "%04d", rand.IntN(len(pages)))
		_, err := pack.Get(name)
		must(b, err)
	}
}
