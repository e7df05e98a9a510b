package files_test

import (
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

func TestARoleThatMayOnlyInsertCanLoad(t *testing.T) {
	c := start(t)
	c.exec(`CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, price numeric(5, 1));
		CREATE TABLE other (k text);
		CREATE USER loader;
		GRANT INSERT ON s TO loader`)
	c.url = harness.As(t, c.url, "loader", "")
	c.write("rows.csv", "price,k,ts\n1.26,a,2026-01-01\nx,b,2026-01-01\n")
	c.run("load", "s", "rows.csv", "--on-error", "reject")
	c.same(c.text("SELECT k, price FROM s"), "a|1.3")
	c.fail("permission denied for table other", "load", "other", "rows.csv")
	c.fail("permission denied for stream s", "export", "TABLE s")
}

func TestAMalformedURLDoesNotShowItsPassword(t *testing.T) {
	c := &client{T: t, dir: t.TempDir()}
	for _, c.url = range []string{
		"host=127.0.0.1 port=x password = zq7x",
		"postgres://user:a@zq7x@127.0.0.1:1/db",
		"postgres://127.0.0.1:1/zq7x@127.0.0.1:1/db",
		"postgres://user:%zq7x@127.0.0.1:1/db",
	} {
		if output, err := c.try("", "export", "SELECT 1"); err == nil || strings.Contains(output, "zq7x") || !strings.Contains(output, "--url") {
			t.Errorf("%s: got %v and %q", c.url, err, output)
		}
	}
}
