package agg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec/agg/aggtest"
	"github.com/lookbackdb/lookback/sql/types"
)

// tiledCalls has a call for each kind of state that is stored as tiles, and the types of its arguments.
var tiledCalls = [][2]string{
	{"count", "float8"}, {"sum", "float8"}, {"min", "float8"}, {"var_pop", "float8"}, {"kurtosis", "float8"},
	{"decayed_sum 1h", "float8"}, {"histogram {0,1}", "float8"}, {"approx_count_distinct", "float8"}, {"tdigest_median", "float8"},
	{"last", "float8"}, {"max", "text"}, {"first", "text"}, {"last_k 3", "text"}, {"bool_or", "bool"},
	{"corr", "float8 float8"}, {"arg_max", "text float8"}, {"sum", "numeric"}, {"sum", "interval"},
}

// tiledCall returns one of them, over a row for each byte.
func tiledCall(tb testing.TB, which int, data []byte) *aggtest.Call {
	call := tiledCalls[which%len(tiledCalls)]
	var columns []*types.Vector
	for name := range strings.FieldsSeq(call[1]) {
		var values []string
		for _, b := range data {
			switch name {
			case "bool":
				values = append(values, fmt.Sprint(b%2))
			case "interval":
				values = append(values, fmt.Sprint(b, " days"))
			default:
				values = append(values, fmt.Sprintf("%de%d", int8(b), int(b%16)*5-40))
			}
		}
		columns = append(columns, aggtest.Column(tb, aggtest.Type(tb, name), values...))
	}
	return aggtest.MustBuild(tb, call[0], aggtest.Rows(columns...))
}

// Merge is on the path of every lookup, and trusts a tile that has passed its checksum. So on other bytes
// it may panic, which fails one statement. It must not hang, or take memory that the server cannot survive.
func FuzzTileState(f *testing.F) {
	sample := []byte("\x00\x01\x7f\x80\xffsample")
	for i := range tiledCalls {
		f.Add(uint8(i), tiledCall(f, i, sample).Direct(0, len(sample)).Encode(nil))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		rows := append([]byte{which}, data[:min(len(data), 16)]...)
		c := tiledCall(t, int(which), rows)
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
