package codec_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/codec"
)

type shape struct {
	name string
	t    types.Type
	// mostBytes is the most that a row may take in a full page, or 0 for no promise.
	mostBytes float64
	add       func(v *types.Vector, random *rand.Rand, row int)
}

func ints(name string, mostBytes float64, value func(*rand.Rand, int64) int64) shape {
	return shape{name, types.Int8, mostBytes, func(v *types.Vector, r *rand.Rand, row int) { v.AppendInt(value(r, int64(row))) }}
}

func floats(name string, mostBytes float64, value func(*rand.Rand) float64) shape {
	return shape{name, types.Float8, mostBytes, func(v *types.Vector, r *rand.Rand, _ int) { v.AppendFloat(value(r)) }}
}

func texts(name string, mostBytes float64, value func(*rand.Rand) string) shape {
	return shape{name, types.Text, mostBytes, func(v *types.Vector, r *rand.Rand, _ int) { v.AppendString(value(r)) }}
}

func oneOf[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

var shapes = []shape{
	ints("constant", 0.1, func(*rand.Rand, int64) int64 { return 42 }),
	ints("whole seconds", 1, func(r *rand.Rand, row int64) int64 { return (1.8e9 + 50*row + r.Int64N(50)) * 1e6 }),
	ints("any width", 0, func(r *rand.Rand, row int64) int64 { return int64(r.Uint64() >> (row / 64 * 5 % 64)) }),
	ints("extremes", 0, func(r *rand.Rand, _ int64) int64 { return oneOf[int64](r, math.MinInt64, math.MaxInt64, 0, -1) }),
	ints("powers of two", 0, func(r *rand.Rand, _ int64) int64 { return oneOf[int64](r, math.MinInt64, 1<<62, 0) }),
	floats("prices", 2.2, func(r *rand.Rand) float64 { return float64(r.IntN(50000)) / 100 }),
	floats("reals", 4.5, func(r *rand.Rand) float64 { return float64(r.Float32()) }),
	floats("any bits", 0, func(r *rand.Rand) float64 { return math.Float64frombits(r.Uint64()) }),
	floats("special", 0, func(r *rand.Rand) float64 {
		return oneOf(r, 0, math.Copysign(0, -1), 1.5, math.NaN(), math.Inf(-1), -(1 << 63), 5e-324)
	}),
	texts("few", 0.5, func(r *rand.Rand) string { return oneOf(r, "", "approved", "declined") }),
	texts("ids", 2.5, func(r *rand.Rand) string { return fmt.Sprint("merchant_", r.IntN(5000)) }),
	texts("long", 30, func(r *rand.Rand) string { return fmt.Sprint(r.Uint64(), strings.Repeat(" and so on", r.IntN(30))) }),
	texts("same", 0.2, func(*rand.Rand) string { return "unchanging" }),
}

func describe(v *types.Vector, row int) string {
	switch {
	case v.IsNull(row):
		return "NULL"
	case v.Type.Layout() == types.LayoutInt:
		return fmt.Sprint(v.Ints[row])
	case v.Type.Layout() == types.LayoutFloat:
		return fmt.Sprintf("%x", math.Float64bits(v.Floats[row]))
	}
	return fmt.Sprintf("%q", v.Bytes(row))
}

func TestVectorsKeepTheirBitsAndShrink(t *testing.T) {
	var encoder codec.Encoder
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for _, rows := range []int{0, 1, 2, 63, 64, 65, 200, 1024} {
				for _, nullsIn := range []int{math.MaxInt, 5, 1} {
					want := types.NewVector(s.t)
					for row := range rows {
						if random.IntN(nullsIn) == 0 {
							want.AppendNull()
						} else {
							s.add(want, random, row)
						}
					}
					encoded := encoder.AppendVector(nil, want)
					reader := codec.NewReader(encoded)
					got := reader.Vector(rows)
					if reader.Err() != nil || reader.More() || got.Len() != rows || got.Type != s.t {
						t.Fatalf("%d rows came back as %d of %v: %v", rows, got.Len(), got.Type, reader.Err())
					}
					for row := range rows {
						if describe(&got, row) != describe(want, row) {
							t.Fatalf("row %d of %d is %s, want %s", row, rows, describe(&got, row), describe(want, row))
						}
					}
					perRow := float64(len(encoded)) / float64(rows)
					if rows == 1024 && nullsIn == math.MaxInt && s.mostBytes > 0 && perRow > s.mostBytes {
						t.Errorf("%.2f bytes a row, want at most %.2f", perRow, s.mostBytes)
					}
					cut := codec.NewReader(encoded[:len(encoded)-1])
					if cut.Vector(rows); cut.Err() == nil {
						t.Errorf("%d rows: a cut encoding was accepted", rows)
					}
				}
			}
		})
	}
}
