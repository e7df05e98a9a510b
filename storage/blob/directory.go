package blob

import (
	"encoding/binary"
	"errors"
	"slices"
	"sort"

	"github.com/lookbackdb/lookback/storage/codec"
	"github.com/lookbackdb/lookback/storage/disk"
)

// directory ends a pack, and says which of its tables has each key. Their ranges
// overlap, since a run's pages and each level of its tiles are written side by side.
type directory struct {
	// ends has where each table ends, and so where the next begins.
	ends   []int
	fences []fence
}

// fence says which table has the keys from this one up to that of the next fence.
type fence struct {
	key   []byte
	table int
}

// footerBytes follow a directory: its length and a checksum.
const footerBytes = 8

// fencesOf takes a fence for every key, and keeps those that are needed.
func fencesOf(all []fence) []fence {
	slices.SortFunc(all, func(a, b fence) int { return compareKeys(a.key, b.key) })
	return slices.CompactFunc(all, func(a, b fence) bool { return a.table == b.table })
}

// tableOf returns the only one that may have a key.
func (d *directory) tableOf(key []byte) int {
	after := sort.Search(len(d.fences), func(i int) bool { return compareKeys(d.fences[i].key, key) > 0 })
	return d.fences[max(after-1, 0)].table
}

func (d *directory) start(table int) int {
	if table == 0 {
		return 0
	}
	return d.ends[table-1]
}

func (d *directory) encode(fileName []byte) []byte {
	data := codec.AppendCount(nil, len(d.ends))
	for table, end := range d.ends {
		data = codec.AppendCount(data, end-d.start(table))
	}
	for _, f := range d.fences {
		data = codec.AppendCount(codec.AppendBytes(data, f.key[:len(f.key)-versionBytes]), f.table)
	}
	data = binary.LittleEndian.AppendUint32(data, uint32(len(data)))
	return binary.LittleEndian.AppendUint32(data, disk.Checksum(fileName, data))
}

var errNoDirectory = errors.New("it does not end with a sound directory")

// decode reads the end of a whole file, and keeps no reference to it.
func (d *directory) decode(fileName, file []byte) error {
	end := len(file) - footerBytes
	if end < 0 {
		return errNoDirectory
	}
	start := end - int(binary.LittleEndian.Uint32(file[end:]))
	if start < 0 || binary.LittleEndian.Uint32(file[end+4:]) != disk.Checksum(fileName, file[start:end+4]) {
		return errNoDirectory
	}
	r := codec.NewReader(file[start:end])
	d.ends = make([]int, r.Items())
	for table := range d.ends {
		d.ends[table] = d.start(table) + r.Count(start)
	}
	for len(d.ends) > 0 && r.More() {
		d.fences = append(d.fences, fence{slices.Concat(r.Bytes(), make([]byte, versionBytes)), r.Count(len(d.ends) - 1)})
	}
	if r.Err() != nil || d.fences == nil || d.start(len(d.ends)) != start {
		return errNoDirectory
	}
	return nil
}
