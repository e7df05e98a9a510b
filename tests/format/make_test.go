package format_test

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/server/files"
	"github.com/lookbackdb/lookback/tests/format"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var (
	remake  = flag.Bool("remake", false, "replace the fixture and its answers with what today's program makes")
	program harness.Program
)

func TestMain(m *testing.M) {
	defer program.Remove()
	m.Run()
}

// TestMake keeps the script working, and holds a store made today to the fixture's answers.
func TestMake(t *testing.T) {
	dir := t.TempDir()
	s := runScript(t, filepath.Join(dir, "store"))
	if !*remake {
		expectAnswers(t, s.Connect(t))
		return
	}
	var answers strings.Builder
	conn := s.Connect(t)
	for _, answer := range format.Answers() {
		fmt.Fprintf(&answers, "> %s\n%s\n", answer.Query, harness.Text(t, conn, answer.Query))
	}
	config, err := pgconn.ParseConfig(s.URL())
	harness.Check(t, err)
	_, err = files.Backup(t.Context(), config, filepath.Join(dir, "backup"))
	harness.Check(t, err)
	s.Kill()

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	harness.Check(t, archive.AddFS(os.DirFS(dir)))
	harness.Check(t, archive.Close())
	harness.Check(t, os.WriteFile("testdata/format1.zip", packed.Bytes(), 0o600))
	harness.Check(t, os.WriteFile("testdata/answers.txt", []byte(answers.String()), 0o600))
}

func runScript(t *testing.T, store string) *harness.Process {
	script, err := os.ReadFile("testdata/make.sql")
	harness.Check(t, err)
	kafka := kafkatest.StartFake(t)
	topic := kafka.Topic(t, 1)
	kafka.Send(t, topic, 0, `{"k": 1, "ts": "2025-01-01T00:00:00Z"}`, `{"k": 2, "ts": "2025-01-02T00:00:00Z"}`)
	upstream := pgtest.StartWith(t, map[string]string{"wal_level": "logical"})
	harness.Exec(t, upstream.Connect(t), "CREATE TABLE accounts (id int PRIMARY KEY, plan text); INSERT INTO accounts VALUES (1, 'free'), (2, 'paid')")
	topics := strings.NewReplacer("$SOURCE", kafka.Options(topic), "$SINK", kafka.Options(kafka.Topic(t, 1)), "$UPSTREAM", upstream.URL())

	s := program.Serve(t, store)
	conn := s.Connect(t)
	for statement := range strings.SplitSeq(topics.Replace(string(script)), "\n\n") {
		if condition, waits := strings.CutPrefix(statement, `\await `); waits {
			harness.Await(t, conn, "t", condition)
		} else if statement != `\restart` {
			harness.Exec(t, conn, statement)
		} else if code := s.Stop(os.Interrupt); code != 0 {
			t.Fatalf("the server ended with status %d:\n%s", code, s.Log())
		} else {
			s = program.Serve(t, store)
			conn = s.Connect(t)
		}
	}
	return s
}
