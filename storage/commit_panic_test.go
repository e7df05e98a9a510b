package storage_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/storage"
)

// faultySchema panics as its commit is published, which is after the log has it.
type faultySchema struct{ schema }

func (faultySchema) Timeline(storage.TimelineID) *storage.Spec { panic("a bug") }

func TestAPanicAfterTheLogIsWrittenStopsWritesButNotReads(t *testing.T) {
	settings := options(t.TempDir(), 64<<20)
	settings.Logger = slog.New(slog.DiscardHandler)
	store, err := storage.Open(settings)
	must(t, err)
	setSchema(t, store, 1)
	load(t, store, 1000, func() string { return "" })
	for _, next := range []storage.Schema{faultySchema{oneTimeline}, oneTimeline} {
		txn := store.NewTxn()
		txn.Schema = next
		if err := txn.Commit(t.Context(), true); err == nil || !strings.Contains(err.Error(), "writes are stopped") {
			t.Errorf("a commit of %T: got %v", next, err)
		}
	}
	if snapshot, _ := store.Read(); snapshot.Rows(1) != 1000 {
		t.Errorf("a read sees %d rows", snapshot.Rows(1))
	}
	_ = store.Close()
	store = open(t, settings.Dir, settings.Memory)
	defer store.Close()
	if load(t, store, 1000, func() string { return "" }); store.Latest().Rows(1) != 2000 {
		t.Errorf("after a restart there are %d rows", store.Latest().Rows(1))
	}
}
