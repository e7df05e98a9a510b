package inspect

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/lookbackdb/lookback/storage/codec"
	"github.com/lookbackdb/lookback/storage/disk"
)

const (
	// A write-ahead file starts with the number of its encryption key, which is 0, and 12 random bytes.
	writeAheadHeaderBytes = 20
	// endsTransaction is the flag of the entry without which Badger ignores those before.
	endsTransaction = 0x80
	// longestEntry is more than a key, a part and Badger's own fields.
	longestEntry = 64 << 10
)

type loggedValue struct {
	path         string
	offset, size int64
}

// lacksWriteAhead reports whether a database that was left open has no .mem file. Nothing lists
// those, but an open database always has one, and only closing cuts the value log down to its header.
func lacksWriteAhead(entries []os.DirEntry) (leftOpen bool) {
	for _, entry := range entries {
		switch filepath.Ext(entry.Name()) {
		case ".mem":
			return false
		case ".vlog":
			info, err := entry.Info()
			leftOpen = leftOpen || err == nil && info.Size() > writeAheadHeaderBytes
		}
	}
	return leftOpen
}

// readWriteAhead takes in the transactions of a .mem file up to the first that is not whole, as Badger will.
func (s *Shelf) readWriteAhead(path string) {
	file, err := os.Open(path)
	if err == nil {
		err = errors.Join(s.readEntries(path, bufio.NewReaderSize(file, 16*longestEntry)), file.Close())
	}
	if err != nil {
		s.Faults = append(s.Faults, inFile(path, err))
	}
}

func (s *Shelf) readEntries(path string, in *bufio.Reader) error {
	pending := map[string]loggedValue{}
	for offset := 0; ; {
		data, err := in.Peek(longestEntry)
		if _, failed := errors.AsType[*os.PathError](err); failed {
			return err
		}
		size := writeAheadHeaderBytes
		if offset > 0 {
			var e entry
			if size = e.parse(data); size > 0 && e.flags&endsTransaction != 0 {
				maps.Copy(s.logged, pending)
				clear(pending)
			} else if size > 0 {
				pending[string(e.key)] = loggedValue{path, int64(offset + size - 4 - len(e.value)), int64(len(e.value))}
			}
		} else if len(data) >= size && binary.BigEndian.Uint64(data) != 0 {
			return errors.New("its header is wrong")
		}
		if _, err := in.Discard(size); size == 0 || err != nil {
			s.Doubts = append(s.Doubts, fmt.Errorf("%s can be read only up to byte %d", path, offset))
			return nil
		}
		offset += size
	}
}

type entry struct {
	flags      byte
	key, value []byte
}

// parse returns the size of the sound entry that data starts with, or 0.
func (e *entry) parse(data []byte) int {
	r := codec.NewReader(data)
	e.flags, _ = r.Byte(), r.Byte()
	keyBytes, valueBytes, _ := r.Items(), r.Items(), r.Uint()
	key, value := r.Take(keyBytes), r.Take(valueBytes)
	summed := data[:len(data)-r.Len()]
	if sum := r.Take(4); r.Err() != nil || len(key) <= versionBytes || binary.BigEndian.Uint32(sum) != disk.Checksum(summed) {
		return 0
	}
	e.key, e.value = key[:len(key)-versionBytes], value
	return len(summed) + 4
}
