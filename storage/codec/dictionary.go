package codec

import (
	"hash/maphash"

	"github.com/lookbackdb/lookback/sql/types"
)

var hashSeed = maphash.MakeSeed()

// Dictionary numbers distinct byte strings in order of first sight. Its zero value is empty.
type Dictionary struct {
	// Values holds each string at its number.
	Values types.Vector
	// slots is an open-addressed table of hash<<32 | number+1.
	slots []uint64
}

// Reset empties the dictionary and keeps its memory.
func (d *Dictionary) Reset() {
	d.Values.Reset()
	clear(d.slots)
}

// Size returns the bytes in use.
func (d *Dictionary) Size() int { return d.Values.Size() + 8*len(d.slots) }

// Number returns the number of value, adding it if it is new.
func (d *Dictionary) Number(value []byte) int32 {
	count := len(d.Values.Spans)
	if 2*count >= len(d.slots) {
		d.grow()
	}
	hash := maphash.Bytes(hashSeed, value) >> 32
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
