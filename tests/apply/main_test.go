// Package apply_test runs `lookback apply` as a user would.
package apply_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

var program harness.Program

func TestMain(m *testing.M) {
	defer program.Remove()
	m.Run()
}

// project is a folder of files and a server to apply them to.
type project struct {
	*testing.T
	dir, url string
	conn     *pgx.Conn
}

func newProject(t *testing.T) *project {
	lookback := harness.Start(t, server.Config{})
	return &project{T: t, dir: t.TempDir(), url: lookback.URL(), conn: harness.Connect(t, lookback.URL()+"?default_query_exec_mode=describe_exec")}
}

func (p *project) write(name, text string) {
	path := filepath.Join(p.dir, name)
	harness.Check(p, os.MkdirAll(filepath.Dir(path), 0o700))
	harness.Check(p, os.WriteFile(path, []byte(text), 0o600))
}

func (p *project) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(harness.Context(p), program.Path(p), append([]string{"apply", "--url", p.url}, args...)...)
	command.Dir = p.dir
	return command
}

var (
	padding  = regexp.MustCompile(`(\S)  +`)
	building = regexp.MustCompile(`lookback: building .*\n`)
)

// run returns all that the command prints but its progress, with | between the columns of the plan.
func (p *project) run(args ...string) (output string, status int) {
	command := p.command(args...)
	printed, _ := command.CombinedOutput()
	return strings.TrimSpace(padding.ReplaceAllString(building.ReplaceAllString(string(printed), ""), "$1|")), command.ProcessState.ExitCode()
}

var unchanged = regexp.MustCompile(`(?m)^unchanged\|[^|\n]*\|[^|\n]*\n|\n?^(Applied|Nothing to).*`)

// apply returns the plan, less what is simply unchanged. It also checks that a dry run gives that plan and changes
// nothing, and that a second run has nothing to change.
func (p *project) apply(text string, flags ...string) string {
	p.Helper()
	p.write("a.sql", text)
	before := p.state()
	dry, _ := p.run(append(flags, "--dry-run", ".")...)
	p.same("the state after a dry run", p.state(), before)
	output, status := p.run(append(flags, ".")...)
	if status != 0 {
		p.Fatalf("apply exited with %d:\n%s", status, output)
	}
	p.same("the dry run's plan", dry[:strings.LastIndex(dry, "\n")+1], output[:strings.LastIndex(output, "\n")+1])
	after := p.state()
	if again, status := p.run(append(flags, "--dry-run", "--exit-code", ".")...); status != 0 || !strings.HasSuffix(again, "Nothing to change.") {
		p.Fatalf("a second run exited with %d:\n%s", status, again)
	}
	p.same("the state after a second run", p.state(), after)
	return strings.TrimSpace(unchanged.ReplaceAllString(output, ""))
}

// refuse checks that the files fail with some words, and change nothing.
func (p *project) refuse(text, words string, flags ...string) string {
	p.Helper()
	p.write("a.sql", text)
	before := p.state()
	output, status := p.run(append(flags, ".")...)
	if status != 1 || !strings.Contains(output, words) {
		p.Errorf("%s\nexited with %d:\n%s\nwant: %s", text, status, output, words)
	}
	p.same("the state after a refusal", p.state(), before)
	return output
}

func (p *project) state() string {
	return p.query(`
		SELECT concat_ws(' ', oid, relname, relkind, relacl, obj_description(oid)) FROM pg_class WHERE relnamespace = 2200
		UNION ALL SELECT concat_ws(' ', name, version, stored_rows) FROM lookback.streams
		UNION ALL SELECT concat_ws(' ', name, version, definition) FROM lookback.views
		UNION ALL SELECT concat_ws(' ', view, version, input, input_version) FROM lookback.dependencies
		UNION ALL SELECT concat_ws(' ', rolname, rolcanlogin) FROM pg_roles ORDER BY 1`)
}

func (p *project) query(sql string) string { p.Helper(); return harness.Text(p, p.conn, sql) }
func (p *project) exec(sql string)         { p.Helper(); harness.Exec(p, p.conn, sql) }

func (p *project) same(what, got, want string) {
	p.Helper()
	if want = strings.TrimSpace(strings.ReplaceAll(want, "\t", "")); strings.TrimSpace(strings.ReplaceAll(got, "\t", "")) != want {
		p.Fatalf("%s\n got:\n%s\nwant:\n%s", what, got, want)
	}
}

// edited replaces parts of a text, each of which must be there.
func edited(t *testing.T, text string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("there is no %q to edit", pairs[i])
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

// features has its definitions in the worst order.
const features = `
CREATE VIEW features AS SELECT card, n, total / n AS mean FROM stats;
CREATE MATERIALIZED VIEW stats AS
SELECT card, count(*) OVER LAST '1h' AS recent, count(*) AS n, sum(amount) AS total FROM large GROUP BY card;
CREATE MATERIALIZED VIEW large AS SELECT card, ts, amount FROM payments WHERE amount > 10;
CREATE TABLE labels (card text NOT NULL, fraud boolean DEFAULT false);
CREATE STREAM payments (
  card text KEY, ts timestamptz EVENT TIME,
  amount integer CHECK (amount > 0),
  shop varchar(20) DEFAULT 'web'
) WITH (max_lateness = '1d');
`

func withFeatures(t *testing.T) *project {
	t.Parallel()
	p := newProject(t)
	p.same("the plan", p.apply(features), `
		create|stream|payments
		create|materialized view|large
		create|materialized view|stats
		create|view|features
		create|table|labels`)
	p.exec("INSERT INTO payments VALUES ('a', '2026-03-01', 5), ('a', '2026-03-01', 20), ('a', '2026-03-02', 60)")
	return p
}
