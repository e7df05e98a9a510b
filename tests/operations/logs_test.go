package operations_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestTheLogHoldsNoValue(t *testing.T) {
	var logged log
	conn, _ := start(t, server.Config{Logger: logged.logger(), SlowQuery: time.Nanosecond})
	for query, want := range map[string]string{
		"SELECT 'hunter', /* hunter */ $$hunter$$,\n  E'hunter\\'' || 777.0": `tag="SELECT 1" query="SELECT ?, ?, ? || ?"`,
		"SELECT 'hunter'::int":                                   `sqlstate=22P02 query="SELECT ?::int"`,
		"SELECT 1, '" + strings.Repeat("hunter ", 500) + "'":     `query="SELECT ?, ..."`,
		"CREATE SECRET s AS 'hunter'":                            `query="CREATE SECRET <redacted>"`,
		"CREATE SECRET s AS hunter":                              `sqlstate=42601 query="CREATE SECRET <redacted>"`,
		"CREATE USER u PASSWORD 'hunter'":                        `query="CREATE USER <redacted>"`,
		"APPLY 'a' AS 'CREATE SECRET t AS ''hunter'''":           `query="APPLY ? AS ..."`,
		"CREATE SOURCE x (url = 'postgres://u:it's_hunter@h/d')": `query="CREATE SOURCE x (url = ..."`,
	} {
		before := len(logged.String())
		// Some are meant to fail.
		_, _ = conn.Exec(harness.Context(t), query)
		if got := logged.String()[before:]; !strings.Contains(got, want) {
			t.Errorf("%.100s logs:\n%swant %s", query, got, want)
		}
	}
	harness.Text(t, conn, "SELECT $1::text", "hunter")
	if got := logged.String(); strings.Contains(got, "hunter") || !strings.Contains(got, `query="SELECT $1::text"`) {
		t.Errorf("the log is:\n%s", got)
	}
}

func TestTheFlagsOfServe(t *testing.T) {
	token := filepath.Join(t.TempDir(), "token")
	harness.Check(t, os.WriteFile(token, []byte("\uFEFFsesame\r\n"), 0o600))
	args := []string{"serve", "--data", t.TempDir(), "--listen", anyPort, "--http", anyPort, "--metrics-token-file", token, "--log-format", "json"}
	command := exec.CommandContext(harness.Context(t), program.Path(t), args...)
	command.Env = append(os.Environ(), "LOOKBACK_SLOW_QUERY=300ms")
	output, err := command.StderrPipe()
	harness.Check(t, err)
	harness.Check(t, command.Start())
	lines := bufio.NewScanner(output)
	await := func(message string) (entry struct {
		Msg, Listen, HTTP, Query, User string
		Milliseconds                   float64 `json:"duration_ms"`
	}) {
		for entry.Msg != message {
			if !lines.Scan() {
				t.Fatalf("the log ended before %q", message)
			}
			harness.Check(t, json.Unmarshal(lines.Bytes(), &entry))
		}
		return entry
	}
	ready := await("ready")
	expect(t, "http://"+ready.HTTP+"/metrics", http.StatusOK, "lookback_", "Authorization", "Bearer sesame")
	harness.Exec(t, harness.Connect(t, "postgres://ann@"+ready.Listen), "SELECT pg_sleep(0.3)")
	if slow := await("slow query"); slow.Query != "SELECT pg_sleep(?)" || slow.User != "ann" || slow.Milliseconds < 300 {
		t.Errorf("the slow query is %+v", slow)
	}

	// A second server cannot have the folder, and at this level says nothing else.
	refusal, err := exec.CommandContext(harness.Context(t), program.Path(t), append(args, "--log-level", "error")...).CombinedOutput()
	if err == nil || !json.Valid(refusal) || !strings.Contains(string(refusal), "another server") {
		t.Errorf("the second server gave %v:\n%s", err, refusal)
	}
	harness.Check(t, command.Process.Signal(os.Interrupt))
	await("shutting down")
	harness.Check(t, command.Wait())
}
