package spill

import (
	"os"
	"unsafe"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/disk"
)

// File is a temporary file that any number of spools share. It is made by the first
// write and unlinked at once, so not even a crash leaves it behind.
//
// Only this process reads it, so a batch is stored as the memory of its vectors.
type File struct {
	Workspace *Workspace
	file      *os.File
	size      int64
	buffer    []byte
}

// extent locates a stored batch.
type extent struct {
	offset, size int64
	rows         int
}

// Close gives the space back. The File can then be used again.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted
		f.file, f.size, f.buffer = nil, 0, nil
	}
}

func (f *File) create() error {
	file, err := os.CreateTemp(f.Workspace.Dir, "lookback-spill-")
	if err != nil {
		return err
	}
	f.file, f.Workspace.Grown = file, true
	return os.Remove(file.Name())
}

func (f *File) write(batch *types.Batch) (extent, error) {
	if f.file == nil {
		if err := f.create(); err != nil {
			return extent{}, fileError("create", err)
		}
	}
	b := f.buffer[:0]
	for _, v := range batch.Columns {
		b = put(put(put(put(put(b, v.Nulls), v.Ints), v.Floats), v.Spans), v.Data)
	}
	f.buffer = b
	if pool := f.Workspace.Pool; pool != nil && pool.Volume != nil {
		// The files are short-lived, so reads may go on spilling when there is no room for new rows.
		if err := pool.Volume.CheckRoom(int64(len(b)), disk.ForUpkeep); err != nil {
			return extent{}, err
		}
	}
	if _, err := f.file.WriteAt(b, f.size); err != nil {
		return extent{}, fileError("write to", err)
	}
	stored := extent{offset: f.size, size: int64(len(b)), rows: batch.Len}
	f.size += stored.size
	f.Workspace.Spilled += stored.size
	return stored, nil
}

func (f *File) read(stored extent, batch *types.Batch) error {
	f.buffer = vec.Sized(f.buffer, int(stored.size))
	b := f.buffer
	if _, err := f.file.ReadAt(b, stored.offset); err != nil {
		return fileError("read from", err)
	}
	for _, v := range batch.Columns {
		b = get(get(get(get(get(b, &v.Nulls), &v.Ints), &v.Floats), &v.Spans), &v.Data)
	}
	batch.Len = stored.rows
	return nil
}

// element lists what vectors are made of. None of it holds a pointer.
type element interface {
	bool | byte | int64 | float64 | types.Span
}

func memory[T element](s []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(zero)))
}

func put[T element](b []byte, s []T) []byte {
	length := [1]int64{int64(len(s))}
	return append(append(b, memory(length[:])...), memory(s)...)
}

func get[T element](b []byte, s *[]T) []byte {
	var length [1]int64
	b = b[copy(memory(length[:]), b):]
	*s = vec.Sized(*s, int(length[0]))
	return b[copy(memory(*s), b):]
}

func fileError(action string, err error) error {
	return disk.Failure(action+" a temporary file", err)
}
