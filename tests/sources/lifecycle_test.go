package sources_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

func TestPauseResumeAndDrop(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.Start(t), 1, eventsStream)
	f.createSource()
	f.send(0, event("a", 0, 1))
	f.awaitNumbers("1")
	f.exec("ALTER SOURCE feed PAUSE")
	f.send(0, event("a", 1, 2))
	f.restart()
	f.expect("SELECT state, (SELECT count(*) FROM events) FROM lookback.sources", "paused|1")
	f.exec("ALTER SOURCE feed RESUME")
	f.awaitNumbers("1 2")
	f.exec("BEGIN; DROP SOURCE feed; ROLLBACK")
	f.exec("VACUUM")
	f.restart()
	f.send(0, event("a", 2, 3))
	f.awaitNumbers("1 2 3")
	f.exec("DROP SOURCE feed")
	f.send(0, event("a", 3, 4))
	f.createSource("start = 'latest'")
	f.send(0, event("a", 4, 5))
	f.awaitNumbers("1 2 3 5")
}

func TestNoRowFollowsAPause(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.Start(t), 1, eventsStream)
	f.createSource()
	const rounds, each = 15, 2000
	for round := range rounds {
		f.send(0, strings.Split(strings.Repeat(event("a", round, 1)+"\n", each), "\n")[:each]...)
		time.Sleep(time.Duration(round) * time.Millisecond)
		f.exec("ALTER SOURCE feed PAUSE")
		paused := f.text("SELECT count(*) FROM events")
		time.Sleep(10 * time.Millisecond)
		f.expect("SELECT count(*) FROM events", paused)
		f.exec("ALTER SOURCE feed RESUME")
	}
	f.await(stateAndLag, "running|0")
	f.expect("SELECT count(*) FROM events", fmt.Sprint(rounds*each))
}

func TestSourceFollowsItsStream(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.Start(t), 1, `CREATE STREAM events (old int, k text KEY, ts timestamptz EVENT TIME, n int, size int)`)
	f.createSource()
	f.send(0, `{"k": "a", "ts": "2026-03-01", "n": 1, "size": 1, "old": 1, "added": 1}`)
	f.awaitNumbers("1")
	f.exec("ALTER STREAM events DROP COLUMN old, ADD COLUMN added int, ALTER COLUMN n TYPE bigint, RENAME COLUMN size TO width")
	f.exec("CREATE MATERIALIZED VIEW total AS SELECT sum(n) FROM events")
	f.send(0, `{"k": "a", "ts": "2026-03-02", "n": 5000000000, "size": 2, "old": 2, "added": 2}`, `{"k": "a", "ts": "2026-03-03", "n": 3, "width": 3}`)
	f.await("SELECT n, width, added FROM events ORDER BY ts", "1|1|NULL", "5000000000|2|2", "3|3|NULL")
	f.expect("SELECT * FROM total", "5000000004")
	f.expect("SELECT last_error FROM lookback.sources", "NULL")
}

func TestAWidenedColumnKeepsItsField(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.Start(t), 1, `CREATE STREAM events (k text KEY, ts timestamptz EVENT TIME, n smallint)`)
	f.createSource("fields = 'n = total'")
	f.exec("ALTER STREAM events ALTER COLUMN n TYPE int; ALTER STREAM events ALTER COLUMN n TYPE bigint")
	f.send(0, `{"k": "a", "ts": "2026-03-01", "total": 7}`)
	f.awaitNumbers("7")
}

func TestOnlyCommittedRecords(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.Start(t), 1, eventsStream)
	f.createSource("group = '" + f.topic + "'")
	ctx, producer := harness.Context(t), f.cluster.Client(t, kgo.TransactionalID(f.topic))
	for n, end := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort, kgo.TryCommit, kgo.TryAbort} {
		harness.Check(t, producer.BeginTransaction())
		harness.Check(t, producer.ProduceSync(ctx, &kgo.Record{Topic: f.topic, Value: []byte(event("a", n, n))}).FirstErr())
		f.expect(fmt.Sprint("SELECT count(*) FROM events WHERE n = ", n), "0")
		harness.Check(t, producer.EndTransaction(ctx, end))
	}
	// Four records and four markers.
	for admin := f.cluster.Admin(t); ; time.Sleep(20 * time.Millisecond) {
		reported, _ := admin.FetchOffsets(ctx, f.topic)
		if offset, _ := reported.Lookup(f.topic, 0); offset.At == 8 {
			break
		}
		harness.Check(t, ctx.Err())
	}
	f.expect("SELECT n FROM events ORDER BY n", "0", "2")
	f.await(stateAndLag, "running|0")
}

func TestNewPartitionsAreFound(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.Start(t), 1, eventsStream)
	f.send(0, event("a", 0, 1))
	f.createSource("start = 'latest'")
	f.await(stateAndLag, "running|0")
	for partition := range int32(2) {
		_, err := f.cluster.Admin(t).CreatePartitions(harness.Context(t), 1, f.topic)
		harness.Check(t, err)
		record := &kgo.Record{Topic: f.topic, Partition: partition + 1, Value: []byte(event("a", 1, int(partition)+2))}
		harness.Check(t, f.cluster.Client(t).ProduceSync(harness.Context(t), record).FirstErr())
		f.awaitRecords(int(partition) + 1)
		f.restart()
	}
	f.await(stateAndLag, "running|0")
	f.awaitNumbers("2 3")
}

func TestLatenessIsJudgedWithinAPartition(t *testing.T) {
	t.Parallel()
	const definition, century = eventsStream + " WITH (max_lateness = '10m')", 100 * 365 * 24 * 60
	live := newFixture(t, kafkatest.Start(t), 2, definition)
	live.createSource()
	for i, step := range []struct {
		partition int32
		minute    int
	}{{0, 1000}, {1, 0}, {0, 990}, {0, 989}, {1, century}, {1, 20}, {1, 9}, {0, 995}} {
		live.send(step.partition, event("a", step.minute, i))
		if live.awaitRecords(i + 1); i == 2 {
			live.restart()
		}
	}
	replay := live.withServer(server.Config{}, definition)
	replay.createSource()
	replay.awaitRecords(8)
	for _, f := range []*fixture{live, replay} {
		f.expect("SELECT key, payload, reason"+inOrder,
			"a|"+event("a", 989, 3)+"|late: before 2026-03-01 16:30:00+00, the partition's watermark less max_lateness",
			"a|"+event("a", 9, 6)+"|late: before 2026-03-01 00:10:00+00, the partition's watermark less max_lateness")
	}
}

func TestBatchesThatInflate(t *testing.T) {
	t.Parallel()
	f := &fixture{T: t, cluster: kafkatest.StartFake(t)}
	f.topic = f.cluster.Topic(t, 4)
	f = f.withServer(server.Config{Memory: 64 << 20}, eventsStream)
	producer := f.cluster.Client(t, kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ProducerBatchMaxBytes(80<<20), kgo.BrokerMaxWriteBytes(80<<20))
	send := func(partition int32, padding, n int) {
		record := &kgo.Record{Topic: f.topic, Partition: partition, Value: []byte(event("a", 0, n) + strings.Repeat(" ", padding))}
		harness.Check(t, producer.ProduceSync(harness.Context(t), record).FirstErr())
	}
	for n := range 40 {
		if send(int32(n%4), 1<<20, n); n == 20 {
			send(0, 65<<20, 1000)
		}
	}
	f.createSource()
	f.awaitRecords(41)
	f.expect("SELECT count(*), sum(n) FROM events", "40|780")
	f.expect("SELECT origin, reason"+inOrder, "topic "+f.topic+", partition 0, offsets 6 to 6|the batch of records decompresses to more than 67108864 bytes")
	f.expect("SELECT last_error FROM lookback.sources", "NULL")
}
