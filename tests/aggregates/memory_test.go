package aggregates_test

import (
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// Queries share 8 MiB here. The distinct values of a key in "fits" take over half of that, and those of "vast" more than all.
func TestStatesOfAViewStayWithinTheMemoryOfQueries(t *testing.T) {
	conn := harness.Start(t, server.Config{Memory: 32 << 20}).Connect(t)
	harness.Exec(t, conn, `
		CREATE STREAM s (k int KEY, ts timestamptz EVENT TIME, x bigint);
		CREATE MATERIALIZED VIEW fits AS SELECT k, count(DISTINCT x) AS n FROM s GROUP BY k;
		CREATE MATERIALIZED VIEW vast AS SELECT k / 100 AS k, count(DISTINCT x) AS n FROM s GROUP BY 1;
		INSERT INTO s SELECT g / 60000, '2020-01-01', g FROM generate_series(0, 359999) g`)

	for _, query := range []string{
		"SELECT n FROM vast WHERE k = 0",
		"SELECT n FROM vast",
		"SELECT n FROM generate_series(0, 1) g JOIN vast AS OF TIMESTAMP '2021-01-01'::date + g ON k = g",
		"SELECT n FROM generate_series(0, 5000) g JOIN vast AS OF TIMESTAMP '2021-01-01'::date + g ON k = g",
	} {
		if _, err := conn.Exec(harness.Context(t), query); harness.SQLState(err) != "53200" {
			t.Errorf("%s: got %v, want out of memory", query, err)
		}
	}
	// The failed reads gave their memory back, and keys that fit only one at a time take turns.
	for query, want := range map[string]string{
		"SELECT n FROM fits WHERE k = 3": "60000",
		"SELECT sum(n) FROM fits":        "360000",
		"SELECT sum(n) FROM generate_series(1, 6000) g JOIN fits AS OF TIMESTAMP '2021-01-01'::date + g ON k = g % 6": "360000000",
	} {
		if got := harness.Text(t, conn, query); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}
