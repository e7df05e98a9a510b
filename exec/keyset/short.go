package keyset

import (
	"encoding/binary"

	"github.com/lookbackdb/lookback/sql/types"
)

// Values of up to shortBytes, as most keys are, are hashed and compared as two words, with no call and no loop.
const shortBytes = 16

// masks has, for each length, the bits of the two words that such a value fills.
var masks = func() (masks [shortBytes + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// loadable reports whether a value is short, and has a whole two words from its start.
func loadable(data []byte, s types.Span) bool {
	return s.Len <= shortBytes && int(s.Start)+shortBytes <= len(data)
}

// words returns a loadable value, padded with zeros.
func words(data []byte, s types.Span) (first, second uint64) {
	value, mask := (*[shortBytes]byte)(data[s.Start:]), &masks[s.Len]
	return binary.LittleEndian.Uint64(value[:8]) & mask[0], binary.LittleEndian.Uint64(value[8:]) & mask[1]
}
