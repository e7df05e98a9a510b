package vec

import (
	"bytes"
	"math"

	"github.com/lookbackdb/lookback/sql/types"
)

// Same compares bits, and takes two NULLs for the same.
func Same(a *types.Vector, i int, b *types.Vector, j int) bool {
	switch {
	case a.IsNull(i) || b.IsNull(j):
		return a.IsNull(i) == b.IsNull(j)
	case len(a.Ints) > 0:
		return a.Ints[i] == b.Ints[j]
	case len(a.Floats) > 0:
		x, y := a.Floats[i], b.Floats[j]
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	}
	return bytes.Equal(a.Bytes(i), b.Bytes(j))
}
