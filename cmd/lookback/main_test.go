package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

var exampleLine = regexp.MustCompile(`(?m)^\t.*?\blookback (.*?)(?: +[>|#] .*)?$`)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	model := newParser().Model
	for _, command := range append(model.Leaves(true), model.Node) {
		lines := exampleLine.FindAllStringSubmatch(command.Detail, -1)
		if len(lines) == 0 {
			t.Errorf("%s has no examples", command.FullPath())
		}
		for _, line := range lines {
			words, err := exec.Command("sh", "-fc", `printf '%s\n' `+line[1]).Output()
			if err != nil {
				t.Fatalf("%s: %v", line[0], err)
			}
			if _, err := newParser().Parse(strings.Split(strings.TrimSpace(string(words)), "\n")); err != nil {
				t.Errorf("%s: %v", line[0], err)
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
