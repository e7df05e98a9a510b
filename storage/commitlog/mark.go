package commitlog

import (
	"encoding/binary"
	"os"
	"path/filepath"

	"github.com/lookbackdb/lookback/storage/disk"
)

// markName is a file that says how far the log is known to be durable. Without it, acknowledged
// records that a disk has turned to zeros would pass for a write that a crash cut off.
//
// It is written after each sync and never synced itself, so it may be behind, torn or absent, but never ahead.
const (
	markName  = "SYNCED"
	markBytes = 20
)

// markSynced ignores failures, since the record is durable all the same.
func (l *Log) markSynced() {
	if l.mark == nil {
		l.mark, _ = os.OpenFile(filepath.Join(l.dir, markName), os.O_WRONLY|os.O_CREATE, disk.FileMode)
	}
	data := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(l.markBuffer[:0], l.segment), uint64(l.end))
	_, _ = l.mark.WriteAt(binary.LittleEndian.AppendUint32(data, disk.Checksum(data)), 0)
}

// readMark returns zeros if nothing is known.
func readMark(dir string) (segment uint64, end int64) {
	data, _ := os.ReadFile(filepath.Join(dir, markName))
	if len(data) < markBytes || binary.LittleEndian.Uint32(data[16:]) != disk.Checksum(data[:16]) {
		return 0, 0
	}
	return binary.LittleEndian.Uint64(data), int64(binary.LittleEndian.Uint64(data[8:]))
}
