package keyset

import (
	"hash/maphash"
	"math"
	"math/bits"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

// Hasher hashes rows of keys. Its seed is random, so no input is slow every time.
type Hasher struct {
	seed maphash.Seed
	salt uint64
	// scratch[i] is set where equal values of column i can differ in their bits.
	scratch []*types.Vector
	// normal is the last rows hashed, as integers or bytes that are equal if the values are.
	normal []*types.Vector
	hashes []uint64
	padded [shortBytes]byte
}

// NewHasher returns a hasher for keys of the given types.
func NewHasher(columns []types.Type) *Hasher {
	h := &Hasher{
		seed:    maphash.MakeSeed(),
		scratch: make([]*types.Vector, len(columns)),
		normal:  make([]*types.Vector, len(columns)),
	}
	h.salt = maphash.Bytes(h.seed, nil)
	for i, t := range columns {
		if t.Layout() == types.LayoutFloat {
			h.scratch[i] = types.NewVector(types.Int8)
		} else if !types.KeyIsExact(t) {
			h.scratch[i] = types.NewVector(types.Bytea)
		}
	}
	return h
}

// Hash returns a hash for each of n rows, borrowed until the next call.
func (h *Hasher) Hash(keys []*types.Vector, n int) []uint64 {
	hashes := vec.Filled(h.hashes, n, h.salt)
	for i, scratch := range h.scratch {
		column := keys[i]
		if scratch != nil {
			column = normalize(scratch, column)
		}
		h.normal[i] = column
		// A NULL hashes as the zero value that it holds.
		for row, x := range column.Ints {
			hashes[row] = mix(hashes[row] ^ uint64(x))
		}
		for row, span := range column.Spans {
			data := column.Data
			if !loadable(data, span) {
				if span.Len > shortBytes {
					hashes[row] = mix(hashes[row] ^ maphash.Bytes(h.seed, column.Bytes(row)))
					continue
				}
				copy(h.padded[:], column.Bytes(row))
				data, span.Start = h.padded[:], 0
			}
			first, second := words(data, span)
			hashes[row] = mix(mix(hashes[row]^first) ^ second + uint64(span.Len)*h.salt)
		}
	}
	h.hashes = hashes
	return hashes
}

func mix(x uint64) uint64 {
	hi, lo := bits.Mul64(x, 0x9e3779b97f4a7c15)
	return (hi ^ lo) * 0xd6e8feb86659fd93
}

func normalize(dst, src *types.Vector) *types.Vector {
	dst.Reset()
	for _, x := range src.Floats {
		switch {
		case x == 0:
			x = 0
		case math.IsNaN(x):
			x = math.NaN()
		}
		dst.Ints = append(dst.Ints, int64(math.Float64bits(x)))
	}
	for row := range src.Spans {
		// A NULL must stay empty, as its copy in a Set is.
		key := dst.Data
		if !src.IsNull(row) {
			key = types.AppendKey(key, src, row)
		}
		dst.AppendData(key)
	}
	dst.Nulls = append(dst.Nulls, src.Nulls...)
	return dst
}
