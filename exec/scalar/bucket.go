package scalar

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("width_bucket(float8, float8, float8, int4)", ternary(floatBucket))
	register("width_bucket(numeric, numeric, numeric, int4)", ternary(decimalBucket))
	register("width_bucket(anycompatible, anycompatiblearray)", stateful(thresholdBucket))
}

// outerBucket checks the arguments of width_bucket, and returns the bucket of a value outside the
// bounds, or -1. direction compares the bounds; fromLow and fromHigh compare the value with each.
func outerBucket(count int64, nan, infinite bool, direction, fromLow, fromHigh int) (int64, error) {
	problem := ""
	switch {
	case count <= 0:
		problem = "count must be greater than zero"
	case nan:
		problem = "operand, lower bound, and upper bound cannot be NaN"
	case infinite:
		problem = "lower and upper bounds must be finite"
	case direction == 0:
		problem = "lower bound cannot equal upper bound"
	case fromLow == direction:
		return 0, nil
	case fromHigh != direction:
		return fitInt(count+1, types.Int4)
	default:
		return -1, nil
	}
	return 0, types.Errorf(types.InvalidArgumentForWidthBucket, "%s", problem)
}

func floatBucket(c *call, x, low, high float64) (int64, error) {
	count := c.args[3].Ints[c.row]
	bucket, err := outerBucket(count, math.IsNaN(x) || math.IsNaN(low) || math.IsNaN(high), !finite(low) || !finite(high),
		cmp.Compare(low, high), cmp.Compare(x, low), cmp.Compare(x, high))
	if bucket >= 0 {
		return bucket, err
	}
	if !finite(high - low) {
		x, low, high = x/2, low/2, high/2
	}
	return min(int64(float64(count)*((x-low)/(high-low)))+1, count), nil
}

func decimalBucket(c *call, x, low, high types.Decimal) (int64, error) {
	count := c.args[3].Ints[c.row]
	bucket, err := outerBucket(count, x.IsNaN() || low.IsNaN() || high.IsNaN(), low.IsInf() || high.IsInf(),
		low.Cmp(high), x.Cmp(low), x.Cmp(high))
	if bucket >= 0 {
		return bucket, err
	}
	offset, offsetErr := x.Sub(low)
	width, widthErr := high.Sub(low)
	offset, err = offset.Mul(types.DecimalFromInt(count))
	if err = cmp.Or(offsetErr, widthErr, err); err != nil {
		return 0, err
	}
	quotient, err := offset.DivTrunc(width)
	bucket, _ = quotient.Int64() // less than count
	return bucket + 1, err
}

func thresholdBucket(sig *fn.Signature) factory {
	thresholds, compare := types.NewVector(sig.Args[0]), types.Comparer(sig.Args[0])
	return nullary(func(c *call) (int64, error) {
		thresholds.Reset()
		types.AppendElements(thresholds, c.args[1].Bytes(c.row))
		switch {
		case slices.Contains(thresholds.Nulls, true):
			return 0, types.Errorf(types.NullValueNotAllowed, "thresholds array must not contain NULLs")
		case !thresholds.Type.Ordered():
			return 0, types.Errorf(types.UndefinedFunction, "could not identify a comparison function for type %s", thresholds.Type)
		}
		return int64(sort.Search(thresholds.Len(), func(i int) bool { return compare(c.args[0], c.row, thresholds, i) < 0 })), nil
	})
}
