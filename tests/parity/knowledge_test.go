package parity_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

const knownViews = `
	CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME, g integer, x double precision);
	CREATE STREAM r (k integer KEY, ts timestamptz EVENT TIME, g integer, x double precision);
	INSERT INTO s VALUES (0, '2026-01-01', 0, 0);
	CREATE MATERIALIZED VIEW rolling AS SELECT k, count(*) OVER LAST '1h' AS n, sum(x) OVER LAST '3h' AS total, avg(x) AS mean,
		min(x) OVER LAST '2h' AS least, max(x) AS most, var_samp(x) OVER LAST '6h' AS spread, last(x) AS latest, now() - max(ts) AS idle FROM s GROUP BY k;
	CREATE MATERIALIZED VIEW regrouped AS SELECT g AS k, sum(x) AS total, count(DISTINCT k) OVER LAST '2h' AS keys FROM s WHERE x > 0 GROUP BY g;
	CREATE MATERIALIZED VIEW hours AS SELECT k, window_end, sum(x) AS total FROM TUMBLE(s, ts, '4h') GROUP BY k, window_end;
	CREATE MATERIALIZED VIEW priced AS SELECT s.k, sum(s.x * r.x) OVER LAST '3h' AS total, count(r.x) AS n FROM s ASOF LEFT JOIN r USING (k, ts) GROUP BY s.k;
	CREATE VIEW features AS SELECT k, rolling.n, priced.total FROM rolling JOIN priced USING (k)`

var knownViewNames = []string{"rolling", "regrouped", "hours", "priced", "features"}

const knownKeys = 5

// knownWrite returns a statement whose events are up to hours late, and sometimes a little early.
func knownWrite(random *rand.Rand, now time.Time) string {
	stream := []string{"s", "s", "r"}[random.IntN(3)]
	someTime := func() string {
		spread := []time.Duration{2 * time.Second, time.Hour, 12 * time.Hour}[random.IntN(3)]
		return literal(now.Add(spread/8 - time.Duration(random.Int64N(int64(spread)))))
	}
	some := fmt.Sprintf("k = %d AND g = %d AND ts > %s", random.IntN(knownKeys), random.IntN(3), someTime())
	switch random.IntN(8) {
	case 0:
		return fmt.Sprintf("DELETE FROM %s WHERE %s", stream, some)
	case 1:
		return fmt.Sprintf("UPDATE %s SET x = x / 3, ts = ts - interval '10 min' WHERE %s", stream, some)
	}
	rows := make([]string, 1+random.IntN([]int{3, 200}[random.IntN(2)]))
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d, %s, %d, %g)", random.IntN(knownKeys), someTime(), random.IntN(3), random.NormFloat64()*[]float64{1, 1e-9, 1e15}[random.IntN(3)])
	}
	return fmt.Sprintf("INSERT INTO %s VALUES %s", stream, strings.Join(rows, ", "))
}

// liveRead is what one lookup returned, after its now().
type liveRead struct {
	view string
	key  int
	now  string
	rows []string
}

func readLive(t *testing.T, conn *pgx.Conn, view string, key int) liveRead {
	rows := sorted(t, conn, fmt.Sprintf("SELECT now(), v.* FROM (SELECT 1) one LEFT JOIN %s v ON v.k = %d", view, key))
	now, _, _ := strings.Cut(rows[0], "|")
	return liveRead{view, key, now, rows}
}

func checkReplays(t *testing.T, conn *pgx.Conn, reads []liveRead) {
	t.Helper()
	harness.Exec(t, conn, "CREATE TEMP TABLE labels (k integer, ts timestamptz)")
	for _, view := range knownViewNames {
		var labels, served, lookedUp []string
		for _, read := range reads {
			if read.view != view {
				continue
			}
			lookup := fmt.Sprintf("SELECT timestamptz '%[1]s', v.* FROM (SELECT 1) one LEFT JOIN %[2]s v AS OF TIMESTAMP '%[1]s' %%s ON v.k = %[3]d", read.now, view, read.key)
			same(t, lookup, sorted(t, conn, fmt.Sprintf(lookup, "KNOWN AT '"+read.now+"'")), read.rows)
			labels = append(labels, fmt.Sprintf("(%d, '%s')", read.key, read.now))
			served, lookedUp = append(served, read.rows...), append(lookedUp, sorted(t, conn, fmt.Sprintf(lookup, ""))...)
		}
		// Enough copies of each label that the join does not settle for lookups.
		const copies = 40
		harness.Exec(t, conn, "TRUNCATE labels;"+strings.Repeat("INSERT INTO labels VALUES "+strings.Join(labels, ", ")+";", copies))
		for known, want := range map[string][]string{"KNOWN AT l.ts": served, "": lookedUp} {
			join := fmt.Sprintf("SELECT l.ts, v.* FROM labels l LEFT JOIN %s v AS OF TIMESTAMP l.ts %s ON v.k = l.k", view, known)
			same(t, join, sorted(t, conn, join), slices.Sorted(slices.Values(slices.Repeat(want, copies))))
		}
	}
}

func TestKnownAtReturnsEveryLiveRead(t *testing.T) {
	eachSeed(t, 2, func(t *testing.T, seed int) {
		t.Parallel()
		random, clock := seeded(seed), harness.NewClock(epoch)
		lookback := harness.Start(t, server.Config{Memory: smallMemory, Clock: clock.Now})
		conn := lookback.Connect(t)
		harness.Exec(t, conn, knownViews)
		var reads []liveRead
		for step := range 100 {
			// The wall clock stands still, moves on or steps back.
			clock.Set(clock.Now().Add([]time.Duration{0, time.Millisecond, 7 * time.Minute, 31 * time.Minute, -time.Second}[random.IntN(5)]))
			for range 2 {
				reads = append(reads, readLive(t, conn, knownViewNames[random.IntN(len(knownViewNames))], random.IntN(knownKeys+1)))
			}
			if harness.Exec(t, conn, knownWrite(random, clock.Now())); step%10 == 9 {
				conn = upheave(t, random, lookback)
			}
		}
		checkReplays(t, conn, reads)
	})
}

func TestKnownAtReturnsReadsThatRacedWrites(t *testing.T) {
	lookback := harness.Start(t, server.Config{Memory: smallMemory})
	conn := lookback.Connect(t)
	harness.Exec(t, conn, knownViews)
	var reads []liveRead
	done := make(chan struct{})
	go func() {
		defer close(done)
		together(t, lookback.URL(), 3, func(ctx context.Context, worker int, conn *pgx.Conn) (err error) {
			for i, random := 0, seeded(worker); i < 25 && err == nil; i++ {
				_, err = attempt(ctx, conn, "BEGIN", knownWrite(random, time.Now().UTC()), knownWrite(random, time.Now().UTC()), "COMMIT")
			}
			return err
		})
	}()
	for i := range 300 {
		reads = append(reads, readLive(t, conn, knownViewNames[i%len(knownViewNames)], i/7%knownKeys))
		time.Sleep(time.Millisecond)
	}
	<-done
	checkReplays(t, conn, reads)
}
