package operations_test

import (
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestCountersTakeInOnlyWhatCommits(t *testing.T) {
	lookback := harness.Start(t, server.Config{})
	conn, other := lookback.Connect(t), lookback.Connect(t)
	insert := func(id string) string { return "INSERT INTO s VALUES ('a', '2026-03-01 10:00Z', " + id + ", 1);" }
	const late = "INSERT INTO s VALUES ('a', '2026-03-01 08:00Z', 0, 1);"
	harness.Exec(t, conn, "CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, id int EVENT ID, n int) WITH (max_lateness = '1h')")
	for _, step := range []struct{ here, elsewhere, want string }{
		{here: insert("1") + insert("2"), want: "2|0|0"},
		{here: "BEGIN;" + insert("1") + insert("3") + late + "ROLLBACK", want: "2|0|0"},
		{here: "BEGIN;" + insert("4") + "SAVEPOINT p;" + insert("5") + "ROLLBACK TO p;" + insert("6") + "ROLLBACK TO p; COMMIT", want: "3|0|0"},
		{here: insert("1"), want: "3|0|1"},
		{here: late, want: "3|1|1"},
		{here: "UPDATE s SET n = 2 WHERE id = 1; DELETE FROM s WHERE id = 2", want: "3|1|1"},
		{here: "BEGIN;" + insert("7"), elsewhere: insert("7"), want: "4|1|1"},
		{here: "COMMIT", want: "4|1|2"},
	} {
		harness.Exec(t, conn, step.here)
		harness.Exec(t, other, step.elsewhere)
		if got := harness.Text(t, other, "SELECT rows_in, rows_rejected, duplicates_skipped FROM lookback.streams"); got != step.want {
			t.Fatalf("after %s\n got %s\nwant %s", step.here, got, step.want)
		}
	}
}
