// Package soak_test runs a mixed workload beside clients that misbehave, in the server's own process, where the
// race detector and the runtime's counts can watch. For the long form: go test ./tests/soak -v -timeout 0 -soak 20m
package soak_test

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/ledger"
)

var (
	length = flag.Duration("soak", 4*time.Second, "how long to work")
	seed   = flag.Uint64("seed", 1, "the seed of the workload")
)

const rounds = 8

// usage is what the process holds while no client is connected.
type usage struct{ goroutines, files, heapMebibytes int }

func measure() usage {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	files, _ := filepath.Glob("/dev/fd/*")
	// A deleted file keeps its space for as long as it is mapped.
	mappings, _ := os.ReadFile("/proc/self/maps")
	return usage{runtime.NumGoroutine(), len(files) + strings.Count(string(mappings), ".pack (deleted)"), int(memory.HeapAlloc >> 20)}
}

// heapSlack allows for the cache, which starts empty and takes 22 MiB, and for buffers that are made on first use.
const heapSlack = 22 + 8

func (u usage) within(baseline usage) bool {
	return u.goroutines <= baseline.goroutines && u.files <= baseline.files && u.heapMebibytes <= baseline.heapMebibytes+heapSlack
}

func TestMixedWorkLeavesNothingBehind(t *testing.T) {
	lookback, books := harness.Start(t, server.Config{Memory: 64 << 20}), ledger.New(*seed)
	conn := lookback.Connect(t)
	harness.Exec(t, conn, ledger.Schema)
	harness.Exec(t, conn, "VACUUM")
	harness.Check(t, books.Audit(t.Context(), conn))
	baseline, done, next := measure(), map[string]int{}, 0
	t.Logf("at the start: %+v", baseline)
	for round := range rounds {
		activity := books.Start(t.Context(), lookback.URL())
		// However slow the machine, each kind of work is both cancelled and dropped.
		for start := time.Now(); (time.Since(start) < *length/rounds || next < (round+1)*2*len(abandoned)/rounds) && activity.Errors() == nil; next++ {
			done[misbehave(t, lookback.URL(), next)]++
		}
		for _, err := range activity.Stop() {
			t.Fatal(err)
		}
		harness.Check(t, books.Audit(harness.Context(t), conn))
		// This leaves no rows in memory but the cache's, as at the start.
		harness.Exec(t, conn, "VACUUM")
		t.Logf("after %d steps: %+v", books.Steps(), settle(t, baseline))
	}
	t.Log(done)
}

// settle waits for the server to notice the connections that have gone.
func settle(t *testing.T, baseline usage) usage {
	for ctx := harness.Context(t); ; time.Sleep(50 * time.Millisecond) {
		if now := measure(); now.within(baseline) {
			return now
		} else if ctx.Err() != nil {
			t.Fatalf("the process holds %+v, and began with %+v\n%s", now, baseline, stacks())
		}
	}
}

func stacks() string {
	var text strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&text, 1) // a builder never fails
	return text.String()
}
