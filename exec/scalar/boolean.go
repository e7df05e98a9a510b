package scalar

import (
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("NOT(bool)", truthTable(1, 0, 0))
	register("IS TRUE(bool)", truthTable(0, 1, 0))
	register("IS NOT TRUE(bool)", truthTable(1, 0, 1))
	register("IS FALSE(bool)", truthTable(1, 0, 0))
	register("IS NOT FALSE(bool)", truthTable(0, 1, 1))
	register("IS NULL(any)\nnum_nulls(any...)", countArguments(true))
	register("IS NOT NULL(any)\nnum_nonnulls(any...)", countArguments(false))
}

// truthTable gives the result for each boolean. A strict operator gives NULL in place of ifNull.
func truthTable(ifFalse, ifTrue, ifNull int64) factory {
	results := [2]int64{ifFalse, ifTrue}
	return func(sig *fn.Signature) Kernel {
		return func(_ *Env, args []*types.Vector, rows int, out *types.Vector) error {
			out.Resize(rows)
			for row, x := range args[0].Ints[:rows] {
				out.Ints[row] = results[x&1]
			}
			for row, null := range args[0].Nulls {
				if null {
					out.Ints[row] = ifNull
				}
			}
			if sig.Strict {
				out.Nulls = append(out.Nulls, args[0].Nulls...)
			}
			return nil
		}
	}
}

// countArguments counts the arguments that are NULL, or those that are not.
func countArguments(null bool) factory {
	return func(*fn.Signature) Kernel {
		return func(_ *Env, args []*types.Vector, rows int, out *types.Vector) error {
			out.Resize(rows)
			clear(out.Ints)
			for _, arg := range args {
				for row := range out.Ints {
					out.Ints[row] += boolInt(arg.IsNull(row) == null)
				}
			}
			return nil
		}
	}
}
