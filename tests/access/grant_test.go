package access_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// paths has each way to read or write the stream s.
var paths = []string{
	"SELECT * FROM s WHERE k = 'a'",
	"SELECT * FROM s AS OF TIMESTAMP '2026-03-02'",
	"SELECT * FROM totals JOIN s USING (k)",
	"SELECT (SELECT count(*) FROM s)",
	"TABLE public.s",
	"INSERT INTO s VALUES ('b', '2026-03-01', 1)",
	"INSERT INTO s SELECT 'b', '2026-03-01', 1 FROM totals RETURNING *",
	"UPDATE s SET n = 2 WHERE k = 'b'",
	"DELETE FROM s WHERE k = 'b'",
	"EXPLAIN SELECT * FROM s",
	"EXPLAIN ANALYZE DELETE FROM s WHERE k = 'b'",
	"SHOW CREATE s",
	"CREATE TEMP TABLE copied AS SELECT * FROM s",
	"DECLARE c CURSOR WITH HOLD FOR SELECT * FROM s",
	"PREPARE p AS SELECT * FROM s",
	"SELECT * FROM lookback.rejected",
}

// Each path works once, so that whatever can be cached is, and must then be refused.
func TestARevokeHoldsOnEveryPath(t *testing.T) {
	s := startSecured(t, server.Access{})
	for _, mode := range []string{"cache_statement", "cache_describe", "describe_exec", "exec", "simple_protocol"} {
		serving, ctx := harness.Connect(t, s.asServing(t, "default_query_exec_mode="+mode)), harness.Context(t)
		tryAll := func(state string) {
			for _, sql := range paths {
				rows, _ := serving.Query(ctx, sql)
				rows.Close()
				wantState(t, mode+": "+sql, rows.Err(), state)
			}
			wantState(t, mode+": cleaning up", run(t, serving, "DROP TABLE IF EXISTS copied"), "")
			_, err := serving.CopyFrom(ctx, pgx.Identifier{"s"}, []string{"k", "ts"}, pgx.CopyFromRows(nil))
			wantState(t, mode+": COPY FROM", err, state)
			_, err = serving.PgConn().CopyTo(ctx, io.Discard, "COPY s TO STDOUT")
			wantState(t, mode+": COPY TO", err, state)
			batch := new(pgx.Batch)
			batch.Queue("INSERT INTO s VALUES ($1, '2026-03-01', 1)", "b")
			wantState(t, mode+": a batch", serving.SendBatch(ctx, batch).Close(), state)
			wantState(t, mode+": EXECUTE", run(t, serving, "EXECUTE p"), state)
			wantState(t, mode+": FETCH", run(t, serving, "FETCH c"), state)
		}
		harness.Exec(t, s.admin, "GRANT ALL ON s, lookback.rejected TO serving")
		tryAll("")
		harness.Exec(t, s.admin, "REVOKE ALL ON s, lookback.rejected FROM serving")
		tryAll("42501")
		wantText(t, mode+": the view", harness.Text(t, serving, "SELECT sum FROM totals WHERE k = $1", "a"), "1")
	}
}

func TestPsqlIsRefusedOnEveryPath(t *testing.T) {
	s := startSecured(t, server.Access{})
	for _, sql := range append([]string{`\copy s to stdout`, `\copy s from stdin`, "COPY (SUBSCRIBE s) TO STDOUT"}, paths...) {
		wantPsql(t, s.asServing(t), sql, "42501: permission denied")
	}
	wantText(t, `\d`, psql(t, s.asServing(t), `\d`), "public|totals|materialized view|lookback")
}

func TestABoundPortalIsCheckedWhenItStarts(t *testing.T) {
	s := startSecured(t, server.Access{})
	serving := harness.Connect(t, s.asServing(t))
	wantText(t, "before", converse(t, serving, "BEGIN", "parse SELECT * FROM totals", "bind p"), "BEGIN T")
	harness.Exec(t, s.admin, "DROP ROLE serving")
	wantText(t, "after", converse(t, serving, "execute p 0"), "28000 E")
}

func TestActivityAndSignals(t *testing.T) {
	s := startSecured(t, server.Access{})
	serving, other := harness.Connect(t, s.asServing(t)), harness.Connect(t, s.asServing(t))
	pid, adminPID := other.PgConn().PID(), s.admin.PgConn().PID()
	const doing = "SELECT user_name, state, query, transaction_started_at <= query_started_at FROM lookback.activity WHERE pid = $1"

	harness.Exec(t, other, "BEGIN")
	wantText(t, "its own role's", harness.Text(t, serving, doing, pid), "serving|idle in transaction|BEGIN|t")
	wantText(t, "another role's", harness.Text(t, serving, doing, adminPID), "lookback|NULL|<insufficient privilege>|NULL")
	for _, signal := range []string{"cancel", "terminate"} {
		wantState(t, signal, run(t, serving, fmt.Sprintf("SELECT pg_%s_backend(%d)", signal, adminPID)), "42501")
	}

	const endless = "SELECT count(*) FROM generate_series(1, 1000000000000)"
	ended := make(chan error)
	go func() { ended <- run(t, other, endless) }()
	harness.Await(t, s.admin, "serving|active|"+endless+"|t", doing, pid)
	wantText(t, "cancel", harness.Text(t, serving, "SELECT pg_cancel_backend($1)", pid), "t")
	wantState(t, "the cancelled query", <-ended, "57014")
	harness.Await(t, s.admin, "serving|idle in transaction (aborted)|"+endless+"|t", doing, pid)

	wantText(t, "terminate", harness.Text(t, s.admin, "SELECT pg_terminate_backend($1)", pid), "t")
	wantState(t, "the ended session", other.PgConn().WaitForNotification(harness.Context(t)), "57P01")
	harness.Await(t, s.admin, "f", "SELECT pg_terminate_backend($1)", pid)
}
