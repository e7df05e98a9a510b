package agg

import (
	"fmt"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// builders holds the constructor of each aggregate, under its canonical name.
var builders = map[string]func(*call) (Func, error){
	"count": newCount, "sum": newSum, "avg": newAvg,
	"min": newExtreme(least), "max": newExtreme(greatest),
	"bool_or": newBoolOr, "bool_and": newBoolAnd,

	"var_pop": newVariance(population), "var_samp": newVariance(sample), "variance": newVariance(sample),
	"stddev_pop": newStddev(population), "stddev_samp": newStddev(sample), "stddev": newStddev(sample),
	"skewness": newSkewness, "kurtosis": newKurtosis,

	"covar_pop": newPaired(population, covariance), "covar_samp": newPaired(sample, covariance),
	"covariance": newPaired(population, covariance), "corr": newPaired(population, correlation),
	"regr_slope": newPaired(population, regrSlope), "regr_intercept": newPaired(population, regrIntercept),
	"regr_avgx": newPaired(population, regrAvgX), "regr_avgy": newPaired(population, regrAvgY),
	"regr_sxx": newPaired(population, regrSxx), "regr_syy": newPaired(population, regrSyy),
	"regr_sxy": newPaired(population, regrSxy), "regr_r2": newPaired(population, regrR2),
	"regr_count": newRegrCount,

	"first": newPick(least), "arg_min": newPick(least), "last": newPick(greatest), "arg_max": newPick(greatest),
	"any_value": newAnyValue, "first_k": newEndK(least), "last_k": newEndK(greatest), "decayed_sum": newDecayedSum,

	"tdigest_median": newDigestMedian, "tdigest_quantile": newDigestQuantile, "tdigest_quantiles": newDigestQuantiles,
	"approx_count_distinct": newApproxCountDistinct,

	"median": newPercentileCont, "percentile_cont": newPercentileCont, "percentile_disc": newPercentileDisc,
	"mode": newMode, "top_k": newTopK, "histogram": newHistogram,

	"array_agg": newArrayAgg, "string_agg": newStringAgg, "json_agg": newJSONAgg, "jsonb_agg": newJSONAgg,
	"json_object_agg": newObjectAgg, "jsonb_object_agg": newObjectAgg,
}

// The values of Func.TileRows.
const (
	smallTileRows = 64
	// largeTileRows is for states of hundreds of bytes or more.
	largeTileRows = 512
)

// call is what a builder is given.
type call struct {
	*fn.Aggregate
	options []*types.Vector
	// built is the Func that New will return.
	built *Func
}

// New settles an aggregate. The first row of each vector is the value of one of f.Options.
func New(f *fn.Aggregate, options []*types.Vector) (*Func, error) {
	build, ok := builders[f.Name]
	if !ok {
		return nil, types.Unsupported("the aggregate " + f.Name)
	}
	c := &call{Aggregate: f, options: options, built: new(Func)}
	plain, err := build(c)
	if err != nil {
		return nil, err
	}
	*c.built = plain
	if f.Distinct {
		*c.built = newDistinct(c, plain)
	}
	c.built.Zone = time.UTC
	return c.built, nil
}

// CountsRows reports whether f is count(*). Its state reads no rows, so Add(nil, 0, n) adds n of them.
func CountsRows(f *Func) bool { return f.StateKey == countRowsKey }

// key names a kind of state over the call's argument types, with any settings that shape it.
func (c *call) key(state string, settings ...int64) string {
	parts := make([]string, 0, len(c.Args)+len(settings))
	for _, t := range c.Args {
		parts = append(parts, t.Base().String())
	}
	for _, setting := range settings {
		parts = append(parts, fmt.Sprint(setting))
	}
	return state + "(" + strings.Join(parts, ",") + ")"
}
