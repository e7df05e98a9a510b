package parity_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/tests/harness"
)

const (
	loadedRows = 150_000
	// The next version regroups by a slow expression, so that it can be caught being built.
	nextVersion = "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT left(md5(repeat(k::text, 300)), 1) AS bucket, count(*) AS n FROM s GROUP BY 1"
)

// startReplacing returns once lookback.backfills shows the next version partly built.
func startReplacing(t *testing.T, builder, watcher *pgx.Conn) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		_, err := builder.Exec(context.Background(), nextVersion)
		outcome <- err
	}()
	harness.Eventually(t, "the backfill's progress", func() bool {
		if len(outcome) > 0 {
			t.Fatalf("the backfill ended unseen, with %v", <-outcome)
		}
		return harness.Text(t, watcher, "SELECT view, version FROM lookback.backfills WHERE rows_done BETWEEN 1 AND rows_total / 2") == "v|2"
	})
	return outcome
}

func TestReplacingAViewUnderLiveWrites(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	lookback := program.Serve(t, dir)
	conn, rows := lookback.Connect(t), loadedRows
	harness.Exec(t, conn, fmt.Sprintf(`
		CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME);
		INSERT INTO s SELECT i %% 1000, '2026-01-01' FROM generate_series(1, %d) i;
		CREATE MATERIALIZED VIEW v AS SELECT k, count(*) AS n FROM s GROUP BY k`, loadedRows))
	// Whichever version has the name must count each write as soon as that returns.
	write := func() {
		harness.Exec(t, conn, "INSERT INTO s VALUES (-1, '2026-01-01'), (-2, '2026-01-01'); DELETE FROM s WHERE k = -2")
		rows++
		same(t, "the rows counted", sorted(t, conn, "SELECT sum(n) FROM v"), []string{fmt.Sprint(rows)})
	}
	checkVersions := func(want ...string) {
		t.Helper()
		write()
		same(t, "the versions", sorted(t, conn, "SELECT version, is_current, (SELECT count(*) FROM lookback.backfills) FROM lookback.versions"), want)
	}

	builder := lookback.Connect(t)
	outcome := startReplacing(t, builder, conn)
	harness.Check(t, builder.PgConn().CancelRequest(t.Context()))
	if err := <-outcome; harness.SQLState(err) != "57014" {
		t.Fatalf("the cancelled backfill gave %v", err)
	}
	checkVersions("1|t|0")

	outcome = startReplacing(t, builder, conn)
	write()
	lookback.Kill()
	<-outcome
	lookback = program.Serve(t, dir)
	conn = lookback.Connect(t)
	checkVersions("1|t|0")

	for outcome = startReplacing(t, lookback.Connect(t), conn); len(outcome) == 0; {
		write()
	}
	harness.Check(t, <-outcome)
	checkVersions("1|f|0", "2|t|0")
	same(t, "both versions", sorted(t, conn, "SELECT (SELECT sum(n) FROM v VERSION 1), count(bucket) FROM v"), []string{fmt.Sprint(rows, "|16")})
}
