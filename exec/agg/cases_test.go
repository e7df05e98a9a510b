package agg_test

import (
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/agg/aggtest"
	"github.com/lookbackdb/lookback/sql/types"
)

func TestCases(t *testing.T) {
	script, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(5, 5))
	for line := range strings.SplitSeq(string(script), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		fields := strings.Split(line, " | ")
		rows, expired := parseRows(t, strings.Fields(fields[1]), fields[2])
		var got string
		if c, err := aggtest.Build(t, fields[0], rows); err != nil {
			got = "ERROR " + string(types.AsError(err).Code)
		} else {
			got = c.Result(c.Slid(rng, expired, len(rows.Times)))
		}
		if got != fields[3] {
			t.Errorf("%s\n\tgot %s", line, got)
		}
	}
}

func parseRows(t *testing.T, typeNames []string, text string) (rows *agg.Rows, expired int) {
	t.Helper()
	values := make([][]string, len(typeNames))
	var times []int64
	for row := range strings.SplitSeq(text, "; ") {
		row, gone := strings.CutPrefix(row, "<")
		if gone {
			expired++
		}
		row, offset, timed := strings.Cut(row, " @")
		seconds, err := strconv.ParseInt(offset, 10, 64)
		if timed && err != nil {
			t.Fatal(err)
		}
		times = append(times, seconds*1_000_000)
		for i, value := range strings.Split(row, " ~ ") {
			values[i] = append(values[i], value)
		}
	}
	var columns []*types.Vector
	for i, name := range typeNames {
		columns = append(columns, aggtest.Column(t, aggtest.Type(t, name), values[i]...))
	}
	rows = aggtest.Rows(columns...)
	rows.Times = times
	return rows, expired
}

func TestOversizedResultIsRefused(t *testing.T) {
	x := types.NewVector(types.Text)
	x.AppendString(strings.Repeat("x", types.MaxValueBytes/2))
	x.AppendRepeat(x, 0, 2)
	for call, rows := range map[string]*agg.Rows{"array_agg": aggtest.Rows(x), "string_agg": aggtest.Rows(x, x), "jsonb_agg": aggtest.Rows(x)} {
		if c := aggtest.MustBuild(t, call, rows); c.Result(c.Direct(0, 3)) != "ERROR 54000" {
			t.Errorf("%s made a value past the limit", call)
		}
	}
}
