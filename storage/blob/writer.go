package blob

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/lookbackdb/lookback/storage/disk"
)

// Writer makes a pack: all of it at Finish, or none. One goroutine uses it.
type Writer struct {
	store    *Store
	id       uint64
	room     *disk.Allowance
	path     string
	fileName []byte
	file     *os.File // nil until the first table
	finished bool

	// pending is the next table's keys and values, which end at the offsets in cuts.
	pending []byte
	cuts    []int
	// written has a fence for every key, until Finish.
	written directory
}

// NewWriter begins a pack. The caller must Close it.
func (s *Store) NewWriter(room *disk.Allowance) *Writer {
	id := rand.Uint64()
	return s.newWriter(id, fmt.Sprintf(packName, id), room)
}

// Supplement is NewWriter for a pack that Claim returns with this one.
func (p *Pack) Supplement() *Writer {
	return p.store.newWriter(p.id, fmt.Sprintf(supplementName, p.id, rand.Uint64()), p.store.volume.Within(disk.ForData))
}

func (s *Store) newWriter(id uint64, fileName string, room *disk.Allowance) *Writer {
	return &Writer{store: s, room: room, id: id, path: filepath.Join(s.dir, fileName), fileName: []byte(fileName)}
}

// Put copies in a blob, under a name that the pack does not have.
func (w *Writer) Put(name, blob []byte) error {
	for part, more := 0, true; more; part++ {
		piece := blob[:min(len(blob), partBytes)]
		blob, more = blob[len(piece):], len(blob) > len(piece)
		if len(w.pending)+len(piece) > cap(w.pending) {
			// Left to append, a table's worth would be copied five times over.
			w.pending = slices.Grow(w.pending, min(3*len(w.pending), tableBytes-len(w.pending))+2*len(piece))
		}
		start := len(w.pending)
		w.pending = appendPartKey(w.pending, name, part)
		key := w.pending[start:]
		w.pending = appendPartValue(w.pending, w.fileName, key, piece, more)
		if w.cuts = append(w.cuts, start+len(key), len(w.pending)); len(w.pending) >= tableBytes {
			if err := w.writeTable(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) writeTable() error {
	if len(w.cuts) == 0 {
		return nil
	}
	number, entries := len(w.written.ends), make([]entry, len(w.cuts)/2)
	for i, start := 0, 0; i < len(entries); i++ {
		middle, end := w.cuts[2*i], w.cuts[2*i+1]
		entries[i], start = entry{w.pending[start:middle], w.pending[middle:end]}, end
		w.written.fences = append(w.written.fences, fence{bytes.Clone(entries[i].key), number})
	}
	slices.SortFunc(entries, func(a, b entry) int { return compareKeys(a.key, b.key) })
	data := buildTable(entries, w.pending)
	w.pending, w.cuts = data[:0], w.cuts[:0]
	w.written.ends = append(w.written.ends, w.written.start(number)+len(data))
	return w.write(data)
}

func (w *Writer) write(data []byte) error {
	if err := w.room.Spend(int64(len(data))); err != nil {
		return err
	}
	return w.store.volume.Write("write pages", w.path, func() (err error) {
		if w.file == nil {
			if w.file, err = os.OpenFile(w.path+disk.TemporarySuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, disk.FileMode); err != nil {
				return err
			}
		}
		if _, err = w.file.Write(data); err == nil {
			// One sync of a whole run would hold up every commit behind it.
			disk.StartWriting(w.file)
		}
		return err
	})
}

// Finish makes the blobs, of which there must be one or more, durable and readable.
func (w *Writer) Finish() (*Pack, error) {
	if err := w.writeTable(); err != nil {
		return nil, err
	}
	w.written.fences = fencesOf(w.written.fences)
	if err := w.write(w.written.encode(w.fileName)); err != nil {
		return nil, err
	}
	err := w.store.volume.Change("write pages", w.path, func() error {
		file := w.file
		w.file = nil
		return disk.Publish(file, w.path)
	})
	if err != nil {
		return nil, err
	}
	p, err := w.store.open(w.id, w.path)
	w.finished = err == nil
	return p, disk.Failure("read back stored pages", err)
}

// Close gives back at once the space of a pack that was not finished. What it cannot, it leaves to Reclaim.
func (w *Writer) Close() {
	if w.finished {
		return
	}
	_ = w.file.Close()
	for _, path := range [...]string{w.path + disk.TemporarySuffix, w.path} {
		if os.RemoveAll(path) != nil {
			w.store.hold(path, holding{})
		}
	}
}
