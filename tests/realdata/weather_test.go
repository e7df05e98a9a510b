package realdata_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var fractions = []string{"0", "0.001", "0.005", "0.01", "0.05", "0.1", "0.25", "0.5", "0.75", "0.9", "0.95", "0.99", "0.995", "0.999", "1"}

// The file is sorted by airport, so for the view of all three most rows arrive late.
func TestDigestsOfWeather(t *testing.T) {
	path := pgtest.DataFile(t, "weather.csv")
	records := readCSV(t, path)
	header, lookback := records[0], harness.Start(t, server.Config{Memory: 16 << 20})
	first, timeColumn := slices.Index(header, "temp"), len(header)-1
	var digests []string
	for _, name := range header[first:timeColumn] {
		digests = append(digests, fmt.Sprintf("tdigest_quantiles(%[1]s, '{%[2]s}') OVER LAST '200d' AS %[1]s", name, strings.Join(fractions, ",")))
	}
	harness.Psql(t, lookback.URL(), fmt.Sprintf(`
		CREATE STREAM weather (origin text KEY, %[1]s float8, time_hour timestamptz EVENT TIME);
		CREATE MATERIALIZED VIEW airports AS SELECT origin, %[2]s FROM weather GROUP BY origin;
		CREATE MATERIALIZED VIEW city AS SELECT '' AS origin, %[2]s FROM weather;
		\copy weather FROM '%[3]s' (FORMAT csv, HEADER, NULL 'NA')
		VACUUM;`, strings.Join(header[1:timeColumn], " float8, "), strings.Join(digests, ", "), path))

	conn := lookback.Connect(t)
	for _, window := range [][2]string{{"2012-10-13T00:00:00Z", "2013-05-01T00:00:00Z"}, {"2013-06-01T07:00:00Z", "2013-12-18T07:00:00Z"}} {
		rows := harness.Rows(t, conn, "SELECT * FROM airports UNION ALL SELECT * FROM city AS OF TIMESTAMP $1", window[1])
		if len(rows) != 4 {
			t.Fatalf("%d rows, want three airports and the city", len(rows))
		}
		for _, row := range rows {
			for column := first; column < timeColumn; column++ {
				var values []float64
				for _, record := range records[1:] {
					if at := record[timeColumn]; at > window[0] && at <= window[1] && strings.HasPrefix(record[0], row[0]) && record[column] != "NA" {
						values = append(values, number(t, record[column]))
					}
				}
				checkRanks(t, fmt.Sprintf("%s at %q until %s", header[column], row[0], window[1]), row[1+column-first], values)
			}
		}
	}
}

// checkRanks holds a digest to its contract: 1% in rank, and 0.1% in the tails.
func checkRanks(t *testing.T, about, digest string, values []float64) {
	t.Helper()
	var quantiles map[string]float64
	harness.Check(t, json.Unmarshal([]byte(digest), &quantiles))
	slices.Sort(values)
	n := float64(len(values))
	for _, fraction := range fractions {
		q, allowed := number(t, fraction), 0.01
		if q <= 0.01 || q >= 0.99 {
			allowed = 0.001
		}
		// An exact quantile may itself lie between two rows.
		allowed = max(allowed, 1/n)
		x, found := quantiles[fraction]
		below, upTo := float64(sort.SearchFloat64s(values, x))/n, float64(sort.SearchFloat64s(values, math.Nextafter(x, math.Inf(1))))/n
		if !found || below > q+allowed || upTo < q-allowed {
			t.Errorf("%s: quantile %s of %v values is %v, whose rank is from %v to %v", about, fraction, n, x, below, upTo)
		}
	}
}
