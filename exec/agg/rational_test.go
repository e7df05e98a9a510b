package agg_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/agg/aggtest"
	"github.com/lookbackdb/lookback/sql/types"
)

// The textbook formulas, from deviations about the mean, in rational arithmetic.

func count(n int) *big.Rat { return big.NewRat(int64(n), 1) }

func over(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }

func times(factors ...*big.Rat) *big.Rat {
	product := count(1)
	for _, factor := range factors {
		product.Mul(product, factor)
	}
	return product
}

func total(xs []*big.Rat) *big.Rat {
	sum := new(big.Rat)
	for _, x := range xs {
		sum.Add(sum, x)
	}
	return sum
}

// central returns the sum, over the rows, of the product of each column's deviation.
func central(columns ...[]*big.Rat) *big.Rat {
	products := slices.Repeat([]*big.Rat{count(1)}, len(columns[0]))
	for _, xs := range columns {
		mean := over(total(xs), count(len(xs)))
		for i, x := range xs {
			products[i] = times(products[i], new(big.Rat).Sub(x, mean))
		}
	}
	return total(products)
}

func nearest(x *big.Rat) float64 {
	f, _ := x.Float64()
	return f
}

// root is the signed square root of a square that is rounded to 53 bits, with no limit on its exponent.
func root(sign int, square *big.Rat) float64 {
	fraction := new(big.Float)
	exp := new(big.Float).SetPrec(53).SetRat(square).MantExp(fraction)
	f, _ := fraction.Float64()
	return float64(sign) * math.Ldexp(math.Sqrt(math.Ldexp(f, exp&1)), exp>>1)
}

// statistic returns false where the result is NULL.
func statistic(call string, y, x []*big.Rat) (float64, bool) {
	n := len(y)
	switch call {
	case "sum":
		return nearest(total(y)), true
	case "avg":
		return nearest(over(total(y), count(n))), true
	case "var_pop":
		return nearest(over(central(y, y), count(n))), true
	case "stddev 2":
		return root(1, over(central(y, y), count(n-2))), true
	case "covar_samp":
		return nearest(over(central(y, x), count(n-1))), true
	}
	yy, xx, xy := central(y, y), central(x, x), central(x, y)
	if xx.Sign() == 0 || call == "corr" && yy.Sign() == 0 {
		return 0, false
	}
	switch call {
	case "corr":
		return root(xy.Sign(), over(times(xy, xy), times(xx, yy))), true
	case "regr_slope":
		return nearest(over(xy, xx)), true
	case "regr_intercept":
		return nearest(over(new(big.Rat).Sub(total(y), times(over(xy, xx), total(x))), count(n))), true
	case "skewness":
		yyy := central(y, y, y)
		return root(yyy.Sign(), over(times(count(n*n*(n-1)), yyy, yyy), times(count((n-2)*(n-2)), yy, yy, yy))), true
	}
	peak := over(times(count(n*(n+1)*(n-1)), central(y, y, y, y)), times(yy, yy))
	return nearest(over(peak.Sub(peak, count(3*(n-1)*(n-1))), count((n-2)*(n-3)))), true
}

// rationals returns the first and last columns of the rows in [lo, hi) that have no NULL, if all are finite.
func rationals(rows *agg.Rows, lo, hi int) (y, x []*big.Rat, finite bool) {
	value := func(v *types.Vector, row int) *big.Rat {
		if len(v.Floats) != 0 {
			return new(big.Rat).SetFloat64(v.Floats[row])
		}
		r, _ := new(big.Rat).SetString(aggtest.Text(v, row))
		return r
	}
	first, last := rows.Args[0], rows.Args[len(rows.Args)-1]
	for row := lo; row < hi; row++ {
		if !first.IsNull(row) && !last.IsNull(row) {
			y, x = append(y, value(first, row)), append(x, value(last, row))
		}
	}
	return y, x, !slices.Contains(y, nil) && !slices.Contains(x, nil)
}

func TestStatisticsAreCorrectlyRounded(t *testing.T) {
	lines := []string{"sum:float4", "sum:float8"}
	for _, y := range []string{"int8", "float8", "numeric"} {
		for _, call := range []string{"avg", "var_pop", "stddev 2", "skewness", "kurtosis"} {
			lines = append(lines, call+":"+y)
		}
		for _, call := range []string{"covar_samp", "corr", "regr_slope", "regr_intercept"} {
			lines = append(lines, call+":"+y+" int8", call+":"+y+" float8", call+":"+y+" numeric")
		}
	}
	for seed, line := range lines {
		rng := rand.New(rand.NewPCG(3, uint64(seed)))
		call, args, _ := strings.Cut(line, ":")
		for checked := 0; checked < 40; {
			n := 8 + rng.IntN(20)
			c := aggtest.MustBuild(t, call, aggtest.RandomRows(t, rng, n, strings.Fields(args)...))
			lo, hi := rng.IntN(4), n-rng.IntN(4)
			y, x, finite := rationals(c.Rows, lo, hi)
			if !finite || len(y) < 4 {
				continue
			}
			checked++
			want, defined := statistic(call, y, x)
			if line == "sum:float4" {
				narrow, _ := total(y).Float32()
				want = float64(narrow)
			}
			got, err := c.Value(c.Slid(rng, lo, hi))
			if math.IsInf(want, 0) != (err != nil) || err == nil && (got.IsNull(0) == defined || got.Floats[0] != want) {
				t.Fatalf("%s of %v and %v gave %v (error %v), want %v", line, y, x, got.Floats, err, want)
			}
		}
	}
}

func TestDecayedSum(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	const n, hour = 3000, 3_600_000_000
	for _, halfLives := range []float64{0.1, 20, 1e3, 1e5} {
		x := types.NewVector(types.Float8)
		for range n {
			x.AppendFloat(math.Exp(3 * rng.NormFloat64()))
		}
		c := aggtest.MustBuild(t, "decayed_sum 1h", aggtest.Rows(x))
		c.Now = 1_800_000_000_000_000 + rng.Int64N(hour)
		var want float64
		for row := range n {
			age := rng.Int64N(int64(halfLives * hour))
			c.Rows.Times[row] = c.Now - age
			want += x.Floats[row] * math.Exp2(-float64(age)/hour)
		}
		state := c.Scatter(rng, c.NewState(), 0, n)
		if got, err := c.Value(state); err != nil || math.Abs(got.Floats[0]/want-1) > 1e-13 {
			t.Errorf("over %g half-lives: got %v (error %v), want %v", halfLives, got.Floats, err, want)
		}
		if size := len(state.Encode(nil)); size > 96 {
			t.Errorf("over %g half-lives the tile has %d bytes", halfLives, size)
		}
	}
}
