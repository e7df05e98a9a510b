package commitlog

import (
	"encoding/binary"
	"slices"

	"github.com/lookbackdb/lookback/storage/disk"
)

// sectorBytes is the least that a disk writes whole or not at all.
const sectorBytes = 512

// Read is the replay of Open alone, and changes no file.
func Read(dir string, first uint64, replay func(record []byte) error) error {
	_, _, err := read(dir, first, replay)
	return err
}

// read returns the newest segment and where its records end.
func read(dir string, first uint64, replay func(record []byte) error) (last uint64, lastEnd int64, err error) {
	segments, err := listSegments(dir)
	if err != nil {
		return 0, 0, err
	}
	syncedSegment, syncedEnd := readMark(dir)
	last = slices.Max(append(segments, first, syncedSegment))
	var data []byte
	var end int
	for segment := first; segment <= last; segment++ {
		var previousEnd int64
		if data, previousEnd, err = loadSegment(dir, segment); err != nil {
			return 0, 0, err
		}
		if segment > first && int64(end) < previousEnd {
			return 0, 0, errDamagedAt(segmentPath(dir, segment-1), end)
		}
		end = openingBytes
		for payload := recordAt(data, end); payload != nil; payload = recordAt(data, end) {
			if err := replay(payload); err != nil {
				return 0, 0, disk.Corrupt("log segment %s is damaged at byte %d: %v", segmentPath(dir, segment), end, err)
			}
			end += headerBytes + len(payload) + 1
		}
	}
	if !isOpenLength(len(data)) {
		return 0, 0, disk.Corrupt("log segment %s is cut short, or %s is missing", segmentPath(dir, last), segmentPath(dir, last+1))
	}
	if last == syncedSegment && int64(end) < syncedEnd || !allZero(data[end:]) && (!unfinished(data, end) || recordAfter(data, end)) {
		return 0, 0, errDamagedAt(segmentPath(dir, last), end)
	}
	return last, int64(end), nil
}

// payloadSize returns what a sound header at an offset says, or 0.
func payloadSize(data []byte, offset int) int {
	rest := data[offset:]
	if len(rest) < headerBytes || binary.LittleEndian.Uint32(rest[8:]) != headerChecksum(rest, int64(offset)) {
		return 0
	}
	return int(binary.LittleEndian.Uint32(rest))
}

// recordAt returns the payload of the whole record at an offset, or nil.
func recordAt(data []byte, offset int) []byte {
	size, rest := payloadSize(data, offset), data[offset:]
	if size == 0 || size >= len(rest)-headerBytes {
		return nil
	}
	payload := rest[headerBytes : headerBytes+size]
	if binary.LittleEndian.Uint32(rest[4:]) != disk.Checksum(payload) {
		return nil
	}
	return payload
}

// unfinished reports whether a bad record is as a crash leaves one. Records are written over
// zeros, so that shows as zeros at its end or in all its part of some sector. Other damage does not.
func unfinished(data []byte, start int) bool {
	size := payloadSize(data, start)
	end := start + headerBytes + size + 1
	if end > len(data) || allZero(data[end-1:]) {
		return true
	}
	for at := start; at < end; {
		next := min(at-at%sectorBytes+sectorBytes, len(data))
		if allZero(data[at:next]) {
			return true
		}
		at = next
	}
	return false
}

func allZero(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return b != 0 })
}

func recordAfter(data []byte, offset int) bool {
	for offset++; offset < len(data); offset++ {
		if recordAt(data, offset) != nil {
			return true
		}
	}
	return false
}
