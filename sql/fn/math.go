package fn

import "github.com/lookbackdb/lookback/sql/types"

func init() {
	declare(`
		{sign,ceil,ceiling,floor,round,trunc,sqrt,exp,ln,log,log10}($) $ for float8 numeric
		{round,trunc}(numeric, int4) numeric
		round(float8, int4) float8
		{^,pow,power}($, $) $ for float8 numeric
		log(numeric, numeric) numeric
		{|/,||/,cbrt,degrees,radians,erf,erfc}(float8) float8
		{sin,cos,tan,cot,asin,acos,atan}{,d}(float8) float8
		atan2{,d}(float8, float8) float8
		{,a}{sinh,cosh,tanh}(float8) float8
		pi() float8
		factorial(int8) numeric
		{scale,min_scale}(numeric) int4
		trim_scale(numeric) numeric
		width_bucket($, $, $, int4) int4 for float8 numeric
		width_bucket(anycompatible, anycompatiblearray) int4

		random() float8 volatile
		random($, $) $ volatile for int4 int8 numeric
		random_normal(float8?, float8?) float8 volatile
		gen_random_uuid() uuid volatile
		generate_series($, $, $?) setof $ for int4 int8 numeric
	`)
	forms["round"] = resolveRound
}

// resolveRound offers round(float8, int4), which PostgreSQL lacks, only to floats.
// As the preferred type it would otherwise take round(5, 2) away from numeric.
func resolveRound(name string, args []types.Type) (*Signature, error) {
	if len(args) != 2 || args[0].Layout() == types.LayoutFloat {
		return scalars.resolve(name, args)
	}
	exact := filter(scalars[name], func(o *overload) bool { return o.result.is(types.Numeric) })
	return table{name: exact}.resolve(name, args)
}
