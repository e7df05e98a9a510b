package realdata_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

// certifiedDigits is the relative error of a value certified to 15 digits.
const certifiedDigits = 5e-15

// startNIST makes a view that has each statistic of numeric input, where every certified digit must agree, and of float input.
func startNIST(t *testing.T) *pgx.Conn {
	t.Helper()
	conn := harness.Start(t, server.Config{}).Connect(t)
	harness.Exec(t, conn, `
		CREATE STREAM readings (name text KEY, ts timestamptz EVENT TIME, y numeric, x numeric);
		CREATE MATERIALIZED VIEW statistics AS
		SELECT name, count(*) OVER LAST '1d' AS n,
		       avg(y) OVER LAST '1d' AS mean, avg(y::float8) OVER LAST '1d' AS float_mean,
		       stddev(y) OVER LAST '1d' AS deviation, stddev(y::float8) OVER LAST '1d' AS float_deviation,
		       corr(y, x) OVER LAST '1d' ^ 2 AS r2, corr(y::float8, x::float8) OVER LAST '1d' ^ 2 AS float_r2
		FROM readings GROUP BY name`)
	return conn
}

// loadNIST puts a line of values at each second of a day, after a huge one that has just left the window when that day ends.
func loadNIST(t *testing.T, conn *pgx.Conn, name, file string, firstLine int) {
	t.Helper()
	rows := []string{fmt.Sprintf("('%s', '2026-03-01', 1e300, -1e300)", name)}
	lines := strings.Split(strings.TrimSpace(harness.ReadFile(t, pgtest.DataFile(t, "nist/"+file))), "\n")
	for i, line := range lines[firstLine-1:] {
		values := append(strings.Fields(line), "NULL")
		rows = append(rows, fmt.Sprintf("('%s', timestamptz '2026-03-01' + interval '%ds', %s, %s)", name, i+1, values[0], values[1]))
	}
	harness.Exec(t, conn, "INSERT INTO readings VALUES "+strings.Join(rows, ", "))
	harness.Exec(t, conn, "CHECKPOINT")
}

func checkCertified(t *testing.T, conn *pgx.Conn, name, column, certified string, tolerance float64) {
	t.Helper()
	got := harness.Text(t, conn, "SELECT "+column+" FROM statistics AS OF TIMESTAMP '2026-03-02' WHERE name = $1", name)
	if !(math.Abs(number(t, got)/number(t, certified)-1) <= tolerance) {
		t.Errorf("%s of %s is %s, certified %s", column, name, got, certified)
	}
}

func TestNISTThroughARollingView(t *testing.T) {
	sets, conn := readCSV(t, pgtest.DataFile(t, "nist/certified.csv"))[1:], startNIST(t)
	// Merely reading these as floats costs so much.
	inputError := map[string]float64{"NumAcc3": 3.5e-10, "NumAcc4": 5.6e-9}
	for _, set := range sets {
		name, count, mean, deviation := set[0], set[1], set[2], set[3]
		loadNIST(t, conn, name, name+".txt", int(number(t, set[4])))
		checkCertified(t, conn, name, "n", count, 0)
		checkCertified(t, conn, name, "mean", mean, certifiedDigits)
		checkCertified(t, conn, name, "float_mean", mean, certifiedDigits)
		checkCertified(t, conn, name, "deviation", deviation, certifiedDigits)
		checkCertified(t, conn, name, "float_deviation", deviation, max(inputError[name], 1e-13))
	}
	loadNIST(t, conn, "Norris", "Norris.dat", 61)
	checkCertified(t, conn, "Norris", "r2", "0.999993745883712", certifiedDigits)
	checkCertified(t, conn, "Norris", "float_r2", "0.999993745883712", certifiedDigits)
}
