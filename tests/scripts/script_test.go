package scripts_test

import (
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

const tabMark = "→"

// step is a statement, a directive, or a line that does nothing.
type step struct {
	line int
	// source is the step as written, less its outcome.
	source []string

	directive, argument string

	// statements has more than one if they are sent together.
	statements []string
	params     []string
	data       []byte
	outcome    []string
}

func readScript(t *testing.T, path string) []*step {
	t.Helper()
	text, err := os.ReadFile(path)
	harness.Check(t, err)
	var steps []*step
	var current *step
	unfinished := false
	for i, line := range strings.Split(strings.TrimSuffix(string(text), "\n"), "\n") {
		if !unfinished && current != nil && current.statements != nil && current.attach(t, line) {
			continue
		}
		if !unfinished {
			current = &step{line: i + 1}
			steps = append(steps, current)
		}
		current.source = append(current.source, line)
		switch {
		case !unfinished && (line == "" || strings.HasPrefix(line, "--")):
		case !unfinished && line[0] == '\\':
			current.directive, current.argument, _ = strings.Cut(line, " ")
		default:
			if unfinished = !strings.HasSuffix(line, ";") || strings.HasSuffix(line, `\;`); !unfinished {
				current.statements = strings.Split(strings.Join(current.source, "\n"), "\\;\n")
			}
		}
	}
	if unfinished {
		t.Fatalf("%s:%d: the statement does not end", path, current.line)
	}
	return steps
}

// attach takes a line that belongs to the statement before it, and reports whether this was one.
func (s *step) attach(t *testing.T, line string) bool {
	t.Helper()
	switch mark, rest, _ := strings.Cut(line, " "); mark {
	case ">":
		s.outcome = append(s.outcome, rest)
		return true
	case "$":
		s.params = strings.Split(rest, " | ")
	case "<":
		s.data = append(s.data, strings.ReplaceAll(rest, tabMark, "\t")+"\n"...)
	case "<x":
		data, err := hex.DecodeString(strings.ReplaceAll(rest, " ", ""))
		harness.Check(t, err)
		s.data = append(s.data, data...)
	default:
		return false
	}
	s.source = append(s.source, line)
	return true
}

func writeScript(t *testing.T, path string, steps []*step) {
	t.Helper()
	var lines []string
	for _, s := range steps {
		lines = append(lines, s.source...)
		for _, line := range s.outcome {
			lines = append(lines, strings.TrimRight("> "+line, " "))
		}
	}
	harness.Check(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
}
