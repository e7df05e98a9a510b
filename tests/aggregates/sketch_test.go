package aggregates_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sort"
	"testing"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/agg/aggtest"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

// tiled returns the state of rows [lo, hi) as tiles of tiles, fanOut to a level, down to leafRows rows.
func tiled(c *aggtest.Call, lo, hi, leafRows, fanOut int) agg.State {
	if hi-lo <= leafRows {
		return c.Direct(lo, hi)
	}
	state, step := c.NewState(), max(leafRows, (hi-lo)/fanOut)
	for ; lo < hi; lo += step {
		state.Merge(tiled(c, lo, min(lo+step, hi), leafRows, fanOut).Encode(nil))
	}
	return state
}

// checkRankError holds a digest to its contract: 1%, and 0.1% in the tails.
func checkRankError(t *testing.T, name string, xs []float64) {
	t.Helper()
	rows := aggtest.Rows(&types.Vector{Type: types.Float8, Floats: xs})
	sorted, n := slices.SortedFunc(slices.Values(xs), types.CompareFloats), len(xs)
	median := aggtest.MustBuild(t, "tdigest_median", rows)
	for shape, state := range map[string]agg.State{
		"rows": median.Direct(0, n), "one level": tiled(median, 0, n, 300, n), "many levels": tiled(median, 0, n, 4096, 4),
	} {
		worst := 0.0
		for step := 0; step <= 1000; step++ {
			q, allowed := float64(step)/1000, 0.01
			if step <= 10 || step >= 990 {
				allowed = 0.001
			}
			got, err := aggtest.MustBuild(t, fmt.Sprint("tdigest_quantile ", q), rows).Value(state)
			if err != nil {
				t.Fatal(err)
			}
			below := sort.Search(n, func(i int) bool { return types.CompareFloats(sorted[i], got.Floats[0]) >= 0 })
			upTo := sort.Search(n, func(i int) bool { return types.CompareFloats(sorted[i], got.Floats[0]) > 0 })
			worst = max(worst, (float64(below)/float64(n)-q)/allowed, (q-float64(upTo)/float64(n))/allowed)
		}
		if size := len(state.Encode(nil)); worst > 1 || size > 6000 {
			t.Errorf("%s, as %s: %.2f times the allowed rank error, in %d bytes", name, shape, worst, size)
		}
	}
}

func TestDigestRankError(t *testing.T) {
	var rng *rand.Rand
	for name, draw := range map[string]func(progress float64) float64{
		"uniform":        func(float64) float64 { return rng.Float64() },
		"log-normal":     func(float64) float64 { return math.Exp(3 * rng.NormFloat64()) },
		"ascending":      func(p float64) float64 { return p },
		"descending":     func(p float64) float64 { return -p * p },
		"20 values":      func(float64) float64 { return float64(rng.IntN(20)) },
		"300 values":     func(float64) float64 { return float64(rng.IntN(300)) },
		"geometric":      func(float64) float64 { return math.Floor(20 * rng.ExpFloat64()) },
		"half zeros":     func(float64) float64 { return float64(rng.IntN(2)) * rng.NormFloat64() },
		"drifting ties":  func(p float64) float64 { return math.Round(30*p + rng.NormFloat64()) },
		"a late tie":     func(p float64) float64 { return []float64{rng.Float64(), 0.4}[int(p+0.3)] },
		"any magnitude":  func(float64) float64 { return math.Ldexp(2*rng.Float64()-1, rng.IntN(2048)-1024) },
		"far clusters":   func(float64) float64 { return math.Pow(1e6, float64(rng.IntN(5))) * (1 + rng.Float64()) },
		"NaN, -infinity": func(float64) float64 { return []float64{math.NaN(), math.Inf(-1), rng.Float64()}[min(rng.IntN(9), 2)] },
	} {
		rng = rand.New(rand.NewPCG(1, 1))
		for _, n := range []int{1500, 20_000, 300_000} {
			xs := make([]float64, n)
			for i := range xs {
				xs[i] = draw(float64(i) / float64(n))
			}
			checkRankError(t, fmt.Sprint(n, " rows, ", name), xs)
		}
	}
}

func TestDigestOnWeather(t *testing.T) {
	file, err := os.ReadFile(pgtest.DataFile(t, "weather.csv"))
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for column := slices.Index(records[0], "temp"); records[0][column] != "time_hour"; column++ {
		var values []string
		for _, record := range records[1:] {
			if record[column] != "NA" {
				values = append(values, record[column])
			}
		}
		checkRankError(t, records[0][column], aggtest.Column(t, types.Float8, values...).Floats)
	}
}

func TestDigestIsExactUpTo1000Rows(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 60 {
		rows, q := aggtest.RandomRows(t, rng, 1000, "float8"), rng.Float64()
		digest := aggtest.MustBuild(t, fmt.Sprint("tdigest_quantile ", q, " 10"), rows)
		exact := aggtest.MustBuild(t, fmt.Sprint("percentile_cont ", q), rows)
		if got, want := digest.Result(digest.Scatter(rng, digest.NewState(), 0, 1000)), exact.Result(exact.Direct(0, 1000)); got != want {
			t.Fatalf("quantile %v is %s, want %s", q, got, want)
		}
	}
}

func TestReadingADigestChangesNothing(t *testing.T) {
	c := aggtest.MustBuild(t, "tdigest_median", aggtest.Rows(types.NewVector(types.Float8)))
	rng := rand.New(rand.NewPCG(3, 3))
	read, unread := c.NewState(), c.NewState()
	for row := range 9000 {
		c.Rows.Args[0].AppendFloat(rng.NormFloat64())
		read.Add(c.Rows, row, row+1)
		if row%70 == 0 {
			c.Result(read)
			read.Encode(nil)
		}
	}
	if unread.Add(c.Rows, 0, 9000); !bytes.Equal(read.Encode(nil), unread.Encode(nil)) {
		t.Error("the digest depends on when it was read")
	}
}

func TestApproxCountDistinct(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, distinct := range []int{1, 100, 1000, 2047, 2048, 2049, 2100, 5000, 20_000, 50_000, 400_000} {
		x, first := types.NewVector(types.Int8), rng.Int64N(1e12)
		for i := range 2 * distinct {
			x.AppendInt(first + int64(i%distinct))
		}
		c := aggtest.MustBuild(t, "approx_count_distinct", aggtest.Rows(x))
		state := c.Direct(0, x.Len())
		got, err := c.Value(state)
		allowed := 0.025 * float64(distinct)
		if distinct <= 2048 {
			allowed = 0.001 * float64(distinct)
		}
		if err != nil || math.Abs(float64(got.Ints[0])-float64(distinct)) > allowed {
			t.Errorf("%d values were counted as %v (error %v)", distinct, got.Ints, err)
		}
		for _, other := range []agg.State{tiled(c, 0, x.Len(), 512, 8), c.Scatter(rng, c.NewState(), 0, x.Len())} {
			if !bytes.Equal(state.Encode(nil), other.Encode(nil)) {
				t.Errorf("the sketch of %d values depends on their order", distinct)
			}
		}
	}
}
