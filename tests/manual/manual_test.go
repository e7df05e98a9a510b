// Package manual_test runs the manual's examples.
//
// The sql blocks of a page run in order, in one psql session on an empty database. A text
// block right after one is what psql must print for it. Without one, it must not fail.
package manual_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var (
	update = flag.Bool("update", false, "rewrite the text blocks with what psql prints")

	pages         = []string{"README.md", "docs/sql.md", "docs/aggregates.md", "docs/time.md", "docs/changes.md"}
	example       = regexp.MustCompile("(?s)```sql\n(.*?)```\n(?:\n?```text\n(.*?)```)?")
	trailingSpace = regexp.MustCompile(`(?m) +$`)
)

const separator = "-- next example --"

func tidy(output string) string {
	return strings.TrimRight(trailingSpace.ReplaceAllString(output, ""), "\n") + "\n"
}

func TestExamplesPrintWhatTheManualShows(t *testing.T) {
	for _, page := range pages {
		t.Run(page, func(t *testing.T) {
			path := filepath.Join("..", "..", page)
			content, err := os.ReadFile(path)
			harness.Check(t, err)
			text := string(content)
			examples := example.FindAllStringSubmatchIndex(text, -1)
			if len(examples) == 0 {
				t.Fatal("the page has no examples")
			}
			var script strings.Builder
			for _, at := range examples {
				script.WriteString(text[at[2]:at[3]] + "\\echo " + separator + "\n")
			}
			psql := exec.CommandContext(harness.Context(t), pgtest.Program(t, "psql"), "-X", harness.Start(t, server.Config{}).URL())
			psql.Stdin, psql.Env = strings.NewReader(script.String()), append(os.Environ(), "PGTZ=UTC", "PGCLIENTENCODING=UTF8")
			printed, err := psql.CombinedOutput()
			harness.Check(t, err)
			outputs := strings.Split(string(printed), separator+"\n")
			if len(outputs) != len(examples)+1 {
				t.Fatalf("psql ran %d of %d examples:\n%s", len(outputs)-1, len(examples), printed)
			}
			for i := len(examples) - 1; i >= 0; i-- {
				at, got := examples[i], tidy(outputs[i])
				switch sql := text[at[2]:at[3]]; {
				case at[4] < 0 && strings.Contains(got, "ERROR:"):
					t.Errorf("%sfailed:\n%s", sql, got)
				case at[4] < 0:
				case *update:
					text = text[:at[4]] + got + text[at[5]:]
				case got != tidy(text[at[4]:at[5]]):
					t.Errorf("%sprinted\n%sand the page shows\n%s", sql, got, text[at[4]:at[5]])
				}
			}
			if *update {
				harness.Check(t, os.WriteFile(path, []byte(text), 0o644))
			}
		})
	}
}
