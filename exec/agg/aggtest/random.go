package aggtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/sql/types"
)

// awkward lists, by type, the values that break careless code: extremes, and equals that print differently.
var awkward = map[string]string{
	"bool":        "t|f",
	"int2":        "0|1|-1|2|32767|-32768",
	"int4":        "0|1|-1|2|2147483647|-2147483648",
	"int8":        "0|1|-1|9007199254740993|9223372036854775807|-9223372036854775808",
	"float4":      "0|-0|1|0.1|-0.1|16777216|1e-45|3e38|-3e38|NaN|Infinity|-Infinity",
	"float8":      "0|-0|1|0.1|5e37|-5e37|4e-41|5e-324|2.3e-308|1.7e308|-1.7e308|NaN|Infinity|-Infinity",
	"numeric":     "0|0.00|1|1.0|1.00|-1.5|1e30|-1e30|1e-30|123456789012345678901234567890.123|NaN|Infinity|-Infinity",
	"text":        `|a|b|ab|a b|é|"|{x}|1`,
	"bytea":       `\x|\x00|\x0000|\x0001|\xff`,
	"uuid":        "00000000-0000-0000-0000-000000000000|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
	"date":        "2026-03-01|1969-12-31|2000-01-01|infinity|-infinity",
	"timestamptz": "2026-03-01 12:00Z|1969-12-31 23:59:59.999999Z|infinity|-infinity",
	"interval":    "0|1 day|24 hours|1 month|30 days|-90 minutes|1 year 1 microsecond|infinity|-infinity",
	"json":        `1|"a"|null|{"b": 1,"a":2}|[ ]`,
	"jsonb":       `1|1.0|"1"|null|{"b": 1, "a": 2}|[]|[1]|true`,
	"int4[]":      "{}|{1}|{1,2}|{NULL}|{-1,NULL}",
	"numeric[]":   "{}|{1.0}|{1.00}|{2,NULL}",
}

// RandomColumn returns n values of the named type. Some columns are tame, and some full of NULLs or awkward values.
func RandomColumn(tb testing.TB, rng *rand.Rand, name string, n int) *types.Vector {
	tb.Helper()
	t, pool := Type(tb, name), strings.Split(awkward[name], "|")
	rng.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	pool = pool[:1+rng.IntN(len(pool))]
	nullShare := []float64{0, 0, 0.1, 0.8}[rng.IntN(4)]
	awkwardShare := []float64{0, 0, 0.05, 1}[rng.IntN(4)]
	spread := []float64{0.001, 2, 2, 30}[rng.IntN(4)]
	values := make([]string, n)
	for i := range values {
		values[i] = ordinary(rng, t, spread)
		if values[i] == "" || rng.Float64() < awkwardShare {
			values[i] = pool[rng.IntN(len(pool))]
		}
		if rng.Float64() < nullShare {
			values[i] = Null
		}
	}
	return Column(tb, t, values...)
}

// ordinary returns a number whose logarithm has the given spread, or nothing for other types.
func ordinary(rng *rand.Rand, t types.Type, spread float64) string {
	x := math.Exp(min(max(spread*rng.NormFloat64(), -80), 80))
	if spread > 1 && rng.IntN(3) == 0 {
		x = -x
	}
	switch t {
	case types.Int2, types.Int4:
		return strconv.Itoa(rng.IntN(40) - 10)
	case types.Int8:
		return fmt.Sprint(int64(rng.Uint64()) >> rng.IntN(64))
	case types.Float4, types.Float8:
		return fmt.Sprint(x)
	case types.Numeric:
		return strconv.FormatFloat(x, 'f', rng.IntN(5), 64)
	}
	return ""
}

// RandomRows returns n rows of the named types, out of order and with many ties in time.
func RandomRows(tb testing.TB, rng *rand.Rand, n int, names ...string) *agg.Rows {
	tb.Helper()
	rows := new(agg.Rows)
	for _, name := range names {
		rows.Args = append(rows.Args, RandomColumn(tb, rng, name, n))
	}
	for _, arrival := range rng.Perm(n) {
		rows.Times = append(rows.Times, -int64(rng.IntN(n))*1_000_000)
		rows.Arrivals = append(rows.Arrivals, int64(arrival))
	}
	return rows
}
