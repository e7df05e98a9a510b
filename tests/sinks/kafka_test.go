package sinks_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

// topic is the far end of a sink, read from its start as a read-committed consumer does.
type topic struct {
	t       *testing.T
	name    string
	cluster *kafkatest.Cluster
	client  *kgo.Client
	records []*kgo.Record
	replica
}

func newTopic(t *testing.T, cluster *kafkatest.Cluster, partitions int32) *topic {
	name := cluster.Topic(t, partitions)
	return &topic{t: t, name: name, cluster: cluster, replica: replica{},
		client: cluster.Client(t, kgo.ConsumeTopics(name), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(50*time.Millisecond))}
}

func (c *topic) sink(name, relation string, options ...string) string {
	return fmt.Sprintf("CREATE SINK %s FROM %s INTO KAFKA (%s)", name, relation, strings.Join(append(options, c.cluster.Options(c.name), "every = '10ms'"), ", "))
}

// readUntil polls until done says so, or it has surely hung.
func (c *topic) readUntil(done func() bool) {
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute)
	defer cancel()
	for !done() && ctx.Err() == nil {
		for _, record := range c.client.PollFetches(ctx).Records() {
			c.records = append(c.records, record)
			c.apply(c.t, string(record.Key), string(record.Value), record.Value == nil)
		}
	}
}

// awaitRows waits until the replica has exactly the given lines.
func (c *topic) awaitRows(lines ...string) {
	c.t.Helper()
	want := sortedLines(strings.Join(lines, "\n"))
	c.readUntil(func() bool {
		return len(c.replica) == strings.Count(want, "\n")+min(1, len(want)) && c.String() == want
	})
	same(c.t, "the replica", c.String(), want)
}

const sinkState = "SELECT state FROM lookback.sinks"

func TestKcatReadsUpsertsAndTombstones(t *testing.T) {
	d := start(t, events, counts, insert("before", "11:00", 1))
	out := newTopic(t, kafkatest.Start(t), 1)
	d.exec(out.sink("s", "counts"), insert("a", "11:59", 1))
	out.awaitRows(`{"k":"a","n":1}`)
	d.at(9 * time.Minute)
	out.awaitRows(`{"k":"a","n":0}`)
	d.exec("ERASE FROM events WHERE k = 'a'", "VACUUM")
	out.awaitRows()
	await(t, d.conn, "SELECT state, lag, rows, last_error FROM lookback.sinks", "running|0|3|NULL")
	same(t, "what kcat reads", out.cluster.Kcat(t, "", "-C", "-t", out.name, "-e", "-q", "-Z", "-X", "isolation.level=read_committed", "-f", `%k %s\n`),
		`{"k":"a"} {"k":"a","n":1}`+"\n"+`{"k":"a"} {"k":"a","n":0}`+"\n"+`{"k":"a"} NULL`+"\n")
}

func TestSinksReplayAcrossRestartsAndPauses(t *testing.T) {
	h := &history{database: start(t, events, strings.Replace(events, "events", "profiles", 1)), random: rand.New(rand.NewPCG(9, 6))}
	cluster, followed := kafkatest.Start(t), []shape{shapes[3], shapes[5], shapes[14]}
	for range 20 {
		h.step()
	}
	var topics []*topic
	for _, s := range followed {
		topics = append(topics, newTopic(t, cluster, 3))
		h.exec("CREATE MATERIALIZED VIEW "+s.name+" AS "+s.query, topics[len(topics)-1].sink(s.name+"_out", s.name, "snapshot = true"))
	}
	for round := range 6 {
		h.exec("ALTER SINK rolling_out PAUSE")
		for range 15 {
			h.step()
		}
		h.exec("ALTER SINK rolling_out RESUME")
		// A row that every view shows proves that each sink has passed all that came before.
		h.exec(fmt.Sprintf("INSERT INTO events VALUES ('round %d', now() - interval '1d', 1)", round))
		for i, s := range followed {
			topics[i].awaitRows(h.jsonRows(s.name, s.closed)...)
		}
		h.restart()
	}
}

// jsonRows spells a relation's rows as a sink should.
func (d *database) jsonRows(relation, condition string) (lines []string) {
	rows, err := d.conn.Query(harness.Context(d.t), "SELECT * FROM "+relation+" LIMIT 0")
	harness.Check(d.t, err)
	var members []string
	for _, field := range rows.FieldDescriptions() {
		members = append(members, fmt.Sprintf(`'"%[1]s":' || coalesce(to_json(%[1]s)::text, 'null')`, field.Name))
	}
	rows.Close()
	for _, row := range harness.Rows(d.t, d.conn, "SELECT '{' || "+strings.Join(members, " || ',' || ")+" || '}' FROM "+relation+" "+condition) {
		lines = append(lines, row[0])
	}
	return lines
}

func TestAGapStopsTheSink(t *testing.T) {
	for cause, statements := range map[string][]string{
		"an ERASE":  {"ERASE FROM events WHERE k = 'a'"},
		"retention": {insert("late", "09:30", 1), insert("new", "12:00", 1), "VACUUM"},
	} {
		t.Run(cause, func(t *testing.T) {
			d := start(t, events+" WITH (retention = '1h')")
			out := newTopic(t, kafkatest.Start(t), 1)
			d.exec(out.sink("s", "events"), insert("a", "09:00", 1))
			out.readUntil(func() bool { return len(out.records) == 1 })
			d.exec("ALTER SINK s PAUSE")
			d.exec(statements...)
			d.restart()
			d.exec("ALTER SINK s RESUME")
			await(t, d.conn, "SELECT state, last_error LIKE '%no longer known: "+cause+"%' FROM lookback.sinks", "failed|t")
			d.exec("ALTER SINK s RESUME SKIP LOST", insert("z", "12:00", 1))
			out.readUntil(func() bool { return strings.Contains(out.String(), `"z"`) })
			await(t, d.conn, sinkState, "running")
		})
	}
}

func TestADeletedTopicStopsTheSink(t *testing.T) {
	d := start(t, events)
	cluster := kafkatest.StartFake(t)
	d.exec("CREATE SINK s FROM events INTO KAFKA ("+cluster.Options("made-by-the-sink")+")", insert("a", "12:00", 1))
	await(t, d.conn, "SELECT rows FROM lookback.sinks", "1")
	_, err := cluster.Admin(t).DeleteTopic(harness.Context(t), "made-by-the-sink")
	harness.Check(t, err)
	d.exec(insert("b", "12:00", 1))
	await(t, d.conn, "SELECT state, last_error LIKE '%has been deleted%' FROM lookback.sinks", "failed|t")
}

func TestARefusedCommitIsMadeOnce(t *testing.T) {
	d := start(t, events)
	out := newTopic(t, kafkatest.StartFake(t), 2)
	out.cluster.Fake.ControlKey(int16(kmsg.EndTxn), func(request kmsg.Request) (kmsg.Response, error, bool) {
		response := request.ResponseKind().(*kmsg.EndTxnResponse)
		response.ErrorCode = kerr.InvalidProducerEpoch.Code
		return response, nil, true
	})
	d.exec(out.sink("s", "events"), insert("a", "12:00", 1), insert("b", "12:00", 1))
	await(t, d.conn, "SELECT state, rows, last_error LIKE 'commit a transaction%' FROM lookback.sinks", "running|2|t")
	d.exec(insert("c", "12:00", 1))
	out.awaitRows(d.jsonRows("events", "")...)
}

func TestASinkStaysWithItsVersion(t *testing.T) {
	d := start(t, events, counts)
	out := newTopic(t, kafkatest.Start(t), 1)
	d.exec(out.sink("s", "counts"), "CREATE OR REPLACE MATERIALIZED VIEW counts AS SELECT k, sum(x) AS n FROM events GROUP BY k", insert("a", "12:00", 7))
	out.awaitRows(`{"k":"a","n":1}`)
	_, again, _ := strings.Cut(d.text("SHOW CREATE SINK s"), "|")
	d.exec("DROP SINK s", again, insert("a", "12:00", 7))
	out.awaitRows(`{"k":"a","n":2}`)
	_, err := d.conn.Exec(harness.Context(t), "DROP MATERIALIZED VIEW counts VERSION 1")
	fails(t, err, "2BP01", "")
}

func TestASinkKeepsTheKeyOfItsStream(t *testing.T) {
	d := start(t, "CREATE STREAM numbered (k int KEY, ts timestamptz EVENT TIME)")
	d.exec(newTopic(t, kafkatest.Start(t), 1).sink("s", "numbered"), "ALTER STREAM numbered RENAME COLUMN ts TO at")
	for _, change := range []string{"RENAME COLUMN k TO id", "ALTER COLUMN k TYPE bigint"} {
		_, err := d.conn.Exec(harness.Context(t), "ALTER STREAM numbered "+change)
		fails(t, err, "2BP01", `would break sink "s"`)
	}
}

func TestAnOlderStoreStopsTheSink(t *testing.T) {
	d, backup := start(t, events), t.TempDir()
	out := newTopic(t, kafkatest.Start(t), 1)
	d.exec(out.sink("s", "events"))
	d.Stop()
	harness.Check(t, os.CopyFS(backup, os.DirFS(d.Dir())))
	d.restart()
	for i := range 3 {
		d.exec(insert("a", "12:00", i))
		out.awaitRows(d.jsonRows("events", "")...)
	}
	d.Stop()
	await(t, startWith(t, server.Config{Dir: backup}).conn, "SELECT state, last_error LIKE '%never made%' FROM lookback.sinks", "failed|t")
}

func TestADeadBrokerHoldsNothingUp(t *testing.T) {
	d := start(t, events)
	out := newTopic(t, kafkatest.StartFake(t), 1)
	d.exec(out.sink("s", "events"), insert("a", "12:00", 1))
	await(t, d.conn, "SELECT rows FROM lookback.sinks", "1")
	out.cluster.Fake.ControlKey(int16(kmsg.Produce), func(kmsg.Request) (kmsg.Response, error, bool) {
		out.cluster.Fake.KeepControl()
		return nil, errors.New("the broker hangs up"), true
	})
	d.exec("INSERT INTO events SELECT i::text, now(), i FROM generate_series(1, 100000) i", "ERASE FROM events WHERE k = 'a'")
	// By now the sink is most likely waiting for room in its client's buffer.
	time.Sleep(300 * time.Millisecond)
	d.exec("DROP SINK s")
	d.restart()
	same(t, "the rows", d.text("SELECT count(*) FROM events"), "100000")
}

func TestAnOversizedRowStopsTheSink(t *testing.T) {
	d := start(t, "CREATE STREAM wide (k int KEY, ts timestamptz EVENT TIME, padding text)")
	d.exec(newTopic(t, kafkatest.Start(t), 1).sink("s", "wide"), "INSERT INTO wide VALUES (1, now(), repeat('x', 3000000))")
	await(t, d.conn, "SELECT state, last_error LIKE '%MESSAGE_TOO_LARGE%' FROM lookback.sinks", "failed|t")
}

func TestWindowsWaitForASourceThatIsBehind(t *testing.T) {
	d := start(t, events, "CREATE MATERIALIZED VIEW v AS SELECT k, window_end, count(*) FROM TUMBLE(events, ts, '10m') GROUP BY k, window_end")
	cluster := kafkatest.Start(t)
	d.exec("BEGIN; CREATE SOURCE feed INTO events FROM KAFKA (" + cluster.Options(cluster.Topic(t, 1)) + "); ALTER SOURCE feed PAUSE; COMMIT")
	s := d.subscribe("v")
	d.exec(insert("a", "09:01", 1))
	s.expect()
	d.exec(insert("b", "09:10", 1))
	s.expect("upsert|a|09:10|1")
	d.exec("ALTER SOURCE feed RESUME")
	await(t, d.conn, "SELECT state, lag FROM lookback.sources", "running|0")
	s.expect("upsert|b|09:20|1")
}
