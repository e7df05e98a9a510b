// Package operations_test checks what an operator sees of a server: its counters, metrics, probes and logs.
package operations_test

import (
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

var program harness.Program

func TestMain(m *testing.M) {
	defer program.Remove()
	m.Run()
}

const anyPort = "127.0.0.1:0"

// start returns a connection to a new server, and the URL of its HTTP side.
func start(t *testing.T, config server.Config) (*pgx.Conn, string) {
	config.HTTP.Address = anyPort
	lookback := harness.Start(t, config)
	return lookback.Connect(t), "http://" + lookback.HTTPAddr()
}

// get returns the status and the body. Headers are pairs of a name and a value.
func get(t *testing.T, url string, headers ...string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(harness.Context(t), http.MethodGet, url, nil)
	harness.Check(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	harness.Check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	harness.Check(t, err)
	return response.StatusCode, string(body)
}

func expect(t *testing.T, url string, status int, words string, headers ...string) {
	t.Helper()
	if got, body := get(t, url, headers...); got != status || !strings.Contains(body, words) {
		t.Errorf("%s %v gives %d %.200q, want %d %q", url, headers, got, body, status, words)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// log keeps all that a server logs.
type log struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *log) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *log) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(l, &slog.HandlerOptions{Level: slog.LevelDebug}))
}
