package main

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAskingForHugePagesTakesNoMemory(t *testing.T) {
	peak := func() int {
		var usage unix.Rusage
		if err := unix.Getrusage(unix.RUSAGE_SELF, &usage); err != nil {
			t.Fatal(err)
		}
		return int(usage.Maxrss) << 10
	}
	// This leaves used pages free at the top of the heap, where the block will start.
	const budget = 512 << 20
	runtime.KeepAlive(make([]byte, budget/16))
	runtime.GC()
	before := peak()
	if useHugePages(budget); peak()-before > budget/4 {
		t.Errorf("it touched %d MiB", (peak()-before)>>20)
	}
}
