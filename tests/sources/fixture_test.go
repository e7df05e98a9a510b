// Package sources_test feeds streams from Kafka, and reads them as a client does.
package sources_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

var program harness.Program

func TestMain(m *testing.M) {
	defer program.Remove()
	m.Run()
}

const eventsStream = `CREATE STREAM events (k text KEY, ts timestamptz EVENT TIME, n bigint)`

var firstEvent = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// event is a record of eventsStream, some minutes after the first.
func event(key string, minute, n int) string {
	return fmt.Sprintf(`{"k": %q, "ts": %d, "n": %d}`, key, firstEvent.Add(time.Duration(minute)*time.Minute).UnixMilli(), n)
}

// fixture is a server with a stream called events, and a topic.
type fixture struct {
	*testing.T
	cluster *kafkatest.Cluster
	topic   string
	server  *harness.Server
	conn    *pgx.Conn
}

func newFixture(t *testing.T, cluster *kafkatest.Cluster, partitions int32, definitions string) *fixture {
	t.Helper()
	return (&fixture{T: t, cluster: cluster, topic: cluster.Topic(t, partitions)}).withServer(server.Config{}, definitions)
}

// withServer returns a fixture of the same topic and a new server.
func (f *fixture) withServer(config server.Config, definitions string) *fixture {
	f.Helper()
	other := &fixture{T: f.T, cluster: f.cluster, topic: f.topic, server: harness.Start(f.T, config)}
	other.conn = other.server.Connect(f.T)
	other.exec(definitions)
	return other
}

func (f *fixture) restart() {
	f.server.Restart()
	f.conn = f.server.Connect(f.T)
}

func (f *fixture) createSource(options ...string) {
	f.Helper()
	f.exec("CREATE SOURCE feed INTO events FROM KAFKA (" + strings.Join(append(options, f.cluster.Options(f.topic)), ", ") + ")")
}

func (f *fixture) send(partition int32, values ...string) {
	f.Helper()
	f.cluster.Send(f.T, f.topic, partition, values...)
}

func (f *fixture) exec(sql string) {
	f.Helper()
	harness.Exec(f.T, f.conn, sql)
}

func (f *fixture) text(sql string) string {
	f.Helper()
	return harness.Text(f.T, f.conn, sql)
}

func (f *fixture) await(sql string, want ...string) {
	f.Helper()
	harness.Await(f.T, f.conn, strings.Join(want, "\n"), sql)
}

func (f *fixture) expect(sql string, want ...string) {
	f.Helper()
	if got := f.text(sql); got != strings.Join(want, "\n") {
		f.Errorf("%s\n got:\n%s\nwant:\n%s", sql, got, strings.Join(want, "\n"))
	}
}

// awaitRecords waits until so many records have been stored or rejected.
func (f *fixture) awaitRecords(count int) {
	f.Helper()
	f.await("SELECT (SELECT count(*) FROM events) + (SELECT count(*) FROM lookback.rejected)", fmt.Sprint(count))
}

// awaitNumbers waits for the values of n.
func (f *fixture) awaitNumbers(numbers string) {
	f.Helper()
	f.await("SELECT n FROM events ORDER BY n", strings.Fields(numbers)...)
}

func (f *fixture) awaitError(state, part string) {
	f.Helper()
	f.await(fmt.Sprintf("SELECT state, CASE WHEN last_error LIKE '%%%s%%' THEN 'as expected' ELSE last_error END FROM lookback.sources", part), state+"|as expected")
}

const (
	stateAndLag = "SELECT state, lag FROM lookback.sources"
	inOrder     = " FROM lookback.rejected ORDER BY length(origin), origin"
)
