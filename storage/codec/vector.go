package codec

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/huff0"

	"github.com/lookbackdb/lookback/sql/types"
)

// Flags beside the kind in a vector's first byte.
const (
	isArray  = 0x40
	hasNulls = 0x80
)

// Encoder holds the scratch memory of one goroutine's encoding. Its zero value is ready.
type Encoder struct {
	// Uncompressed skips the slow step, for bytes that will not be kept or will not shrink.
	Uncompressed bool

	ints              []int64
	spans             []types.Span
	bytes, compressed []byte
	dictionary        Dictionary
	huffman           huff0.Scratch
}

// AppendVector appends v with its type. The number of rows is the caller's to record.
func (e *Encoder) AppendVector(dst []byte, v *types.Vector) []byte {
	header := byte(v.Type.Kind)
	if v.Type.Array {
		header |= isArray
	}
	if slices.Contains(v.Nulls, true) {
		e.ints = resized(e.ints, len(v.Nulls))
		for row, null := range v.Nulls {
			if e.ints[row] = 0; null {
				e.ints[row] = 1
			}
		}
		dst = AppendInts(append(dst, header|hasNulls), e.ints)
	} else {
		dst = append(dst, header)
	}
	switch v.Type.Layout() {
	case types.LayoutInt:
		return AppendInts(dst, v.Ints)
	case types.LayoutFloat:
		return e.appendFloats(dst, v.Floats)
	default:
		return e.appendStrings(dst, v)
	}
}

type decodeScratch struct {
	ints, numbers []int64
	huffman       huff0.Scratch
}

var decodeScratches = sync.Pool{New: func() any { return new(decodeScratch) }}

// Vector reads what AppendVector wrote, into memory of its own.
func (r *Reader) Vector(rows int) types.Vector {
	s := decodeScratches.Get().(*decodeScratch)
	defer decodeScratches.Put(s)
	header := r.Byte()
	v := types.Vector{Type: types.Type{Kind: types.Kind(header &^ (isArray | hasNulls)), Array: header&isArray != 0}}
	s.ints = resized(s.ints, rows)
	if header&hasNulls != 0 {
		r.Ints(s.ints)
		v.Nulls = make([]bool, rows)
		for row, null := range s.ints {
			v.Nulls[row] = null != 0
		}
	}
	switch v.Type.Layout() {
	case types.LayoutInt:
		v.Ints = make([]int64, rows)
		r.Ints(v.Ints)
	case types.LayoutFloat:
		v.Floats = make([]float64, rows)
		r.floats(v.Floats, s.ints)
	default:
		r.strings(&v, rows, s)
	}
	return v
}

// ByteStrings is Vector for values of variable length with no NULL. After a failure it returns no rows.
func (r *Reader) ByteStrings(rows int) types.Vector {
	v := r.Vector(rows)
	if r.failed || len(v.Spans) != rows || v.Nulls != nil {
		r.Fail()
		return types.Vector{Type: types.Bytea}
	}
	return v
}

func resized(s []int64, n int) []int64 { return slices.Grow(s[:0], n)[:n] }
