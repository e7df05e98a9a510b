package sinks_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

const counts = `CREATE MATERIALIZED VIEW counts AS SELECT k, count(*) OVER LAST '10m' AS n FROM events GROUP BY k`

func insert(key, clock string, x int) string {
	return fmt.Sprintf("INSERT INTO events VALUES ('%s', '2026-03-01 %sZ', %d)", key, clock, x)
}

func TestRollingViewsEmitAtTheEdgesOfWindows(t *testing.T) {
	d := start(t, events, counts, insert("old", "11:55", 1))
	s := d.subscribe("counts")
	s.expect()
	d.exec(insert("a", "12:00", 1), insert("b", "12:03", 1))
	s.expect("upsert|a|1")
	d.at(3*time.Minute - time.Microsecond)
	s.expect()
	d.at(3 * time.Minute)
	s.expect("upsert|b|1")
	d.at(10*time.Minute - time.Microsecond)
	s.expect("upsert|old|0")
	d.at(10 * time.Minute)
	s.expect("upsert|a|0")
	d.exec(insert("a", "11:00", 1), "DELETE FROM events WHERE k = 'b'")
	s.expect("delete|b|NULL")
}

func TestTimeAloneEmitsNothing(t *testing.T) {
	d := start(t, events, `CREATE MATERIALIZED VIEW idle AS SELECT k, date_trunc('minute', now() - max(ts)) AS since,
		count(*) OVER LAST '10m' AS n, decayed_sum(x, '1m') AS faded FROM events GROUP BY k`)
	s := d.subscribe("idle")
	d.exec(insert("a", "11:59", 1), insert("a", "11:52", 1), "DELETE FROM events WHERE ts < '2026-03-01 11:55Z'")
	s.expect("upsert|a|00:01:00|1")
	d.at(5 * time.Minute)
	d.exec(insert("a", "13:00", 1))
	s.expect()
	d.at(20 * time.Minute)
	s.expect("upsert|a|00:21:00|0")
	d.at(50 * time.Minute)
	s.expect()
}

func TestSessionsCloseAndMerge(t *testing.T) {
	d := start(t, events, "CREATE MATERIALIZED VIEW v AS SELECT k, window_start, window_end, sum(x) FROM SESSION(events, ts, '5m')"+byWindow)
	s := d.subscribe("v", "delay = '1m'")
	d.exec(insert("a", "12:00", 1), insert("a", "12:08", 2))
	d.at(6*time.Minute - time.Microsecond)
	s.expect()
	d.at(6 * time.Minute)
	s.expect("upsert|a|12:00|12:05|1")
	d.at(time.Hour)
	s.expect("upsert|a|12:08|12:13|2")
	d.exec(insert("a", "12:04", 4))
	s.expect("delete|a|12:00|12:05|NULL", "upsert|a|12:00|12:13|7", "delete|a|12:08|12:13|NULL")
}

func TestAJoinCorrectsItsRowInPlace(t *testing.T) {
	d := start(t, events, "CREATE STREAM p (k text KEY, ts timestamptz EVENT TIME, tier text)",
		"CREATE MATERIALIZED VIEW v AS SELECT e.k, p.tier FROM events e ASOF LEFT JOIN p ON e.k = p.k AND e.ts >= p.ts")
	s := d.subscribe("v")
	d.exec(insert("a", "11:00", 1))
	first := s.move()
	d.exec("INSERT INTO p VALUES ('a', '2026-03-01 10:00Z', 'gold')")
	s.expect("upsert|a|gold|" + first[0][3])
}

func TestRetentionRemovesGroupsButNotRowsOrWindows(t *testing.T) {
	d := start(t, events+" WITH (retention = '1h')", counts,
		"CREATE MATERIALIZED VIEW totals AS SELECT k, sum(x) FROM events GROUP BY k",
		"CREATE MATERIALIZED VIEW windows AS SELECT k, window_start, sum(x) FROM TUMBLE(events, ts, '10m') GROUP BY k, window_start")
	rows, groups, totals, windows := d.subscribe("events"), d.subscribe("counts"), d.subscribe("totals"), d.subscribe("windows")
	d.exec(insert("a", "09:00", 1), insert("b", "12:00", 2), "VACUUM")
	same(t, "the rows kept", d.text("SELECT k FROM events"), "b")
	rows.expect("upsert|a", "upsert|b")
	groups.expect("upsert|a|0", "upsert|b|1", "delete|a|NULL")
	totals.expect("upsert|a|1", "upsert|b|2")
	windows.expect("upsert|a|09:00|1")
	d.exec("ERASE FROM events WHERE k = 'a'", "VACUUM")
	totals.expect("delete|a|NULL")
}

func TestVacuumWarnsOfAnErasureThatAFeedHasYetToPass(t *testing.T) {
	d := start(t, events, counts, insert("a", "12:00", 1))
	config, err := pgx.ParseConfig(d.URL())
	harness.Check(t, err)
	var codes []string
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { codes = append(codes, notice.Code) }
	d.conn, err = pgx.ConnectConfig(harness.Context(t), config)
	harness.Check(t, err)
	s := d.subscribe("counts")
	d.exec("ERASE FROM events WHERE k = 'a'", "VACUUM")
	s.expect("delete|a|NULL")
	d.exec("VACUUM")
	same(t, "the warnings", fmt.Sprint(codes), "[01000]")
}

func TestDecayOfMoreKeysThanTheFeedRemembers(t *testing.T) {
	t.Parallel()
	const keys = 12_000
	d := startWith(t, server.Config{Memory: 16 << 20}, events,
		"CREATE MATERIALIZED VIEW v AS SELECT k, count(*) AS n FROM events WHERE ts > now() - interval '10m' GROUP BY k",
		fmt.Sprintf("INSERT INTO events SELECT i::text, now() - (i * 7919 %% %d) * interval '50ms', 1 FROM generate_series(1, %[1]d) i", keys))
	s, left := d.subscribe("v"), keys
	for elapsed := 20 * time.Second; left > 0; elapsed += 40 * time.Second {
		d.at(elapsed)
		left -= len(s.move())
		same(t, "rows not deleted", strconv.Itoa(left), d.text("SELECT count(*) FROM v"))
	}
}

func TestAFeedStaysWithItsVersion(t *testing.T) {
	d := start(t, events, counts)
	s := d.subscribe("counts")
	d.exec("CREATE OR REPLACE MATERIALIZED VIEW counts AS SELECT k, sum(x) AS n FROM events GROUP BY k")
	next := d.subscribe("counts")
	d.exec(insert("a", "12:00", 7))
	s.expect("upsert|a|1")
	next.expect("upsert|a|7")
	d.subscribe("counts VERSION 1", "snapshot").expect("upsert|a|1")
	d.exec("DROP MATERIALIZED VIEW counts VERSION 1")
	_, err := s.tryMove()
	fails(t, err, "42P01", `materialized view "counts" was dropped`)
}

func TestNewColumnsEndASubscription(t *testing.T) {
	d := start(t, events, counts)
	rows, groups := d.subscribe("events"), d.subscribe("counts")
	d.exec("ALTER STREAM events ADD COLUMN y int", insert("a", "12:00", 1))
	groups.expect("upsert|a|1")
	_, err := rows.tryMove()
	fails(t, err, "55000", "have changed")
}

func TestRefusals(t *testing.T) {
	d := start(t, events+" WITH (retention = '1d')", counts, "CREATE TABLE labels (x int)", "CREATE VIEW plain AS SELECT * FROM counts",
		"CREATE MATERIALIZED VIEW windows AS SELECT k, window_end, count(*) AS n FROM TUMBLE(events, ts, '1h') GROUP BY k, window_end",
		"CREATE MATERIALIZED VIEW busy AS SELECT * FROM windows WHERE n > 5",
		"CREATE MATERIALIZED VIEW fresh AS SELECT k FROM events GROUP BY k HAVING now() - max(ts) < '1h'")
	for _, c := range [][3]string{
		{"SUBSCRIBE nothing", "42P01", "does not exist"},
		{"SUBSCRIBE labels", "42809", "table"},
		{"SUBSCRIBE plain", "42809", "view"},
		{"SUBSCRIBE lookback.rejected", "42809", "cannot subscribe"},
		{"SUBSCRIBE busy", "0A000", "over a fixed-window view"},
		{"SUBSCRIBE fresh", "0A000", "now()"},
		{"SUBSCRIBE counts WITH (delay = '1m')", "22023", "fixed windows"},
		{"SUBSCRIBE windows WITH (delay = '1d')", "22023", "dropped its rows"},
		{"SUBSCRIBE counts WITH (every = '-1s')", "22023", "every"},
		{"SUBSCRIBE counts WITH (stall_timeout = '1h')", "22023", "stall_timeout"},
		{"COPY (SUBSCRIBE counts WITH (snapshoot)) TO STDOUT", "22023", "snapshoot"},
		{"DECLARE c CURSOR WITH HOLD FOR SUBSCRIBE counts", "0A000", "WITH HOLD"},
		{"CREATE MATERIALIZED VIEW v AS SELECT * FROM events; SUBSCRIBE v", "55000", "not committed"},
		{"CREATE SINK s FROM fresh INTO KAFKA (brokers = '127.0.0.1:1', topic = 't')", "0A000", "now()"},
		{"CREATE SINK s FROM counts INTO KAFKA (brokers = '127.0.0.1:1', topic = 't', format = 'avro')", "22023", "schema_registry"},
		{"CREATE SINK s FROM counts INTO KAFKA (brokers = '127.0.0.1:1', topic = 't', format = 'csv')", "22023", "format"},
	} {
		// The rollback keeps a sink that is wrongly accepted from ever running.
		_, err := d.conn.Exec(harness.Context(t), "BEGIN; "+c[0])
		fails(t, err, c[1], c[2])
		d.exec("ROLLBACK")
	}
}
