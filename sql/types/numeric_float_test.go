package types_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
)

func TestAFloatBecomesItsFirstFifteenDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50000 {
		x := math.Round(random.NormFloat64()*math.Pow10(random.IntN(18))) / math.Pow10(random.IntN(9))
		if random.IntN(4) == 0 {
			x = math.Nextafter(x, 1)
		}
		want, err := types.ParseDecimal(strconv.AppendFloat(nil, x, 'g', 15, 64))
		if got := types.DecimalFromFloat(x, 64); err != nil || got.Cmp(want) != 0 || got.Scale() != want.Scale() {
			t.Fatalf("%v becomes %s, want %s (%v)", x, got.AppendString(nil), want.AppendString(nil), err)
		}
	}
}
