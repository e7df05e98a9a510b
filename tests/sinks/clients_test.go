package sinks_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

func TestPgxStreamsAndCancels(t *testing.T) {
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		t.Run(mode.String(), func(t *testing.T) {
			d := start(t, events, counts, insert("a", "11:59", 1))
			conn, ctx := d.Connect(t), harness.Context(t)
			rows, err := conn.Query(ctx, "SUBSCRIBE counts WITH (snapshot = true, every = '10ms')", mode)
			harness.Check(t, err)
			for want := 1; want <= 3; want++ {
				var at time.Time
				var op, key string
				var n int
				if !rows.Next() {
					t.Fatal(rows.Err())
				}
				harness.Check(t, rows.Scan(&at, &op, &key, &n))
				same(t, "the change", fmt.Sprint(at.Truncate(time.Second).Equal(noon), op, key, n), fmt.Sprint(true, "upsert", "a", want))
				d.exec(insert("a", "11:59", 1))
			}
			harness.Check(t, conn.PgConn().CancelRequest(ctx))
			rows.Close()
			fails(t, rows.Err(), "57014", "cancel")
			same(t, "a query after it", harness.Text(t, conn, "SELECT n FROM counts"), "4")
		})
	}
}

func TestPsqlCopiesUntilInterrupted(t *testing.T) {
	d := start(t, events, counts)
	psql := exec.CommandContext(harness.Context(t), pgtest.Program(t, "psql"), "--no-psqlrc", "--dbname="+d.URL(),
		"--command=COPY (SUBSCRIBE counts WITH (snapshot, progress, every = '0')) TO STDOUT (FORMAT csv, HEADER)")
	var complaints strings.Builder
	psql.Stderr = &complaints
	output, err := psql.StdoutPipe()
	harness.Check(t, err)
	harness.Check(t, psql.Start())
	// psql buffers a pipe, and the progress rows push the others through.
	lines := bufio.NewScanner(output)
	lines.Scan()
	same(t, "the header", lines.Text(), "_time,_op,k,n")
	d.exec(insert("a", "11:59", 1))
	for lines.Scan() && strings.Contains(lines.Text(), ",progress,") {
	}
	_, change, _ := strings.Cut(lines.Text(), ",")
	same(t, "the change", change, "upsert,a,1")
	harness.Check(t, psql.Process.Signal(os.Interrupt))
	for lines.Scan() {
	}
	if err := psql.Wait(); err == nil || !strings.Contains(complaints.String(), "canceling statement") {
		t.Fatalf("psql ended with %v: %s", err, &complaints)
	}
}

func TestASlowSubscriberIsCutOff(t *testing.T) {
	const patience, count = 50 * time.Millisecond, 40_000
	d := start(t, "CREATE STREAM wide (k int KEY, ts timestamptz EVENT TIME, padding text)", "INSERT INTO wide VALUES (0, now(), 'pgx waits for a first row')")
	conn := d.Connect(t)
	rows, err := conn.Query(harness.Context(t), fmt.Sprintf("SUBSCRIBE wide WITH (snapshot, stall_timeout = '%dms')", patience.Milliseconds()))
	harness.Check(t, err)
	// This is more than the sockets hold, and the writer goes on all the same.
	for range 4 {
		d.exec(fmt.Sprintf("INSERT INTO wide SELECT i, now(), repeat('x', 1000) FROM generate_series(1, %d) i", count/4))
	}
	for rows.Next() {
		time.Sleep(patience / 100)
	}
	fails(t, rows.Err(), "53000", "cut off")
	same(t, "a query after it", harness.Text(t, conn, "SELECT count(*) FROM wide"), fmt.Sprint(count+1))
}

func TestEverySpacesChanges(t *testing.T) {
	d := start(t, events, counts, insert("a", "11:59", 1))
	conn := d.Connect(t)
	harness.Exec(t, conn, "BEGIN; DECLARE c CURSOR FOR SUBSCRIBE counts WITH (snapshot, every = '1h'); FETCH 1 c; SET statement_timeout = '300ms'")
	d.exec(insert("a", "11:59", 1))
	_, err := conn.Exec(harness.Context(t), "FETCH 1 c")
	fails(t, err, "57014", "statement timeout")
}

func TestShutdownEndsASubscription(t *testing.T) {
	d := start(t, events, insert("a", "11:59", 1))
	rows, err := d.Connect(t).Query(harness.Context(t), "SUBSCRIBE events WITH (snapshot)")
	harness.Check(t, err)
	rows.Next()
	d.Stop()
	rows.Close()
	fails(t, rows.Err(), "57P01", "")
}

func TestSubscribingNeedsSelect(t *testing.T) {
	d := start(t, events, counts, insert("a", "11:59", 1), "CREATE ROLE reader LOGIN", "GRANT INSERT ON events TO reader")
	config, err := pgx.ParseConfig(d.URL())
	harness.Check(t, err)
	config.User = "reader"
	ctx := harness.Context(t)
	conn, err := pgx.ConnectConfig(ctx, config)
	harness.Check(t, err)
	defer conn.Close(ctx)
	for _, statement := range []string{"SUBSCRIBE events", "COPY (SUBSCRIBE counts) TO STDOUT"} {
		_, err = conn.Exec(ctx, statement)
		fails(t, err, "42501", "permission denied")
	}
	d.exec("GRANT SELECT ON counts TO reader")
	rows, err := conn.Query(ctx, "SUBSCRIBE counts WITH (snapshot)")
	if harness.Check(t, err); !rows.Next() {
		t.Fatal(rows.Err())
	}
	d.exec("REVOKE SELECT ON counts FROM reader")
	rows.Close()
	fails(t, rows.Err(), "42501", "permission denied")
}

func TestAGroupThatIsNotShownNeedsSelectOnTheInput(t *testing.T) {
	d := start(t, events, "CREATE MATERIALIZED VIEW sizes AS SELECT count(*) FROM events GROUP BY k", insert("a", "11:59", 1),
		"CREATE ROLE reader LOGIN", "GRANT SELECT ON sizes TO reader")
	conn, ctx := harness.Connect(t, harness.As(t, d.URL(), "reader", "")), harness.Context(t)
	_, err := conn.Exec(ctx, "SUBSCRIBE sizes WITH (snapshot)")
	fails(t, err, "42501", "permission denied")
	d.exec("GRANT SELECT ON events TO reader")
	rows, err := conn.Query(ctx, "SUBSCRIBE sizes WITH (snapshot)")
	if harness.Check(t, err); !rows.Next() {
		t.Fatal(rows.Err())
	}
	d.exec("REVOKE SELECT ON events FROM reader")
	rows.Close()
	fails(t, rows.Err(), "42501", "permission denied")
}
