package fn_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// describeAggregate resolves "[distinct] name type ...", where ? is an untyped argument.
func describeAggregate(t *testing.T, call string) string {
	t.Helper()
	call, distinct := strings.CutPrefix(call, "distinct ")
	words := strings.Fields(call)
	args := make([]types.Type, len(words)-1)
	for i, word := range words[1:] {
		name, array := strings.CutSuffix(word, "[]")
		var err error
		if args[i], err = types.TypeByName(name, nil, array); err != nil && name != "?" {
			t.Fatal(err)
		}
	}
	a, err := fn.ResolveAggregate(words[0], args, distinct)
	if (err == nil || len(args) != 0) != fn.IsAggregate(words[0]) {
		t.Errorf("IsAggregate is wrong about %s", words[0])
	}
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprintf("%s%v%v %s", a.Name, a.Args, a.Options, a.Result)
	for i, set := range []bool{a.Distinct, a.UsesOrder, a.NeedsEventTime, a.Linear} {
		if set {
			text += []string{", distinct", ", ordered", ", timed", ", linear"}[i]
		}
	}
	return strings.ReplaceAll(text, "double precision", "float8")
}

func TestResolveAggregate(t *testing.T) {
	for call, want := range map[string]string{
		"count":                            "count[][] bigint",
		"distinct count ?":                 "count[text][] bigint, distinct, linear",
		"mean int8":                        "avg[bigint][] float8",
		"sum int2":                         "sum[smallint][] bigint",
		"distinct max varchar":             "max[text][] text",
		"min ?":                            "min[text][] text",
		"stddev numeric int4":              "stddev[numeric][bigint] float8",
		"correlation int4 float4 int4":     "corr[integer real][bigint] float8",
		"last json":                        "last[json][] json, ordered, timed",
		"last text int8":                   "last[text bigint][] text, ordered",
		"last_k text int4":                 "last_k[text][bigint] text[], ordered, timed",
		"decayed_sum int4 ?":               "decayed_sum[float8][interval] float8, ordered, timed",
		"tdigest_quantile int4 numeric":    "tdigest_quantile[float8][float8] float8",
		"tdigest_quantiles int4 numeric[]": "tdigest_quantiles[float8][float8[]] jsonb",
		"percentile_cont numeric numeric":  "percentile_cont[float8][float8] float8, linear",
		"percentile_disc text numeric[]":   "percentile_disc[text][float8[]] text[], linear",
		"histogram int4":                   "histogram[integer][] jsonb, linear",
		"histogram int4 int4[]":            "histogram[float8][float8[]] bigint[]",
		"string_agg varchar ?":             "string_agg[text text][] text, ordered, linear",
		"distinct array_agg int4":          "array_agg[integer][] integer[], distinct, linear",
		"any_true int4":                    "function any_true(integer) does not exist",
		"sum ?":                            "function sum(unknown) is not unique",
		"abs":                              "function abs() does not exist",
	} {
		if got := describeAggregate(t, call); got != want {
			t.Errorf("%s\n got %s\nwant %s", call, got, want)
		}
	}
}
