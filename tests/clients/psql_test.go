package clients_test

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/installed"
)

var update = flag.Bool("update", false, "rewrite psql/story.out")

// incidental matches what two versions of psql print differently: titles, the space that ends a line, and where an error arose.
var incidental = regexp.MustCompile(`(?m)^ *List of .*\n| +$|^psql:\S+ `)

func TestPsql(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"15", "18"} {
		t.Run(version, func(t *testing.T) {
			s := newStage(t)
			psql := installed.Client(s, "PSQL"+version)
			got := incidental.ReplaceAllString(s.run(psql, "-Xq", "-f", "psql/story.sql"), "") + "\n"
			if *update && version == "18" {
				harness.Check(t, os.WriteFile("psql/story.out", []byte(got), 0o644))
			}
			s.expect("output", got, harness.ReadFile(s, "psql/story.out"))
			s.checkStored()

			// The columns of these differ between versions.
			for command, want := range map[string]string{
				`\l`: `^lookback\|lookback\|UTF8\|`, `\l+`: `\|pg_default\|$`,
				`\du`: `^lookback\|Superuser, Create role.*\nserving\|Cannot login`, `\du+`: `^lookback\|Superuser`,
				`\dt+ payments`: `^public\|payments\|table\|lookback\|permanent\|stream\|\d+ \w+\|card payments$`,
				`\dn+ public`:   `^public\|lookback\|`, `\df+ initcap`: `^pg_catalog\|initcap\|text\|text\|func\|immutable\|`,
				`\dT integer`: `^pg_catalog\|integer\|$`, `\da corr`: `^pg_catalog\|corr\|`, `\dx`: `^$`, `\di`: `^Did not find any`, `\db`: `^pg_default\|`,
			} {
				if got := s.run(psql, "-XAt", "-c", command); !regexp.MustCompile(want).MatchString(got) {
					t.Errorf("%s prints %q, which does not match %s", command, got, want)
				}
			}
			s.run(installed.Client(s, "PYTHON"), "python/complete.py", psql)
		})
	}
}

func TestPgbench(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"extended", "prepared"} {
		t.Run(mode, func(t *testing.T) {
			s := newStage(t)
			for _, script := range []string{"testdata/schema.sql", "testdata/sample.sql", "psql/pgbench.sql"} {
				s.run(installed.Client(s, "PGBENCH"), "--no-vacuum", "--transactions=1", "--protocol="+mode, "--file="+script)
			}
			s.checkStored()
		})
	}
}

// Its own script makes pgbench read the catalog first. Every transaction changes the one branch, so clients meet 40001 and retry.
func TestPgbenchRunsItsOwnScript(t *testing.T) {
	s := newStage(t)
	conn := s.Connect(t)
	harness.Exec(t, conn, `
		CREATE TABLE pgbench_branches AS SELECT 1 AS bid, 0 AS bbalance;
		CREATE TABLE pgbench_tellers AS SELECT tid, 0 AS tbalance FROM generate_series(1, 10) tid;
		CREATE TABLE pgbench_accounts AS SELECT aid, 0 AS abalance FROM generate_series(1, 100000) aid;
		CREATE TABLE pgbench_history (tid int, bid int, aid int, delta int, mtime timestamp)`)
	output := s.run(installed.Client(s, "PGBENCH"), "--client=2", "--transactions=10", "--max-tries=1000")
	if !strings.Contains(output, "processed: 20/20") || strings.Contains(output, "error") {
		t.Error(output)
	}
	s.expect("balances", harness.Text(t, conn, `SELECT count(*), sum(delta) = (SELECT bbalance FROM pgbench_branches),
		sum(delta) = (SELECT sum(abalance) FROM pgbench_accounts) FROM pgbench_history`), "20|t|t")
}
