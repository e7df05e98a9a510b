package codec

import (
	"math"
	"slices"
)

const (
	mostDecimals = 15
	// rawFloats stands in place of a count of decimals when the values are stored as their bits.
	rawFloats = 0xff
)

// appendFloats stores values as integers: scaled by a power of ten if that gives
// back the same bits, as it does for prices and measurements, or else as they are.
func (e *Encoder) appendFloats(dst []byte, values []float64) []byte {
	e.ints = slices.Grow(e.ints[:0], len(values))[:len(values)]
	for decimals := 0; decimals <= mostDecimals; decimals++ {
		if scaleExactly(e.ints, values, math.Pow10(decimals)) {
			return AppendInts(append(dst, byte(decimals)), e.ints)
		}
	}
	for i, x := range values {
		e.ints[i] = int64(math.Float64bits(x))
	}
	return AppendInts(append(dst, rawFloats), e.ints)
}

func scaleExactly(dst []int64, values []float64, scale float64) bool {
	for i, x := range values {
		scaled := int64(math.RoundToEven(x * scale))
		// The limit keeps out conversions whose result differs between processors.
		if math.Float64bits(float64(scaled)/scale) != math.Float64bits(x) || math.Abs(x*scale) > 1<<53 {
			return false
		}
		dst[i] = scaled
	}
	return true
}

func (r *Reader) floats(values []float64, scratch []int64) {
	decimals := r.Byte()
	r.Ints(scratch)
	if decimals == rawFloats {
		for i, x := range scratch {
			values[i] = math.Float64frombits(uint64(x))
		}
		return
	}
	scale := math.Pow10(int(decimals))
	for i, x := range scratch {
		values[i] = float64(x) / scale
	}
}
