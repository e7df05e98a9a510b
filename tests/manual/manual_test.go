// Package manual_test holds the manual to the product: it runs the examples, and follows the links.
//
// The sql blocks of a page run in order, in one psql session on an empty database. Its python blocks then run
// as one program. A text block right after a block is what that must print. Without one, it must not fail.
package manual_test

import (
	"flag"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/installed"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

const (
	root      = "../.."
	separator = "-- next example --"
)

var (
	update        = flag.Bool("update", false, "rewrite the text blocks with what the examples print")
	trailingSpace = regexp.MustCompile(`(?m) +$`)
)

func read(t *testing.T, page string) string { return harness.ReadFile(t, filepath.Join(root, page)) }

func tidy(output string) string {
	return strings.TrimRight(trailingSpace.ReplaceAllString(output, ""), "\n") + "\n"
}

// interpreter runs the blocks of one language, which it reads from standard input.
type interpreter struct {
	language       string
	command        []string
	printSeparator string
}

func psql(t *testing.T) interpreter {
	return interpreter{"sql", []string{pgtest.Program(t, "psql"), "-X"}, `\echo ` + separator}
}

func (in interpreter) run(t *testing.T, s *harness.Server, script string) string {
	address, err := url.Parse(s.URL())
	harness.Check(t, err)
	command := exec.CommandContext(harness.Context(t), in.command[0], in.command[1:]...)
	command.Stdin = strings.NewReader(script)
	command.Env = append(os.Environ(), "PGHOST="+address.Hostname(), "PGPORT="+address.Port(), "PGUSER=lookback", "PGTZ=UTC", "PGCLIENTENCODING=UTF8")
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return string(printed)
}

func (in interpreter) check(t *testing.T, s *harness.Server, page string) {
	text := read(t, page)
	examples := regexp.MustCompile("(?s)```"+in.language+"\n(.*?)```\n(?:\n?```text\n(.*?)```)?").FindAllStringSubmatchIndex(text, -1)
	if len(examples) == 0 {
		t.Fatalf("the page has no examples in %s", in.language)
	}
	var script strings.Builder
	for _, at := range examples {
		script.WriteString(text[at[2]:at[3]] + in.printSeparator + "\n")
	}
	printed := in.run(t, s, script.String())
	outputs := strings.Split(printed, separator+"\n")
	if len(outputs) != len(examples)+1 {
		t.Fatalf("%d of %d examples ran:\n%s", len(outputs)-1, len(examples), printed)
	}
	for i := len(examples) - 1; i >= 0; i-- {
		at, got := examples[i], tidy(outputs[i])
		switch source := text[at[2]:at[3]]; {
		case at[4] < 0 && strings.Contains(got, "ERROR:"):
			t.Errorf("%sfailed:\n%s", source, got)
		case at[4] < 0:
		case *update:
			text = text[:at[4]] + got + text[at[5]:]
		case got != tidy(text[at[4]:at[5]]):
			t.Errorf("%sprinted\n%sand the page shows\n%s", source, got, text[at[4]:at[5]])
		}
	}
	if *update {
		harness.Check(t, os.WriteFile(filepath.Join(root, page), []byte(text), 0o644))
	}
}

func TestExamplesPrintWhatTheManualShows(t *testing.T) {
	for _, page := range []string{"README.md", "docs/sql.md", "docs/aggregates.md", "docs/time.md", "docs/changes.md", "docs/terms.md"} {
		t.Run(page, func(t *testing.T) { psql(t).check(t, harness.Start(t, server.Config{}), page) })
	}
}

func TestTheTutorialPrintsWhatItShows(t *testing.T) {
	const page = "docs/tutorial.md"
	python := interpreter{"python", []string{installed.Client(t, "PYTHON"), "-"}, `print("` + separator + `")`}
	s := harness.Start(t, server.Config{})
	psql(t).check(t, s, page)
	python.check(t, s, page)
}
