package limits_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

const (
	outOfMemory = "53200"
	// large is 10 MB, and differs from row to row.
	large    = "repeat('x', 10000000 + i)"
	oneLarge = "(SELECT " + large + " AS v FROM generate_series(1, 1) i OFFSET 0) t"
)

// serveSmall leaves room above the budget for the headroom, threads' stacks and the gaps in the heap.
func serveSmall(t *testing.T) *harness.Process { return serveCapped(t, "256MiB", 896<<20) }

// Each of these would take over a gigabyte if it held a batch of its values.
func TestLargeValuesWorkAFewAtATimeOrFailAlone(t *testing.T) {
	t.Parallel()
	conn := serveSmall(t).Connect(t)
	for sql, want := range map[string]string{
		"SELECT sum(octet_length(" + large + " || 'a' || 'b')) FROM generate_series(1, 40) i":                                            "400000900",
		"SELECT count(*) FROM generate_series(1, 40) i WHERE octet_length(" + large + " || 'a' || 'b') % 4 = 0":                          "10",
		"SELECT sum(octet_length(CASE WHEN i % 2 = 0 THEN " + large + " ELSE (SELECT " + large + ") END)) FROM generate_series(1, 40) i": "400000820",
		"SELECT count(*) FROM (SELECT " + large + " || 'a' || 'b' AS v FROM generate_series(1, 40) i OFFSET 0) t WHERE v > 'x'":          "40",
		"SELECT " + list("i + #"+strings.Repeat(" + i", 80), 1600, ", ") + " FROM generate_series(1, 1024) i":                            "84543",
		"SELECT max(" + large + " || 'a' || 'b') FROM generate_series(1, 1000) i":                                                        outOfMemory,
		"SELECT array_agg(repeat('x', 50000)) FROM generate_series(1, 100000)":                                                           outOfMemory,
		"SELECT " + list("repeat('#x', 3000000)", 300, ", "):                                                                             outOfMemory,
		"SELECT " + list("max(v || '#')", 200, ", ") + " FROM " + oneLarge:                                                               outOfMemory,
		"SELECT v" + strings.Repeat(" || 'a'", 300) + " FROM " + oneLarge:                                                                outOfMemory,
		"SELECT " + list("v", 1600, ", ") + " FROM " + oneLarge + " ORDER BY 1":                                                          "54000",
		"INSERT INTO beats VALUES " + list("(#,NULL)", 1_300_000, ",") + ",((SELECT 1),NULL)":                                            outOfMemory,
	} {
		expect(t, conn, sql, want)
	}
}

func TestWritesAndViewsMakeLargeValuesAFewAtATime(t *testing.T) {
	t.Parallel()
	conn := serveSmall(t).Connect(t)
	harness.Exec(t, conn, `
		CREATE STREAM s (k int KEY, ts timestamptz EVENT TIME, i int);
		CREATE MATERIALIZED VIEW padded AS SELECT k, ts, repeat('x', 1000000 + i) AS v FROM s;
		CREATE MATERIALIZED VIEW longest AS SELECT k, max(repeat('x', 1000000 + i)) AS v FROM s GROUP BY k;
		CREATE STREAM filled (n int KEY CHECK (n <> 1020), ts timestamptz EVENT TIME DEFAULT now(), v text DEFAULT repeat('x', 1000000))`)
	expect(t, conn, "INSERT INTO s SELECT 1, '2020-01-01', i FROM generate_series(1, 300) i RETURNING repeat('x', 1000000 + i)", strings.Repeat("x", 40))
	expect(t, conn, "SELECT sum(octet_length(v)) FROM padded", "300045150")
	expect(t, conn, "SELECT octet_length(v) FROM longest", "1000300")
	_, err := conn.PgConn().CopyFrom(harness.Context(t), strings.NewReader(list("#", 300, "\n")), "COPY filled (n) FROM STDIN")
	harness.Check(t, err)
	expect(t, conn, "SELECT sum(n + octet_length(v)) FROM filled", "300044850")
	_, err = conn.PgConn().CopyFrom(harness.Context(t), strings.NewReader(list("10#", 30, "\n")), "COPY filled (n) FROM STDIN (ON_ERROR reject)")
	harness.Check(t, err)
	expect(t, conn, "SELECT count(*) FROM filled", "329")
}

func TestSessionsTakeTurnsAtLargeStatements(t *testing.T) {
	t.Parallel()
	server := serveSmall(t)
	harness.Exec(t, server.Connect(t), "CREATE TABLE t (n int, v text)")
	value, insert := strings.Repeat("x", 15_000_000), "INSERT INTO t VALUES "+list("(#,'a')", 50_000, ",")
	for _, c := range []struct {
		sessions int
		run      func(ctx context.Context, conn *pgx.Conn) string
		want     string
	}{
		{60, func(ctx context.Context, conn *pgx.Conn) string {
			return outcome(ctx, conn, "SELECT repeat('x', 10000000) || 'y'")
		}, value[:40]},
		{30, func(ctx context.Context, conn *pgx.Conn) (same string) {
			err := conn.QueryRow(ctx, "SELECT ($1::text = $2::text)::text", value, value).Scan(&same)
			return orFailure(same, err)
		}, "true"},
		{30, func(ctx context.Context, conn *pgx.Conn) string { return outcome(ctx, conn, insert) }, ""},
		{12, func(ctx context.Context, conn *pgx.Conn) string {
			tag, err := conn.PgConn().CopyFrom(ctx, io.MultiReader(strings.NewReader("1\t"), strings.NewReader(value)), "COPY t FROM STDIN")
			return orFailure(tag.String(), err)
		}, "COPY 1"},
	} {
		var running sync.WaitGroup
		for range c.sessions {
			conn, ctx := server.Connect(t), harness.Context(t)
			running.Go(func() {
				if got := c.run(ctx, conn); got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
			})
		}
		running.Wait()
	}
	expect(t, server.Connect(t), "SELECT sum(octet_length(v)) FROM t", "181500000")
}

func TestWideRowsLoadAndSort(t *testing.T) {
	t.Parallel()
	conn := serveCapped(t, "64MiB", 512<<20).Connect(t)
	harness.Exec(t, conn, "CREATE TABLE wide ("+list("c# bigint", 1600, ", ")+")")
	harness.Exec(t, conn, "INSERT INTO wide SELECT "+list("i", 1600, ", ")+" FROM generate_series(1, 30000) i")
	expect(t, conn, "SELECT * FROM wide ORDER BY c5 DESC OFFSET 29998 LIMIT 1", "2")
}

// The plans that fit are kept, and the others are made again when they are run.
func TestPreparedStatementsOutlastTheirPlans(t *testing.T) {
	t.Parallel()
	conn := harness.Start(t, server.Config{Memory: 64 << 20}).Connect(t)
	const statements = 8
	for i := range statements {
		_, err := conn.Prepare(harness.Context(t), fmt.Sprint("s", i), fmt.Sprintf("SELECT $1::int + %d IN (%s)", i, list("#", 2000, ",")))
		harness.Check(t, err)
	}
	for i := range statements {
		name := fmt.Sprint("s", i)
		if last, next := harness.Text(t, conn, name, 1999-i), harness.Text(t, conn, name, 2000-i); last != "t" || next != "f" {
			t.Errorf("%s: got %s and %s, want t and f", name, last, next)
		}
		expect(t, conn, fmt.Sprintf("EXECUTE %s (%d)", name, 1999-i), "t")
	}
}

// Queries share 8 MiB here, and the distinct values of key 1 take more.
func TestStatesUnderSubscriptionsAndJoinsFailAlone(t *testing.T) {
	t.Parallel()
	conn := harness.Start(t, server.Config{Memory: 32 << 20}).Connect(t)
	harness.Exec(t, conn, `
		CREATE STREAM s (k int KEY, ts timestamptz EVENT TIME, x bigint);
		CREATE STREAM e (k int KEY, ts timestamptz EVENT TIME);
		CREATE MATERIALIZED VIEW v AS SELECT k, count(DISTINCT x) AS n FROM s GROUP BY k;
		CREATE MATERIALIZED VIEW joined AS SELECT k, e.ts, n FROM e JOIN v AS OF TIMESTAMP e.ts USING (k);
		INSERT INTO s SELECT 1 + g / 360000, '2020-01-01', g FROM generate_series(0, 419999) g`)
	expect(t, conn, "SUBSCRIBE v WITH (snapshot)", outOfMemory)
	expect(t, conn, "INSERT INTO e VALUES (1, '2021-01-01')", outOfMemory)
	// Key 2 takes over half, so this needs all of that memory to have come back.
	expect(t, conn, "INSERT INTO e VALUES (2, '2021-01-01'); SELECT n FROM joined", "60000")
	expect(t, conn, "SELECT n FROM v WHERE k = 2", "60000")
}
