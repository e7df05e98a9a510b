package inspect

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"sort"

	"github.com/dgraph-io/badger/v4/fb"
	"github.com/dgraph-io/badger/v4/pb"
	"google.golang.org/protobuf/proto"

	"github.com/lookbackdb/lookback/storage/disk"
)

// table is an .sst file: blocks, an index and the index's checksum. The last two are each followed by their length.
type table struct {
	path    string
	blocks  []*blockPlace
	lastKey []byte
}

type blockPlace struct {
	firstKey     []byte
	offset, size int64
}

// block has no keys if its structure is damaged.
type block struct {
	keys, values [][]byte
	err          error
}

// openTable reads all that Badger does when it opens one: the index and the last block.
func openTable(path string) (*table, error) {
	index, err := readIndex(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	t := &table{path: path}
	var place fb.BlockOffset
	for i := range index.OffsetsLength() {
		index.Offsets(&place, i)
		key := place.KeyBytes()
		t.blocks = append(t.blocks, &blockPlace{bytes.Clone(key[:len(key)-versionBytes]), int64(place.Offset()), int64(place.Len())})
	}
	last := t.read(t.blocks[len(t.blocks)-1])
	if len(last.keys) == 0 {
		return nil, last.err
	}
	t.lastKey = last.keys[len(last.keys)-1]
	return t, nil
}

func readIndex(path string) (*fb.TableIndex, error) {
	const longestFooter = 64
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	start := max(info.Size()-longestFooter, 0)
	footer, err := readAt(path, start, info.Size()-start)
	if err != nil {
		return nil, err
	}
	rest, checksum := cutSized(footer, 1)
	if len(rest) >= 4 {
		size, end := int64(binary.BigEndian.Uint32(rest[len(rest)-4:])), start+int64(len(rest)-4)
		if 0 < size && size <= end {
			if index, err := readAt(path, end-size, size); err != nil {
				return nil, err
			} else if matches(index, checksum) {
				return fb.GetRootAsTableIndex(index, 0), nil
			}
		}
	}
	return nil, errors.New("it does not end with a sound index")
}

func readAt(path string, offset, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = file.ReadAt(data, offset)
	return data, errors.Join(err, file.Close())
}

// cutSized takes a list and then its count from the end of data. It returns nothing if they do not fit.
func cutSized(data []byte, itemBytes int) (rest, list []byte) {
	end := len(data) - 4
	if end < 0 {
		return nil, nil
	}
	start := end - itemBytes*int(binary.BigEndian.Uint32(data[end:]))
	if start < 0 {
		return nil, nil
	}
	return data[:start], data[start:end]
}

func matches(data, checksum []byte) bool {
	var sum pb.Checksum
	return proto.Unmarshal(checksum, &sum) == nil && sum.GetAlgo() == pb.Checksum_CRC32C && sum.GetSum() == uint64(disk.Checksum(data))
}

// between returns the blocks that may hold a key from first to last. A nil last stands for the end.
func (t *table) between(first, last []byte) []*blockPlace {
	if bytes.Compare(first, t.lastKey) > 0 {
		return nil
	}
	upTo := func(key []byte) int {
		return sort.Search(len(t.blocks), func(i int) bool { return bytes.Compare(t.blocks[i].firstKey, key) > 0 })
	}
	end := len(t.blocks)
	if last != nil {
		end = upTo(last)
	}
	return t.blocks[max(upTo(first)-1, 0):end]
}

func (t *table) verify() error {
	for _, place := range t.blocks {
		if err := t.read(place).err; err != nil {
			return err
		}
	}
	return nil
}

func (t *table) read(place *blockPlace) *block {
	data, err := readAt(t.path, place.offset, place.size)
	if err != nil {
		return &block{err: inFile(t.path, err)}
	}
	summed, checksum := cutSized(data, 1)
	b := new(block)
	if !b.parse(cutSized(summed, 4)) || !bytes.Equal(b.keys[0], place.firstKey) || !slices.IsSortedFunc(b.keys, bytes.Compare) {
		b.keys = nil
	}
	if b.keys == nil || !matches(summed, checksum) {
		b.err = fmt.Errorf("%s is damaged in the block at byte %d", t.path, place.offset)
	}
	return b
}

// parse reads entries, each of which is the lengths of what its key shares with the first and
// of the rest, that rest, three bytes of flags and expiry, and the value.
func (b *block) parse(entries, offsets []byte) bool {
	const lengthsBytes, flagsBytes = 4, 3
	var base []byte
	for i := 0; i < len(offsets); i += 4 {
		start, end := int(binary.LittleEndian.Uint32(offsets[i:])), len(entries)
		if i+4 < len(offsets) {
			end = int(binary.LittleEndian.Uint32(offsets[i+4:]))
		}
		if end > len(entries) || start+lengthsBytes > end || i == 0 && start != 0 {
			return false
		}
		shared, own := int(binary.LittleEndian.Uint16(entries[start:])), int(binary.LittleEndian.Uint16(entries[start+2:]))
		entry := entries[start+lengthsBytes : end]
		if shared > len(base) || own+flagsBytes > len(entry) || shared+own <= versionBytes {
			return false
		}
		key := slices.Concat(base[:shared], entry[:own])
		if i == 0 {
			base = key
		}
		b.keys, b.values = append(b.keys, key[:len(key)-versionBytes]), append(b.values, entry[own+flagsBytes:])
	}
	return len(b.keys) > 0
}
