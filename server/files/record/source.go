package record

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/lookbackdb/lookback/sql/types"
)

const (
	// bufferBytes is the usual size of a read, and the stretch in which a header is looked for.
	bufferBytes = 256 << 10

	gzipMagic, zstdMagic, parquetMagic, zipMagic = "\x1f\x8b", "\x28\xb5\x2f\xfd", "PAR1", "PK\x03\x04"
)

// Source is a file that can be read any number of times, also at once.
type Source struct {
	file *os.File
	size int64
}

// OpenSource opens a path, or standard input for "-". What can be read only once is first copied to a temporary file.
func OpenSource(ctx context.Context, path string) (s *Source, err error) {
	if path == "-" {
		return Spool(ctx, os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		return &Source{file, info.Size()}, nil
	}
	defer file.Close()
	if err != nil {
		return nil, err
	} else if info.IsDir() {
		return nil, errors.New("this is a folder: name the files in it")
	}
	return Spool(ctx, file)
}

// Spool copies data to a file that has no name, and so cannot be left behind.
func Spool(ctx context.Context, data io.Reader) (*Source, error) {
	file, err := os.CreateTemp("", "lookback-")
	if err != nil {
		return nil, err
	}
	s, copied := &Source{file: file}, make(chan error, 1)
	// A read from a pipe cannot be interrupted, so it is left behind.
	go func() {
		err := os.Remove(file.Name())
		if err == nil {
			s.size, err = io.Copy(file, data)
		}
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return s, nil
}

// Close ends every reader of the source.
func (s *Source) Close() error { return s.file.Close() }

// Bytes reads the source as it is.
func (s *Source) Bytes() io.Reader { return io.NewSectionReader(s.file, 0, s.size) }

// watched counts the bytes read from a file, and stops when its context ends.
type watched struct {
	ctx   context.Context
	file  io.ReaderAt
	count *atomic.Int64
}

func (w watched) ReadAt(p []byte, offset int64) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.file.ReadAt(p, offset)
	w.count.Add(int64(n))
	return n, err
}

// Size is what reading the whole source adds to the count of Open.
func (s *Source) Size() int64 { return s.size }

// Open starts at the first record. The contents decide the compression, and the format too if the options do not.
func (s *Source) Open(ctx context.Context, options Options, count *atomic.Int64) (Reader, error) {
	stored := io.NewSectionReader(watched{ctx, s.file, count}, 0, s.size)
	raw := bufio.NewReaderSize(stored, bufferBytes)
	plain, release, err := decompress(raw)
	if err != nil {
		return nil, err
	}
	switch {
	case startsWith(plain, zipMagic):
		err = errors.New("this is a zip archive or a workbook: unpack it, or save the sheet as CSV")
	case options.Format == Parquet || startsWith(plain, parquetMagic+"\x15"):
		defer release()
		if plain == raw {
			return openParquet(stored, func() {})
		}
		unpacked, err := Spool(ctx, plain)
		if err != nil {
			return nil, err
		}
		return openParquet(io.NewSectionReader(watched{ctx, unpacked.file, new(atomic.Int64)}, 0, unpacked.size), func() { _ = unpacked.Close() })
	default:
		var reader Reader
		if reader, err = openText(plain, release, options); err == nil {
			return reader, nil
		}
	}
	release()
	return nil, err
}

func startsWith(r *bufio.Reader, magic string) bool {
	start, _ := r.Peek(len(magic))
	return string(start) == magic
}

// sticky repeats a reader's first error, which a look ahead would otherwise swallow.
type sticky struct {
	source io.Reader
	err    error
}

// Read fills p if it can, so that a long record is scanned again only when its buffer doubles.
func (s *sticky) Read(p []byte) (n int, err error) {
	for read := 0; n < len(p) && s.err == nil; n += read {
		read, s.err = s.source.Read(p[n:])
	}
	if errors.Is(s.err, io.ErrUnexpectedEOF) {
		s.err = errors.New("the compressed data is cut short")
	}
	if n > 0 {
		return n, nil
	}
	return 0, s.err
}

func buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(&sticky{source: r}, bufferBytes) }

func decompress(raw *bufio.Reader) (plain *bufio.Reader, release func(), err error) {
	switch {
	case startsWith(raw, gzipMagic):
		r, err := gzip.NewReader(raw)
		return buffered(r), func() {}, err
	case startsWith(raw, zstdMagic):
		r, err := zstd.NewReader(raw, zstd.WithDecoderMaxWindow(types.MaxZstdWindowBytes))
		if err != nil {
			return nil, nil, err
		}
		return buffered(r), r.Close, nil
	}
	return raw, func() {}, nil
}
