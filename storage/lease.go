package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/lookbackdb/lookback/storage/disk"
)

const (
	leaseName = "CLOCK"
	// leaseLength is in microseconds. It is within maxClockLead, since a restart after a crash takes the clock to the lease's end.
	leaseLength = 500_000
)

// lease is a file that holds a time which no read has passed. A commit leaves its time in the log, but a
// read leaves nothing, so without it a crash and a step back of the wall clock would make time run back.
//
// While reads keep coming it is renewed ahead of them, in the background. The first read
// after a pause writes it, which takes microseconds and outlives the process, and syncs nothing.
// A failure is ignored, because reads must go on when the disk is full or broken.
type lease struct {
	wall  func() int64
	until atomic.Int64
	// mu is held to write the file, and not to sync it.
	mu    sync.Mutex
	file  *os.File
	renew signal
}

// open returns the time that the clock must start from. A file that a power cut has torn gives none.
func (l *lease) open(dir string) (floor int64, err error) {
	if l.file, err = os.OpenFile(filepath.Join(dir, leaseName), os.O_RDWR|os.O_CREATE, disk.FileMode); err != nil {
		return 0, disk.Failure("open the clock's file", err)
	}
	var data [12]byte
	if _, err := l.file.ReadAt(data[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return 0, disk.Failure("read the clock's file", err)
	}
	if binary.LittleEndian.Uint32(data[8:]) == disk.Checksum(data[:8]) {
		l.until.Store(int64(binary.LittleEndian.Uint64(data[:])))
	}
	return l.until.Load(), nil
}

// cover comes before a read is given its time.
func (l *lease) cover(wall, now int64) {
	switch until := l.until.Load(); {
	case now > until:
		l.extend(now)
		l.renew.raise()
	case wall > until-leaseLength/2:
		l.renew.raise()
	}
}

// extend counts from the wall clock, so that one crash after another does not push time ever further ahead.
func (l *lease) extend(now int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if until := max(now, l.wall()+leaseLength); until > l.until.Load() {
		l.write(until)
	}
}

// logged spares reads from covering a time that a commit has made durable.
func (l *lease) logged(floor int64) {
	if until := l.until.Load(); floor > until {
		l.until.CompareAndSwap(until, floor)
	}
}

func (l *lease) write(until int64) {
	data := binary.LittleEndian.AppendUint64(nil, uint64(until))
	_, _ = l.file.WriteAt(binary.LittleEndian.AppendUint32(data, disk.Checksum(data)), 0)
	l.until.Store(until)
}

func (l *lease) renewUntilDone(ctx context.Context) {
	for {
		select {
		case <-l.renew:
			l.extend(0)
			_ = disk.SyncData(l.file)
		case <-ctx.Done():
			return
		}
	}
}

// surrender shortens the lease to the last time handed out, so that a clean restart does not move the clock.
func (l *lease) surrender(floor int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.write(floor)
}
