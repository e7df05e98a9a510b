package apply_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/lookbackdb/lookback/tests/harness"
)

func TestFoldersAndExitCodes(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("defs/a.SQL", "CREATE VIEW a AS TABLE b -- no semicolon")
	p.write("defs/deep/er/b.sql", "CREATE VIEW b AS TABLE c")
	p.write("shared/c.sql", "CREATE TABLE c (x int)")
	p.write("defs/README.md", "not SQL")
	p.write("defs/.git/hidden.sql", "not SQL")
	harness.Check(t, os.Symlink("../shared", filepath.Join(p.dir, "defs/linked")))
	harness.Check(t, os.Symlink("..", filepath.Join(p.dir, "defs/deep/loop")))
	for _, c := range []struct {
		args, end string
		status    int
	}{
		{"defs --dry-run", "Dry run: 3 changes would succeed. Nothing was changed.", 0},
		{"defs --dry-run --exit-code", "the server differs from the files", 2},
		{"defs shared/c.sql", "Applied 3 changes.", 0},
		{"defs --dry-run --exit-code", "Nothing to change.", 0},
		{"defs missing.sql", "missing.sql: no such file or directory", 1},
		{t.TempDir() + " --drop", "there is no .sql file in", 1},
		{"shared " + t.TempDir() + " --drop", "there is no .sql file in", 1},
		{"shared - --drop", "standard input is empty", 1},
		{"defs shared", "Nothing to change.", 0},
	} {
		if output, status := p.run(strings.Fields(c.args)...); status != c.status || !strings.Contains(output, c.end) {
			t.Errorf("%s exited with %d:\n%s", c.args, status, output)
		}
	}
	piped := p.command("-")
	piped.Stdin = strings.NewReader("\n\tCREATE VIEW é AS SELECT y FROM c")
	output, _ := piped.CombinedOutput()
	if want := "stdin:2:26: column \"y\" does not exist"; !strings.Contains(string(output), want) || !strings.Contains(string(output), "SELECT y FROM c") {
		t.Errorf("got %s, want %s and the line", output, want)
	}
}

func TestAFileMeansTheSameHoweverItIsSavedOrApplied(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const text = "-- é\nCREATE VIEW v AS SELECT 'é\n' AS x, timestamptz '2026-01-01' AS y;\n"
	p.apply(text)
	p.url += "?timezone=Asia/Tokyo"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	harness.Check(t, err)
	for _, saved := range []string{"\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), wide} {
		p.same("the plan", p.apply(saved), "")
	}
	p.refuse("\n"+strings.ReplaceAll(text, "é", "\xe9"), "a.sql:2: this is not UTF-8 text")
	p.refuse(strings.Repeat("-- and so on\n", 2<<20), "exceed the limit of 16 MiB")
}
