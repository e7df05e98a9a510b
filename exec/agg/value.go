package agg

import (
	"encoding/binary"
	"math"

	"github.com/lookbackdb/lookback/exec/agg/exact"
	"github.com/lookbackdb/lookback/sql/types"
)

// direction says which end of an order is wanted. XORed with an integer, it makes that end the greatest.
type direction int64

const (
	greatest direction = 0
	least    direction = -1
)

// prefers reports whether a three-way comparison puts its left side nearer the wanted end.
func (d direction) prefers(order int) bool { return order*int(d|1) > 0 }

func (d direction) String() string {
	if d == least {
		return "min"
	}
	return "max"
}

// nonNull counts the rows in [lo, hi) that are not NULL.
func nonNull(v *types.Vector, lo, hi int) int64 {
	count := hi - lo
	if len(v.Nulls) != 0 {
		for _, null := range v.Nulls[lo:hi] {
			var one int
			if null {
				one = 1
			}
			count -= one
		}
	}
	return int64(count)
}

// floatRank maps floats to integers in PostgreSQL's order, with one NaN, and with -0 before 0.
func floatRank(x float64) int64 {
	if math.IsNaN(x) {
		return 0x7ff8 << 48
	}
	b := int64(math.Float64bits(x))
	return b ^ int64(uint64(b>>63)>>1)
}

// rankedFloat undoes floatRank.
func rankedFloat(rank int64) float64 {
	return math.Float64frombits(uint64(rank) ^ uint64(rank>>63)>>1)
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func appendCount(dst []byte, count int64) []byte { return binary.AppendUvarint(dst, uint64(count)) }

func readCount(src []byte) (count int64, rest []byte) {
	x, rest := exact.ReadUvarint(src)
	return int64(x), rest
}

func appendWord(dst []byte, word int64) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(word))
}

func readWord(src []byte) (word int64, rest []byte) {
	return int64(binary.LittleEndian.Uint64(src)), src[8:]
}

func appendSigned(dst []byte, x int64) []byte { return binary.AppendVarint(dst, x) }

func readSigned(src []byte) (x int64, rest []byte) {
	x, n := binary.Varint(src)
	return x, src[n:]
}

func appendSized(dst, value []byte) []byte {
	return append(appendCount(dst, int64(len(value))), value...)
}

func readSized(src []byte) (value, rest []byte) {
	size, rest := readCount(src)
	return rest[:size], rest[size:]
}

// appendValue adds one row of any type: 0 for NULL, or 1 and then
// a varint, the eight bytes of a floatRank, or a length and bytes.
func appendValue(dst []byte, v *types.Vector, row int) []byte {
	switch {
	case v.IsNull(row):
		return append(dst, 0)
	case len(v.Ints) != 0:
		return appendSigned(append(dst, 1), v.Ints[row])
	case len(v.Floats) != 0:
		return appendWord(append(dst, 1), floatRank(v.Floats[row]))
	}
	return appendSized(append(dst, 1), v.Bytes(row))
}

// readValue adds to dst the row that appendValue wrote at the start of src.
func readValue(dst *types.Vector, src []byte) (rest []byte) {
	if src[0] == 0 {
		dst.AppendNull()
		return src[1:]
	}
	var word int64
	switch dst.Type.Layout() {
	case types.LayoutInt:
		word, rest = readSigned(src[1:])
		dst.AppendInt(word)
	case types.LayoutFloat:
		word, rest = readWord(src[1:])
		dst.AppendFloat(rankedFloat(word))
	default:
		var value []byte
		value, rest = readSized(src[1:])
		dst.AppendBytes(value)
	}
	return rest
}

// appendResults adds the values to out: as an array if out holds arrays of them, or else the only one.
func appendResults(out, values *types.Vector) error {
	if out.Type.Array == values.Type.Array {
		out.AppendRow(values, 0)
		return nil
	}
	return out.AppendChecked(types.AppendArray(out.Data, values, 0, values.Len()))
}

func appendNull(out *types.Vector) error {
	out.AppendNull()
	return nil
}

// appendFloat adds a result that NaN or infinite input may have decided.
func appendFloat(out *types.Vector, x float64) error {
	out.AppendFloat(x)
	return nil
}

// appendFinite adds a result of finite input.
func appendFinite(out *types.Vector, x float64) error {
	if !isFinite(x) {
		return types.Errorf(types.NumericValueOutOfRange, "value out of range: overflow")
	}
	return appendFloat(out, x)
}
