package scalar

import (
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	registerSet("generate_series($, $, $?) for int4 int8", func(*fn.Signature) SetKernel { return intSeries })
	registerSet("generate_series(numeric, numeric, numeric?)", func(*fn.Signature) SetKernel { return decimalSeries })
}

// generator is the result of a SetKernel.
type generator = func(out *types.Vector, limit int) (more bool, err error)

func errZeroStep() error {
	return types.Errorf(types.InvalidParameterValue, "step size cannot equal zero")
}

func intSeries(_ *Env, args []*types.Vector, row int) (generator, error) {
	next, stop, step := args[0].Ints[row], args[1].Ints[row], int64(1)
	if len(args) > 2 {
		step = args[2].Ints[row]
	}
	if step == 0 {
		return nil, errZeroStep()
	}
	if step > 0 && next > stop || step < 0 && next < stop {
		return emptySet, nil
	}
	// Counting the steps, in 64 unsigned bits, avoids stepping past the type's range.
	steps, more := uint64(max(next, stop)-min(next, stop))/magnitude(step), true
	return func(out *types.Vector, limit int) (bool, error) {
		for ; more && limit > 0; limit-- {
			out.AppendInt(next)
			more = steps > 0
			next, steps = next+step, steps-1
		}
		return more, nil
	}, nil
}

func decimalSeries(_ *Env, args []*types.Vector, row int) (generator, error) {
	values := [3]types.Decimal{2: one}
	for i, name := range []string{"start value", "stop value", "step size"}[:len(args)] {
		switch values[i] = types.DecodeDecimal(args[i].Bytes(row)); {
		case values[i].IsNaN():
			return nil, types.Errorf(types.InvalidParameterValue, "%s cannot be NaN", name)
		case values[i].IsInf():
			return nil, types.Errorf(types.InvalidParameterValue, "%s cannot be infinity", name)
		}
	}
	next, stop, step := values[0], values[1], values[2]
	if step.IsZero() {
		return nil, errZeroStep()
	}
	return func(out *types.Vector, limit int) (more bool, err error) {
		for ; err == nil && next.Cmp(stop) != step.Sign(); limit-- {
			if limit == 0 {
				return true, nil
			}
			out.AppendData(next.Append(out.Data))
			next, err = next.Add(step)
		}
		return false, err
	}, nil
}
