package agg_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/agg/aggtest"
	"github.com/lookbackdb/lookback/sql/fn"
)

// everyCall lists calls and their argument types, in the shorthand of fn.Expand.
var everyCall = fn.Expand(strings.NewReplacer(
	"NUMBER", "{int4,int8,float4,float8,numeric}",
	"SCALAR", "{bool,int8,float8,numeric,text,bytea,uuid,date,timestamptz,interval,jsonb}",
).Replace(`
	{,distinct }{sum,avg}:{int2,int4,int8,float4,float8,numeric,interval}
	{count,distinct count,min,max,mode,histogram,approx_count_distinct,percentile_disc 0.3}:SCALAR
	{distinct count,min,max,mode,first,last,jsonb_agg}:{int4[],numeric[]}
	{,distinct }{first,last,any_value,first_k 3,last_k 3,top_k 2,array_agg,json_agg}:SCALAR
	{bool_or,bool_and}:bool
	{var_pop,var_samp,stddev_pop,stddev 2,distinct variance,skewness,kurtosis}:NUMBER
	{covar_samp,corr,regr_intercept,regr_count,distinct covar_pop}:{int8,float8,numeric} {int8,float8,numeric}
	{arg_min,arg_max}:{json,float8} SCALAR
	{median,percentile_cont 0.9}:{float8,interval}
	{tdigest_median,tdigest_quantile 0.9,decayed_sum 1h,decayed_sum 100ms,decayed_sum 1us}:float8
	{,distinct }string_agg:text text
	{json,jsonb}_object_agg:text numeric
`) + "\n")

func eachCall(t *testing.T, test func(t *testing.T, rng *rand.Rand, call string, args []string)) {
	for seed, line := range append(everyCall, "histogram {-1,0,1,1,50}:float8", "percentile_disc {1,0,0.5}:text") {
		call, args, _ := strings.Cut(line, ":")
		t.Run(line, func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, uint64(seed))), call, strings.Fields(args)) })
	}
}

func TestOrderAndGroupingChangeNothing(t *testing.T) {
	eachCall(t, func(t *testing.T, rng *rand.Rand, call string, args []string) {
		for range 25 {
			n := rng.IntN(80)
			c := aggtest.MustBuild(t, call, aggtest.RandomRows(t, rng, n, args...))
			want, state := c.Result(c.Direct(0, n)), c.NewState()
			for range 3 {
				state.Reset()
				if got := c.Result(c.Scatter(rng, state, 0, n)); got != want {
					t.Fatalf("scattered rows gave %s, and the same rows at once %s", got, want)
				}
			}
			if len(state.Encode(nil)) == 0 || state.Size() <= 0 {
				t.Fatal("the state has no encoding or no size")
			}
			if got := c.Result(state); got != want {
				t.Fatalf("a second read gave %s, and the first %s", got, want)
			}
		}
	})
}

func TestRowsThatLeaveLeaveNoTrace(t *testing.T) {
	eachCall(t, func(t *testing.T, rng *rand.Rand, call string, args []string) {
		const n = 100
		for range 6 {
			c := aggtest.MustBuild(t, call, aggtest.RandomRows(t, rng, n, args...))
			state := c.NewState()
			remover, slides := state.(agg.Remover)
			for lo, hi := 0, 0; slides && lo < n; {
				newHi := min(hi+rng.IntN(10), n)
				newLo := min(lo+rng.IntN(9), newHi)
				c.Scatter(rng, state, hi, newHi)
				if !remover.Remove(c.Rows, lo, newLo) {
					state.Reset()
					state.Add(c.Rows, newLo, newHi)
				}
				lo, hi = newLo, newHi
				if got, want := c.Result(state), c.Result(c.Direct(lo, hi)); got != want {
					t.Fatalf("a window slid to [%d, %d) gave %s, want %s", lo, hi, got, want)
				}
			}
		}
	})
}

func TestRemoveGivesUpOnlyWhenItMust(t *testing.T) {
	for _, call := range []string{"max", "last", "last_k 2", "decayed_sum 1h", "sum", "median", "distinct count"} {
		c := aggtest.MustBuild(t, call, aggtest.Rows(aggtest.Column(t, aggtest.Type(t, "float8"), "1", "2", "3", "4")))
		if !c.Direct(0, 4).(agg.Remover).Remove(c.Rows, 0, 2) {
			t.Errorf("%s could not let go of its oldest rows", call)
		}
	}
}

func TestStateKeys(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	rows := aggtest.RandomRows(t, rng, 50, "float8")
	owners := map[string]string{}
	for _, family := range []string{
		"sum,avg,mean", "var_pop,var_samp,variance 3,stddev,stddev_pop", "skewness,kurtosis", "min,distinct min", "max",
		"count", "distinct count", "distinct sum,distinct avg,distinct array_agg", "distinct last_k 2", "distinct first",
		"tdigest_median,tdigest_quantile 0.1 100,tdigest_quantiles {0.5}", "tdigest_median 200", "first", "last", "any_value",
		"mode,top_k 3,histogram,percentile_disc 0.5", "median,percentile_cont 0.1", "last_k 2", "last_k 3", "first_k 2",
		"decayed_sum 1d,decayed_sum 24h", "decayed_sum 1h", "histogram {1}", "histogram {2}", "array_agg,jsonb_agg",
	} {
		calls := strings.Split(family, ",")
		head := aggtest.MustBuild(t, calls[0], rows)
		if other, taken := owners[head.StateKey]; taken {
			t.Errorf("%s and %s share the key %s", family, other, head.StateKey)
		}
		owners[head.StateKey] = family
		for _, call := range calls[1:] {
			c := aggtest.MustBuild(t, call, rows)
			if c.StateKey != head.StateKey || c.Result(head.Direct(0, 50)) != c.Result(c.Direct(0, 50)) {
				t.Errorf("%s cannot read the state of %s", call, calls[0])
			}
		}
	}
}

func TestCountOfRowsNeedsNoRows(t *testing.T) {
	c := aggtest.MustBuild(t, "count", new(agg.Rows))
	state := c.NewState()
	state.Add(nil, 0, 7)
	if got := c.Result(state); got != "7" || !agg.CountsRows(c.Func) {
		t.Errorf("count(*) gave %s, with CountsRows %t", got, agg.CountsRows(c.Func))
	}
	if agg.CountsRows(aggtest.MustBuild(t, "count", aggtest.Rows(aggtest.Column(t, aggtest.Type(t, "int4")))).Func) {
		t.Error("count(x) is taken for count(*)")
	}
}
