package expressions

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// These tests cover what PostgreSQL cannot check: our own functions and limits, and what varies.

// callOf takes each argument as an untyped literal, or as "text::type".
func callOf(t *testing.T, name string, args ...string) call {
	c := call{name: name}
	for _, arg := range args {
		text, typeName, typed := strings.Cut(arg, "::")
		a := argument{text: text}
		if typed {
			var err error
			a.t, err = types.TypeByName(typeName, nil, false)
			check(t, err)
		}
		c.args = append(c.args, a)
	}
	return c
}

type session struct{}

func (session) User() string     { return "ada" }
func (session) Database() string { return "features" }
func (session) ProcessID() int32 { return 42 }

func (session) Setting(name string) (string, error) {
	if name == "timezone" {
		return "UTC", nil
	}
	return "", types.Errorf(types.UndefinedObject, "unrecognized configuration parameter %q", name)
}

func TestOwnAndSessionFunctions(t *testing.T) {
	e, err := newEvaluator()
	check(t, err)
	e.env.Session = session{}
	for _, test := range [][]string{
		{`double precision \["2.68"\]`, "round", "2.675::float8", "2"},
		{`double precision \["-3"\]`, "round", "-2.5::float4", "0"},
		{`double precision \["1200"\]`, "round", "1234.5::float8", "-2"},
		{`double precision \["0.30000000000000004"\]`, "round", "0.30000000000000004::float8", "17"},
		{`double precision \["1e\+300"\]`, "round", "1e300::float8", "2147483647"},
		{`double precision \["NaN"\]`, "round", "NaN::float8", "1"},
		{`22003 .*`, "round", "1.7e308::float8", "-308"},
		{`numeric \["5.00"\]`, "round", "5::int4", "2::int4"},
		{`double precision \["3"\]`, "log10", "1000::float8"},
		{`double precision \["0.5"\]`, "sind", "30"},
		{`double precision \["7"\]`, "float8", "7::int4"},
		{`42883 .*`, "float8", "t::bool"},
		{`0A000 the function to_number .*`, "to_number", "1", "9"},
		{`0A000 a back reference .*`, "~", "aa", `(a)\1`},
		{`0A000 lookahead .*`, "~", "aa", `a(?=a)`},
		{`text \["PostgreSQL 17.0 \(Lookback\)"\]`, "version"},
		{`text \["ada"\]`, "current_user"},
		{`text \["features"\]`, "current_database"},
		{`integer \["42"\]`, "pg_backend_pid"},
		{`text \["UTC"\]`, "current_setting", "timezone"},
		{`42704 .*`, "current_setting", "absent"},
		{`text \["<null>"\]`, "current_setting", "absent", "true"},
		{`double precision \["(0\.\d+|.*e-\d+)"\]`, "random"},
		{`integer \["[3-5]"\]`, "random", "3::int4", "5"},
		{`bigint \["-?\d+"\]`, "random", "-9223372036854775808::int8", "9223372036854775807"},
		{`numeric \["1\.[2-4]\d"\]`, "random", "1.2::numeric", "1.49"},
		{`22023 .*`, "random", "2::int4", "1"},
		{`double precision \["7"\]`, "random_normal", "7", "0"},
		{`uuid \[".{14}4.{4}[89ab].{16}"\]`, "gen_random_uuid"},
	} {
		if got := e.evaluate(callOf(t, test[1], test[2:]...)).String(); !regexp.MustCompile("^" + test[0] + "$").MatchString(got) {
			t.Errorf("%q gives %s, want %s", test[1:], got, test[0])
		}
	}
}

func TestOversizedResultsFailBeforeTheMemoryIsTaken(t *testing.T) {
	e, err := newEvaluator()
	check(t, err)
	long := strings.Repeat("a", 1<<16)
	for _, test := range [][]string{
		{"repeat", "ab", "500000000"},
		{"lpad", "a", "1000000000"},
		{"replace", long, "a", long},
		{"regexp_replace", long, "a", long, "g"},
		{"regexp_match", long[:1<<15] + long + long + long, strings.Repeat("(", 90) + ".*" + strings.Repeat(")", 90)},
		{"format", "%1000000000s", "a"},
		{"~", "a", strings.Repeat("(", 1<<16)},
		{"~", "a", "((a{255}){255}){255}"},
		{"~", "a", strings.Repeat(`\w`, 1<<16)},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := e.evaluate(callOf(t, test[0], test[1:]...))
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; got.code != types.ProgramLimitExceeded || taken > 10*types.MaxValueBytes {
			t.Errorf("%.20q gives %.100s and allocates %d bytes", test, got, taken)
		}
	}
}

func TestLazyMatchesInALongTextStayWithinTheLimitOnSteps(t *testing.T) {
	e, err := newEvaluator()
	check(t, err)
	if got := e.evaluate(callOf(t, "regexp_count", strings.Repeat("<a>", 50000), "<.*?>")).String(); got != `integer ["50000"]` {
		t.Error(got)
	}
}

func TestAssignmentRefusesWhatAnExplicitCastCuts(t *testing.T) {
	e, err := newEvaluator()
	check(t, err)
	short, err := types.TypeByName("varchar", []int64{2}, false)
	check(t, err)
	long := types.NewVector(types.Text)
	long.AppendString("abc")
	cast, err := fn.ResolveCast(types.Text, short, fn.Assignment)
	check(t, err)
	if _, err := e.run(cast, []*types.Vector{long}); err == nil || failure(err).code != types.StringDataRightTruncation || fn.PreservesValue(cast) {
		t.Errorf("assigning 'abc' to varchar(2) gives %v", err)
	}
}

func TestCommonKernelsDoNotAllocate(t *testing.T) {
	e, err := newEvaluator()
	check(t, err)
	for _, test := range [][]string{
		{"+", "1::int8", "2::int4"}, {"/", "1::float8", "3"}, {"*", "1.5::numeric", "2.25"}, {"<", "1.5::numeric", "2"},
		{"=", "a::text", "b"}, {"||", "a::text", "1::int4"}, {"~~*", "Abc", "%b%"}, {"lower", "ABC"}, {"substr", "abc", "2"},
		{"btrim", " a "}, {"split_part", "a,b", ",", "2"}, {"concat", "a", "1::int4"}, {"ln", "2"}, {"round", "2.678::float8", "2"},
		{"greatest", "1::int4", "2"}, {"nullif", "a", "a"}, {"int4", "1.5::float8"}, {"text", "1::int4"}, {"int8", "12::text"},
	} {
		sig, args, err := e.prepare(callOf(t, test[0], test[1:]...))
		check(t, err)
		kernel, err := scalar.New(sig)
		check(t, err)
		batch, out := types.NewBatch(sig.Args...), types.NewVector(sig.Result)
		batch.AppendRows(&types.Batch{Columns: args}, slices.Repeat([]int32{0}, types.BatchRows))
		if n := testing.AllocsPerRun(10, func() { check(t, kernel(&e.env, batch.Columns, batch.Len, out)) }); n > 0 {
			t.Errorf("%q allocates %v times a batch", test, n)
		}
	}
}
