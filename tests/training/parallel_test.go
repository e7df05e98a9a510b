package training_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/tests/harness"
)

// addManyKeys makes the stream large enough to be scanned on all cores, in runs whose keys differ.
func (f *fixture) addManyKeys() {
	const insert = `INSERT INTO s SELECT 'k' || i %% %d, timestamptz '2026-03-01Z' + i * interval '10 seconds', i %% 5, i / 7.0, 1, 'n' FROM generate_series(1, 35000) i`
	f.exec(fmt.Sprintf(insert, 9000))
	f.exec("CHECKPOINT")
	f.exec(fmt.Sprintf(insert, 13))
}

func TestScanOnAllCoresEqualsLookups(t *testing.T) {
	f := newFixture(t, 6)
	f.addManyKeys()
	all := f.lines("SELECT DISTINCT k FROM s")
	for _, view := range []string{"by_k", "busy", "daily"} {
		for _, when := range []string{oneTime, oneTime + " KNOWN AT '2026-03-03Z'"} {
			scan := "SELECT * FROM " + view + " " + when
			if !slices.Equal(f.lines(scan), f.lines(scan+" WHERE k = ANY ($1)", all)) {
				t.Errorf("%s differs from its lookups, or is in another order", scan)
			}
		}
	}
}

func tasksAtWork() bool {
	stacks := make([]byte, 1<<22)
	return strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), "exec.(*lookups).run")
}

func TestJoinEndsCleanly(t *testing.T) {
	f := newFixture(t, 7)
	f.addLabels("labels", 4*manyLabels)
	f.exec("CREATE MATERIALIZED VIEW risky AS SELECT k, 1 / count(*) OVER LAST '1h' AS inverse FROM s GROUP BY k")
	endsWith := func(query, want string) {
		t.Helper()
		if _, err := f.conn.Exec(harness.Context(t), query); harness.SQLState(err) != want {
			t.Errorf("%s: %v, want SQLSTATE %q", query, err, want)
		}
		if tasksAtWork() {
			t.Errorf("%s left a task at work", query)
		}
	}
	endsWith("SELECT inverse FROM labels l JOIN risky "+perRow+" USING (k)", "22012")
	endsWith("SELECT n FROM labels l JOIN by_k "+perRow+" USING (k) LIMIT 1", "")
	endsWith("SELECT n FROM labels l JOIN by_k "+perRow+" KNOWN AT CASE id WHEN 9000 THEN '2020-01-01Z' ELSE l.ts END USING (k)", "55000")

	ctx, ended := context.WithCancel(harness.Context(t))
	cancelled := make(chan struct{})
	go func() {
		defer close(cancelled)
		for ctx.Err() == nil && !tasksAtWork() {
			time.Sleep(time.Millisecond)
		}
		_ = f.conn.PgConn().CancelRequest(ctx) // if it fails, so does the test below
	}()
	endsWith(`SELECT sum(places), sum(heat) FROM (labels CROSS JOIN generate_series(1, 100) i) l
		JOIN by_k AS OF TIMESTAMP l.ts + i * interval '1 second' USING (k)`, "57014")
	ended()
	<-cancelled
}
