package storage_test

import (
	"sync/atomic"
	"testing"

	"github.com/lookbackdb/lookback/storage"
)

// interruptedSchema calls a function whenever a run that has tiles is being written.
type interruptedSchema struct {
	schema
	interrupt *func()
}

func (s interruptedSchema) Timeline(storage.TimelineID) *storage.Spec {
	return &storage.Spec{TileSets: []*storage.TileSet{{Name: sumTiles.Name, NewTiler: func() (storage.Tiler, error) {
		(*s.interrupt)()
		return new(summer), nil
	}}}}
}

func TestVacuumEndsThoughRunsKeepArriving(t *testing.T) {
	store := open(t, t.TempDir(), 64<<20)
	defer func() { must(t, store.Close()) }()
	setSchema(t, store, 1)
	load(t, store, 1000, func() string { return "" })
	vacuum(t, store)

	const endless = 100
	var arrivals atomic.Int64
	var arrive func()
	busy := interruptedSchema{oneTimeline, &arrive}
	arrive = func() {
		if txn := store.NewTxn(); arrivals.Add(1) < endless {
			txn.Schema = busy
			must(t, txn.Add(t.Context(), 1, rowsOf([]event{{key: "busy", arrival: store.Reserve(1)}})))
			must(t, txn.Commit(t.Context(), true))
			must(t, store.Flush(t.Context()))
		}
	}
	arrive()
	vacuum(t, store)
	if n := arrivals.Swap(endless); n < 2 || n >= endless {
		t.Errorf("VACUUM ended after %d arrivals", n)
	}
}
