package storage_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/storage"
)

func TestTimeNeverRunsBackOverACrash(t *testing.T) {
	var wall atomic.Int64
	wall.Store(time.Now().UnixMicro())
	config := options(t.TempDir(), 8<<20)
	config.Clock = func() time.Time { return time.UnixMicro(wall.Load()) }
	reopen := func() (*storage.Store, int64) {
		store, err := storage.Open(config)
		must(t, err)
		_, now := store.Read()
		return store, now
	}
	store, _ := reopen()
	setSchema(t, store, 1)
	for _, pause := range []time.Duration{time.Millisecond, 400 * time.Millisecond, time.Hour} {
		wall.Add(pause.Microseconds())
		_, before := store.Read()
		if pause == time.Hour {
			_, before = store.ReadFrom(store.Horizon())
		}
		must(t, store.Abandon())
		right := wall.Add(-day) + day
		var after int64
		if store, after = reopen(); after < before || after > right+time.Second.Microseconds() {
			t.Errorf("after a pause of %v, a crash moved the clock by %d µs", pause, after-before)
		}
		wall.Store(right)
	}

	wall.Add(day)
	_, before := store.Read()
	must(t, store.Close())
	store, after := reopen()
	if must(t, store.Close()); after != before {
		t.Errorf("a clean restart moved the clock by %d µs", after-before)
	}
}

const day = 24 * 3600 * 1_000_000
