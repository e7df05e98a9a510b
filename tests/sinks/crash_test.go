package sinks_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

// TestExactlyOnceAcrossKills kills the server between a live source and two sinks: at random times
// and, on a fake, also as it sends a random step of a transaction, which the broker then carries out.
func TestExactlyOnceAcrossKills(t *testing.T) {
	t.Parallel()
	const kills, keys, perBurst = 16, 40, 50
	random, cluster, dir := rand.New(rand.NewPCG(6, 2027)), kafkatest.Start(t), t.TempDir()
	in, rows, totals := cluster.Topic(t, 3), newTopic(t, cluster, 3), newTopic(t, cluster, 3)
	process := program.Serve(t, dir)
	harness.Exec(t, process.Connect(t), events+";"+
		"CREATE MATERIALIZED VIEW totals AS SELECT k, count(*) AS n FROM events GROUP BY k;"+
		rows.sink("rows_out", "events")+";"+totals.sink("totals_out", "totals")+";"+
		"CREATE SOURCE feed INTO events FROM KAFKA ("+cluster.Options(in)+")")

	var fatalStep atomic.Int32
	reached, killed := make(chan struct{}), make(chan struct{})
	steps := []kmsg.Key{kmsg.AddPartitionsToTxn, kmsg.TxnOffsetCommit, kmsg.EndTxn, kmsg.EndTxn}
	if cluster.Fake != nil {
		cluster.Fake.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
			if key := int32(request.Key()); key != 0 && fatalStep.CompareAndSwap(key, 0) {
				cluster.Fake.SleepControl(func() { reached <- struct{}{}; <-killed })
			}
			return nil, nil, false
		})
	}
	sent, perKey := 0, map[string]int{}
	burst := func() {
		var records []*kgo.Record
		for ; len(records) < perBurst; sent++ {
			key := fmt.Sprint("k", random.IntN(keys))
			perKey[key]++
			value := fmt.Appendf(nil, `{"k":%q,"ts":"2026-03-01T12:00:00Z","x":%d}`, key, sent)
			records = append(records, &kgo.Record{Topic: in, Partition: random.Int32N(3), Value: value})
		}
		cluster.Produce(t, records...)
	}
	for kill := range kills {
		atStep, due := cluster.Fake != nil && kill%2 == 0, time.After(time.Duration(20+random.IntN(400))*time.Millisecond)
		if atStep {
			fatalStep.Store(int32(steps[random.IntN(len(steps))]))
			due = nil
		}
		for ctx, waiting := harness.Context(t), true; waiting; {
			burst()
			select {
			case <-reached:
				waiting = false
			case <-due:
				waiting = false
			case <-ctx.Done():
				t.Fatalf("no sink reached step %d\n%s", fatalStep.Load(), process.Log())
			case <-time.After(10 * time.Millisecond):
			}
		}
		if process.Kill(); atStep {
			killed <- struct{}{}
		}
		process = program.Serve(t, dir)
	}

	// One more row for every key follows anything that was emitted twice.
	conn := process.Connect(t)
	await(t, conn, "SELECT count(*), count(DISTINCT x) FROM events", fmt.Sprintf("%d|%[1]d", sent))
	await(t, conn, "SELECT DISTINCT state, lag FROM lookback.sinks", "running|0")
	harness.Exec(t, conn, "INSERT INTO events SELECT k, '2026-03-01 13:00Z', -1 FROM totals")
	var wantTotals []string
	for key, n := range perKey {
		wantTotals = append(wantTotals, fmt.Sprintf(`{"k":%q,"n":%d}`, key, n+1))
	}
	totals.awaitRows(wantTotals...)
	rows.awaitRows((&database{t: t, conn: conn}).jsonRows("events", "")...)
	same(t, "records of rows", fmt.Sprint(len(rows.records)), fmt.Sprint(sent+len(perKey)))
	latest := map[string]int{}
	for _, record := range totals.records {
		var total struct{ N int }
		if harness.Check(t, json.Unmarshal(record.Value, &total)); total.N <= latest[string(record.Key)] {
			t.Fatalf("%s came after %d", record.Value, latest[string(record.Key)])
		}
		latest[string(record.Key)] = total.N
	}
}
