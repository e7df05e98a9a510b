// Package disk holds the file operations that durability rests on.
package disk

import (
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/lookbackdb/lookback/sql/types"
)

// Only the server's user may read the store.
const (
	DirMode  = 0o700
	FileMode = 0o600
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum returns the CRC-32C of the parts, one after another.
func Checksum(parts ...[]byte) uint32 {
	var sum uint32
	for _, part := range parts {
		sum = crc32.Update(sum, castagnoli, part)
	}
	return sum
}

// Corrupt returns the error for stored bytes that are not what was written.
func Corrupt(format string, args ...any) *types.Error {
	return types.Errorf(types.DataCorrupted, format, args...).
		WithHint("With the server stopped, `lookback check` lists the damage. `lookback restore` makes a new store from a backup.")
}

// IsCorrupt reports whether an error came from Corrupt.
func IsCorrupt(err error) bool {
	known, ok := errors.AsType[*types.Error](err)
	return ok && known.Code == types.DataCorrupted
}

// Failure gives an error from the operating system its SQLSTATE. It passes nil through.
func Failure(doing string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(*types.Error)):
		return err
	case errors.Is(err, unix.ENOSPC), errors.Is(err, unix.EDQUOT):
		return types.Errorf(types.DiskFull, "could not %s: %v", doing, err)
	}
	return types.Errorf(types.IOError, "could not %s: %v", doing, err)
}

// SyncDir makes the creation, renaming and removal of a folder's files durable.
func SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// MakeDir creates a folder, durably, unless it exists.
func MakeDir(dir string) error {
	if err := os.MkdirAll(dir, DirMode); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(filepath.Clean(dir)))
}

// TemporarySuffix ends the name of a file that is not finished.
const TemporarySuffix = ".tmp"

// ReplaceFile gives a file new contents, durably. A crash leaves the old contents or the new.
func ReplaceFile(path string, data []byte) error {
	f, err := os.OpenFile(path+TemporarySuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, FileMode)
	if err != nil {
		return err
	}
	if _, err := f.Write(data); err != nil {
		return errors.Join(err, f.Close())
	}
	return Publish(f, path)
}

// Publish closes a temporary file and gives it its name, durably.
func Publish(f *os.File, path string) error {
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// ErrLocked says that another process holds the lock.
var ErrLocked = errors.New("locked by another process")

// LockDir takes a folder for this process until the result is closed or the process ends.
func LockDir(dir string) (*os.File, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = ErrLocked
		}
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
