package scalar

import (
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("array_construct(anycompatible...)", buildArray(concatenate))
	register(`
		{||,array_append}(anycompatiblearray, anycompatible)
		{||,array_prepend}(anycompatible, anycompatiblearray)`, buildArray(concatenate))
	register("{||,array_cat}(anycompatiblearray, anycompatiblearray)", buildArray(func(c *call, elements *types.Vector) error {
		if c.args[0].IsNull(c.row) && c.args[1].IsNull(c.row) {
			return errNull
		}
		return concatenate(c, elements)
	}))
	register("array_subscript(anyarray, int4)", perRow(subscriptArray))
	register("array_slice(anyarray, int4, int4)", buildArray(func(c *call, elements *types.Vector) error {
		types.AppendElementRange(elements, c.args[0].Bytes(c.row), int(c.intOr(1, 0)-1), int(c.intOr(2, 0)))
		return nil
	}))
	register("trim_array(anyarray, int4)", buildArray(trimArray))
	register("cardinality(anyarray)", pure1(func(array []byte) int64 { return int64(types.ArrayLen(array)) }))
	register("{array_length,array_upper}(anyarray, int4)", unary(dimensionLength))
	register("array_lower(anyarray, int4)\narray_ndims(anyarray)", unary(func(c *call, array []byte) (int64, error) {
		_, err := dimensionLength(c, array)
		return 1, err
	}))
	register("array_to_string(anyarray, text, text?)", stateful(joinArray))
	register("string_to_array(text, text, text?)", buildArray(splitString))
	registerSet("unnest(anyarray)", func(*fn.Signature) SetKernel { return unnest })
	registerSet("generate_subscripts(anyarray, int4, bool?)", func(*fn.Signature) SetKernel { return subscripts })
}

// buildArray lifts a function that appends the elements of its result to an empty vector.
func buildArray(fill func(c *call, elements *types.Vector) error) factory {
	return stateful(func(sig *fn.Signature) factory {
		elements := types.NewVector(sig.Result.Elem())
		return perRow(func(c *call) error {
			elements.Reset()
			if err := fill(c, elements); err != nil {
				return err
			}
			if elements.Len() > types.MaxArrayLength {
				return types.ErrArrayTooLong()
			}
			return c.out.AppendChecked(types.AppendArray(c.out.Data, elements, 0, elements.Len()))
		})
	})
}

// concatenate takes the elements of the arguments that are arrays, and the others as they are.
func concatenate(c *call, elements *types.Vector) error {
	for _, arg := range c.args {
		if arg.Type.Array {
			types.AppendElements(elements, arg.Bytes(c.row))
		} else {
			elements.AppendRow(arg, c.row)
		}
		if err := c.fits(len(elements.Data)); err != nil {
			return err
		}
	}
	return nil
}

func subscriptArray(c *call) error {
	array, index := c.args[0].Bytes(c.row), int(c.intOr(1, 0))
	if index < 1 || index > types.ArrayLen(array) {
		return errNull
	}
	types.AppendElementRange(c.out, array, index-1, index)
	return nil
}

func trimArray(c *call, elements *types.Vector) error {
	array, count := c.args[0].Bytes(c.row), int(c.intOr(1, 0))
	length := types.ArrayLen(array)
	if count < 0 || count > length {
		return types.Errorf(types.ArraySubscriptError, "number of elements to trim must be between 0 and %d", length)
	}
	types.AppendElementRange(elements, array, 0, length-count)
	return nil
}

// dimensionLength is NULL for a dimension that the array lacks. An empty array has none.
func dimensionLength(c *call, array []byte) (int64, error) {
	if length := types.ArrayLen(array); length > 0 && c.intOr(1, 1) == 1 {
		return int64(length), nil
	}
	return 0, errNull
}

func joinArray(sig *fn.Signature) factory {
	elements, format := types.NewVector(sig.Args[0].Elem()), types.TextFormatter(sig.Args[0].Elem())
	return unary(func(c *call, array []byte) ([]byte, error) {
		if anyNull(c.args[:2], c.row) {
			return nil, errNull
		}
		elements.Reset()
		types.AppendElements(elements, array)
		result, showNulls := c.buffer(), len(c.args) > 2 && !c.args[2].IsNull(c.row)
		var separator []byte
		for i := range elements.Len() {
			switch {
			case !elements.IsNull(i):
				result = format(append(result, separator...), elements, i, c.zone())
			case showNulls:
				result = append(append(result, separator...), c.args[2].Bytes(c.row)...)
			default:
				continue
			}
			if err := c.fits(len(result)); err != nil {
				return nil, err
			}
			separator = c.args[1].Bytes(c.row)
		}
		return result, nil
	})
}

func splitString(c *call, elements *types.Vector) error {
	if c.args[0].IsNull(c.row) {
		return errNull
	}
	next, err := stringToTable(c.env, c.args, c.row)
	if err == nil {
		_, err = next(elements, types.MaxArrayLength+1)
	}
	return err
}

func unnest(_ *Env, args []*types.Vector, row int) (generator, error) {
	elements, done := types.NewVector(args[0].Type.Elem()), 0
	types.AppendElements(elements, args[0].Bytes(row))
	return func(out *types.Vector, limit int) (bool, error) {
		count := min(limit, elements.Len()-done)
		out.AppendRange(elements, done, done+count)
		done += count
		return done < elements.Len(), nil
	}, nil
}

func subscripts(_ *Env, args []*types.Vector, row int) (generator, error) {
	if args[1].Ints[row] != 1 {
		return emptySet, nil
	}
	left := int64(types.ArrayLen(args[0].Bytes(row)))
	next, step := int64(1), int64(1)
	if len(args) > 2 && args[2].Ints[row] != 0 {
		next, step = left, -1
	}
	return func(out *types.Vector, limit int) (bool, error) {
		for ; left > 0 && limit > 0; left, limit, next = left-1, limit-1, next+step {
			out.AppendInt(next)
		}
		return left > 0, nil
	}, nil
}
