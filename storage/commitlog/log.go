// Package commitlog is an append-only log of records, in numbered segment files.
//
// Each record is synced before the next is written. So only the last can be torn
// by a crash, and a bad record with a good one after it is corruption.
package commitlog

import (
	"encoding/binary"
	"errors"
	"os"

	"github.com/lookbackdb/lookback/storage/disk"
)

const (
	// headerBytes holds the payload's length, its checksum, and a checksum of those two and the offset.
	headerBytes = 12
	// endMark follows the payload, and tells a record that was written to its end from the zeros beneath it.
	endMark = 0xff
	// growBytes of zeros are written ahead of the records. A sync inside them changes
	// no file metadata, and so costs one disk write instead of three.
	growBytes = 256 << 10
)

// Log is the open end of the log. One goroutine at a time may use it.
type Log struct {
	dir            string
	segment        uint64
	file           *os.File
	end, allocated int64
	buffer         []byte
	// broken is the failed write after which the file's contents are unknown.
	broken error
}

// Create starts an empty log, whose first segment is number 1.
func Create(dir string) error {
	if err := disk.MakeDir(dir); err != nil {
		return disk.Failure("create the log", err)
	}
	return createSegment(dir, 1, 0)
}

// Open replays the records from segment first on, then starts a new segment.
// A record passed to replay stays valid afterwards.
func Open(dir string, first uint64, replay func(record []byte) error) (*Log, error) {
	last, end, err := read(dir, first, replay)
	if err == nil {
		err = RemoveBefore(dir, first)
	}
	if err != nil {
		return nil, err
	}
	l := &Log{dir: dir}
	if err := l.open(last, end); err != nil {
		return nil, err
	}
	// What was replayed will be served, so it must be durable even if the crash came before its sync.
	if err = disk.Failure("sync the log", disk.SyncData(l.file)); err == nil {
		_, err = l.Rotate()
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Log) open(segment uint64, end int64) error {
	file, err := os.OpenFile(segmentPath(l.dir, segment), os.O_WRONLY, 0)
	if err == nil {
		l.segment, l.file, l.end, l.allocated = segment, file, end, end
	}
	return disk.Failure("open a log segment", err)
}

// Rotate starts a new segment and returns its number.
func (l *Log) Rotate() (uint64, error) {
	if l.broken != nil {
		return 0, l.broken
	}
	old, end := l.file, l.end
	if err := createSegment(l.dir, l.segment+1, end); err != nil {
		return 0, err
	}
	if err := l.open(l.segment+1, openingBytes); err != nil {
		return 0, err
	}
	return l.segment, disk.Failure("close a log segment", errors.Join(old.Truncate(finishedLength(end)), old.Close()))
}

// Append writes the parts as one record, which is durable when it returns nil.
func (l *Log) Append(parts ...[]byte) error {
	if l.broken != nil {
		return l.broken
	}
	record := append(l.buffer[:0], make([]byte, headerBytes)...)
	for _, part := range parts {
		record = append(record, part...)
	}
	binary.LittleEndian.PutUint32(record, uint32(len(record)-headerBytes))
	binary.LittleEndian.PutUint32(record[4:], disk.Checksum(record[headerBytes:]))
	binary.LittleEndian.PutUint32(record[8:], headerChecksum(record, l.end))
	if record = append(record, endMark); cap(record) <= 4*growBytes {
		l.buffer = record
	}
	if err := l.reserve(int64(len(record))); err != nil {
		return err
	}
	_, err := l.file.WriteAt(record, l.end)
	if err == nil {
		err = disk.SyncData(l.file)
	}
	if err != nil {
		// The kernel may have dropped the dirty pages, so a later sync would prove nothing.
		l.broken = disk.Failure("write the log; writes are stopped until the server restarts", err)
		return l.broken
	}
	l.end += int64(len(record))
	return nil
}

// Broken reports whether a write has failed in a way that leaves its record perhaps on disk.
func (l *Log) Broken() bool { return l.broken != nil }

// reserve meets a full disk before any of the record is written, which keeps that failure harmless.
func (l *Log) reserve(size int64) error {
	if l.end+size <= l.allocated {
		return nil
	}
	if err := disk.CheckRoom(l.dir); err != nil {
		return err
	}
	length := openLength(l.end + size)
	// Setting the length first changes it in one step, so that no crash leaves another.
	if err := l.file.Truncate(length); err != nil {
		return disk.Failure("extend the log", err)
	}
	zeros := make([]byte, length-l.allocated)
	if _, err := l.file.WriteAt(zeros, l.allocated); err != nil {
		return disk.Failure("extend the log", err)
	}
	l.allocated += int64(len(zeros))
	return nil
}

// Close closes the current segment.
func (l *Log) Close() error { return l.file.Close() }

// RemoveBefore deletes the segments numbered below first.
func RemoveBefore(dir string, first uint64) error {
	segments, err := listSegments(dir)
	for _, segment := range segments {
		if segment < first {
			err = errors.Join(err, disk.Failure("remove a log segment", os.Remove(segmentPath(dir, segment))))
		}
	}
	return err
}

// headerChecksum includes the offset, so that a user's bytes inside a torn record do not pass for a record.
func headerChecksum(header []byte, offset int64) uint32 {
	return disk.Checksum(header[:8]) ^ uint32(offset)
}
