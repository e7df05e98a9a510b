package console_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

const (
	endless        = "SELECT count(*) FROM generate_series(1, 1000000000000)"
	endlessRunning = "SELECT count(*) FROM lookback.activity WHERE state = 'active' AND query LIKE 'SELECT count(*) FROM gen%'"
	otherSessions  = "SELECT count(*) FROM lookback.activity WHERE pid <> pg_backend_pid()"
)

func TestValuesArriveAsTheServerSpellsThem(t *testing.T) {
	c := startSite(t, server.Config{}, "").client(t).logIn("lookback", "")
	want(t, "values", c.query("SELECT 9223372036854775807, 0.10000000000000000000000001, NULL, '', 'NaN'::float8, 'a;b' -- ;").rows(),
		`[["9223372036854775807","0.10000000000000000000000001",null,"","NaN","a;b"]]`)
	want(t, "COPY out", c.query("COPY (VALUES (1, NULL), (2, 'x')) TO STDOUT (FORMAT csv)").rows(), `[["1,"],["2,x"]]`)
	want(t, "no statement", len(c.query(" ; /* ; */ ;").Results), 0)
	want(t, "a long value is marked as cut", strings.HasSuffix(c.query("SELECT repeat('€', 200000)").rows(), `€… (cut from 600000 bytes)"]]`), true)
	want(t, "a NUL", c.query("SELECT 1\x00; SELECT 2").Error.Code, "22021")
	want(t, "a huge request", c.query(strings.Repeat(" ", 5<<20)).Code, "54000")
}

func TestAScriptStopsAtItsFirstError(t *testing.T) {
	s := startSite(t, server.Config{}, "CREATE TABLE t (x text)")
	c := s.client(t).logIn("lookback", "")
	const before = "INSERT INTO t VALUES ('é😀;'); DROP TABLE IF EXISTS absent;\nSELECT "
	r := c.query(before + "nope FROM t; INSERT INTO t VALUES ('after')")
	want(t, "results", len(r.Results), 2)
	want(t, "tag", r.Results[0].Tag, "INSERT 0 1")
	want(t, "notice", r.Notices[0].Severity, "NOTICE")
	want(t, "position", r.Error.Position, len([]rune(before))+1)
	want(t, "stored", harness.Text(t, s.admin, "SELECT x FROM t"), "é😀;")
	want(t, "an open quote", c.query("SELECT 1; SELECT 'a").Error.Position, len("SELECT 1; SELECT '"))

	kept := c.connect()
	want(t, "COPY in", strings.Contains(c.run(kept, "COPY t FROM STDIN").Error.Message, "lookback load"), true)
	want(t, "afterwards", c.run(kept, "SELECT 1").rows(), `[["1"]]`)
}

func TestTheRowCapHarmsNoWriteOrTransaction(t *testing.T) {
	s := startSite(t, server.Config{}, "CREATE TABLE t (x bigint)")
	c := s.client(t).logIn("lookback", "")
	kept := c.connect()
	for sql, more := range map[string]bool{
		"SELECT generate_series(1, 1000)":                           false,
		"SELECT * FROM generate_series(1, 1000000000000)":           true,
		"COPY (SELECT generate_series(1, 1001)) TO STDOUT":          true,
		"INSERT INTO t SELECT generate_series(1, 5000) RETURNING x": true,
	} {
		result := c.run(kept, sql).Results[0]
		want(t, sql, len(result.Rows), 1000)
		want(t, sql, result.More, more)
	}
	want(t, "in a transaction", c.run(kept, "BEGIN; DELETE FROM t WHERE x > 3000 RETURNING x").Transaction, "T")
	want(t, "not yet committed", harness.Text(t, s.admin, "SELECT count(*) FROM t"), "5000")
	want(t, "after COMMIT", c.run(kept, "COMMIT").Transaction, "I")
	want(t, "committed", harness.Text(t, s.admin, "SELECT count(*) FROM t"), "3000")
}

func TestAStatementEndsWhenCancelledOrAbandoned(t *testing.T) {
	s := startSite(t, server.Config{}, "")
	c := s.client(t).logIn("lookback", "")
	kept, replies := c.connect(), make(chan reply)
	go func() { replies <- c.run(kept, "SELECT 1; "+endless) }()
	harness.Await(t, s.admin, "1", endlessRunning)
	want(t, "a second script meanwhile", c.run(kept, "SELECT 2").Code, "55006")
	c.post(kept+"/cancel", nil)
	r := <-replies
	want(t, "cancelled", r.Error.Code+r.rows(), `57014[["1"]]`)
	want(t, "afterwards", c.run(kept, "SELECT 3").rows(), `[["3"]]`)

	for _, path := range []string{"/api/query", kept + "/query"} {
		ctx, hangUp := context.WithCancel(t.Context())
		go func() { replies <- c.send(c.request(ctx, http.MethodPost, path, map[string]string{"sql": endless})) }()
		harness.Await(t, s.admin, "1", endlessRunning)
		hangUp()
		<-replies
		harness.Await(t, s.admin, "0", endlessRunning)
	}
}

func TestALostConnectionIsNeverReplacedUnseen(t *testing.T) {
	s := startSite(t, server.Config{}, "CREATE TABLE t (x int)")
	c := s.client(t).logIn("lookback", "")
	kept := c.connect()
	c.run(kept, "BEGIN")
	harness.Exec(t, s.admin, "SELECT pg_terminate_backend(pid) FROM lookback.activity WHERE pid <> pg_backend_pid()")
	harness.Await(t, s.admin, "0", otherSessions)
	want(t, "first use", c.run(kept, "INSERT INTO t VALUES (1)").Error.Severity, "FATAL")
	want(t, "second use", c.run(kept, "INSERT INTO t VALUES (1)").Code, "08006")
	want(t, "stored", harness.Text(t, s.admin, "SELECT count(*) FROM t"), "0")

	c.run(c.connect(), "BEGIN")
	c.send(c.request(t.Context(), http.MethodDelete, "/api/login", nil))
	harness.Await(t, s.admin, "0", otherSessions)
	want(t, "after logging out", c.query("SELECT 1").status, http.StatusUnauthorized)
}
