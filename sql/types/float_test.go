package types_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
)

func TestAmountsPrintWithTheFewestDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 100_000 {
		amount := float64(random.Int64N(1<<random.IntN(54))) / math.Pow10(random.IntN(7))
		for _, x := range []float64{amount, -amount, math.Nextafter(amount, 0), math.Nextafter(amount, 1e99)} {
			if size := math.Abs(x); size < 1e-4 || size >= 1e15 {
				continue
			}
			if got, want := string(types.AppendFloat(nil, x, 64)), strconv.FormatFloat(x, 'f', -1, 64); got != want {
				t.Fatalf("%s printed as %s", want, got)
			}
		}
	}
}
