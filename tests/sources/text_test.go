package sources_test

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

var update = flag.Bool("update", false, "rewrite the outcomes in testdata")

// TestRecords runs the files in testdata. Each has definitions, a blank line, the source's options, a blank line, and
// then records, one a line, in Go's quotes if need be. After each comes "> " and its row, or why it was rejected, or "nothing".
func TestRecords(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no files", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			harness.Check(t, err)
			parts := strings.SplitN(string(text), "\n\n", 3)
			f := newFixture(t, kafkatest.Start(t), 1, parts[0])
			got := parts[0] + "\n\n" + parts[1] + "\n\n" + f.play(parts[1], parts[2])
			if *update {
				harness.Check(t, os.WriteFile(path, []byte(got), 0o644))
			} else if got != string(text) {
				t.Errorf("got:\n%s", got)
			}
		})
	}
}

// play sends the records of a script, and returns that with the outcomes that they had.
func (f *fixture) play(options, script string) string {
	var lines []string
	var records []*kgo.Record
	for line := range strings.Lines(script) {
		if line = strings.TrimSuffix(line, "\n"); strings.HasPrefix(line, "> ") {
			continue
		}
		value := []byte(line)
		if unquoted, err := strconv.Unquote(line); err == nil {
			value = []byte(unquoted)
		} else if line == "tombstone" {
			value = nil
		}
		lines, records = append(lines, line), append(records, &kgo.Record{Topic: f.topic, Value: value})
	}
	f.cluster.Produce(f.T, records...)
	f.createSource(options)
	f.await(stateAndLag, "running|0")
	var played strings.Builder
	for offset, line := range lines {
		outcome := "nothing"
		for _, row := range harness.Rows(f.T, f.conn, "SELECT * FROM events WHERE _kafka_offset = $1", offset) {
			outcome = strings.Join(row[:len(row)-1], " | ")
		}
		for _, row := range harness.Rows(f.T, f.conn, "SELECT key, reason FROM lookback.rejected WHERE origin LIKE $1", "%, offset "+strconv.Itoa(offset)) {
			outcome = strings.TrimPrefix(outcome, "nothing") + "rejected, key " + row[0] + ": " + row[1]
		}
		played.WriteString(line + "\n> " + strings.ReplaceAll(outcome, "\n", `\n`) + "\n")
	}
	return played.String()
}

func TestColumnsFromTheRecord(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.Start(t), 2, `CREATE STREAM events (_kafka_key text KEY, _kafka_ts timestamptz EVENT TIME,
		_kafka_ts_ms bigint, _kafka_partition int, _kafka_offset bigint, raw bytea, n int)`)
	f.createSource("fields = 'raw = _kafka_key'")
	sent := time.Now().Truncate(time.Second).Add(123 * time.Millisecond).UTC()
	f.cluster.Produce(t,
		&kgo.Record{Topic: f.topic, Partition: 1, Timestamp: sent, Value: []byte(`{"n": 1}`)},
		&kgo.Record{Topic: f.topic, Partition: 1, Timestamp: sent, Key: []byte("ab"), Value: []byte(`{"n": 2, "_kafka_offset": 7}`)},
	)
	f.awaitRecords(2)
	f.expect("SELECT * FROM events", "ab|"+sent.Format("2006-01-02 15:04:05.000+00|")+strconv.FormatInt(sent.UnixMilli(), 10)+`|1|1|\x6162|2`)
}

func TestBadRecordsKeepTheirPlaceAndPayload(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.Start(t), 2, eventsStream+`; CREATE MATERIALIZED VIEW inverse AS SELECT k, sum(60 / n) FROM events GROUP BY k`)
	f.send(1, event("a", 0, 1), "\x00\xff\x01", event("b", 1, 0), `{"k": "b", "ts": "soon"}`, event("a", 2, 2))
	f.createSource()
	f.awaitRecords(5)
	f.expect("SELECT * FROM inverse", "a|90")
	place := "events|topic " + f.topic + ", partition 1, offset "
	f.expect("SELECT stream, origin, payload"+inOrder, place+`1|\x00ff01`, place+"2|"+event("b", 1, 0), place+`3|{"k": "b", "ts": "soon"}`)
	f.await("SELECT rows, rows_rejected, last_error FROM lookback.sources", "2|3|NULL")
	f.exec("ERASE FROM events WHERE k = 'b'")
	f.expect("SELECT payload"+inOrder, `\x00ff01`)
}

func TestRecordsFromLibrdkafka(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.Start(t), 3, `CREATE STREAM events (k text KEY, ts timestamptz EVENT TIME, n bigint, _kafka_key text)`)
	f.createSource()
	for i, settings := range []string{"compression.codec=none", "compression.codec=gzip", "compression.codec=snappy", "compression.codec=lz4", "compression.codec=zstd", "transactional.id=" + f.topic} {
		var input strings.Builder
		for n := range 100 {
			input.WriteString(strconv.Itoa(n) + "#" + event(strconv.Itoa(n), i, n) + "\n")
		}
		f.cluster.Kcat(t, input.String(), "-P", "-t", f.topic, "-K", "#", "-X", settings)
	}
	f.await("SELECT count(*), sum(n), bool_and(k = _kafka_key) FROM events", "600|29700|t")
	f.await(stateAndLag, "running|0")
}
