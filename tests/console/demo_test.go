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

func TestOnATerminalTheDemoFeedsTheConsole(t *testing.T) {
	demo, dir := exec.CommandContext(harness.Context(t), program.Path(t), "demo", "--events", "20000"), t.TempDir()
	demo.Env = append(os.Environ(), "TMPDIR="+dir)
	terminal, err := pty.Start(demo)
	harness.Check(t, err)
	defer terminal.Close()
	var link []string
	for lines := bufio.NewScanner(terminal); link == nil; link = regexp.MustCompile(`http://(\S+)/(#\S+)`).FindStringSubmatch(lines.Text()) {
		want(t, "the demo prints a link before it ends", lines.Scan(), true)
	}
	p := openTab(t, link[1])
	p.visit(link[2])
	p.shows(".answer td:first-child", "c300")
	p.visit("#/")
	p.await("document.querySelectorAll('path.flowing').length", "6")

	harness.Check(t, demo.Process.Signal(os.Interrupt))
	harness.Check(t, demo.Wait())
	left, err := os.ReadDir(dir)
	harness.Check(t, err)
	want(t, "files left behind", len(left), 0)
}
