package main

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// holdHeapWithin makes the garbage collector keep the process inside its budget, for as long as it runs.
func holdHeapWithin(budget int64) {
	// The rest is for the collector's overshoot.
	limit := budget * 15 / 16
	useHugePages(int(limit))
	debug.SetMemoryLimit(limit)
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for range time.Tick(100 * time.Millisecond) {
			// When every cache and buffer is full at once, going a little over beats collecting without pause.
			metrics.Read(live)
			debug.SetMemoryLimit(max(limit, int64(live[0].Value.Uint64())*5/4))
		}
	}()
}
