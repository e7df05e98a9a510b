// Package codec compresses column vectors. docs/storage-format.md describes the bytes.
package codec

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed reports bytes that no encoder wrote.
var ErrMalformed = errors.New("malformed encoding")

// Reader takes fields from the front of a byte slice. After a field that does
// not fit, every read gives zero, so a decoder checks Err once at the end.
type Reader struct {
	rest   []byte
	failed bool
}

// NewReader reads data, which the slices that it returns share.
func NewReader(data []byte) Reader { return Reader{rest: data} }

// Err reports whether any field was malformed.
func (r *Reader) Err() error {
	if r.failed {
		return ErrMalformed
	}
	return nil
}

// More reports whether bytes remain.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Len returns how many bytes remain.
func (r *Reader) Len() int { return len(r.rest) }

// Fail marks the input as malformed.
func (r *Reader) Fail() { r.rest, r.failed = nil, true }

// Take returns the next n bytes.
func (r *Reader) Take(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.Fail()
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if b := r.Take(1); b != nil {
		return b[0]
	}
	return 0
}

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	x, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.rest = r.rest[n:]
	return x
}

// Int reads a signed varint.
func (r *Reader) Int() int64 {
	x := r.Uint()
	return int64(x>>1) ^ -int64(x&1)
}

// Count reads an unsigned varint that may not exceed limit.
func (r *Reader) Count(limit int) int {
	x := r.Uint()
	if x > uint64(limit) {
		r.Fail()
		return 0
	}
	return int(x)
}

// Items reads the length of a list whose items take at least a byte each.
func (r *Reader) Items() int { return r.Count(len(r.rest)) }

// Bytes reads what AppendBytes wrote.
func (r *Reader) Bytes() []byte { return r.Take(r.Items()) }

// AppendCount appends an unsigned varint.
func AppendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendBytes appends a byte string behind its length.
func AppendBytes(dst, value []byte) []byte { return append(AppendCount(dst, len(value)), value...) }
