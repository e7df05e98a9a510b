package types

import (
	"encoding/binary"
	"math"
	"slices"
)

// A stored array is a uvarint, the length shifted left by one with the low bit set if any element
// is NULL; then, if so, a bitmap of the NULLs; then the other elements, each as its layout says:
// a varint, eight little-endian bytes, or a uvarint length and that many bytes.

// AppendArray adds to dst the stored array of rows [lo, hi) of elements.
func AppendArray(dst []byte, elements *Vector, lo, hi int) []byte {
	header := uint64(hi-lo) << 1
	if len(elements.Nulls) == 0 || !slices.Contains(elements.Nulls[lo:hi], true) {
		dst = binary.AppendUvarint(dst, header)
	} else {
		dst = binary.AppendUvarint(dst, header|1)
		for i, null := range elements.Nulls[lo:hi] {
			if i%8 == 0 {
				dst = append(dst, 0)
			}
			if null {
				dst[len(dst)-1] |= 1 << (i % 8)
			}
		}
	}
	layout := elements.Type.Layout()
	for row := lo; row < hi; row++ {
		switch {
		case elements.IsNull(row):
		case layout == LayoutInt:
			dst = binary.AppendVarint(dst, elements.Ints[row])
		case layout == LayoutFloat:
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(elements.Floats[row]))
		default:
			value := elements.Bytes(row)
			dst = append(binary.AppendUvarint(dst, uint64(len(value))), value...)
		}
	}
	return dst
}

// ArrayLen returns the number of elements in a stored array. The empty value of a NULL row has none.
func ArrayLen(array []byte) int {
	header, _ := binary.Uvarint(array)
	return int(header >> 1)
}

// AppendElements adds each element of a stored array to dst, which has the element type.
func AppendElements(dst *Vector, array []byte) { AppendElementRange(dst, array, 0, math.MaxInt) }

// AppendElementRange adds those of the elements [lo, hi), counted from 0, that the array has.
func AppendElementRange(dst *Vector, array []byte, lo, hi int) {
	reader := readArray(dst.Type, array)
	for i := range min(hi, reader.length) {
		switch e := reader.next(); {
		case i < lo:
		case e.null:
			dst.AppendNull()
		case reader.layout == LayoutInt:
			dst.AppendInt(e.integer)
		case reader.layout == LayoutFloat:
			dst.AppendFloat(e.float)
		default:
			dst.AppendBytes(e.bytes)
		}
	}
}

// element is one value of an array, in the field that its layout names.
type element struct {
	null    bool
	integer int64
	float   float64
	bytes   []byte
}

type arrayReader struct {
	layout        Layout
	length, index int
	nulls, rest   []byte
}

func readArray(elementType Type, array []byte) arrayReader {
	header, n := binary.Uvarint(array)
	r := arrayReader{layout: elementType.Layout(), length: int(header >> 1), rest: array[n:]}
	if header&1 != 0 {
		size := (r.length + 7) / 8
		r.nulls, r.rest = r.rest[:size], r.rest[size:]
	}
	return r
}

func (r *arrayReader) next() (e element) {
	size := 0
	switch {
	case r.nulls != nil && r.nulls[r.index/8]>>(r.index%8)&1 != 0:
		e.null = true
	case r.layout == LayoutInt:
		e.integer, size = binary.Varint(r.rest)
	case r.layout == LayoutFloat:
		e.float, size = math.Float64frombits(binary.LittleEndian.Uint64(r.rest)), 8
	default:
		length, n := binary.Uvarint(r.rest)
		size = n + int(length)
		e.bytes = r.rest[n:size]
	}
	r.index++
	r.rest = r.rest[size:]
	return e
}

// ErrArrayTooLong returns the error for an array of more than MaxArrayLength elements.
func ErrArrayTooLong() error {
	return Errorf(ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", MaxArrayLength)
}
