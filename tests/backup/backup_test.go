// Package backup_test runs lookback backup, restore and check as an operator would.
package backup_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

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

func command(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(harness.Context(t), program.Path(t), args...)
}

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	output, err := command(t, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, output)
	}
	return string(output)
}

func fail(t *testing.T, want string, args ...string) {
	t.Helper()
	if output, err := command(t, args...).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
		t.Fatalf("%v: %v\n%swant a failure that says %q", args, err, output, want)
	}
}

func backUp(t *testing.T, s *harness.Server) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup")
	succeed(t, "backup", path, "--url", s.URL())
	return path
}

func restore(t *testing.T, path string) *harness.Server {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "restored")
	succeed(t, "restore", path, "--data", dir)
	return harness.Start(t, server.Config{Dir: dir})
}

// repeat runs a step on a connection of its own, numbering the calls from 1, until the function that it returns is called.
func repeat(t *testing.T, s *harness.Server, step func(conn *pgx.Conn, n int64) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	conn := s.Connect(t)
	var done sync.WaitGroup
	done.Go(func() {
		for n := int64(1); ctx.Err() == nil; n++ {
			if err := step(conn, n); err != nil {
				t.Error(err)
				return
			}
		}
	})
	stop = func() { cancel(); done.Wait() }
	t.Cleanup(stop)
	return stop
}

func TestABackupUnderWritesIsOneSnapshot(t *testing.T) {
	s := harness.Start(t, server.Config{})
	conn := s.Connect(t)
	harness.Exec(t, conn, `
		CREATE STREAM debits (writer int KEY, ts timestamptz EVENT TIME, n bigint);
		CREATE STREAM credits (writer int KEY, ts timestamptz EVENT TIME, n bigint);
		CREATE TABLE latest (writer int, n bigint);
		CREATE MATERIALIZED VIEW by_parity AS SELECT n % 2 AS odd, count(*) AS rows, sum(n) AS total FROM credits GROUP BY 1;
		CREATE TEMPORARY TABLE private AS SELECT 'only in a temporary table' AS note`)
	var acknowledged [2]atomic.Int64
	var stops []func()
	for writer := range acknowledged {
		stops = append(stops, repeat(t, s, func(conn *pgx.Conn, n int64) error {
			_, err := conn.Exec(context.Background(), fmt.Sprintf(`
				INSERT INTO debits VALUES (%[1]d, '2025-01-01Z', %[2]d);
				INSERT INTO credits SELECT %[1]d, '2025-01-01Z', %[2]d FROM generate_series(1, 20);
				DELETE FROM latest WHERE writer = %[1]d; INSERT INTO latest VALUES (%[1]d, %[2]d)`, writer, n))
			acknowledged[writer].Store(n)
			return err
		}))
	}
	stops = append(stops, repeat(t, s, func(conn *pgx.Conn, n int64) error {
		_, err := conn.Exec(context.Background(), []string{"VACUUM", "CHECKPOINT", "CHECKPOINT"}[n%3])
		return err
	}))
	type taken struct {
		path          string
		before, after [2]int64
	}
	backups := make([]taken, 3)
	for i := range backups {
		harness.Await(t, conn, "2", "SELECT count(*) FROM latest WHERE n > $1", 20*(i+1))
		b := &backups[i]
		b.before = [2]int64{acknowledged[0].Load(), acknowledged[1].Load()}
		b.path = backUp(t, s)
		b.after = [2]int64{acknowledged[0].Load(), acknowledged[1].Load()}
	}
	for _, stop := range stops {
		stop()
	}
	for _, b := range backups {
		conn := restore(t, b.path).Connect(t)
		var rows, total int64
		for writer := range acknowledged {
			var n int64
			harness.Check(t, conn.QueryRow(t.Context(), "SELECT n FROM latest WHERE writer = $1", writer).Scan(&n))
			if n < b.before[writer] || n > b.after[writer]+1 {
				t.Fatalf("the backup has commit %d, and was taken between %d and %d", n, b.before[writer], b.after[writer])
			}
			harness.Expect(t, conn, fmt.Sprint(n, "|", n*(n+1)/2), fmt.Sprint("SELECT count(*), sum(n) FROM debits WHERE writer = ", writer))
			rows, total = rows+20*n, total+20*n*(n+1)/2
		}
		harness.Expect(t, conn, "2", "SELECT count(*) FROM latest")
		harness.Expect(t, conn, fmt.Sprint(rows, "|", total), "SELECT count(*), sum(n) FROM credits")
		harness.Expect(t, conn, fmt.Sprint(rows, "|", total), "SELECT sum(rows), sum(total) FROM by_parity")
		// A row written now arrives after those of the backup.
		harness.Exec(t, conn, "INSERT INTO debits VALUES (0, '2025-01-01Z', -1)")
		harness.Expect(t, conn, "-1", "SELECT last(n) FROM debits WHERE writer = 0")
		data, err := os.ReadFile(b.path)
		if harness.Check(t, err); bytes.Contains(data, []byte("only in a temporary table")) {
			t.Error("the backup has the rows of a temporary table")
		}
	}
}

func TestAKafkaSourceResumesExactlyAfterARestore(t *testing.T) {
	kafka := kafkatest.StartFake(t)
	topic := kafka.Topic(t, 3)
	s := harness.Start(t, server.Config{})
	conn := s.Connect(t)
	harness.Exec(t, conn, "CREATE STREAM events (k int KEY, ts timestamptz EVENT TIME, n bigint)")
	harness.Exec(t, conn, "CREATE SOURCE feed INTO events FROM KAFKA ("+kafka.Options(topic)+")")
	var sent int64
	send := func() {
		sent++
		kafka.Send(t, topic, int32(sent%3), fmt.Sprintf(`{"k": %d, "ts": "2025-01-01T00:00:00Z", "n": %d}`, sent%7, sent))
	}
	for range 50 {
		send()
	}
	harness.Await(t, conn, "t", "SELECT count(*) > 0 FROM events")
	path := filepath.Join(t.TempDir(), "backup")
	backup, ended := command(t, "backup", path, "--url", s.URL()), make(chan error, 1)
	go func() { ended <- backup.Run() }()
	for len(ended) == 0 {
		send()
	}
	harness.Check(t, <-ended)
	// The first server reads on, and tells the consumer group so, which the restored one must not go by.
	for range 50 {
		send()
	}
	const tally = "SELECT count(*), count(DISTINCT n), max(n) FROM events"
	harness.Await(t, conn, fmt.Sprint(sent, "|", sent, "|", sent), tally)
	s.Stop()

	conn = restore(t, path).Connect(t)
	for range 3 {
		send()
	}
	harness.Await(t, conn, fmt.Sprint(sent), "SELECT count(DISTINCT n) FROM events")
	harness.Expect(t, conn, fmt.Sprint(sent, "|", sent, "|", sent), tally)
}

func TestOnlyASuperuserTakesABackupAndOnlyItsOwnerReadsTheFile(t *testing.T) {
	s := harness.Start(t, server.Config{Access: server.Access{Password: "first"}})
	admin := harness.As(t, s.URL(), "lookback", "first")
	harness.Exec(t, harness.Connect(t, admin), `CREATE TABLE t (x int); CREATE SECRET token AS 'hidden';
		CREATE USER reader PASSWORD 'second'; GRANT ALL ON ALL TABLES IN SCHEMA public TO reader`)
	dir := t.TempDir()
	path := filepath.Join(dir, "backup")
	fail(t, "only a superuser", "backup", path, "--url", harness.As(t, s.URL(), "reader", "second"))
	fail(t, "password", "backup", path, "--url", harness.As(t, s.URL(), "lookback", "wrong"))
	expectFiles(t, dir)

	harness.Check(t, os.WriteFile(path, nil, 0o600))
	harness.Check(t, os.Chmod(path, 0o644)) //nolint:gosec // the backup must not keep this
	succeed(t, "backup", path, "--url", admin)
	info, err := os.Stat(path)
	if harness.Check(t, err); info.Mode().Perm() != 0o600 {
		t.Errorf("the backup has mode %v", info.Mode())
	}
	restored := restore(t, path)
	if _, err := pgx.Connect(t.Context(), restored.URL()); harness.SQLState(err) != "28P01" {
		t.Errorf("with no password, the restored server gave %v", err)
	}
	harness.Exec(t, harness.Connect(t, harness.As(t, restored.URL(), "lookback", "first")), "DROP SECRET token")
}

func TestAnEmptyStoreGoesThroughAPipe(t *testing.T) {
	data, err := command(t, "backup", "-", "--url", harness.Start(t, server.Config{}).URL()).Output()
	harness.Check(t, err)
	dir := t.TempDir()
	for _, args := range [][]string{{"check", "-"}, {"restore", "-", "--data", dir}} {
		piped := command(t, args...)
		piped.Stdin = bytes.NewReader(data)
		harness.Check(t, piped.Run())
	}
	succeed(t, "check", dir)
	harness.Exec(t, harness.Start(t, server.Config{Dir: dir}).Connect(t), "CREATE TABLE t (x int)")
}

func expectFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	harness.Check(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if fmt.Sprint(names) != fmt.Sprint(want) {
		t.Fatalf("%s holds %v, want %v", dir, names, want)
	}
}
