package agg_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec/agg/aggtest"
	"github.com/lookbackdb/lookback/sql/types"
)

const tileRows = 64

// amounts builds a call over 4096 log-normal amounts in time order, and its tiles.
func amounts(tb testing.TB, line string) (c *aggtest.Call, tiles [][]byte) {
	tb.Helper()
	rng := rand.New(rand.NewPCG(6, 6))
	call, args, _ := strings.Cut(line, ":")
	var columns []*types.Vector
	for name := range strings.FieldsSeq(args) {
		decimals, values := 2, make([]string, 4096)
		if name == "int8" {
			decimals = 0
		}
		for i := range values {
			values[i] = strconv.FormatFloat(math.Exp(3+rng.NormFloat64()), 'f', decimals, 64)
		}
		columns = append(columns, aggtest.Column(tb, aggtest.Type(tb, name), values...))
	}
	c = aggtest.MustBuild(tb, call, aggtest.Rows(columns...))
	for row := range c.Rows.Times {
		c.Rows.Times[row] = int64(row-4096) * 1_000_000
	}
	for lo := 0; lo < 4096; lo += tileRows {
		tiles = append(tiles, c.Direct(lo, lo+tileRows).Encode(nil))
	}
	return c, tiles
}

// plainLookups borrow nothing from a sync.Pool, which the race detector empties at random.
var plainLookups = []string{
	"count:float8", "sum:float8", "sum:int8", "sum:numeric", "avg:float8", "avg:numeric", "min:float8", "max:int8",
	"max:text", "stddev:float8", "stddev:int8", "corr:float8 float8", "last:float8", "arg_max:text float8", "last_k 5:text",
	"decayed_sum 1h:float8", "histogram {1,10,100}:float8", "tdigest_median:float8", "distinct count:text", "median:float8",
	"mode:text", "top_k 3:text", "percentile_disc 0.5:float8", "distinct sum:float8",
}

func TestLookupDoesNotAllocate(t *testing.T) {
	for _, line := range plainLookups {
		c, tiles := amounts(t, line)
		state, out := c.NewState(), types.NewVector(c.Signature.Result)
		lookup := func() {
			out.Reset()
			state.Reset()
			state.Add(c.Rows, 30, tileRows)
			for _, tile := range tiles[1:20] {
				state.Merge(tile)
			}
			state.Add(c.Rows, 20*tileRows, 20*tileRows+30)
			if err := c.Finish(state, c.Now, out); err != nil {
				t.Fatal(err)
			}
		}
		lookup()
		if allocations := testing.AllocsPerRun(10, lookup); allocations != 0 {
			t.Errorf("%s allocates %v times a lookup", line, allocations)
		}
	}
}

func TestCommonStatesAreSmall(t *testing.T) {
	for line, most := range map[string]int{"count:float8": 1, "sum:float8": 16, "sum:int8": 8, "min:float8": 8, "stddev:float8": 40} {
		c, tiles := amounts(t, line)
		if size := len(tiles[0]); size > most {
			t.Errorf("a tile of %s has %d bytes, want at most %d", line, size, most)
		}
		if size := c.NewState().Size(); size > 96 {
			t.Errorf("an empty state of %s has %d bytes", line, size)
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	for _, line := range append(plainLookups, "stddev:numeric", "kurtosis:float8", "approx_count_distinct:text") {
		c, tiles := amounts(b, line)
		state, out := c.NewState(), types.NewVector(c.Signature.Result)
		b.Run(line+"/add 32 rows", func(b *testing.B) {
			for i := 0; b.Loop(); i = (i + 32) % 4096 {
				state.Reset()
				state.Add(c.Rows, i, i+32)
			}
		})
		b.Run(line+"/merge 16 tiles", func(b *testing.B) {
			for b.Loop() {
				state.Reset()
				for _, tile := range tiles[:16] {
					state.Merge(tile)
				}
			}
		})
		b.Run(line+"/finish", func(b *testing.B) {
			for b.Loop() {
				out.Reset()
				if err := c.Finish(state, c.Now, out); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
