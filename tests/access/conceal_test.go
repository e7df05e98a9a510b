package access_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

const (
	knownPassword = "zq7xpw4k"
	knownSecret   = "zq7xsc9m"
)

// confidential has statements that work, and ways to get them wrong.
var confidential = []string{
	"CREATE USER one PASSWORD 'PW'",
	"ALTER /* a comment */ ROLE one WITH ENCRYPTED PASSWORD $$PW$$",
	"CREATE SECRET token AS 'SECRET_VALUE'",
	"CREATE OR REPLACE SECRET token AS E'SECRET_VALUE'",
	"CREATE USER one PASSWORD 'PW'",
	"CREATE USER two PASSWORD PW",
	`CREATE USER two PASSWORD "PW"`,
	"CREATE USER two PASSWORD = 'PW'",
	"CREATE USER two PASWORD 'PW'",
	"CREATE USER two IDENTIFIED BY 'PW'",
	"CREAT USER two PASSWORD 'PW'",
	"CREATE USER two PASSWORD 'PW' VALID UNTIL 'infinity'",
	"CREATE USER two PASSWORD 'PW' PASSWORD 'PW'",
	"CREATE USER two PASSWORD 'PW",
	`CREATE USER two PASSWORD E'PW\u12'`,
	"ALTER USER nobody PASSWORD 'PW'",
	`SELECT nothing\; ALTER USER one PASSWORD 'PW'`,
	"CREATE SECRET token AS 'SECRET_VALUE'",
	"CREATE SECRET other 'SECRET_VALUE'",
	"CREATE SECRET other AS SECRET_VALUE",
	"CREATE SECRET other AS 'SECRET_VALUE",
	"CREATE SOURCE feed INTO s FROM KAFKA (tls_key = '-----BEGIN PRIVATE KEY----- PW' topic = 't')",
	"CREATE SOURCE feed INTO FROM POSTGRES (url = 'postgres://user:PW@/db')",
	"CREATE SOURCE feed INTO FROM POSTGRES (url = 'postgres://user:it''sPW@/db')",
}

func TestNoPasswordOrSecretShows(t *testing.T) {
	dir, passwordFile := t.TempDir(), filepath.Join(t.TempDir(), "password")
	harness.Check(t, os.WriteFile(passwordFile, []byte(knownPassword+"\n"), 0o600))
	s := program.Serve(t, dir, "--password-file", passwordFile)
	url := harness.As(t, s.URL(), "lookback", knownPassword)
	watcher, conn := harness.Connect(t, url), harness.Connect(t, url)
	search := func(where, text string) {
		t.Helper()
		if strings.Contains(text, knownPassword) || strings.Contains(text, knownSecret) || strings.Contains(text, "SCRAM-SHA-256$") {
			t.Errorf("%s shows a password, a secret or a verifier: %.500s", where, text)
		}
	}
	for i, template := range confidential {
		sql := strings.NewReplacer("PW", knownPassword, "SECRET_VALUE", knownSecret).Replace(template)
		// psql prints the line that an error points into.
		output := psql(t, url, sql)
		if search(template, output); strings.Contains(output, "ERROR") != (i >= 4) {
			t.Errorf("%s: psql printed %q", template, output)
		}
		_ = run(t, conn, strings.ReplaceAll(sql, `\;`, ";"))
		search("activity after "+template, harness.Text(t, watcher, "SELECT query FROM lookback.activity"))
	}
	wantState(t, "a wrong password", logIn(t, harness.As(t, s.URL(), "one", knownPassword+"x")), "28P01")

	views := harness.Rows(t, watcher, "SELECT oid::regclass FROM pg_class WHERE relkind IN ('r', 'v', 'm')")
	if len(views) < 10 {
		t.Fatalf("pg_class lists only %v", views)
	}
	for _, view := range views {
		search(view[0], harness.Text(t, watcher, "SELECT * FROM "+view[0]))
	}
	s.Stop(syscall.SIGTERM)
	search("the log", s.Log())

	// A secret is stored as it is, so the files must be their owner's alone.
	harness.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(data, []byte(knownPassword)) {
			t.Errorf("%s holds a password", path)
		}
		if bytes.Contains(data, []byte(knownSecret)) && !isPrivate(t, dir, path) {
			t.Errorf("%s holds a secret, and others can read it", path)
		}
		return err
	}))
}

// isPrivate reports whether a file, or a folder between it and the root, is closed to all but its owner.
func isPrivate(t *testing.T, root, path string) bool {
	info, err := os.Stat(path)
	harness.Check(t, err)
	return info.Mode().Perm()&0o077 == 0 || filepath.Dir(path) != root && isPrivate(t, root, filepath.Dir(path))
}

func TestThePasswordComesFromTheEnvironment(t *testing.T) {
	t.Setenv("LOOKBACK_PASSWORD", knownPassword)
	s := program.Serve(t, t.TempDir(), "--max-connections", "1", "--tls", "required")
	wantState(t, "none", logIn(t, s.URL()), "28P01")
	url := harness.As(t, s.URL(), "lookback", knownPassword)
	wantText(t, "TLS", harness.Text(t, harness.Connect(t, url), ownTLS), "tls=true")
	wantState(t, "one too many", logIn(t, url), "53300")
}
