package exact_test

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lookbackdb/lookback/exec/agg/exact"
)

func rational(n *exact.Number) *big.Rat {
	r := new(big.Rat).SetFrac(&n.Int, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n.Scale)), nil))
	power := new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(1), uint(max(n.Exp, -n.Exp))))
	if n.Exp < 0 {
		return r.Quo(r, power)
	}
	return r.Mul(r, power)
}

// randomFloats returns finite floats whose exponents lie in a random range, often at one end of float64's.
func randomFloats(rng *rand.Rand, n int) []float64 {
	width := []uint64{1, 3, 40, 100, 2047}[rng.IntN(5)]
	low := []uint64{0, 2047 - width, rng.Uint64N(2048 - width)}[rng.IntN(3)]
	xs := make([]float64, n)
	for i := range xs {
		fraction := rng.Uint64() >> 12 << rng.IntN(53) & (1<<52 - 1)
		xs[i] = math.Float64frombits(rng.Uint64N(2)<<63 | (low+rng.Uint64N(width))<<52 | fraction)
	}
	return xs
}

func TestFloatsAgreeWithRationals(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var sum, squares exact.Sum
	var calc exact.Calc
	for range 3000 {
		xs := randomFloats(rng, 1+rng.IntN(6))
		want, wantSquares := new(big.Rat), new(big.Rat)
		for _, x := range xs {
			r := new(big.Rat).SetFloat64(x)
			want.Add(want, r)
			wantSquares.Add(wantSquares, r.Mul(r, r))
		}
		sum.Reset()
		squares.Reset()
		calc.Reset()
		sum.AddFloats(xs, exact.Plus)
		squares.AddFloatSquares(xs, exact.Plus)
		if rational(calc.Total(&sum)).Cmp(want) != 0 || rational(calc.Total(&squares)).Cmp(wantSquares) != 0 {
			t.Fatalf("the sums of %v are not exact", xs)
		}
		divisor := 1 + rng.Int64()>>rng.IntN(64)
		want.Quo(want, big.NewRat(divisor, 1))
		want64, _ := want.Float64()
		want32, _ := want.Float32()
		if got := sum.Over(divisor, &calc); got.Float64() != want64 || got.Float32() != want32 {
			t.Fatalf("%v over %d gave %v and %v, want %v and %v", xs, divisor, got.Float64(), got.Float32(), want64, want32)
		}
	}
}

func TestRegistersHoldTheWorstBlock(t *testing.T) {
	var calc exact.Calc
	for exp := range 64 {
		for _, sign := range []float64{1, -1} {
			x := sign * math.Ldexp(1-0x1p-53, exp)
			var sum, squares exact.Sum
			xs := append([]float64{1}, slices.Repeat([]float64{x}, 4096)...)
			sum.AddFloats(xs, exact.Plus)
			squares.AddFloatSquares(xs, exact.Plus)
			sum.AddFloat(1, exact.Minus)
			squares.AddFloat(1, exact.Minus)
			if sum.Over(4096, &calc).Float64() != x || squares.Over(4096, &calc).Float64() != x*x {
				t.Fatalf("4096 times %v overflowed", x)
			}
		}
	}
}

func TestEqualTermsEncodeAlike(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		kept, gone := randomFloats(rng, 20), append(randomFloats(rng, 20), math.NaN())
		var direct, roundabout, tile exact.Sum
		direct.AddFloats(kept, exact.Plus)
		tile.AddFloats(append(gone, kept[:10]...), exact.Plus)
		tile.AddDecimal(15, 1, exact.Plus)
		roundabout.AddFloats(kept[10:], exact.Plus)
		if rest := roundabout.Merge(append(tile.Encode(nil), 42)); !bytes.Equal(rest, []byte{42}) {
			t.Fatalf("Merge left %v", rest)
		}
		roundabout.AddFloats(gone, exact.Minus)
		roundabout.AddDecimal(15, 1, exact.Minus)
		if !bytes.Equal(direct.Encode(nil), roundabout.Encode(nil)) {
			t.Fatalf("two sums of %v differ", kept)
		}
	}
}

func TestInt64Limits(t *testing.T) {
	for _, c := range []struct {
		terms []int64
		fits  bool
	}{
		{nil, true},
		{[]int64{math.MaxInt64}, true},
		{[]int64{math.MinInt64}, true},
		{[]int64{1 << 32, -1 << 33}, true},
		{[]int64{math.MaxInt64, 1, -2}, true},
		{[]int64{math.MaxInt64, 1}, false},
		{[]int64{math.MinInt64, -1}, false},
		{[]int64{math.MinInt64, math.MinInt64}, false},
	} {
		var sum exact.Sum
		var want int64
		for _, term := range c.terms {
			want += term
		}
		sum.AddInts(c.terms, exact.Plus)
		if got, fits := sum.Int64(); fits != c.fits || fits && got != want {
			t.Errorf("%v gave %d, %t", c.terms, got, fits)
		}
	}
}
