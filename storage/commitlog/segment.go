package commitlog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lookbackdb/lookback/storage/disk"
)

// A log that has lost its end must not pass for a shorter log. So a segment opens by saying
// where the records of the one before it end, and the newest, for which none can vouch,
// always has a length that no other has and that an accident is unlikely to leave.
const (
	openingBytes = 12
	segmentName  = "%016x.log"
)

// openLength is that of the newest segment, if it must hold so many bytes.
func openLength(end int64) int64 { return openingBytes + (end/growBytes+1)*growBytes }

func isOpenLength(length int) bool { return length%growBytes == openingBytes }

// finishedLength is that of a segment which has a successor. It is odd, and so never an open length.
func finishedLength(end int64) int64 { return end | 1 }

func createSegment(volume *disk.Volume, dir string, segment uint64, previousEnd int64) error {
	opening := binary.LittleEndian.AppendUint64(nil, uint64(previousEnd))
	opening = binary.LittleEndian.AppendUint32(opening, headerChecksum(opening, int64(segment)))
	path := segmentPath(dir, segment)
	return volume.Change("start a log segment", path, func() error { return disk.ReplaceFile(path, opening) })
}

// loadSegment returns a segment's bytes, and where the records of the one before it end.
func loadSegment(dir string, segment uint64) (data []byte, previousEnd int64, err error) {
	path := segmentPath(dir, segment)
	switch data, err = os.ReadFile(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, disk.Corrupt("log segment %s is missing", path)
	case err != nil:
		return nil, 0, disk.Failure("read the log", err)
	case len(data) < openingBytes || binary.LittleEndian.Uint32(data[8:]) != headerChecksum(data, int64(segment)):
		return nil, 0, errDamagedAt(path, 0)
	}
	return data, int64(binary.LittleEndian.Uint64(data)), nil
}

func errDamagedAt(path string, offset int) error {
	return disk.Corrupt("log segment %s is damaged at byte %d", path, offset)
}

func segmentPath(dir string, segment uint64) string {
	return filepath.Join(dir, fmt.Sprintf(segmentName, segment))
}

func listSegments(dir string) ([]uint64, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var segments []uint64
	for _, entry := range entries {
		var segment uint64
		if _, err := fmt.Sscanf(entry.Name(), segmentName, &segment); err == nil && entry.Name() == fmt.Sprintf(segmentName, segment) {
			segments = append(segments, segment)
		}
	}
	slices.Sort(segments)
	return segments, disk.Failure("list the log", err)
}
