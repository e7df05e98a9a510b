package agg

import "github.com/lookbackdb/lookback/sql/types"

// The delta degrees of freedom, or ddof, that a statistic has by default.
const (
	population = 0
	sample     = 1
)

func (c *call) errOption(name, rule string) *types.Error {
	return types.Errorf(types.InvalidParameterValue, "%s of %s must %s", name, c.Name, rule)
}

func (c *call) errNullOption(name string) error {
	return types.Errorf(types.NullValueNotAllowed, "%s of %s must not be NULL", name, c.Name)
}

func (c *call) errOptionLimit(name string, limit int) error {
	return types.Errorf(types.ProgramLimitExceeded, "%s of %s must be at most %d", name, c.Name, limit)
}

// ddof returns the call's only option, or the fallback if it has none.
func (c *call) ddof(fallback int64) (int64, error) {
	switch {
	case len(c.options) == 0:
		return fallback, nil
	case c.options[0].IsNull(0):
		return 0, c.errNullOption("ddof")
	case c.options[0].Ints[0] < 0:
		return 0, c.errOption("ddof", "not be negative").WithHint("Use 0 for a population and 1 for a sample.")
	}
	return c.options[0].Ints[0], nil
}

// k returns the call's only option, a number of values to keep.
func (c *call) k() (int, error) {
	switch option := c.options[0]; {
	case option.IsNull(0):
		return 0, c.errNullOption("k")
	case option.Ints[0] < 1:
		return 0, c.errOption("k", "be at least 1")
	case option.Ints[0] > types.MaxAggregateK:
		return 0, c.errOptionLimit("k", types.MaxAggregateK)
	default:
		return int(option.Ints[0]), nil
	}
}

// floats returns the value of the first option, or its elements if it is an array.
func (c *call) floats(name string) ([]float64, error) {
	option, values := c.options[0], types.NewVector(types.Float8)
	if option.Type.Array && !option.IsNull(0) {
		types.AppendElements(values, option.Bytes(0))
	} else {
		values.AppendRow(option, 0)
	}
	if len(values.Nulls) != 0 {
		return nil, c.errNullOption(name)
	}
	return values.Floats, nil
}

// fractions is floats for quantiles.
func (c *call) fractions() ([]float64, error) {
	fractions, err := c.floats("the fraction")
	for _, q := range fractions {
		if !(q >= 0 && q <= 1) {
			return nil, types.Errorf(types.NumericValueOutOfRange,
				"percentile value %s is not between 0 and 1", types.AppendFloat(nil, q, 64))
		}
	}
	return fractions, err
}
