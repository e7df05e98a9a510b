package scalar

import (
	"math"
	"strconv"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register(fn.SameTypeCast, identity)
	register(fn.ToTextCast, stateful(printValue))
	register(fn.FromTextCast, stateful(parseValue))
	register(fn.ElementsCast, stateful(castElements))
	register(`
		int2::{int4,int8}
		int4::int8
		float4::float8
		bool::int4
		varchar::text
		text::varchar`, identity)
	register("{int4,int8}::int2\nint8::int4", unary(func(c *call, x int64) (int64, error) { return fitInt(x, c.sig.Result) }))
	register("{int2,int4,int8}::float4", intsToFloats[float32])
	register("{int2,int4,int8}::float8", intsToFloats[float64])
	register("{float4,float8}::{int2,int4,int8}", unary(floatToInt))
	register("float8::float4", unary(narrowFloat))
	register("int4::bool", pure1(func(x int64) bool { return x != 0 }))
	register("bool::{text,varchar}", pure1(strconv.FormatBool))

	register("{int2,int4,int8}::numeric", pure1(types.DecimalFromInt))
	register("numeric::{int2,int4,int8}", unary(func(c *call, d types.Decimal) (int64, error) { return decimalToInt(d, c.sig.Result) }))
	register("float4::numeric", pure1(func(x float64) types.Decimal { return types.DecimalFromFloat(x, 32) }))
	register("float8::numeric", pure1(func(x float64) types.Decimal { return types.DecimalFromFloat(x, 64) }))
	register("numeric::float4", unary(func(_ *call, d types.Decimal) (float64, error) { return d.Float(32) }))
	register("numeric::float8", unary(func(_ *call, d types.Decimal) (float64, error) { return d.Float(64) }))
}

func identity(*fn.Signature) Kernel {
	return func(_ *Env, args []*types.Vector, rows int, out *types.Vector) error {
		copyRows(args[0], rows, out)
		return nil
	}
}

func printValue(sig *fn.Signature) factory {
	format := types.TextFormatter(sig.Args[0])
	return perRow(func(c *call) error {
		c.out.AppendData(format(c.out.Data, c.args[0], c.row, c.zone()))
		return nil
	})
}

func parseValue(sig *fn.Signature) factory {
	parse := types.TextParser(sig.Result)
	return perRow(func(c *call) error { return parse(c.out, c.args[0].Bytes(c.row), c.zone()) })
}

func castElements(sig *fn.Signature) factory {
	from, to := sig.Args[0].Elem(), sig.Result.Elem()
	return mapElements(from, to, kernelFor(fn.ResolveCast(from, to, fn.Explicit)))
}

// mapElements applies a kernel to the elements of each array.
func mapElements(from, to types.Type, kernel Kernel) factory {
	elements, results := []*types.Vector{types.NewVector(from)}, types.NewVector(to)
	return unary(func(c *call, array []byte) ([]byte, error) {
		elements[0].Reset()
		types.AppendElements(elements[0], array)
		if err := kernel(c.env, elements, elements[0].Len(), results); err != nil {
			return nil, err
		}
		return types.AppendArray(c.buffer(), results, 0, results.Len()), nil
	})
}

// withModifier runs a cast to the result's base type, and then fits the values to its modifier.
func withModifier(cast factory) factory {
	return func(sig *fn.Signature) Kernel {
		if sig.Result.Mod == 0 || sig.Result == sig.Args[0] {
			return cast(sig)
		}
		base := *sig
		base.Result = sig.Result.Base()
		convert, fit := cast(&base), fitModifier(sig)
		converted := []*types.Vector{types.NewVector(base.Result)}
		return func(env *Env, args []*types.Vector, rows int, out *types.Vector) error {
			if err := convert(env, args, rows, converted[0]); err != nil {
				return err
			}
			return fit(env, converted, rows, out)
		}
	}
}

func fitModifier(sig *fn.Signature) Kernel {
	t := sig.Result.Elem()
	var fit factory
	switch t.Kind {
	case types.KindVarchar:
		fit = unary(func(_ *call, s []byte) ([]byte, error) { return types.FitText(t, s, sig.Name == fn.CastName) })
	case types.KindNumeric:
		fit = unary(func(_ *call, d types.Decimal) (types.Decimal, error) { return d.Fit(t) })
	case types.KindInterval:
		fit = unary(func(_ *call, v types.Interval) (types.Interval, error) { return v.Fit(t) })
	default:
		fit = pure1(func(micros int64) int64 { return types.FitTimestamp(t, micros) })
	}
	if sig.Result.Array {
		fit = mapElements(t, t, fit(sig))
	}
	return fit(sig)
}

func intsToFloats[F float32 | float64](*fn.Signature) Kernel {
	return func(_ *Env, args []*types.Vector, rows int, out *types.Vector) error {
		out.Resize(rows)
		for row, x := range args[0].Ints[:rows] {
			out.Floats[row] = float64(F(x))
		}
		out.Nulls = append(out.Nulls, args[0].Nulls...)
		return nil
	}
}

func floatToInt(c *call, x float64) (int64, error) {
	if x = math.RoundToEven(x); x >= -1<<63 && x < 1<<63 {
		return fitInt(int64(x), c.sig.Result)
	}
	return 0, errOutOfRange(c.sig.Result)
}

func narrowFloat(_ *call, x float64) (float64, error) {
	return checkFloat(float64(float32(x)), !finite(x), x == 0)
}

func decimalToInt(d types.Decimal, t types.Type) (int64, error) {
	x, ok := d.Int64()
	switch {
	case d.IsNaN():
		return 0, types.Errorf(types.FeatureNotSupported, "cannot convert NaN to %s", t)
	case d.IsInf():
		return 0, types.Errorf(types.FeatureNotSupported, "cannot convert infinity to %s", t)
	case !ok:
		return 0, errOutOfRange(t)
	}
	return fitInt(x, t)
}
