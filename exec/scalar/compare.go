package scalar

import (
	"math"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	const all = "{=,<>,<,<=,>,>=}"
	register(all+"({int2,int4,int8}, {int2,int4,int8})", comparison(equalInts, lessInts))
	register(all+"($, $) for bool date timestamp timestamptz oid", comparison(equalInts, lessInts))
	register(all+"({float4,float8}, {float4,float8})", comparison(equalFloats, lessFloats))
	register(all+"($, $) for text uuid bytea", comparison(equalBytes, lessBytes))
	register(all+"($, $) for numeric interval jsonb anyarray", stateful(func(sig *fn.Signature) factory {
		compare := types.Comparer(sig.Args[0])
		return comparison(orderIs(compare, false), orderIs(compare, true))
	}))
	register("IS {DISTINCT,NOT DISTINCT} FROM(any, any)", distinct)
	register("nullif(anyelement, any)", nullIf)
	register("{greatest,least}(anycompatible...)", stateful(extreme))
}

// relation sets out to 1 for the rows where it holds between a and b, or with invert 1, where it does not.
type relation func(a, b *types.Vector, invert int64, out []int64)

// comparison derives all six operators from two relations of a total order.
func comparison(equal, less relation) factory {
	return func(sig *fn.Signature) Kernel {
		holds := less
		if sig.Name == "=" || sig.Name == "<>" {
			holds = equal
		}
		left := boolInt(sig.Name == ">" || sig.Name == "<=")
		invert := boolInt(sig.Name == "<>" || sig.Name == "<=" || sig.Name == ">=")
		return func(_ *Env, args []*types.Vector, rows int, out *types.Vector) error {
			out.Resize(rows)
			holds(args[left], args[1-left], invert, out.Ints)
			spreadNulls(args, out)
			return nil
		}
	}
}

func equalInts(a, b *types.Vector, invert int64, out []int64) {
	x, y := a.Ints[:len(out)], b.Ints[:len(out)]
	for i := range out {
		out[i] = boolInt(x[i] == y[i]) ^ invert
	}
}

func lessInts(a, b *types.Vector, invert int64, out []int64) {
	x, y := a.Ints[:len(out)], b.Ints[:len(out)]
	for i := range out {
		out[i] = boolInt(x[i] < y[i]) ^ invert
	}
}

// In SQL, NaN equals itself and is greater than every other float.
func equalFloats(a, b *types.Vector, invert int64, out []int64) {
	x, y := a.Floats[:len(out)], b.Floats[:len(out)]
	for i := range out {
		out[i] = (boolInt(x[i] == y[i]) | nanBit(x[i])&nanBit(y[i])) ^ invert
	}
}

func lessFloats(a, b *types.Vector, invert int64, out []int64) {
	x, y := a.Floats[:len(out)], b.Floats[:len(out)]
	for i := range out {
		out[i] = (boolInt(x[i] < y[i]) | nanBit(y[i])&^nanBit(x[i])) ^ invert
	}
}

func nanBit(x float64) int64 { return boolInt(math.IsNaN(x)) }

func equalBytes(a, b *types.Vector, invert int64, out []int64) {
	for i := range out {
		out[i] = boolInt(string(a.Bytes(i)) == string(b.Bytes(i))) ^ invert
	}
}

func lessBytes(a, b *types.Vector, invert int64, out []int64) {
	for i := range out {
		out[i] = boolInt(string(a.Bytes(i)) < string(b.Bytes(i))) ^ invert
	}
}

// orderIs returns the relation "less", or else "equal", of a type's comparer.
func orderIs(compare func(*types.Vector, int, *types.Vector, int) int, less bool) relation {
	return func(a, b *types.Vector, invert int64, out []int64) {
		for i := range out {
			if !a.IsNull(i) && !b.IsNull(i) {
				order := compare(a, i, b, i)
				out[i] = boolInt(less && order < 0 || !less && order == 0) ^ invert
			}
		}
	}
}

func distinct(sig *fn.Signature) Kernel {
	equal := kernelFor(fn.ResolveOperator("=", sig.Args))
	invert := boolInt(sig.Name == "IS DISTINCT FROM")
	return func(env *Env, args []*types.Vector, rows int, out *types.Vector) error {
		if err := equal(env, args, rows, out); err != nil {
			return err
		}
		for row := range out.Ints {
			out.Ints[row] = (out.Ints[row] | boolInt(args[0].IsNull(row) && args[1].IsNull(row))) ^ invert
		}
		out.Nulls = out.Nulls[:0]
		return nil
	}
}

func nullIf(sig *fn.Signature) Kernel {
	operator, err := fn.ResolveOperator("=", sig.Args)
	equal, matches := kernelFor(operator, err), types.NewVector(types.Bool)
	if err == nil && operator.Args[0] != sig.Args[0] {
		equal = castingFirst(sig.Args[0], operator.Args[0], equal)
	}
	return func(env *Env, args []*types.Vector, rows int, out *types.Vector) error {
		if err := equal(env, args, rows, matches); err != nil {
			return err
		}
		copyRows(args[0], rows, out)
		for row, match := range matches.Ints {
			if match != 0 {
				out.SetNull(row)
			}
		}
		return nil
	}
}

// castingFirst casts the first of a kernel's two arguments before it runs.
func castingFirst(from, to types.Type, kernel Kernel) Kernel {
	cast, coerced := kernelFor(fn.ResolveCast(from, to, fn.Implicit)), []*types.Vector{types.NewVector(to), nil}
	return func(env *Env, args []*types.Vector, rows int, out *types.Vector) error {
		if err := cast(env, args[:1], rows, coerced[0]); err != nil {
			return err
		}
		coerced[1] = args[1]
		return kernel(env, coerced, rows, out)
	}
}

// copyRows replaces out with the rows of src. Values that share their bytes in src, as a
// repeated constant does, share them in out.
func copyRows(src *types.Vector, rows int, out *types.Vector) {
	out.Reset()
	if len(src.Spans) == 0 {
		out.AppendRange(src, 0, rows)
		return
	}
	size := 0
	for _, span := range src.Spans[:rows] {
		size += int(span.Len)
	}
	if size < len(src.Data) {
		out.AppendRange(src, 0, rows)
		return
	}
	part := src.Slice(0, rows)
	out.Nulls, out.Spans = append(out.Nulls, part.Nulls...), append(out.Spans, part.Spans...)
	out.Data = append(out.Data, part.Data...)
}

func extreme(sig *fn.Signature) factory {
	compare, sign := types.Comparer(sig.Result), 1
	if sig.Name == "least" {
		sign = -1
	}
	return perRow(func(c *call) error {
		best := c.args[0]
		for _, arg := range c.args[1:] {
			if !arg.IsNull(c.row) && (best.IsNull(c.row) || sign*compare(arg, c.row, best, c.row) > 0) {
				best = arg
			}
		}
		c.out.AppendRow(best, c.row)
		return nil
	})
}
