package codec

import (
	"hash/maphash"
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

var hashSeed = maphash.MakeSeed()

// Dictionary numbers distinct byte strings in order of first sight. Its zero value is empty.
type Dictionary struct {
	// Values holds each string at its number.
	Values types.Vector
	// slots is an open-addressed table of hash<<32 | number+1.
	slots []uint64
	// hashes and spans are scratch for AppendNumbers.
	hashes []uint64
	spans  []types.Span
}

// Reset empties the dictionary and keeps its memory.
func (d *Dictionary) Reset() {
	d.Values.Reset()
	clear(d.slots)
}

// Size returns the bytes in use.
func (d *Dictionary) Size() int { return d.Values.Size() + 8*len(d.slots) }

// Number returns the number of value, adding it if it is new.
func (d *Dictionary) Number(value []byte) int32 { return d.number(value, hashOf(value)) }

func hashOf(value []byte) uint64 { return maphash.Bytes(hashSeed, value) >> 32 }

// AppendNumbers appends the Number of each row. A large dictionary costs three cache misses
// a row, each needing the last; taking one step for all rows at a time lets them overlap.
func (d *Dictionary) AppendNumbers(dst []int32, values *types.Vector) []int32 {
	const smallTable = 1 << 12
	if len(d.Values.Spans) <= smallTable {
		for row := range values.Spans {
			dst = append(dst, d.Number(values.Bytes(row)))
		}
		return dst
	}
	first, rows := len(dst), len(values.Spans)
	dst, d.hashes, d.spans = slices.Grow(dst, rows)[:first+rows], slices.Grow(d.hashes[:0], rows)[:rows], slices.Grow(d.spans[:0], rows)[:rows]
	numbers, mask := dst[first:], uint64(len(d.slots)-1)
	for row := range d.hashes {
		d.hashes[row] = hashOf(values.Bytes(row))
	}
	for row, hash := range d.hashes {
		slot := d.slots[hash&mask]
		if next := d.slots[(hash+1)&mask]; next>>32 == hash {
			slot = next
		}
		// A new value is then compared with the first, which is in the processor's cache.
		if slot>>32 != hash {
			slot = 0
		}
		numbers[row] = max(int32(slot)-1, 0)
	}
	for row, number := range numbers {
		d.spans[row] = d.Values.Spans[number]
	}
	for row, span := range d.spans {
		if value := values.Bytes(row); string(d.Values.Data[span.Start:span.Start+span.Len]) != string(value) {
			numbers[row] = d.number(value, d.hashes[row])
		}
	}
	return dst
}

func (d *Dictionary) number(value []byte, hash uint64) int32 {
	count := len(d.Values.Spans)
	if 2*count >= len(d.slots) {
		d.grow()
	}
	mask := uint64(len(d.slots) - 1)
	for at := hash & mask; ; at = (at + 1) & mask {
		slot := d.slots[at]
		if slot == 0 {
			d.slots[at] = hash<<32 | uint64(count+1)
			d.Values.AppendBytes(value)
			return int32(count)
		}
		if number := int32(slot) - 1; slot>>32 == hash && string(d.Values.Bytes(int(number))) == string(value) {
			return number
		}
	}
}

func (d *Dictionary) grow() {
	old := d.slots
	d.slots = make([]uint64, max(16, 2*len(old)))
	mask := uint64(len(d.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := slot >> 32 & mask
		for d.slots[at] != 0 {
			at = (at + 1) & mask
		}
		d.slots[at] = slot
	}
}
