// Package files_test runs `lookback load` and `lookback export`, as the built program, against a server.
package files_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/installed"
)

var program harness.Program

func TestMain(m *testing.M) {
	defer program.Remove()
	m.Run()
}

// client is a server and a folder in which commands run.
type client struct {
	*testing.T
	url, dir string
	conn     *pgx.Conn
}

func start(t *testing.T) *client {
	s := harness.Start(t, server.Config{})
	return &client{t, s.URL(), t.TempDir(), s.Connect(t)}
}

func (c *client) command(arguments ...string) *exec.Cmd {
	command := exec.Command(program.Path(c), append(arguments, "--url", c.url)...)
	command.Dir = c.dir
	return command
}

// try returns all that a command printed.
func (c *client) try(input string, arguments ...string) (string, error) {
	command := c.command(arguments...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	return string(output), err
}

func (c *client) run(arguments ...string) string {
	c.Helper()
	output, err := c.try("", arguments...)
	if err != nil {
		c.Fatalf("%v: %v\n%s", arguments, err, output)
	}
	return output
}

func (c *client) fail(want string, arguments ...string) {
	c.Helper()
	if output, err := c.try("", arguments...); err == nil || !strings.Contains(output, want) {
		c.Errorf("%v: got %v and %q, want a failure with %q", arguments, err, output, want)
	}
}

func (c *client) exec(sql string) { c.Helper(); harness.Exec(c, c.conn, sql) }

func (c *client) text(sql string) string { c.Helper(); return harness.Text(c, c.conn, sql) }

func (c *client) same(got, want string) {
	c.Helper()
	if strings.TrimSpace(got) != strings.TrimSpace(want) {
		c.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func (c *client) write(name, contents string) {
	harness.Check(c, os.WriteFile(filepath.Join(c.dir, name), []byte(contents), 0o600))
}

func (c *client) read(name string) string {
	contents, err := os.ReadFile(filepath.Join(c.dir, name))
	harness.Check(c, err)
	return string(contents)
}

// duckdb returns the rows of a script, spelled as by text.
func (c *client) duckdb(sql string) string {
	c.Helper()
	path := installed.Program(c, "duckdb")
	command := exec.Command(path, "-list", "-noheader", "-nullvalue", harness.Null, "-c", sql)
	command.Dir, command.Env = c.dir, append(os.Environ(), "TZ=UTC")
	output, err := command.CombinedOutput()
	if err != nil {
		c.Fatalf("duckdb: %v\n%s", err, output)
	}
	return string(output)
}
