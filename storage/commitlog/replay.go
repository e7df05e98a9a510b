package commitlog

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"

	"github.com/lookbackdb/lookback/storage/disk"
)

func replaySegment(path string, last bool, replay func(record []byte) error) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return disk.Failure("read the log", err)
	}
	end := 0
	for payload := recordAt(data, end); payload != nil; payload = recordAt(data, end) {
		if err := replay(payload); err != nil {
			return err
		}
		end += headerBytes + len(payload)
	}
	torn := slices.ContainsFunc(data[end:], func(b byte) bool { return b != 0 })
	if torn && (!last || recordAfter(data, end)) {
		return disk.Corrupt("log segment %s is damaged at byte %d", path, end)
	}
	if !last {
		return nil
	}
	// What was replayed will be served, so it must be durable even if the crash came before its sync.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		err = errors.Join(file.Truncate(int64(end)), file.Sync(), file.Close())
	}
	return disk.Failure("trim the log", err)
}

// recordAt returns the payload of the whole record at an offset, or nil.
func recordAt(data []byte, offset int) []byte {
	rest := data[offset:]
	if len(rest) < headerBytes {
		return nil
	}
	size := int(binary.LittleEndian.Uint32(rest))
	if size == 0 || size > len(rest)-headerBytes ||
		binary.LittleEndian.Uint32(rest[8:]) != headerChecksum(rest, int64(offset)) {
		return nil
	}
	payload := rest[headerBytes : headerBytes+size]
	if binary.LittleEndian.Uint32(rest[4:]) != disk.Checksum(payload) {
		return nil
	}
	return payload
}

func recordAfter(data []byte, offset int) bool {
	for offset++; offset < len(data); offset++ {
		if recordAt(data, offset) != nil {
			return true
		}
	}
	return false
}
