package codec

import (
	"encoding/binary"
	"math/bits"

	"github.com/lookbackdb/lookback/sql/types"
)

// AppendKeys appends one or more sorted byte strings: how much of each repeats the one before, and then
// what is left of them all. That is smaller than a compressor makes them, and leaves it little to read.
func (e *Encoder) AppendKeys(dst []byte, keys *types.Vector) []byte {
	rests := types.Vector{Spans: append(e.spans[:0], keys.Spans...), Data: keys.Data}
	e.spans, e.ints = rests.Spans, resized(e.ints, len(keys.Spans)-1)
	for i := range e.ints {
		shared := sharedLength(keys.Bytes(i), keys.Bytes(i+1))
		e.ints[i] = int64(shared)
		rests.Spans[i+1].Start += uint32(shared)
		rests.Spans[i+1].Len -= uint32(shared)
	}
	return e.appendStringList(AppendInts(dst, e.ints), &rests)
}

func sharedLength(a, b []byte) int {
	shared, most := 0, min(len(a), len(b))
	for ; shared+8 <= most; shared += 8 {
		if differing := binary.LittleEndian.Uint64(a[shared:]) ^ binary.LittleEndian.Uint64(b[shared:]); differing != 0 {
			return shared + bits.TrailingZeros64(differing)/8
		}
	}
	for shared < most && a[shared] == b[shared] {
		shared++
	}
	return shared
}

// Keys reads what AppendKeys wrote, into memory of its own.
func (r *Reader) Keys(count int) types.Vector {
	s := decodeScratches.Get().(*decodeScratch)
	defer decodeScratches.Put(s)
	s.numbers = append(s.numbers[:0], make([]int64, max(count, 1))...)
	shared := s.numbers
	r.Ints(shared[1:])
	spans, rests := r.stringList(count, s)
	var size, length int64
	for i, rest := range spans {
		if shared[i] < 0 || shared[i] > length || size > types.MaxVectorBytes {
			r.Fail()
			return types.Vector{}
		}
		length = shared[i] + int64(rest.Len)
		size += length
	}
	data, previous := make([]byte, 0, size+16), uint32(0)
	for i, rest := range spans {
		start := uint32(len(data))
		data = types.AppendSpan(data, data[:cap(data)], types.Span{Start: previous, Len: uint32(shared[i])})
		data = types.AppendSpan(data, rests, rest)
		spans[i], previous = types.Span{Start: start, Len: uint32(len(data)) - start}, start
	}
	return types.Vector{Type: types.Bytea, Spans: spans, Data: data}
}
