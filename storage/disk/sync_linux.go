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
