package lifecycle_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

func TestTheDemoRunsAnywhereAndLeavesNothing(t *testing.T) {
	demo, dir := exec.CommandContext(harness.Context(t), program.Path(t), "demo", "--events", "20000"), t.TempDir()
	demo.Dir, demo.Env = dir, append(os.Environ(), "TMPDIR="+dir)
	output, err := demo.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	story := regexp.MustCompile(`(?s)^\s*-- Events.*COPY 20000.*INSERT 0 3.* c42 +3 .*Decayed.* c42 +0 .*AS OF TIMESTAMP.*LEFT JOIN.* lookups a second`)
	if !story.Match(output) {
		t.Errorf("the demo does not open with its story, or show a burst that arrives and decays:\n%s", output)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the demo left %v behind: %v", left, err)
	}
}

func TestHealthIsServedAndProfilesOnlyWhenAskedFor(t *testing.T) {
	server := program.Serve(t, t.TempDir(), "--http", "127.0.0.1:0")
	address := regexp.MustCompile(`http=(\S+)`).FindStringSubmatch(server.Log())[1]
	for path, want := range map[string]int{"/healthz": http.StatusOK, "/debug/pprof/": http.StatusNotFound} {
		response, err := http.Get("http://" + address + path)
		harness.Check(t, err)
		body, _ := io.ReadAll(response.Body)
		if harness.Check(t, response.Body.Close()); response.StatusCode != want {
			t.Errorf("%s gave %d %s, want %d", path, response.StatusCode, body, want)
		}
	}
}
