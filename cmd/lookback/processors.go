package main

import (
	"os"
	"runtime"
	"time"

	"github.com/lookbackdb/lookback/server"
)

// keepSpareProcessor lets Go run one more thread than there are cores while rows are being written. A thread that
// syncs keeps its processor for most of the sync, and without a spare one a core would stand idle while commits queue.
// At other times the spare only slows large reads. A limit that the user or a container has set is left alone.
func keepSpareProcessor(s *server.Server) {
	cores := runtime.NumCPU()
	if os.Getenv("GOMAXPROCS") != "" || runtime.GOMAXPROCS(0) != cores {
		return
	}
	for range time.Tick(100 * time.Millisecond) {
		wanted := cores
		if s.WrittenWithin(time.Second) {
			wanted++
		}
		runtime.GOMAXPROCS(wanted)
	}
}
