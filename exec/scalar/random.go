package scalar

import (
	secure "crypto/rand"
	"math/big"
	"math/rand/v2"

	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("random()", nullary(func(*call) (float64, error) { return rand.Float64(), nil }))
	register("random($, $) for int4 int8", binary(randomInt))
	register("random(numeric, numeric)", decimal2(randomDecimal))
	register("random_normal(float8?, float8?)", nullary(func(c *call) (float64, error) {
		meanAndDeviation := [2]float64{0, 1}
		for i, arg := range c.args {
			meanAndDeviation[i] = arg.Floats[c.row]
		}
		return meanAndDeviation[0] + meanAndDeviation[1]*rand.NormFloat64(), nil
	}))
	register("gen_random_uuid()", nullary(func(c *call) ([]byte, error) {
		uuid := append(c.buffer(), make([]byte, 16)...)
		_, err := secure.Read(uuid)
		uuid[6], uuid[8] = uuid[6]&0x0f|0x40, uuid[8]&0x3f|0x80 // version 4, variant 1
		return uuid, err
	}))
}

func errBoundsReversed() error {
	return types.Errorf(types.InvalidParameterValue, "lower bound must be less than or equal to upper bound")
}

func randomInt(_ *call, low, high int64) (int64, error) {
	if low > high {
		return 0, errBoundsReversed()
	}
	if choices := uint64(high-low) + 1; choices != 0 {
		return low + int64(rand.Uint64N(choices)), nil
	}
	return int64(rand.Uint64()), nil
}

func randomDecimal(low, high types.Decimal) (types.Decimal, error) {
	switch {
	case !low.IsFinite() || !high.IsFinite():
		return low, types.Errorf(types.InvalidParameterValue, "bounds cannot be NaN or infinity")
	case low.Cmp(high) > 0:
		return low, errBoundsReversed()
	}
	scale := max(low.Scale(), high.Scale())
	first := low.Round(scale).BigCoefficient()
	choices := new(big.Int).Sub(high.Round(scale).BigCoefficient(), first)
	offset, err := secure.Int(secure.Reader, choices.Add(choices, big.NewInt(1)))
	if err != nil {
		return low, err
	}
	return types.DecimalFromBig(offset.Add(offset, first), scale), nil
}
