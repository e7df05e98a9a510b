//go:build linux

package crash_test

import (
	"io"
	"log/slog"
	"net/http"
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestAServerIsNotReadyWhileItsDiskIsFull(t *testing.T) {
	disk := newTmpfs(t, 200)
	running := harness.Start(t, server.Config{Dir: disk.store(), HTTP: server.HTTP{Address: "127.0.0.1:0"}, Logger: slog.New(slog.DiscardHandler)})
	expect := func(status int, want string) {
		t.Helper()
		response, err := http.Get("http://" + running.HTTPAddr() + "/readyz")
		harness.Check(t, err)
		defer response.Body.Close()
		if body, _ := io.ReadAll(response.Body); response.StatusCode != status || string(body) != want+"\n" {
			t.Errorf("got %d %q, want %d %q", response.StatusCode, body, status, want)
		}
	}
	expect(http.StatusOK, "ready")
	disk.fill()
	expect(http.StatusServiceUnavailable, "the disk is full")
	disk.unfill()
	expect(http.StatusOK, "ready")
}
