package blob_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/disk"
)

// fourEntries ends a block that has so many: their count, and the first byte of the checksum.
const fourEntries = "\x00\x00\x00\x04\x10"

// spoilFirstBlock changes its count of entries, which Badger uses before it could check a checksum.
func spoilFirstBlock(t *testing.T, table string) {
	data, err := os.ReadFile(table)
	must(t, err)
	data[bytes.Index(data, []byte(fourEntries))] ^= 0x10
	must(t, os.WriteFile(table, data, 0o600))
}

// fillTables makes so many tables, one at each Close, that the next write starts a compaction. Each has one bundle of several blocks.
func fillTables(t *testing.T, dir string, tables int, logger *slog.Logger) {
	for range tables {
		store, err := blob.Open(disk.NewVolume(dir, nil), dir, 1<<30, logger, func() {})
		must(t, err)
		bundle, err := store.Create(0, disk.NewVolume(dir, nil).Within(disk.ForData))
		must(t, err)
		writer := bundle.NewWriter()
		must(t, writer.Put([]byte("big"), bytes.Repeat(fmt.Append(nil, "bundle ", bundle.ID(), ";"), 20_000)))
		must(t, writer.Put([]byte("small"), []byte("small")))
		must(t, writer.Flush())
		must(t, store.Close())
	}
}

func TestTablesAreCompactedOnlyIfSound(t *testing.T) {
	const tables = 24
	sound, damaged := t.TempDir(), t.TempDir()
	fillTables(t, sound, tables, slog.Default())
	must(t, os.CopyFS(damaged, os.DirFS(sound)))

	third := filepath.Join(damaged, "00000001", "000003.sst")
	spoilFirstBlock(t, third)

	for dir, wantDamage := range map[string]bool{sound: false, damaged: true} {
		var log strings.Builder
		fillTables(t, dir, 1, slog.New(slog.NewTextHandler(&log, nil)))
		_, err := os.Stat(filepath.Join(dir, "00000001", "000003.sst"))
		if kept := err == nil; kept != wantDamage || strings.Contains(log.String(), third) != wantDamage {
			t.Fatalf("with damage %v, the table is kept: %v, and the log says %q", wantDamage, kept, &log)
		}
		store, err := blob.Open(disk.NewVolume(dir, nil), dir, 1<<30, slog.Default(), func() {})
		must(t, err)
		for id := uint64(1); id <= tables+1; id++ {
			bundle, err := store.Claim(id, 0)
			must(t, err)
			got, err := bundle.Get([]byte("big"))
			if wantDamage && id == 3 {
				if err == nil || !strings.Contains(err.Error(), third) {
					t.Errorf("the damaged bundle gave %v", err)
				}
			} else if must(t, err); !bytes.HasPrefix(got, fmt.Append(nil, "bundle ", id, ";")) {
				t.Errorf("bundle %d came back changed", id)
			}
		}
		must(t, store.Close())
	}
}

// oneBlock is an open store whose only table has a dead bundle, which makes the shelf worth emptying, and a live one.
type oneBlock struct {
	store  *blob.Store
	bundle *blob.Bundle
	table  string
}

var blobNames = []string{"a", "bb", "bc"}

func openOneBlock(t *testing.T) (b oneBlock) {
	dir := t.TempDir()
	volume := disk.NewVolume(dir, nil)
	store, err := blob.Open(volume, dir, 1<<30, slog.Default(), func() {})
	must(t, err)
	for _, names := range [][]string{{"dead"}, blobNames} {
		b.bundle, err = store.Create(0, volume.Within(disk.ForData))
		must(t, err)
		writer := b.bundle.NewWriter()
		for _, name := range names {
			must(t, writer.Put([]byte(name), []byte("of "+name)))
		}
		must(t, writer.Flush())
	}
	must(t, store.Close())
	b.store, err = blob.Open(volume, dir, 1<<30, slog.New(slog.DiscardHandler), func() {})
	must(t, err)
	b.bundle, err = b.store.Claim(b.bundle.ID(), b.bundle.Size())
	must(t, err)
	b.table = filepath.Join(dir, "00000001", "000001.sst")
	return b
}

func (b oneBlock) readable(t *testing.T) bool {
	all := true
	for _, name := range blobNames {
		got, err := b.bundle.Get([]byte(name))
		if err == nil && string(got) != "of "+name || err != nil && !strings.Contains(err.Error(), b.table) {
			t.Fatalf("blob %s is %q, %v", name, got, err)
		}
		all = all && err == nil
	}
	return all
}

func (b oneBlock) write(t *testing.T, offset int, value byte) {
	file, err := os.OpenFile(b.table, os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt([]byte{value}, int64(offset))
	must(t, errors.Join(err, file.Close()))
}

// The flips are made under an open store, which maps the file, so every bit of a block and its index can be tried.
func TestNoBitOfATableChangesABlobOrHidesItFromAMove(t *testing.T) {
	b := openOneBlock(t)
	data, err := os.ReadFile(b.table)
	must(t, err)
	const footerBytes = 14
	blockBytes, noticed := bytes.Index(data, []byte(fourEntries))+footerBytes, 0
	for bit := range 8 * len(data) {
		if b.write(t, bit/8, data[bit/8]^1<<(bit%8)); !b.readable(t) {
			if noticed++; b.store.Reclaim(t.Context(), true) == nil {
				// A scan can get by damage that a search cannot, but then the copy must be whole.
				if !b.readable(t) {
					t.Fatalf("with bit %d flipped, a move left a blob behind", bit)
				}
				must(t, b.store.Close())
				b = openOneBlock(t)
			}
		}
		b.write(t, bit/8, data[bit/8])
	}
	if must(t, b.store.Close()); noticed < blockBytes {
		t.Errorf("only %d flips in %d bytes were noticed", noticed, blockBytes)
	}
}

// Badger looks past a table's last entry when it finds the last key, and so here into the block before.
func TestDamageThatBadgerMeetsAtOpenIsAnError(t *testing.T) {
	dir := t.TempDir()
	volume := disk.NewVolume(dir, nil)
	store, err := blob.Open(volume, dir, 1<<30, slog.Default(), func() {})
	must(t, err)
	bundle, err := store.Create(0, volume.Within(disk.ForData))
	must(t, err)
	writer := bundle.NewWriter()
	must(t, writer.Put([]byte("five parts"), bytes.Repeat([]byte("x"), 150<<10)))
	must(t, writer.Flush())
	must(t, store.Close())
	table := filepath.Join(dir, "00000001", "000001.sst")
	spoilFirstBlock(t, table)
	if _, err := blob.Open(volume, dir, 1<<30, slog.Default(), func() {}); err == nil || !strings.Contains(err.Error(), table) {
		t.Errorf("got %v, want damage to %s", err, table)
	}
}

func TestAnIndexDamagedUnderAnOpenStorePreventsCompaction(t *testing.T) {
	const tables = 24
	dir := t.TempDir()
	fillTables(t, dir, tables, slog.Default())
	var log strings.Builder
	volume := disk.NewVolume(dir, nil)
	store, err := blob.Open(volume, dir, 1<<30, slog.New(slog.NewTextHandler(&log, nil)), func() {})
	must(t, err)
	table := filepath.Join(dir, "00000001", "000003.sst")
	must(t, os.Truncate(table, 4096))
	bundle, err := store.Create(0, volume.Within(disk.ForData))
	must(t, err)
	writer := bundle.NewWriter()
	must(t, writer.Put([]byte("new"), []byte("new")))
	must(t, writer.Flush())
	if must(t, store.Close()); !strings.Contains(log.String(), table) {
		t.Errorf("the log says %q", &log)
	}
}
