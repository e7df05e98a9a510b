package sources_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

const featuresView = `; CREATE MATERIALIZED VIEW features AS SELECT k, count(*) OVER LAST '1h' AS recent, avg(n) OVER LAST '6h' AS mean,
	stddev(n / 7.0::float8) AS spread, last(n), sum(n) FROM events GROUP BY k`

// feedEvent is one record of a feed that is out of order, and has many ties. Its n is its place in the feed.
type feedEvent struct{ key, minute, n int }

const feedPartitions = 4

func newFeed(random *rand.Rand, count int) (feed []feedEvent) {
	for n := range count {
		feed = append(feed, feedEvent{random.IntN(40), n*600/count - random.IntN(30), n})
	}
	return feed
}

func (e feedEvent) record(topic string) *kgo.Record {
	return &kgo.Record{Topic: topic, Partition: int32(e.key % feedPartitions), Value: []byte(event(fmt.Sprint(e.key), e.minute, e.n))}
}

func (f *fixture) produce(feed []feedEvent, wanted func(feedEvent) bool) {
	var records []*kgo.Record
	for _, e := range feed {
		if wanted == nil || wanted(e) {
			records = append(records, e.record(f.topic))
		}
	}
	f.cluster.Produce(f.T, records...)
}

func (f *fixture) copyIn(feed []feedEvent, where string) {
	var lines strings.Builder
	for _, e := range feed {
		fmt.Fprintf(&lines, "%d\t%s\t%d\n", e.key, firstEvent.Add(time.Duration(e.minute)*time.Minute).Format(time.RFC3339), e.n)
	}
	_, err := f.conn.PgConn().CopyFrom(harness.Context(f.T), strings.NewReader(lines.String()), "COPY events FROM STDIN WHERE "+where)
	harness.Check(f.T, err)
}

func (f *fixture) expectSameAnswers(other *fixture) {
	f.Helper()
	for _, query := range []string{
		"SELECT * FROM events ORDER BY n", "SELECT payload, reason FROM lookback.rejected ORDER BY payload",
		"SELECT * FROM features AS OF TIMESTAMP '2026-03-01 05:00Z' ORDER BY k", "SELECT * FROM features AS OF TIMESTAMP '2026-03-01 10:00Z' ORDER BY k",
	} {
		if f.text(query) != other.text(query) {
			f.Errorf("the servers differ on %s", query)
		}
	}
}

func TestHistoryThenFeedEqualsTheWhole(t *testing.T) {
	t.Parallel()
	const seam = "'2026-03-01 05:00Z'"
	feed := newFeed(rand.New(rand.NewPCG(1, 1)), 6000)
	joined := newFixture(t, kafkatest.Start(t), feedPartitions, eventsStream+featuresView)
	joined.produce(feed, nil)
	joined.copyIn(feed, "ts < "+seam)
	joined.createSource("start = " + seam)
	whole := joined.withServer(server.Config{}, eventsStream+featuresView)
	whole.copyIn(feed, "true")
	whole.expect("SELECT count(*) > 0 FROM events WHERE ts = "+seam, "t")
	joined.await(stateAndLag, "running|0")
	joined.expectSameAnswers(whole)
}

func TestTwoServersAgree(t *testing.T) {
	t.Parallel()
	const definitions = eventsStream + " WITH (max_lateness = '20m')" + featuresView
	feed := newFeed(rand.New(rand.NewPCG(2, 2)), 6000)
	one := newFixture(t, kafkatest.Start(t), feedPartitions, definitions)
	other := one.withServer(server.Config{}, definitions)
	one.createSource("group = ''")
	other.createSource("group = ''")
	other.exec("ALTER SOURCE feed PAUSE")
	// One reads each partition to its end before the next has begun, last first. The other reads them side by side.
	for partition := feedPartitions - 1; partition >= 0; partition-- {
		sent := 0
		for _, e := range feed {
			if e.key%feedPartitions >= partition {
				sent++
			}
		}
		one.produce(feed, func(e feedEvent) bool { return e.key%feedPartitions == partition })
		one.awaitRecords(sent)
	}
	other.exec("ALTER SOURCE feed RESUME")
	other.awaitRecords(len(feed))
	one.expect("SELECT count(*) BETWEEN 100 AND 3000 FROM lookback.rejected", "t")
	one.expectSameAnswers(other)
}

func TestKillsCountEachRecordOnce(t *testing.T) {
	t.Parallel()
	const rounds, bursts, each = 10, 10, 1500
	random := rand.New(rand.NewPCG(3, 3))
	feed, dir := newFeed(random, rounds*bursts*each), t.TempDir()
	f := &fixture{T: t, cluster: kafkatest.Start(t)}
	f.topic = f.cluster.Topic(t, feedPartitions)
	// With little memory, kills also land in flushes and in commits too large for the log.
	serve := func() *harness.Process {
		process := program.Serve(t, dir, "--memory", "64MiB")
		f.conn = process.Connect(t)
		return process
	}
	process := serve()
	f.exec(`CREATE STREAM events (k text KEY, ts timestamptz EVENT TIME, n bigint CHECK (n % 100 <> 7));
		CREATE MATERIALIZED VIEW digits AS SELECT n % 10 AS digit, count(*), sum(n) FROM events GROUP BY n % 10`)
	f.createSource()
	for round := range rounds {
		victim, delay, killed := process, time.Duration(random.IntN(150_000))*time.Microsecond, make(chan struct{})
		time.AfterFunc(delay, func() {
			victim.Kill()
			close(killed)
		})
		for burst := range bursts {
			f.produce(feed[(round*bursts+burst)*each:][:each], nil)
			time.Sleep(10 * time.Millisecond)
		}
		<-killed
		process = serve()
		f.expect("SELECT (SELECT count(*) - count(DISTINCT n) FROM events), (SELECT count(*) FROM events) = (SELECT coalesce(sum(count), 0) FROM digits)", "0|t")
	}
	f.await(stateAndLag, "running|0")
	var stored, sum int
	for _, e := range feed {
		if e.n%100 != 7 {
			stored, sum = stored+1, sum+e.n
		}
	}
	f.expect("SELECT count(*), count(DISTINCT n) FROM events", fmt.Sprintf("%d|%[1]d", stored))
	f.expect("SELECT sum(count), sum(sum) FROM digits", fmt.Sprintf("%d|%d", stored, sum))
	f.expect("SELECT count(*), count(DISTINCT origin) FROM lookback.rejected", fmt.Sprintf("%d|%[1]d", len(feed)-stored))
}
