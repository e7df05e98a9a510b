package blob

import (
	"encoding/binary"
	"errors"

	"github.com/lookbackdb/lookback/storage/disk"
)

// A blob is stored as parts, so that neither a table nor the memory to build one grows with the largest blob.
const (
	partBytes = 31 << 10
	// A value ends with a byte that says whether another part follows, and a checksum.
	trailerBytes = 5
	// versionBytes end each of Badger's keys. They are zeros here, since no key is written twice.
	versionBytes = 8
)

func appendPartKey(dst, name []byte, part int) []byte {
	return append(binary.BigEndian.AppendUint16(append(dst, name...), uint16(part)), make([]byte, versionBytes)...)
}

// appendPartValue sums the file's name too, so that bytes meant for another file do not pass.
func appendPartValue(dst, fileName, key, piece []byte, more bool) []byte {
	start, flag := len(dst), byte(0)
	if more {
		flag = 1
	}
	dst = append(append(dst, piece...), flag)
	return binary.LittleEndian.AppendUint32(dst, disk.Checksum(fileName, key, dst[start:]))
}

var errWrongChecksum = errors.New("wrong checksum")

// appendPiece adds a value's share of a blob. It checks the copy, since the mapped file could change meanwhile.
func appendPiece(blob, fileName, key, value []byte) (_ []byte, more bool, err error) {
	start := len(blob)
	blob = append(blob, value...)
	end := len(blob) - trailerBytes
	if end < start || binary.LittleEndian.Uint32(blob[end+1:]) != disk.Checksum(fileName, key, blob[start:end+1]) {
		return nil, false, errWrongChecksum
	}
	return blob[:end], blob[end] != 0, nil
}
