// Package commitlog is an append-only log of records, in numbered segment files.
//
// Each record is synced before the next is written. So only the last can be torn
// by a crash, and a bad record with a good one after it is corruption.
package commitlog

import (
	"encoding/binary"
	"errors"
	"io/fs"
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
	volume         *disk.Volume
	dir            string
	segment        uint64
	file           *os.File
	end, allocated int64
	buffer         []byte
	// finished says that the segment takes no more records: it may end in a torn one, or have a successor.
	finished bool

	mark       *os.File // nil until it can be opened
	markBuffer [markBytes]byte
}

// Create starts an empty log, whose first segment is number 1.
func Create(volume *disk.Volume, dir string) error {
	if err := disk.MakeDir(dir); err != nil {
		return disk.Failure("create the log", err)
	}
	return createSegment(volume, dir, 1, 0)
}

// Open replays the records from segment first on. The next record will start a
// new segment, so opening needs no room. A record passed to replay stays valid afterwards.
func Open(volume *disk.Volume, dir string, first uint64, replay func(record []byte) error) (*Log, error) {
	var newest []byte
	last, end, err := read(dir, first, func(record []byte) error {
		newest = record
		return replay(record)
	})
	if err != nil {
		return nil, err
	}
	l := &Log{volume: volume, dir: dir}
	if err := l.open(last, end); err != nil {
		return nil, err
	}
	l.finished = true
	if err = l.secure(newest); err == nil {
		err = l.RemoveBefore(first)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// secure makes the last record durable, since it will be served. It may never have been synced. If its
// sync failed, the kernel may hold it in pages that pass for clean, so it is written again.
func (l *Log) secure(payload []byte) error {
	if l.end == openingBytes {
		return nil
	}
	start := l.end - int64(headerBytes+len(payload)+1)
	err := l.volume.Change("sync the log", l.file.Name(), func() error {
		_, err := l.file.WriteAt(l.frame(start, payload), start)
		return errors.Join(disk.SyncData(l.file), err)
	})
	if disk.IsFull(err) {
		// A file system that copies on write has no room even for that, and reads must go on.
		return nil
	} else if err == nil {
		l.markSynced()
	}
	return err
}

func (l *Log) open(segment uint64, end int64) error {
	file, err := os.OpenFile(segmentPath(l.dir, segment), os.O_WRONLY, 0)
	if err == nil {
		l.segment, l.file, l.end, l.allocated, l.finished = segment, file, end, end, false
	}
	return disk.Failure("open a log segment", err)
}

// Rotate starts a new segment, unless this one is new, and returns its number.
func (l *Log) Rotate() (uint64, error) {
	old, end := l.file, l.end
	if end == openingBytes && !l.finished {
		return l.segment, nil
	}
	if err := createSegment(l.volume, l.dir, l.segment+1, end); err != nil {
		// With no successor the segment can go on, and take the DROP that makes room for one.
		_, absent := os.Lstat(segmentPath(l.dir, l.segment+1))
		l.finished = l.finished || !errors.Is(absent, fs.ErrNotExist)
		return 0, err
	}
	l.finished = true
	if err := l.open(l.segment+1, openingBytes); err != nil {
		return 0, err
	}
	return l.segment, disk.Failure("close a log segment", errors.Join(old.Truncate(finishedLength(end)), old.Close()))
}

// Append writes the parts as one record, which is durable when it returns nil.
func (l *Log) Append(parts ...[]byte) error {
	if l.finished {
		if _, err := l.Rotate(); err != nil {
			return err
		}
	}
	record := l.frame(l.end, parts...)
	if err := l.reserve(int64(len(record))); err != nil {
		return err
	}
	err := l.volume.Append("write the log", l.file.Name(), func() error {
		if _, err := l.file.WriteAt(record, l.end); err != nil {
			return err
		}
		return disk.SyncData(l.file)
	})
	if err == nil {
		l.end += int64(len(record))
		l.markSynced()
	}
	return err
}

// frame returns the bytes of a record at an offset. They are valid until the next call.
func (l *Log) frame(offset int64, parts ...[]byte) []byte {
	record := append(l.buffer[:0], make([]byte, headerBytes)...)
	for _, part := range parts {
		record = append(record, part...)
	}
	binary.LittleEndian.PutUint32(record, uint32(len(record)-headerBytes))
	binary.LittleEndian.PutUint32(record[4:], disk.Checksum(record[headerBytes:]))
	binary.LittleEndian.PutUint32(record[8:], headerChecksum(record, offset))
	if record = append(record, endMark); cap(record) <= 4*growBytes {
		l.buffer = record
	}
	return record
}

// reserve meets a full disk before any of the record is written, which keeps that failure harmless.
func (l *Log) reserve(size int64) error {
	if l.end+size <= l.allocated {
		return nil
	}
	length := openLength(l.end + size)
	if err := l.volume.CheckRoom(length-l.allocated, disk.NoReserve); err != nil {
		return err
	}
	err := l.volume.Change("extend the log", l.file.Name(), func() error {
		// Setting the length first changes it in one step, so that no crash leaves another.
		err := l.file.Truncate(length)
		if err == nil {
			_, err = l.file.WriteAt(make([]byte, length-l.allocated), l.allocated)
		}
		return err
	})
	if err == nil {
		l.allocated = length
	}
	return err
}

// Close closes the current segment.
func (l *Log) Close() error {
	_ = l.mark.Close()
	return l.file.Close()
}

// RemoveBefore deletes the segments numbered below first. It may run beside the other methods.
func (l *Log) RemoveBefore(first uint64) error {
	segments, err := listSegments(l.dir)
	if err != nil || len(segments) == 0 || segments[0] >= first {
		return err
	}
	return l.volume.Change("remove a log segment", l.dir, func() (err error) {
		for _, segment := range segments {
			if segment < first {
				err = errors.Join(err, os.Remove(segmentPath(l.dir, segment)))
			}
		}
		// Otherwise a power cut could bring erased rows back into the folder.
		return errors.Join(disk.SyncDir(l.dir), err)
	})
}

// headerChecksum includes the offset, so that a user's bytes inside a torn record do not pass for a record.
func headerChecksum(header []byte, offset int64) uint32 {
	return disk.Checksum(header[:8]) ^ uint32(offset)
}
