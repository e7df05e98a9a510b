package agg_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/agg/aggtest"
	"github.com/lookbackdb/lookback/sql/types"
)

// tiledCalls has a call for each kind of state that is stored as tiles, over rows made from bytes.
func tiledCalls(tb testing.TB, data []byte) (calls []*aggtest.Call) {
	floats, texts, flags := types.NewVector(types.Float8), types.NewVector(types.Text), types.NewVector(types.Bool)
	var decimals, intervals []string
	for _, b := range data {
		floats.AppendFloat(math.Ldexp(float64(int8(b)), int(b%16)*20-150))
		texts.AppendString(fmt.Sprint("t", b%7))
		flags.AppendInt(int64(b & 1))
		decimals, intervals = append(decimals, fmt.Sprintf("%de-%d", int8(b), b%5)), append(intervals, fmt.Sprint(b, " days"))
	}
	add := func(rows *agg.Rows, names ...string) {
		for _, name := range names {
			calls = append(calls, aggtest.MustBuild(tb, name, rows))
		}
	}
	add(aggtest.Rows(floats), "count", "sum", "min", "var_pop", "kurtosis", "decayed_sum 1h", "histogram {0,1}", "approx_count_distinct", "tdigest_median", "last")
	add(aggtest.Rows(texts), "max", "first", "last_k 3")
	add(aggtest.Rows(flags), "bool_or")
	add(aggtest.Rows(floats, floats), "corr", "arg_max")
	add(aggtest.Rows(aggtest.Column(tb, types.Numeric, decimals...)), "sum")
	add(aggtest.Rows(aggtest.Column(tb, aggtest.Type(tb, "interval"), intervals...)), "sum")
	return calls
}

// Merge is on the path of every lookup, and trusts a tile that has passed its checksum. So on other bytes
// it may panic, which fails one statement. It must not hang, or take memory that the server cannot survive.
func FuzzTileState(f *testing.F) {
	sample := []byte("\x00\x01\x7f\x80\xffsample")
	for i, c := range tiledCalls(f, sample) {
		f.Add(uint8(i), c.Direct(0, len(sample)).Encode(nil))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		rows := append([]byte{which}, data[:min(len(data), 64)]...)
		calls := tiledCalls(t, rows)
		c := calls[int(which)%len(calls)]
		direct, merged := c.Direct(0, len(rows)), c.NewState()
		if merged.Merge(direct.Encode(nil)); c.Result(merged) != c.Result(direct) {
			t.Fatalf("%s is %s from a tile, and %s from rows", c.StateKey, c.Result(merged), c.Result(direct))
		}
		func() {
			defer func() { _ = recover() }()
			merged.Merge(data)
			merged.Encode(nil)
		}()
		if size := merged.Size(); size > 16<<20+len(data)<<20 {
			t.Fatalf("%s took %d bytes of memory for a tile of %d", c.StateKey, size, len(data))
		}
	})
}
