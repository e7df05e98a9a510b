package parity_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestConcurrentRetriesStoreEachEventOnce(t *testing.T) {
	const events, workers = 6000, 4
	lookback := harness.Start(t, server.Config{Memory: smallMemory})
	conn := lookback.Connect(t)
	harness.Exec(t, conn, `
		CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME, id integer EVENT ID);
		CREATE STREAM p (k integer KEY, ts timestamptz EVENT TIME);
		INSERT INTO p SELECT i, '2020-01-01' FROM generate_series(0, 6) i;
		CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n, sum(id) AS ids FROM s;
		CREATE MATERIALIZED VIEW joined AS SELECT s.id FROM s ASOF JOIN p USING (k, ts)`)
	var sent atomic.Int64
	together(t, lookback.URL(), workers, func(ctx context.Context, worker int, conn *pgx.Conn) error {
		// Each sends every event, in batches of its own that overlap.
		for from, random := 0, seeded(worker); from < events; {
			to := min(events, from+1+random.IntN([]int{3, 100, 2500}[random.IntN(3)]))
			start := max(0, from-random.IntN(5))
			_, err := conn.Exec(ctx, fmt.Sprintf("INSERT INTO s SELECT i %% 7, timestamptz %s + i / 50 * interval '1 min', i FROM generate_series(%d, %d) i", minute(0), start, to-1))
			if err != nil {
				return err
			}
			sent.Add(int64(to - start))
			from = to
		}
		return nil
	})
	want := []string{fmt.Sprint(events, "|", events*(events-1)/2)}
	for _, read := range []string{"SELECT count(*), sum(id) FROM s", "SELECT * FROM total", "SELECT count(*), sum(id) FROM joined"} {
		same(t, read, sorted(t, conn, read), want)
	}
	same(t, "the skipped", sorted(t, conn, "SELECT duplicates_skipped FROM lookback.streams WHERE name = 's'"), []string{fmt.Sprint(sent.Load() - events)})
}

func TestRetriesAmongManyEventsOfOneKeyAndTime(t *testing.T) {
	conn := harness.Start(t, server.Config{Memory: smallMemory}).Connect(t)
	const send = "INSERT INTO s SELECT i % 2, '2026-01-01', i % 9000, 0 FROM generate_series(1, 12000) i"
	harness.Exec(t, conn, "CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME, id integer EVENT ID, x integer)")
	for _, step := range []struct{ statement, tag, code string }{
		{send, "INSERT 0 9000", ""},
		{"DELETE FROM s WHERE id % 3 = 0", "DELETE 3000", ""},
		{send, "INSERT 0 3000", ""},
		{"UPDATE s SET x = (id = 8999)::integer", "UPDATE 9000", ""},
		{send, "", "23505"},
	} {
		tag, err := conn.Exec(t.Context(), step.statement)
		if tag.String() != step.tag || harness.SQLState(err) != step.code {
			t.Fatalf("%s gave %q and %v", step.statement, tag, err)
		}
	}
}

// Repeats, conflicts and rows that fail a view are far apart, so that some batches have none.
func TestARejectingCopyJudgesEventIDsAcrossItsBatches(t *testing.T) {
	for round, views := range []string{"", "CREATE MATERIALIZED VIEW joined AS SELECT s.id FROM s ASOF JOIN p USING (k, ts)"} {
		conn, random := harness.Start(t, server.Config{Memory: smallMemory}).Connect(t), seeded(round)
		harness.Exec(t, conn, `
			CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME, id integer EVENT ID, x integer);
			CREATE STREAM p (k integer KEY, ts timestamptz EVENT TIME);
			CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n, sum(x) AS xs, max(1 / x) FROM s;`+views)
		var data strings.Builder
		stored, sum, rejected := map[int]int{}, 0, 0
		for line := range 60000 {
			id, x := line, 1
			if random.IntN(1500) == 0 {
				id, x = random.IntN(line+1), random.IntN(3)
			} else if random.IntN(3000) == 0 {
				x = 0
			}
			fmt.Fprintf(&data, "%d,2026-01-%02d,%d,%d\n", id%997, 1+id%28, id, x)
			if first, seen := stored[id]; x == 0 || seen && x != first {
				rejected++
			} else if !seen {
				stored[id], sum = x, sum+x
			}
		}
		_, err := conn.PgConn().CopyFrom(t.Context(), strings.NewReader(data.String()), "COPY s FROM STDIN (FORMAT csv, ON_ERROR reject)")
		harness.Check(t, err)
		for _, read := range []string{"SELECT count(*), sum(x) FROM s", "SELECT n, xs FROM total"} {
			same(t, read, sorted(t, conn, read), []string{fmt.Sprint(len(stored), "|", sum)})
		}
		same(t, "the rejected", sorted(t, conn, "SELECT count(*) FROM lookback.rejected"), []string{fmt.Sprint(rejected)})
	}
}
