package oracle_test

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 3, "how many histories to try")
	postgres  pgtest.Shared
)

func TestMain(m *testing.M) { os.Exit(postgres.Run(m)) }

func eachSeed(t *testing.T, count uint64, test func(h *history)) {
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			test(newHistory(t, seed))
		})
	}
}

// play creates a third of the views before the load, a third under concurrent writers and the rest after it.
func (h *history) play(count int) {
	events := randomEvents(h.rng, count)
	h.createViews(len(shapes) / 3)
	h.load(events[:count*2/5])
	h.loadWhile(events[count*2/5:count*3/5], func() { h.createViews(len(shapes) / 3) })
	h.load(events[count*3/5:])
	h.createViews(len(h.waiting))
}

func TestViewsEqualExactRecomputation(t *testing.T) {
	t.Parallel()
	eachSeed(t, *seeds, func(h *history) {
		// In the longest, the busy key has enough rows for the large tiles of a t-digest.
		h.play([]int{2000, 4000, 14_000}[h.seed%3])
		for _, upheaval := range []func(){func() {}, h.restart, func() { h.exec("VACUUM") }} {
			upheaval()
			h.checkRows("events", input{}, origin+span+hour)
			h.checkRows("mapped", mappedRows, h.randomTime())
			h.checkRows("united", unitedRows, h.randomTime())
			for _, s := range shapes {
				h.checkAsOf(s, h.randomTime())
			}
		}
		for _, s := range shapes {
			h.checkPointInTime(s)
		}
	})
}

// With few events, windows are often empty or hold a row or two, and sessions are many.
func TestSparseViewsEqualExactRecomputation(t *testing.T) {
	t.Parallel()
	eachSeed(t, *seeds, func(h *history) {
		h.play(80)
		for range 3 {
			for _, s := range shapes {
				h.checkAsOf(s, h.randomTime())
				h.checkPointInTime(s)
			}
		}
	})
}

func TestViewsEqualPostgreSQL(t *testing.T) {
	t.Parallel()
	eachSeed(t, (*seeds+2)/3, func(h *history) {
		oracle := postgres.Server(h.t).Connect(h.t)
		h.play(2000)
		harness.Exec(h.t, oracle, "CREATE TEMPORARY TABLE history ("+fmt.Sprintf(eventColumns, "", "")+")")
		harness.Check(h.t, copyCSV(harness.Context(h.t), oracle, "history", h.events))
		for range 4 {
			for _, s := range shapes {
				h.checkWithPostgres(oracle, s, h.randomTime())
			}
		}
	})
}
