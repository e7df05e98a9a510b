package main

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

//go:embed flink.py
var flinkScript string

// flinkPeers returns Flink reading the standard events from a file, whose output is not checked. It is too slow to start for a short run.
func (b *bench) flinkPeers() ([]peer, error) {
	if b.NoPeers || b.Short {
		return nil, nil
	}
	path, w, random := filepath.Join(b.dir, "flink.csv"), workload{keys: b.Keys}, rand.New(rand.NewPCG(2027, 2))
	start, step := time.Now().Add(-workloadSpan), workloadSpan/time.Duration(b.Events)
	err := writeLines(path, b.Events, func(line []byte, i int) []byte {
		millis := start.Add(step * time.Duration(i)).UnixMilli()
		return fmt.Appendf(line, "%s,%d,%.2f,m%d", w.key(random), millis, someAmount(random), random.IntN(merchants))
	})
	return []peer{{flinkPeer, func() (float64, error) {
		output, err := b.run(filepath.Join(environment("flink"), "bin", "python3"), "-c", flinkScript, path, strconv.Itoa(b.Events))
		if err != nil {
			return 0, err
		}
		words := strings.Fields(output)
		return strconv.ParseFloat(words[len(words)-1], 64)
	}}}, err
}
