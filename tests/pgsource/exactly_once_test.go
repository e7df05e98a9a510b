package pgsource_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// In the ledger each change of a row raises its version by one, and each transaction keeps the sum of the
// balances at 0. So a gap or a double shows in a row's versions, and a torn transaction in the sum.
const (
	ledgerTable = `CREATE TABLE t (id int PRIMARY KEY, version int, balance int); CREATE SEQUENCE ids START 1000000;
		INSERT INTO t SELECT n, 0, 0 FROM generate_series(1, %d) n`
	ledgerStream = `CREATE STREAM s (id int KEY, _postgres_ts timestamptz EVENT TIME, version int, balance int);
		CREATE MATERIALIZED VIEW latest AS SELECT id, last(version) AS version, last(balance) AS balance,
			count(*) AS events, min(version) AS since, sum(version) AS total FROM s GROUP BY id`
	ledgerDigest = "SELECT count(*), sum(version), sum(id::bigint * version), sum(id::bigint * balance) FROM "
	// The upstream's clock is not the server's.
	latest = "latest AS OF TIMESTAMP '2200-01-01'"
)

// transfer writes from several connections until stop is called.
func transfer(t *testing.T, url string) (stop func()) {
	var writers sync.WaitGroup
	var stopped atomic.Bool
	for seed := range uint64(3) {
		conn, random := harness.Connect(t, url), rand.New(rand.NewPCG(seed, 6))
		writers.Go(func() {
			for !stopped.Load() {
				from, amount, end := 1+random.IntN(50), random.IntN(100), "COMMIT"
				if random.IntN(10) == 0 {
					end = "ROLLBACK"
				}
				_, err := conn.Exec(t.Context(), fmt.Sprintf(`BEGIN; UPDATE t SET version = version + 1, balance = balance - %d WHERE id = %d;
					INSERT INTO t VALUES (nextval('ids'), 0, %[1]d); SELECT pg_sleep(0.001);
					UPDATE t SET version = version + 1 WHERE id = %[3]d; %s`, 2*amount, from, from+50+random.IntN(50), end))
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	stop = func() { stopped.Store(true); writers.Wait() }
	t.Cleanup(stop)
	return stop
}

func checkWhole(t *testing.T, down *pgx.Conn) {
	t.Helper()
	got := harness.Text(t, down, `SELECT coalesce(sum(balance), 0),
		count(*) FILTER (WHERE events <> version - since + 1 OR 2 * total <> events * (version + since)) FROM `+latest)
	if got != "0|0" {
		t.Fatalf("the sum of balances, and the rows with a gap or a double: %s", got)
	}
}

func awaitLedger(t *testing.T, up, down *pgx.Conn) {
	t.Helper()
	harness.Await(t, down, harness.Text(t, up, ledgerDigest+"t"), ledgerDigest+latest)
	checkWhole(t, down)
}

func TestSeveralServersJoinABusyTable(t *testing.T) {
	p := newPair(t)
	p.there(fmt.Sprintf(ledgerTable, 5000))
	stop, followers := transfer(t, p.url), []*pair{p, pairWith(t, p.url, server.Config{}), pairWith(t, p.url, server.Config{})}
	for _, f := range followers {
		f.here(ledgerStream)
		f.follow("")
		f.await("t", "SELECT count(*) > 100 FROM s WHERE version > 0")
		for range 10 {
			checkWhole(t, f.down)
		}
	}
	stop()
	for _, f := range followers {
		awaitLedger(t, p.up, f.down)
	}
}

func TestEachChangeCountsOnceAcrossKills(t *testing.T) {
	t.Parallel()
	url, dir, random := newDatabase(t), t.TempDir(), rand.New(rand.NewPCG(2027, 6))
	up := harness.Connect(t, url)
	harness.Exec(t, up, fmt.Sprintf(ledgerTable, 200_000))
	process := program.Serve(t, dir)
	stop, down := transfer(t, url), process.Connect(t)
	harness.Exec(t, down, "CREATE SECRET u AS '"+url+"';"+ledgerStream+";"+createSource(""))
	kill := func(within time.Duration) {
		time.Sleep(time.Duration(random.Int64N(int64(within))))
		process.Kill()
		process = program.Serve(t, dir)
		down = process.Connect(t)
	}
	// The first kills fall while the slot is made, and in the snapshot.
	for range 3 {
		kill(20 * time.Millisecond)
		harness.Await(t, down, "running", "SELECT state FROM lookback.sources")
		kill(20 * time.Millisecond)
	}
	for round := range 10 {
		harness.Await(t, down, "t", "SELECT rows > 0 FROM lookback.sources")
		if round%4 == 0 {
			checkWhole(t, down)
			harness.Exec(t, up, "UPDATE t SET version = version + 1 WHERE id BETWEEN 1000 AND 20000")
		}
		kill(150 * time.Millisecond)
	}
	stop()
	awaitLedger(t, up, down)
	if count := harness.Text(t, up, slots); count != "1" {
		t.Errorf("the upstream has %s slots", count)
	}
}

func TestATransactionLargerThanMemoryAppearsWhole(t *testing.T) {
	t.Parallel()
	p := pairWith(t, newDatabase(t), server.Config{Memory: 32 << 20})
	p.there(createTable)
	p.here(createStream)
	p.follow("")
	p.there("INSERT INTO t SELECT n, repeat(md5(n::text), 30) FROM generate_series(1, 60000) n")
	p.await("t", "SELECT count(*) > 0 FROM s")
	harness.Expect(p, p.down, "60000|57600000", "SELECT count(*), sum(length(v)) FROM s")
}
