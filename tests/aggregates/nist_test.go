package aggregates_test

import (
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec/agg/aggtest"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

func nistLines(t *testing.T, name string) []string {
	t.Helper()
	text, err := os.ReadFile(pgtest.DataFile(t, "nist/"+name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

// checkCertified reads the values as numeric, where all 15 certified digits must
// agree, and as float8, where reading them alone may cost floatTolerance.
func checkCertified(t *testing.T, name, call, certified string, floatTolerance float64, columns ...[]string) {
	t.Helper()
	want, rng := aggtest.Column(t, types.Float8, certified).Floats[0], rand.New(rand.NewPCG(1, 1))
	for inputType, tolerance := range map[types.Type]float64{types.Numeric: 5e-15, types.Float8: floatTolerance} {
		var args []*types.Vector
		for _, values := range columns {
			// A huge first row passes through the window.
			args = append(args, aggtest.Column(t, inputType, append([]string{"1e300"}, values...)...))
		}
		c := aggtest.MustBuild(t, call, aggtest.Rows(args...))
		got, err := c.Value(c.Slid(rng, 1, args[0].Len()))
		if err != nil || !(math.Abs(got.Floats[0]/want-1) <= tolerance) {
			t.Errorf("%s of %s as %s is %v (error %v), certified %s", call, name, inputType, got.Floats, err, certified)
		}
	}
}

func TestNISTMeansAndDeviations(t *testing.T) {
	inputError := map[string]float64{"NumAcc3": 3.5e-10, "NumAcc4": 5.6e-9}
	for _, line := range nistLines(t, "certified.csv")[1:] {
		fields := strings.Split(strings.TrimSpace(line), ",")
		name, count, mean, deviation := fields[0], fields[1], fields[2], fields[3]
		firstLine, err := strconv.Atoi(fields[4])
		values := strings.Fields(strings.Join(nistLines(t, name+".txt")[firstLine-1:], " "))
		if err != nil || strconv.Itoa(len(values)) != count {
			t.Fatalf("%s: read %d values of %s (error %v)", name, len(values), count, err)
		}
		checkCertified(t, name, "avg", mean, 5e-15, values)
		checkCertified(t, name, "stddev_samp", deviation, max(inputError[name], 1e-13), values)
	}
}

func TestNISTNorris(t *testing.T) {
	var y, x []string
	for _, line := range nistLines(t, "Norris.dat")[60:] {
		pair := strings.Fields(line)
		y, x = append(y, pair[0]), append(x, pair[1])
	}
	checkCertified(t, "Norris", "regr_r2", "0.999993745883712", 5e-15, y, x)
	checkCertified(t, "Norris", "regr_slope", "1.00211681802045", 5e-15, y, x)
	checkCertified(t, "Norris", "regr_intercept", "-0.262323073774029", 1e-13, y, x)
}
