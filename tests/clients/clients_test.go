// Package clients_test runs real PostgreSQL clients against Lookback. install.sh installs them.
//
// Each client follows one story, and fails if it reads anything else:
//
//  1. It runs testdata/schema.sql.
//  2. It writes ada's payments of 1, 2 and 3 on the first three days of 2020 in a batch.
//  3. It writes ada's 4 on the fourth and bob's 10 on the first, with COPY if it has that.
//  4. It reads spend live and AS OF the second day, with parameters.
//  5. It writes the row of testdata/sample.sql from its own types, and reads it back.
//  6. It meets an error, and goes on using the connection.
//
// The test then checks what was stored, so two mistakes that cancel in a client still show.
package clients_test

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/installed"
)

const (
	storedPayments = "ada|01|1\nada|02|2\nada|03|3\nada|04|4\nbob|01|10"
	storedSample   = `t|-32768|2147483647|9007199254740993|1.5|0.1|12345678901234567890.12345|it's \ é|five|` +
		`a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|\x00ff|2020-02-29|2020-01-02 03:04:05.678|2020-01-02 03:04:05.678+00|` +
		`1 day 02:03:04|{"a": 1}|{"b": [true, null]}|{1,NULL,3}|{"a b",c}`
)

// stage is a new server for one client.
type stage struct {
	*testing.T
	*harness.Server
}

func newStage(t *testing.T) stage {
	t.Parallel()
	return stage{t, harness.Start(t, server.Config{})}
}

func (s stage) expect(what, got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

func (s stage) checkStored() {
	s.Helper()
	conn := s.Connect(s)
	s.expect("payments", harness.Text(s, conn, "SELECT user_id, to_char(ts, 'DD'), amount FROM payments ORDER BY 1, 2"), storedPayments)
	s.expect("samples", harness.Text(s, conn, `SELECT DISTINCT flag, small, whole, big, single, precise, exact, words, short, id, raw,
		day, wall, instant, span, doc::jsonb, tree, numbers, tags FROM samples`), storedSample)
}

// run returns all that a client prints. The client must succeed.
func (s stage) run(program string, args ...string) string {
	s.Helper()
	address, err := url.Parse(s.URL())
	harness.Check(s, err)
	command := exec.CommandContext(harness.Context(s), installed.Program(s, program), args...)
	command.Env = append(os.Environ(),
		"PGHOST="+address.Hostname(), "PGPORT="+address.Port(), "PGUSER=lookback", "PGDATABASE=lookback", "PGCLIENTENCODING=UTF8",
		"TZ=UTC", "LC_ALL=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1", "NODE_PATH="+os.Getenv("LOOKBACK_TEST_NODE_MODULES"))
	output, err := command.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", filepath.Base(program), err, output)
	}
	return strings.TrimSpace(string(output))
}

// runSource runs a program in the language that its name ends in.
func (s stage) runSource(path string) string {
	s.Helper()
	switch filepath.Ext(path) {
	case ".py":
		return s.run(installed.Client(s, "PYTHON"), path)
	case ".js":
		installed.Client(s, "NODE_MODULES")
		return s.run("node", path)
	case ".java":
		return s.run("java", "-XX:TieredStopAtLevel=1", "-cp", installed.Client(s, "JDBC"), path)
	case ".sql":
		return s.run(installed.Client(s, "PSQL18"), "-XqAt", "-v", "ON_ERROR_STOP=1", "-f", path)
	}
	return s.run("go", "run", path)
}

func TestDrivers(t *testing.T) {
	t.Parallel()
	for name, path := range map[string]string{
		"psycopg2": "python/with_psycopg2.py", "psycopg3": "python/with_psycopg3.py", "asyncpg": "python/with_asyncpg.py",
		"SQLAlchemy": "python/with_sqlalchemy.py", "pandas": "python/with_pandas.py", "Polars": "python/with_polars.py",
		"node-postgres": "node/node-postgres.js", "postgres.js": "node/postgres.js", "JDBC": "java/Jdbc.java",
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.expect("warnings", s.runSource(path), "")
			s.checkStored()
		})
	}
}
