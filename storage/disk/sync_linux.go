package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// SyncData makes a file's contents durable. It skips the file's times, which would cost a journal write.
func SyncData(f *os.File) error {
	if err := unix.Fdatasync(int(f.Fd())); err != nil {
		return &os.PathError{Op: string(Sync), Path: f.Name(), Err: err}
	}
	return nil
}

// StartWriting sends a file's changes on their way to the disk, and does not wait. The next sync reports any failure.
func StartWriting(f *os.File) { _ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) }
