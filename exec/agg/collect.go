package agg

import (
	"math"

	"github.com/lookbackdb/lookback/sql/types"
)

// allRows is the limit of a sequence that keeps everything.
const allRows = math.MaxInt

// newEndK builds first_k or last_k.
func newEndK(end direction) func(*call) (Func, error) {
	return func(c *call) (Func, error) {
		k, err := c.k()
		f := sequenceFunc(c, end, k, asArray)
		// A tile holds k rows, so it pays only over many times as many.
		f.TileRows = max(smallTileRows, 16*k)
		return f, err
	}
}

func newArrayAgg(c *call) (Func, error) { return sequenceFunc(c, least, allRows, asArray), nil }

func asArray(args []*types.Vector, out *types.Vector) error { return appendResults(out, args[0]) }

func newStringAgg(c *call) (Func, error) { return sequenceFunc(c, least, allRows, asString), nil }

// asString skips NULL values, and puts each row's delimiter before its value.
func asString(args []*types.Vector, out *types.Vector) error {
	values, delimiters := args[0], args[1]
	data, started := out.Data, false
	for row := range values.Len() {
		if values.IsNull(row) {
			continue
		}
		if started {
			data = append(data, delimiters.Bytes(row)...)
		}
		data, started = append(data, values.Bytes(row)...), true
	}
	if !started {
		return appendNull(out)
	}
	return out.AppendChecked(data)
}
