package parity_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// onBoth spells a statement for the stream with a retention and for its twin with none.
func onBoth(statement string) []string {
	return []string{strings.ReplaceAll(statement, "@", "brief"), strings.ReplaceAll(statement, "@", "whole")}
}

func TestRunningAggregatesOutliveTheirRows(t *testing.T) {
	lookback, random := harness.Start(t, server.Config{Memory: smallMemory}), seeded(0)
	conn := lookback.Connect(t)
	harness.Exec(t, conn, `
		CREATE STREAM brief (k integer KEY, ts timestamptz EVENT TIME, x double precision) WITH (retention = '2h');
		CREATE STREAM whole (k integer KEY, ts timestamptz EVENT TIME, x double precision);`+strings.Join(onBoth(`
		CREATE MATERIALIZED VIEW @_keys AS SELECT k, count(*) AS n, sum(x) AS total, stddev(x) AS spread, min(x) AS least, count(DISTINCT round(x)) AS kinds,
			arg_max(ts, x) AS peak, min(ts) AS since, sum(x) OVER LAST '1h' AS recent, sum(x) FILTER (WHERE ts <= now() - interval '30 min') AS settled FROM @ GROUP BY k;
		CREATE MATERIALIZED VIEW @_signs AS SELECT x > 0 AS positive, k, avg(x) AS mean FROM @ WHERE k <> 1 GROUP BY 1, k`), ";"))
	const rounds, minutesEach = 6, 100
	for round := range rounds {
		now := (round + 1) * minutesEach
		together(t, lookback.URL(), 4, func(ctx context.Context, worker int, conn *pgx.Conn) (err error) {
			for i, random := 0, seeded(10*round+worker); i < 12 && err == nil; i++ {
				if worker == 0 && i%4 == 0 {
					_, err = attempt(ctx, conn, "VACUUM")
					continue
				}
				rows := make([]string, 1+random.IntN(40))
				for i := range rows {
					// Some keys fall silent, and half of the rows are late, many beyond the retention.
					late := random.IntN([]int{minutesEach, now}[random.IntN(2)])
					rows[i] = fmt.Sprintf("(%d, %s, %g)", round/2+random.IntN(4), minute(now-late), random.NormFloat64()*1e3)
				}
				statements := append(append([]string{"BEGIN"}, onBoth("INSERT INTO @ VALUES "+strings.Join(rows, ", "))...), "COMMIT")
				_, err = attempt(ctx, conn, statements...)
			}
			return err
		})
		for _, correction := range onBoth(fmt.Sprintf("DELETE FROM @ WHERE x > 1000 AND ts > %[1]s; UPDATE @ SET ts = %[2]s WHERE x < -1000 AND ts > %[1]s", minute(now-60), minute(0))) {
			harness.Exec(t, conn, correction)
		}
		conn = upheave(t, random, lookback)
		for _, read := range []string{"@_keys", "@_signs", "@_keys AS OF TIMESTAMP " + minute(now-30), "@_keys WHERE k = 0"} {
			reads := onBoth("SELECT * FROM " + read)
			same(t, reads[0], sorted(t, conn, reads[0]), sorted(t, conn, reads[1]))
		}
	}

	harness.Exec(t, conn, "VACUUM")
	_, err := conn.Exec(t.Context(), "SELECT * FROM brief_keys AS OF TIMESTAMP "+minute(100))
	failure, _ := errors.AsType[*pgconn.PgError](err)
	if harness.SQLState(err) != historyNotKept {
		t.Fatalf("a read of dropped rows gave %v", err)
	}
	earliest := strings.TrimSuffix(strings.TrimPrefix(failure.Detail, "The earliest time that it can answer is "), ".")
	reads := onBoth("SELECT * FROM @_keys AS OF TIMESTAMP '" + earliest + "'")
	same(t, reads[0], sorted(t, conn, reads[0]), sorted(t, conn, reads[1]))
	if _, err := conn.Exec(t.Context(), reads[0]+"::timestamptz - interval '1 microsecond'"); harness.SQLState(err) != historyNotKept {
		t.Fatalf("a read just before the earliest time gave %v", err)
	}
}

// eachFile passes over those that vanish meanwhile.
func eachFile(t *testing.T, dir string, visit func(path string, info fs.FileInfo)) {
	t.Helper()
	harness.Check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			visit(path, info)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}))
}

func TestRetentionFreesTheDiskUnprompted(t *testing.T) {
	t.Parallel()
	lookback := harness.Start(t, server.Config{Memory: 64 << 20})
	conn := lookback.Connect(t)
	used := func() (size int64) {
		eachFile(t, lookback.Dir(), func(_ string, info fs.FileInfo) { size += diskUsed(info) })
		return size
	}
	harness.Exec(t, conn, `
		CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME, a double precision, b double precision, c double precision) WITH (retention = '1d');
		CREATE MATERIALIZED VIEW v AS SELECT k, count(*) AS n FROM s GROUP BY k;
		INSERT INTO s SELECT i % 10, timestamptz '2026-01-01' + i * interval '1 ms', random(), random(), random() FROM generate_series(1, 1000000) i`)
	full := used()
	harness.Exec(t, conn, "INSERT INTO s VALUES (0, '2026-02-01')")
	harness.Eventually(t, fmt.Sprint("the folder to shrink from ", full), func() bool { return used() < full/4 })
	same(t, "the running count", sorted(t, conn, "SELECT sum(n) FROM v"), []string{"1000001"})
}

// diskUsed counts blocks, since a file may be mostly a hole.
func diskUsed(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Blocks * 512 }
