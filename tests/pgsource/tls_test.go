package pgsource_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestTLS(t *testing.T) {
	t.Parallel()
	upstream := ownUpstream(t, "logical")
	p := pairWith(t, upstream.URL(), server.Config{})
	certificate, key := harness.SelfSigned(t)
	stranger, _ := harness.SelfSigned(t)
	dir := harness.Text(t, p.up, "SHOW data_directory")
	info, err := os.Stat(dir)
	harness.Check(t, err)
	for name, text := range map[string][]byte{"server.crt": certificate, "server.key": key} {
		harness.Check(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
		harness.Check(t, os.Chown(filepath.Join(dir, name), int(info.Sys().(*syscall.Stat_t).Uid), -1))
	}
	p.there("ALTER SYSTEM SET ssl = on")
	harness.Check(t, upstream.Restart(func() {}))
	p.up = upstream.Connect(t)

	p.there(createTable + "INSERT INTO t VALUES (1, 'a')")
	p.here(createStream)
	trusted := ", tls_ca = '" + string(certificate) + "'"
	p.refuses(createSource(trusted), "22023", "verify-full")
	p.here("CREATE OR REPLACE SECRET u AS '" + strings.TrimSuffix(p.url, "?sslmode=disable") + "'")
	p.refuses(createSource(", tls_ca = '"+string(stranger)+"'"), "08006", "certificate")
	p.follow(trusted)
	p.there("INSERT INTO t VALUES (2, 'b')")
	p.await("snapshot|1|a\ninsert|2|b", events)
	harness.Expect(p, p.up, "t", "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'lookback'")
}
