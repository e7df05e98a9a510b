package main

import (
	"os"
	"runtime"
)

// addSpareProcessor lets Go run one more thread than there are cores. The thread that syncs the log keeps its
// processor for most of each sync, and without a spare one a core would stand idle while commits queue.
// A limit that the user or a container has set is left alone.
func addSpareProcessor() {
	if cores := runtime.NumCPU(); os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) == cores {
		runtime.GOMAXPROCS(cores + 1)
	}
}
