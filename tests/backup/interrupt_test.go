package backup_test

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/format"
	"github.com/lookbackdb/lookback/tests/harness"
)

// bulky returns a server whose backup is more than sockets and pipes hold.
func bulky(t *testing.T) *harness.Server {
	s := harness.Start(t, server.Config{})
	harness.Exec(t, s.Connect(t), `CREATE STREAM bulk (k int KEY, ts timestamptz EVENT TIME, a float8, b float8, c float8, d float8);
		INSERT INTO bulk SELECT g % 100, '2025-01-01Z', random(), random(), random(), random() FROM generate_series(1, 600000) g`)
	return s
}

func TestAStalledBackupBlocksNothingAndKeepsItsSnapshot(t *testing.T) {
	s := bulky(t)
	conn := s.Connect(t)
	const summary = "SELECT count(*), sum(a + b + c + d) FROM bulk"
	want := harness.Text(t, conn, summary)
	backup := command(t, "backup", "-", "--url", s.URL())
	output, err := backup.StdoutPipe()
	harness.Check(t, err)
	harness.Check(t, backup.Start())
	var data bytes.Buffer
	_, err = io.CopyN(&data, output, 1000)
	harness.Check(t, err)

	for _, statement := range []string{"INSERT INTO bulk VALUES (1, now(), 1, 1, 1, 1)", "VACUUM", "DROP STREAM bulk", "VACUUM"} {
		harness.Exec(t, conn, statement)
	}
	harness.Expect(t, conn, "1", "SELECT count(*) FROM lookback.activity WHERE query = 'BACKUP' AND state = 'active'")
	_, err = io.Copy(&data, output)
	harness.Check(t, err)
	harness.Check(t, backup.Wait())
	path := filepath.Join(t.TempDir(), "backup")
	harness.Check(t, os.WriteFile(path, data.Bytes(), 0o600))
	harness.Expect(t, restore(t, path).Connect(t), want, summary)
}

// throttle returns the URL of a relay to a server. It passes on so many bytes of the answer and then sends the client's connection.
func throttle(t *testing.T, s *harness.Server, limit int64) (string, <-chan net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	address, err := url.Parse(s.URL() + "?sslmode=disable")
	harness.Check(t, err)
	upstream, err := net.Dial("tcp", address.Host)
	harness.Check(t, err)
	t.Cleanup(func() { _ = upstream.Close() })
	stalled := make(chan net.Conn, 1)
	go func() {
		client, err := listener.Accept()
		if _ = listener.Close(); err == nil {
			go func() { _, _ = io.Copy(upstream, client) }()
			_, _ = io.CopyN(client, upstream, limit)
			stalled <- client
		}
	}()
	address.Host = listener.Addr().String()
	return address.String(), stalled
}

func TestAnInterruptedBackupLeavesTheOldFile(t *testing.T) {
	store, _ := format.Unpack(t)
	s := harness.Start(t, server.Config{Dir: store})
	for _, how := range []string{"signal", "lost connection"} {
		dir := t.TempDir()
		path := filepath.Join(dir, "backup")
		harness.Check(t, os.WriteFile(path, []byte("yesterday's"), 0o600))
		relay, stalled := throttle(t, s, 350_000)
		backup := command(t, "backup", path, "--url", relay)
		harness.Check(t, backup.Start())
		client := <-stalled
		if how == "signal" {
			await(t, func() bool { return len(format.Files(t, dir)) == 2 })
			harness.Check(t, backup.Process.Signal(os.Interrupt))
		} else {
			harness.Check(t, client.Close())
		}
		if err := backup.Wait(); err == nil {
			t.Errorf("after a %s, the backup succeeded", how)
		}
		_ = client.Close()
		if expectFiles(t, dir, "backup"); format.Files(t, dir)[path] != "yesterday's" {
			t.Errorf("after a %s, the old backup is gone", how)
		}
	}
}

func await(t *testing.T, condition func() bool) {
	t.Helper()
	for ctx := harness.Context(t); !condition(); time.Sleep(5 * time.Millisecond) {
		harness.Check(t, ctx.Err())
	}
}

func TestAnInterruptedRestoreLeavesNoStore(t *testing.T) {
	_, path := format.Unpack(t)
	data, err := os.ReadFile(path)
	harness.Check(t, err)
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		dir := t.TempDir()
		restore := command(t, "restore", "-", "--data", dir)
		input, err := restore.StdinPipe()
		harness.Check(t, err)
		harness.Check(t, restore.Start())
		_, err = input.Write(data[:len(data)-1])
		harness.Check(t, err)
		await(t, func() bool { _, err := os.Stat(filepath.Join(dir, "pages")); return err == nil })
		harness.Check(t, restore.Process.Signal(signal))
		if err := restore.Wait(); err == nil {
			t.Fatalf("after %v, the restore succeeded", signal)
		}
		if signal == os.Interrupt {
			expectFiles(t, dir)
		} else if _, err := server.Start(server.Config{Dir: dir, Listen: "127.0.0.1:0"}); err == nil || !strings.Contains(err.Error(), "did not finish") {
			t.Fatalf("on half a store, the server gave %v", err)
		}
		succeed(t, "restore", path, "--data", dir)
		succeed(t, "check", "--data", dir)
	}
}
