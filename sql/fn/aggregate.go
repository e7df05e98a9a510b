package fn

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// aggregates holds the overloads of every aggregate, under its canonical name.
var aggregates = table{}

// Numbers are taken as they are, since a cast to float8 would round a bigint or a numeric.
func init() {
	aggregates.declare(strings.ReplaceAll(`
		count(any?) int8
		sum({int2,int4}) int8
		sum({int8,numeric}) numeric
		sum($) $ for float4 float8 interval
		avg(NUMBER) float8
		avg(interval) interval
		{min,max}($) $ for int2 int4 int8 float4 float8 numeric date timestamp timestamptz interval
		{min,max}($) $ for bool text uuid bytea jsonb anyarray
		{bool_or,bool_and}(bool) bool

		{var_pop,var_samp,stddev_pop,stddev_samp,skewness,kurtosis}(NUMBER) float8
		{variance,stddev}(NUMBER, int8?) float8
		{covar_pop,covar_samp}(NUMBER, NUMBER) float8
		{covariance,corr}(NUMBER, NUMBER, int8?) float8
		regr_{slope,intercept,r2,avgx,avgy,sxx,syy,sxy}(NUMBER, NUMBER) float8
		regr_count(NUMBER, NUMBER) int8

		{first,last}(anycompatible, any?) anycompatible
		{arg_min,arg_max}(anycompatible, any) anycompatible
		any_value(anycompatible) anycompatible
		{first_k,last_k,top_k}(anycompatible, int8) anycompatiblearray
		decayed_sum(float8, interval) float8

		tdigest_median(float8, float8?) float8
		tdigest_quantile(float8, float8, float8?) float8
		tdigest_quantiles(float8, float8[], float8?) jsonb
		approx_count_distinct(any) int8

		median($) $ for float8 interval
		percentile_cont($, float8) $ for float8 interval
		percentile_cont($, float8[]) $[] for float8 interval
		percentile_disc(anycompatible, float8) anycompatible
		percentile_disc(anycompatible, float8[]) anycompatiblearray
		mode(anycompatible) anycompatible
		histogram(any) jsonb
		histogram(float8, float8[]) int8[]

		array_agg(anycompatible) anycompatiblearray
		string_agg($, $) $ for text bytea
		$_agg(any) $ for json jsonb
		$_object_agg(any, any) $ for json jsonb
	`, "NUMBER", "{int2,int4,int8,float4,float8,numeric}"))
}

var aggregateAliases = map[string]string{
	"mean": "avg", "any_true": "bool_or", "all_true": "bool_and", "every": "bool_and", "correlation": "corr",
}

// IsAggregate reports whether a function of this name is an aggregate.
func IsAggregate(name string) bool { return aggregates[name] != nil || aggregateAliases[name] != "" }

// ResolveAggregate picks the overload of an aggregate for arguments of the given types. count(*)
// has none, and f(q) WITHIN GROUP (ORDER BY x) is given as f(x, q).
func ResolveAggregate(name string, args []types.Type, distinct bool) (*Aggregate, error) {
	canonical := name
	if target, ok := aggregateAliases[name]; ok {
		canonical = target
	}
	sig, err := table{name: aggregates[canonical]}.resolve(name, args)
	if err != nil {
		return nil, err
	}
	perRow := min(rowArguments(canonical), len(args))
	a := &Aggregate{Name: canonical, Args: sig.Args[:perRow:perRow], Options: sig.Args[perRow:], Result: sig.Result}
	if err := a.checkComparable(distinct); err != nil {
		return nil, err
	}
	a.describe(distinct)
	return a, nil
}

// CountDistinctRows returns count(DISTINCT (a, b, ...)), which takes the fields as its arguments.
func CountDistinctRows(fields []types.Type) (*Aggregate, error) {
	a := &Aggregate{Name: "count", Args: fields, Result: types.Int8}
	a.describe(true)
	return a, a.checkComparable(true)
}

// rowArguments returns how many arguments, at most, are read from each row. The others are options.
func rowArguments(name string) int {
	switch name {
	case "covar_pop", "covar_samp", "covariance", "corr", "first", "last", "arg_min", "arg_max",
		"string_agg", "json_object_agg", "jsonb_object_agg":
		return 2
	}
	if strings.HasPrefix(name, "regr_") {
		return 2
	}
	return 1
}

// checkComparable refuses json wherever the aggregate compares values.
func (a *Aggregate) checkComparable(distinct bool) error {
	var compared []types.Type
	switch a.Name {
	case "min", "max", "mode", "top_k", "histogram", "percentile_disc", "approx_count_distinct":
		compared = a.Args
	case "first", "last", "arg_min", "arg_max":
		compared = a.Args[1:]
	}
	if distinct {
		compared = a.Args
	}
	if i := slices.IndexFunc(compared, func(t types.Type) bool { return !t.Elem().Ordered() }); i >= 0 {
		return errUnordered(compared[i])
	}
	return nil
}

func (a *Aggregate) describe(distinct bool) {
	switch a.Name {
	case "min", "max", "bool_or", "bool_and", "approx_count_distinct":
		// Repeats change nothing, so these keep their tiles.
		distinct = false
	case "first", "last", "arg_min", "arg_max", "first_k", "last_k", "decayed_sum":
		a.UsesOrder, a.NeedsEventTime, a.Decays = true, len(a.Args) == 1, a.Name == "decayed_sum"
	case "any_value":
		a.UsesOrder = true
	case "median", "percentile_cont", "percentile_disc", "mode", "top_k":
		a.Linear = true
	case "histogram":
		a.Linear = len(a.Options) == 0
	case "array_agg", "string_agg", "json_agg", "jsonb_agg", "json_object_agg", "jsonb_object_agg":
		// Distinct values come sorted, as in PostgreSQL, unless the caller sets UsesOrder for an ORDER BY.
		a.UsesOrder, a.Linear = !distinct, true
	}
	a.Distinct = distinct && len(a.Args) != 0
	a.Linear = a.Linear || a.Distinct
}
