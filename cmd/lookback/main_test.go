package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/lookbackdb/lookback/tests/harness"
)

// commandLine finds the arguments of lookback on a line of shell, up to any redirection, pipe or comment.
var commandLine = regexp.MustCompile(`(?m)(?:^|[\t ])lookback ([a-z].*?)(?: +[>|#] .*)?$`)

// parseAll parses each command in a script, and returns their number.
func parseAll(t *testing.T, script string) int {
	lines := commandLine.FindAllStringSubmatch(script, -1)
	for _, line := range lines {
		words, err := exec.Command("sh", "-fc", `printf '%s\n' `+line[1]).Output()
		if err == nil {
			_, err = newParser().Parse(strings.Split(strings.TrimSpace(string(words)), "\n"))
		}
		if err != nil {
			t.Errorf("lookback %s: %v", line[1], err)
		}
	}
	return len(lines)
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	model := newParser().Model
	for _, command := range append(model.Leaves(true), model.Node) {
		if parseAll(t, command.Detail) == 0 {
			t.Errorf("%s has no examples", command.FullPath())
		}
	}
}

func TestTheManualHasEveryFlagAndItsCommandsParse(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	var manual strings.Builder
	for _, page := range append(pages, "../../README.md") {
		manual.WriteString(harness.ReadFile(t, page))
	}
	parsed := 0
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(manual.String(), -1) {
		parsed += parseAll(t, block[1])
	}
	if parsed == 0 {
		t.Error("the manual shows no commands")
	}
	for _, command := range newParser().Model.Leaves(true) {
		for _, flag := range command.Flags {
			if !regexp.MustCompile(`--` + flag.Name + `[^-\w]`).MatchString(manual.String()) {
				t.Errorf("no page has %s --%s", command.Name, flag.Name)
			}
		}
	}
}

func TestHelpShowsAVariableForEveryFlag(t *testing.T) {
	parser := newParser()
	for _, command := range parser.Model.Leaves(true) {
		var help strings.Builder
		parser.Stdout = &help
		parsed, err := kong.Trace(parser, []string{command.Name})
		if err == nil {
			err = parsed.PrintUsage(false)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, flag := range command.Flags {
			name := strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
			if !flag.Hidden && !regexp.MustCompile(`\$LOOKBACK_\w*`+name+`\b`).MatchString(help.String()) {
				t.Errorf("the help of %s shows no variable for --%s", command.Name, flag.Name)
			}
		}
	}
}

func TestAVariableIsForOneCommandUnlessItNamesTheServer(t *testing.T) {
	t.Setenv("LOOKBACK_URL", "postgres://shared")
	t.Setenv("LOOKBACK_LISTEN", "")
	t.Setenv("LOOKBACK_MEMORY", "2GiB")
	t.Setenv("LOOKBACK_LOAD_FORMAT", "tsv")
	t.Setenv("LOOKBACK_LOAD_TIMEZONE", "Asia/Tokyo")
	t.Setenv("LOOKBACK_WHERE", "false")
	parse := func(args ...string) *commands {
		parser := newParser()
		if _, err := parser.Parse(args); err != nil {
			t.Fatal(err)
		}
		return parser.Model.Target.Addr().Interface().(*commands)
	}
	load := parse("load", "events", "file", "--timezone", "Europe/Oslo").Load
	if load.Client.URL != "postgres://shared" || load.Format != "tsv" || load.Timezone != "Europe/Oslo" || load.Where != "" {
		t.Errorf("load has %+v", load)
	}
	if export := parse("export", "SELECT 1").Export; export.Client.URL != "postgres://shared" || export.Format != "" {
		t.Errorf("export has %+v", export)
	}
	if serve := parse("serve").Serve; serve.Memory != 2<<30 || serve.Listen != "127.0.0.1:5477" {
		t.Errorf("serve has %+v", serve)
	}
}
