package storage_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

func load(t *testing.T, store *storage.Store, rows int, note func() string) {
	t.Helper()
	txn := store.NewTxn()
	txn.Schema = oneTimeline
	for start := 0; start < rows; start += 1000 {
		events := make([]event, 1000)
		for i := range events {
			events[i] = event{"busy", int64(start + i), store.Reserve(1), 1, note(), 0}
		}
		must(t, txn.Add(t.Context(), 1, rowsOf(events)))
	}
	must(t, txn.Commit(t.Context(), false))
}

func eachFile(t *testing.T, dir string, visit func(path string, info fs.FileInfo)) {
	t.Helper()
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			visit(path, info)
		}
		return err
	}))
}

func TestAWindowOverABusyKeyReadsOnlyItsEdges(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, 64<<20)
	setSchema(t, store, 1)
	load(t, store, 300_000, func() string { return "" })
	vacuum(t, store)
	must(t, store.Close())
	store = open(t, dir, 64<<20)
	defer func() { must(t, store.Close()) }()

	var reader storage.KeyReader
	reader.Open(store.Latest(), 1, storage.Uncommitted)
	pieces, err := reader.Seek([]byte("busy"))
	must(t, err)
	if got := window(t, pieces, 1234, 290_000); got.sum != 290_000-1234 || got.rowsRead >= 128 {
		t.Errorf("summed %d from %d raw rows, want %d from under 128", got.sum, got.rowsRead, 290_000-1234)
	}
}

func TestAReadAtATimeSeesExactlyTheCommitsUpToIt(t *testing.T) {
	store := open(t, t.TempDir(), 8<<20)
	defer func() { must(t, store.Close()) }()
	setSchema(t, store, 1)
	const writers, commits = 8, 150
	type read struct{ now, rows int64 }
	reads := make([][]read, writers)
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			txn := store.NewTxn()
			for i := range commits {
				txn.Schema = oneTimeline
				err := txn.Add(t.Context(), 1, rowsOf([]event{{"busy", int64(i), store.Reserve(1), 1, "", 0}}))
				if err == nil {
					err = txn.Commit(t.Context(), false)
				}
				snapshot, now := store.Read()
				if err != nil || snapshot.Rows(1) <= int64(i) {
					t.Errorf("after commit %d there are %d rows: %v", i, snapshot.Rows(1), err)
				}
				reads[writer] = append(reads[writer], read{now, snapshot.Rows(1)})
			}
		})
	}
	group.Wait()
	if rows := store.Latest().Rows(1); rows != writers*commits {
		t.Fatalf("%d rows, want %d", rows, writers*commits)
	}
	var reader storage.KeyReader
	for _, own := range reads {
		for _, r := range own {
			reader.Open(store.Latest(), 1, r.now)
			pieces, err := reader.Seek([]byte("busy"))
			must(t, err)
			if got := window(t, pieces, -1, math.MaxInt64).count; got != r.rows {
				t.Fatalf("%d rows were known at %d, but the read then saw %d", got, r.now, r.rows)
			}
		}
	}
}

func TestADroppedTimelineGivesItsDiskBack(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, 64<<20)
	defer func() { must(t, store.Close()) }()
	setSchema(t, store, 1)
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 1000)
	load(t, store, 30_000, func() string { _, _ = random.Read(noise); return string(noise) })
	pinned := store.Latest()
	setSchema(t, store)
	must(t, store.Checkpoint(t.Context()))
	all := storage.Scan{Timeline: 1, KnownAt: storage.Uncommitted, Earliest: math.MinInt64, Latest: math.MaxInt64}
	if rows := len(scan(t, pinned, all)); rows != 30_000 {
		t.Fatalf("an older snapshot has %d rows after the drop", rows)
	}
	vacuum(t, store)
	var used int64
	eachFile(t, dir, func(_ string, info fs.FileInfo) { used += 512 * info.Sys().(*syscall.Stat_t).Blocks })
	if used > 2<<20 {
		t.Errorf("%d bytes are in use after dropping 30 MB", used)
	}
}

func TestTheRunsOfACommitInDoubtAreKept(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, 64<<20)
	setSchema(t, store, 1)
	must(t, store.BreakLog())
	txn := store.NewTxn()
	txn.Schema = oneTimeline
	noise := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	must(t, txn.Add(t.Context(), 1, rowsOf([]event{{key: "a", arrival: store.Reserve(1), note: string(noise)}})))
	if txn.Commit(t.Context(), false) == nil {
		t.Fatal("a commit succeeded with no log")
	}
	must(t, store.Reclaim(t.Context()))
	if err := store.Abandon(); !errors.Is(err, os.ErrClosed) {
		t.Fatalf("got %v, want the log closed already", err)
	}
	var kept int64
	eachFile(t, dir, func(_ string, info fs.FileInfo) { kept += info.Size() })
	if kept < int64(len(noise)) {
		t.Errorf("only %d bytes are left of a run that the log may name", kept)
	}
}

func TestAFlippedBitIsAnError(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, 64<<20)
	setSchema(t, store, 1)
	load(t, store, 1000, func() string { return "the needle" })
	must(t, store.Close())
	eachFile(t, dir, func(path string, _ fs.FileInfo) {
		data, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte("the needle"), []byte("the neddle")), 0o600))
	})
	store = open(t, dir, 64<<20)
	defer func() { must(t, store.Close()) }()
	err := new(storage.Scanner).Open(store.Latest(), &storage.Scan{Timeline: 1, Latest: math.MaxInt64})
	if err == nil || types.AsError(err).Code != types.DataCorrupted {
		t.Errorf("the scan gave %v, want corruption", err)
	}
}

func TestOpenRefusesAndLeavesAlone(t *testing.T) {
	refused := func(dir, want string) {
		t.Helper()
		list := func() (files string) {
			eachFile(t, dir, func(path string, info fs.FileInfo) { files += fmt.Sprintln(path, info.Size()) })
			return files
		}
		before := list()
		if _, err := storage.Open(options(dir, 1<<20)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
		if after := list(); after != before {
			t.Errorf("the folder changed from\n%sto\n%s", before, after)
		}
	}
	dir := t.TempDir()
	store := open(t, dir, 1<<20)
	refused(dir, "another server")
	must(t, store.Close())
	manifest := filepath.Join(dir, "MANIFEST")
	must(t, os.WriteFile(manifest, []byte("Lookback store, format 2\nand so on"), 0o600))
	refused(dir, "upgrade")
	must(t, os.WriteFile(manifest, []byte("Lookback store, format 1\nand so on"), 0o600))
	refused(dir, "damaged")
	must(t, os.Remove(manifest))
	refused(dir, "no MANIFEST")
}
