package agg

import (
	"cmp"

	"github.com/lookbackdb/lookback/sql/types"
)

// newIntervalPercentile interpolates with the interval operators, as PostgreSQL does.
func newIntervalPercentile(c *call, fractions []float64) (Func, error) {
	t := c.Args[0]
	subtract, subtractErr := c.operator("-", t, t)
	multiply, multiplyErr := c.operator("*", t, types.Float8)
	add, addErr := c.operator("+", t, t)
	low, high, part, results := types.NewVector(t), types.NewVector(t), types.NewVector(types.Float8), types.NewVector(t)
	between := func(share float64) (*types.Vector, error) {
		if share == 0 {
			return low, nil
		}
		part.Floats = append(part.Floats[:0], share)
		step, err := subtract.apply(high, low)
		if err != nil {
			return nil, err
		}
		if step, err = multiply.apply(step, part); err != nil {
			return nil, err
		}
		return add.apply(step, low)
	}
	return tallyFunc(c, true, func(s *tallyState, groups []tallyEntry, out *types.Vector) error {
		rows := accumulate(groups)
		results.Reset()
		for _, q := range fractions {
			lo, hi, share := straddle(q, rows)
			low.Reset()
			high.Reset()
			s.read(groupOfRow(groups, lo), low)
			s.read(groupOfRow(groups, hi), high)
			result, err := between(share)
			if err != nil {
				return err
			}
			results.AppendRow(result, 0)
		}
		return appendResults(out, results)
	}), cmp.Or(subtractErr, multiplyErr, addErr)
}
