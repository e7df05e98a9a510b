package operations_test

import (
	"errors"
	"net/http"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/storage/disk"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestReadinessFollowsTheServersLife(t *testing.T) {
	var logged log
	// While this is held, the disk hangs.
	var hang sync.RWMutex
	config := server.Config{Dir: t.TempDir(), Listen: anyPort, HTTP: server.HTTP{Address: anyPort}, Logger: logged.logger(), DiskFault: func(disk.Op, string) error {
		hang.RLock()
		defer hang.RUnlock()
		return nil
	}}
	var running *server.Server
	done := make(chan error)
	hang.Lock()
	go func() {
		var err error
		running, err = server.Start(config)
		done <- err
	}()
	address := regexp.MustCompile(`http=(\S+)`)
	eventually(t, "the address", func() bool { return address.MatchString(logged.String()) })
	url := "http://" + address.FindStringSubmatch(logged.String())[1]
	expect(t, url+"/healthz", http.StatusOK, "ok")
	for _, path := range []string{"/readyz", "/metrics", "/"} {
		expect(t, url+path, http.StatusServiceUnavailable, "recovering")
	}

	hang.Unlock()
	harness.Check(t, <-done)
	expect(t, url+"/readyz", http.StatusOK, "ready")
	harness.Exec(t, harness.Connect(t, running.URL()), "CREATE TABLE t AS SELECT 1")

	hang.Lock()
	go func() { done <- running.Close() }()
	eventually(t, "the shutdown", func() bool { _, body := get(t, url+"/readyz"); return body == "shutting down\n" })
	expect(t, url+"/readyz", http.StatusServiceUnavailable, "shutting down")
	expect(t, url+"/healthz", http.StatusOK, "ok")
	hang.Unlock()
	harness.Check(t, <-done)
}

func TestAServerThatCannotWriteIsNotReady(t *testing.T) {
	var broken atomic.Bool
	running, err := server.Start(server.Config{
		Dir: t.TempDir(), Listen: anyPort, HTTP: server.HTTP{Address: anyPort}, Logger: new(log).logger(), DiskFault: func(op disk.Op, _ string) error {
			if op == disk.Sync && broken.Load() {
				return errors.New("bad sector")
			}
			return nil
		},
	})
	harness.Check(t, err)
	defer running.Close()
	broken.Store(true)
	if _, err := harness.Connect(t, running.URL()).Exec(harness.Context(t), "CREATE TABLE t ()"); err == nil {
		t.Fatal("a commit succeeded with no sync")
	}
	url := "http://" + running.HTTPAddr()
	expect(t, url+"/readyz", http.StatusServiceUnavailable, "writes are stopped")
	expect(t, url+"/healthz", http.StatusOK, "ok")
	scrape(t, url).expect(t, samples{"writable": 0})
}
