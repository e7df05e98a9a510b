package storage_test

import (
	"log/slog"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lookbackdb/lookback/storage"
)

// buggySchema gives timeline 1 a second set of tiles, and a bug in whatever builds them.
type buggySchema struct{ schema }

func (s buggySchema) Encoded() []byte { return []byte("!" + s.schema) }

func (s buggySchema) Timeline(id storage.TimelineID) *storage.Spec {
	spec := s.schema.Timeline(id)
	if spec != nil && id == 1 {
		spec.TileSets = append(spec.TileSets, &storage.TileSet{Name: storage.TileName{2}, NewTiler: func() (storage.Tiler, error) { panic("a bug") }})
	}
	return spec
}

func openBuggy(t *testing.T, dir string) *storage.Store {
	settings := options(dir, 8<<20)
	settings.Logger = slog.New(slog.DiscardHandler)
	settings.LoadSchema = func(encoded []byte) (storage.Schema, error) {
		if timelines, buggy := strings.CutPrefix(string(encoded), "!"); buggy {
			return buggySchema{schema(timelines)}, nil
		}
		return schema(encoded), nil
	}
	store, err := storage.Open(settings)
	must(t, err)
	return store
}

func addBug(t *testing.T, store *storage.Store) {
	txn := store.NewTxn()
	txn.Schema = buggySchema{store.Latest().Schema.(schema)}
	must(t, txn.Commit(t.Context(), true))
}

// commitRows adds rows of one key.
func commitRows(t *testing.T, store *storage.Store, id storage.TimelineID, rows int) error {
	events, first := make([]event, rows), store.Reserve(rows)
	for i := range events {
		events[i] = event{key: "k", time: first + int64(i), arrival: first + int64(i), value: 1, note: strings.Repeat(strconv.Itoa(i), 50)}
	}
	txn := store.NewTxn()
	txn.Schema = store.Latest().Schema
	must(t, txn.Add(t.Context(), id, rowsOf(events)))
	return txn.Commit(t.Context(), false)
}

func expectBug(t *testing.T, what string, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), "a bug") {
		t.Fatalf("%s gave %v", what, err)
	}
}

func TestAPanicInBuildingTilesHoldsUpNoOtherTimeline(t *testing.T) {
	store := openBuggy(t, t.TempDir())
	defer func() { must(t, store.Close()) }()
	setSchema(t, store, 1, 2)
	must(t, commitRows(t, store, 1, 200))
	must(t, store.Flush(t.Context()))
	addBug(t, store)
	expectBug(t, "a backfill", store.NewTxn().BuildTiles(t.Context(), 1, store.Latest().Schema.Timeline(1), new(atomic.Int64)))
	for range 4 {
		must(t, commitRows(t, store, 2, 200))
		must(t, store.Flush(t.Context()))
	}
	expectBug(t, "a checkpoint", store.Checkpoint(t.Context()))
	if runs := store.Latest().CountRuns(2); runs != 1 {
		t.Errorf("the other timeline is left in %d runs", runs)
	}
}

func TestWhatKeepsCheckpointsFailingCanBeDropped(t *testing.T) {
	dir := t.TempDir()
	store := openBuggy(t, dir)
	setSchema(t, store, 1)
	addBug(t, store)
	// These commits are too small for tiles, and pile up until writers are refused.
	const each = 50
	rows, err := -each, error(nil)
	for ; err == nil; rows += each {
		err = commitRows(t, store, 1, each)
	}
	expectBug(t, "a write", err)
	expectBug(t, "closing", store.Close())

	store = openBuggy(t, dir)
	defer func() { must(t, store.Close()) }()
	expectBug(t, "a checkpoint", store.Flush(t.Context()))
	setSchema(t, store, 1)
	must(t, store.Checkpoint(t.Context()))
	must(t, commitRows(t, store, 1, each))
	if got := len(scan(t, store.Latest(), storage.Scan{Timeline: 1, KnownAt: math.MaxInt64, Latest: math.MaxInt64})); got != rows+each {
		t.Errorf("there are %d rows of %d", got, rows+each)
	}
}
