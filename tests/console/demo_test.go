package console_test

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/creack/pty"

	"github.com/lookbackdb/lookback/tests/harness"
)

// startDemo returns the link to the explorer, in two parts, and a check that the demo ends well and leaves nothing.
func startDemo(t *testing.T) (terminal *os.File, address, fragment string, ends func()) {
	demo, dir := exec.CommandContext(harness.Context(t), program.Path(t), "demo", "--events", "20000"), t.TempDir()
	demo.Env = append(os.Environ(), "TMPDIR="+dir)
	terminal, err := pty.Start(demo)
	harness.Check(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	var link []string
	for lines := bufio.NewScanner(terminal); link == nil; link = regexp.MustCompile(`http://(\S+)/(#\S+)`).FindStringSubmatch(lines.Text()) {
		want(t, "the demo prints a link before it ends", lines.Scan(), true)
	}
	return terminal, link[1], link[2], func() {
		harness.Check(t, demo.Wait())
		left, err := os.ReadDir(dir)
		harness.Check(t, err)
		want(t, "files left behind", len(left), 0)
	}
}

func TestOnATerminalTheDemoFeedsTheConsole(t *testing.T) {
	t.Parallel()
	terminal, address, fragment, ends := startDemo(t)
	p := openTab(t, address)
	p.visit(fragment)
	p.shows(".answer td:first-child", "c300")
	p.visit("#/")
	p.await("document.querySelectorAll('path.flowing').length", "6")
	const ctrlC = "\x03"
	_, err := terminal.WriteString(ctrlC)
	harness.Check(t, err)
	ends()
}

func TestClosingItsTerminalEndsTheDemo(t *testing.T) {
	t.Parallel()
	terminal, _, _, ends := startDemo(t)
	harness.Check(t, terminal.Close())
	ends()
}
