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

// pack is a finished file: Badger tables, one after another, and a directory. It is mapped for reading only, which needs no room.
type pack struct {
	path     string
	fileName []byte
	size     int64
	directory

	// open is held shared by readers, so that closing waits for them.
	open sync.RWMutex
	data []byte // nil once closed
}

var (
	// ErrClosed is the error of a read after Close.
	ErrClosed  = errors.New("the page store is closed")
	errMissing = errors.New("is missing")
)

// openPack gives an error with a SQLSTATE only if the fault is the system's, and not the file's.
func openPack(path string) (*pack, error) {
	p := &pack{path: path, fileName: []byte(filepath.Base(path))}
	if err := p.mapFile(); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w", path, errMissing)
	} else if err != nil {
		return nil, disk.Failure("read stored pages", err)
	}
	if err := guarded(func() error { return p.decode(p.fileName, p.data) }); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is damaged: %w", path, err), p.close())
	}
	return p, nil
}

func (p *pack) mapFile() error {
	file, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return err
	}
	p.size = info.Size()
	if p.data, err = unix.Mmap(int(file.Fd()), 0, int(p.size), unix.PROT_READ, unix.MAP_SHARED); err != nil {
		return &fs.PathError{Op: "map", Path: p.path, Err: err}
	}
	return nil
}

func (p *pack) table(number int) []byte {
	end := p.ends[number]
	return p.data[p.start(number):end:end]
}

func (p *pack) get(name []byte) (blob []byte, err error) {
	p.open.RLock()
	defer p.open.RUnlock()
	if p.data == nil {
		return nil, ErrClosed
	}
	part, key := 0, appendPartKey(make([]byte, 0, 2*LongestName), name, 0)
	for more := true; more; {
		number := p.tableOf(key)
		err := findValues(p.table(number), func(find func([]byte) ([]byte, error)) error {
			for more && p.tableOf(key) == number {
				value, err := find(key)
				if err == nil {
					blob, more, err = appendPiece(blob, p.fileName, key, value)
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
			return nil, fmt.Errorf("%w in %s", err, p.path)
		}
	}
	return blob, nil
}

func (p *pack) verify() error {
	p.open.RLock()
	defer p.open.RUnlock()
	if p.data == nil {
		return ErrClosed
	}
	for number := range p.ends {
		if verifyTable(p.table(number)) != nil {
			return fmt.Errorf("%s is damaged in the table at byte %d", p.path, p.start(number))
		}
	}
	return nil
}

func (p *pack) close() error {
	p.open.Lock()
	defer p.open.Unlock()
	data := p.data
	if p.data = nil; data == nil {
		return nil
	}
	return unix.Munmap(data)
}
