package blob

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/lookbackdb/lookback/storage/disk"
)

// mappedFile is that of a pack: Badger tables, one after another, and a directory. It is mapped for reading only, which needs no room.
type mappedFile struct {
	path     string
	fileName []byte
	size     int64
	directory

	// open is held shared by readers, so that closing waits for them.
	open sync.RWMutex
	data []byte // nil once closed
}

// ErrClosed is the error of a read after Close.
var ErrClosed = errors.New("the page store is closed")

// openFile gives an error with a SQLSTATE only if the fault is the system's, and not the file's.
func openFile(path string) (*mappedFile, error) {
	f := &mappedFile{path: path, fileName: []byte(filepath.Base(path))}
	if err := f.mapFile(); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing", path)
	} else if err != nil {
		return nil, disk.Failure("read stored pages", err)
	}
	if err := guarded(func() error { return f.decode(f.fileName, f.data) }); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is damaged: %w", path, err), f.close())
	}
	return f, nil
}

func (f *mappedFile) mapFile() error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return err
	}
	f.size = info.Size()
	if f.data, err = unix.Mmap(int(file.Fd()), 0, int(f.size), unix.PROT_READ, unix.MAP_SHARED); err != nil {
		return &fs.PathError{Op: "map", Path: f.path, Err: err}
	}
	return nil
}

func (f *mappedFile) table(number int) []byte {
	end := f.ends[number]
	return f.data[f.start(number):end:end]
}

func (f *mappedFile) get(name []byte) (blob []byte, err error) {
	f.open.RLock()
	defer f.open.RUnlock()
	if f.data == nil {
		return nil, ErrClosed
	}
	part, key := 0, appendPartKey(make([]byte, 0, 2*LongestName), name, 0)
	for more := true; more; {
		number := f.tableOf(key)
		err := findValues(f.table(number), func(find func([]byte) ([]byte, error)) error {
			for more && f.tableOf(key) == number {
				value, err := find(key)
				if err == nil {
					blob, more, err = appendPiece(blob, f.fileName, key, value)
				}
				if err != nil {
					return err
				}
				part++
				key = appendPartKey(key[:0], name, part)
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("%w in %s", err, f.path)
		}
	}
	return blob, nil
}

func (f *mappedFile) verify() error {
	f.open.RLock()
	defer f.open.RUnlock()
	if f.data == nil {
		return ErrClosed
	}
	for number := range f.ends {
		if verifyTable(f.table(number)) != nil {
			return fmt.Errorf("%s is damaged in the table at byte %d", f.path, f.start(number))
		}
	}
	return nil
}

func (f *mappedFile) close() error {
	f.open.Lock()
	defer f.open.Unlock()
	data := f.data
	if f.data = nil; data == nil {
		return nil
	}
	return unix.Munmap(data)
}
