// Package archive is the framing of a backup file: a title, then frames, each with
// a checksum of the whole file so far. docs/storage-format.md says what they hold.
package archive

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"
)

const (
	titlePrefix = "Lookback backup, format "
	version     = 1
	// A frame's header is its kind, its payload's length and a checksum.
	headerBytes   = 9
	checksumBytes = 4
)

// Kind says what a frame holds.
type Kind byte

// A backup is one Head, then each Run followed by its Blobs, then End.
const (
	Head Kind = 'H'
	Run  Kind = 'R'
	Blob Kind = 'B'
	End  Kind = 'E'
)

// chain is the checksum of all but the checksums so far. It shows up frames that are lost, repeated or moved.
type chain uint32

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (c *chain) add(data []byte) uint32 {
	*c = chain(crc32.Update(uint32(*c), castagnoli, data))
	return uint32(*c)
}

// Encoder makes a backup's bytes. Its zero value is ready.
type Encoder struct{ sum chain }

// Append appends a frame whose payload is the parts, and before a Head the title.
func (e *Encoder) Append(dst []byte, kind Kind, parts ...[]byte) []byte {
	if kind == Head {
		dst = fmt.Appendln(dst, titlePrefix+strconv.Itoa(version))
	}
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	start := len(dst)
	dst = binary.LittleEndian.AppendUint32(append(dst, byte(kind)), uint32(size))
	dst = binary.LittleEndian.AppendUint32(dst, e.sum.add(dst[start:]))
	for _, part := range parts {
		dst = append(dst, part...)
	}
	return binary.LittleEndian.AppendUint32(dst, e.sum.add(dst[start+headerBytes:]))
}

// Read verifies a backup and gives visit each frame before the End. A payload is borrowed for the call.
// The name is for messages.
func Read(name string, from io.Reader, visit func(kind Kind, payload []byte) error) error {
	r := reader{name: name, in: bufio.NewReaderSize(from, 256<<10)}
	if err := r.title(); err != nil {
		return err
	}
	for previous := Kind(0); ; {
		start := r.offset
		header, err := r.summed(headerBytes - checksumBytes)
		if err != nil {
			return err
		}
		kind := Kind(header[0])
		payload, err := r.summed(int64(binary.LittleEndian.Uint32(header[1:])))
		switch {
		case err != nil:
			return err
		case !kind.follows(previous):
			return r.errDamaged(start)
		case kind == End:
			return r.finish()
		}
		if err := visit(kind, payload); err != nil {
			return err
		}
		previous = kind
	}
}

// Verify is Read with nothing to visit.
func Verify(name string, from io.Reader) error {
	return Read(name, from, func(Kind, []byte) error { return nil })
}

func (k Kind) follows(previous Kind) bool {
	switch k {
	case Head:
		return previous == 0
	case Run, End:
		return previous == Head || previous == Blob
	case Blob:
		return previous == Run || previous == Blob
	}
	return false
}

type reader struct {
	name   string
	in     *bufio.Reader
	offset int64
	sum    chain
	buffer bytes.Buffer
}

func (r *reader) title() error {
	start, err := r.in.Peek(len(titlePrefix) + 8)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	line, _, whole := strings.Cut(string(start), "\n")
	digits, isOurs := strings.CutPrefix(line, titlePrefix)
	switch number, _ := strconv.Atoi(digits); {
	case len(start) == 0:
		return fmt.Errorf("%s is empty", r.name)
	case !whole && err != nil && (isOurs || strings.HasPrefix(titlePrefix, line)):
		return r.errCutShort(int64(len(start)))
	case isOurs && number > version:
		return fmt.Errorf("%s has format %d, and this program reads up to format %d: upgrade Lookback", r.name, number, version)
	case isOurs && strings.Contains(digits, "\r"), bytes.HasPrefix(start, []byte("\xef\xbb\xbf")), bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		return fmt.Errorf("%s has been saved as text, with a byte order mark or other line ends: copy the backup again, as binary", r.name)
	case line != titlePrefix+strconv.Itoa(version):
		return fmt.Errorf("%s is not a Lookback backup, or is damaged at its start: if it is compressed or encrypted, undo that first", r.name)
	}
	r.offset = int64(len(line) + 1)
	_, err = r.in.Discard(len(line) + 1)
	return err
}

// summed reads so many bytes and their checksum. Memory grows only as bytes arrive.
func (r *reader) summed(size int64) ([]byte, error) {
	r.buffer.Reset()
	if got, err := io.CopyN(&r.buffer, r.in, size+checksumBytes); errors.Is(err, io.EOF) {
		return nil, r.errCutShort(r.offset + got)
	} else if err != nil {
		return nil, err
	}
	data := r.buffer.Bytes()
	if binary.LittleEndian.Uint32(data[size:]) != r.sum.add(data[:size]) {
		return nil, r.errDamaged(r.offset)
	}
	r.offset += size + checksumBytes
	return data[:size], nil
}

func (r *reader) finish() error {
	if _, err := r.in.ReadByte(); err == nil {
		return fmt.Errorf("%s has other bytes after the backup's end, at byte %d", r.name, r.offset)
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (r *reader) errCutShort(size int64) error {
	return fmt.Errorf("%s is cut short at byte %d: copy it again, or use another backup", r.name, size)
}

func (r *reader) errDamaged(offset int64) error {
	return fmt.Errorf("%s is damaged after byte %d: copy it again, or use another backup", r.name, offset)
}
