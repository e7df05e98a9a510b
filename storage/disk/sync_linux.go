package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// SyncData makes a file's contents durable. It skips the file's times, which would cost a journal write.
func SyncData(f *os.File) error { return unix.Fdatasync(int(f.Fd())) }
