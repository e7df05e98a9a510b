package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lookbackdb/lookback/storage/disk"
)

// Destination is a file that appears whole or not at all. A pipe or a device can only be written as it is.
type Destination struct {
	*os.File
	// path is where the file goes once it is whole, if it is not there already.
	path string
}

// Create starts a file, or takes standard output for "-". The caller ends with Commit or Abandon.
func Create(path string) (*Destination, error) { return create(path, 0o666) }

// CreatePrivate is Create for a file that no other user may read.
func CreatePrivate(path string) (*Destination, error) { return create(path, 0o600) }

func create(path string, mode fs.FileMode) (*Destination, error) {
	if path == "-" {
		return &Destination{File: os.Stdout}, nil
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return &Destination{File: file}, err
	}
	if err == nil {
		// The new file takes the place of a link's target, and is no more widely readable.
		mode &= old.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".lookback-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, fmt.Errorf("cannot write in the folder of %s: %w", path, errors.Unwrap(err))
	}
	return &Destination{File: file, path: path}, nil
}

// Commit puts the file in place, once it is on disk.
func (d *Destination) Commit() error {
	if d.path == "" {
		return d.Close()
	}
	err := errors.Join(d.Sync(), d.Close())
	if err == nil {
		err = os.Rename(d.Name(), d.path)
	}
	if err != nil {
		d.Abandon()
		return err
	}
	// A folder that may be written need not be readable, and then it cannot be synced.
	if err := disk.SyncDir(filepath.Dir(d.path)); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// Abandon leaves things as they were before Create.
func (d *Destination) Abandon() {
	if _ = d.Close(); d.path != "" {
		_ = os.Remove(d.Name())
	}
}
