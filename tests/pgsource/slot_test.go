package pgsource_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

const ourSlots = " FROM pg_replication_slots WHERE database = current_database()"

func TestTheSlotAdvancesWhileTheTableIsIdle(t *testing.T) {
	p := newPair(t)
	p.there(createTable)
	p.here(createStream)
	p.follow("")
	p.there("CREATE TABLE other AS SELECT generate_series(1, 10000)")
	end := harness.Text(t, p.up, "SELECT pg_current_wal_flush_lsn()")
	harness.Await(t, p.up, "t", "SELECT confirmed_flush_lsn >= '"+end+"'"+ourSlots)
	p.lookback.Restart()
	p.down = p.lookback.Connect(t)
	p.there("INSERT INTO t VALUES (1, 'a')")
	p.await("insert|1|a", events)
}

func TestLostChangesStopTheSourceUntilTheyAreSkipped(t *testing.T) {
	const publication = "DO $$ BEGIN EXECUTE (SELECT format('%s', pubname) FROM pg_publication); END $$"
	for name, c := range map[string][2]string{
		"slot dropped":        {"SELECT pg_drop_replication_slot(slot_name)" + ourSlots, "no longer has replication slot"},
		"slot advanced":       {"SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn())" + ourSlots, "has moved on"},
		"table dropped":       {"DROP TABLE t;" + createTable, "was dropped"},
		"table swapped":       {"ALTER TABLE t RENAME TO old;" + createTable, "was replaced"},
		"publication dropped": {strings.Replace(publication, "%s", "DROP PUBLICATION %I", 1) + "; INSERT INTO t VALUES (8, 'lost')", "publication"},
		"taken out and back":  {strings.Replace(publication, "%s", "ALTER PUBLICATION %1$I DROP TABLE t; ALTER PUBLICATION %1$I ADD TABLE t", 1), "taken out"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t)
			p.there(createTable + "INSERT INTO t VALUES (1, 'a')")
			p.here(createStream)
			p.follow("")
			p.pause()
			p.there("INSERT INTO t VALUES (2, 'pending')")
			p.there(c[0])
			p.here("ALTER SOURCE src RESUME")
			p.awaitState("failed", c[1])
			p.here("ALTER SOURCE src RESUME SKIP LOST")
			p.awaitStreaming()
			p.there("INSERT INTO t VALUES (3, 'c')")
			want := "snapshot|1|a\ninsert|2|pending\ninsert|3|c"
			if strings.HasPrefix(name, "slot") {
				want = "snapshot|1|a\ninsert|3|c"
			}
			p.await(want, events)

			// SKIP LOST forgave one loss, and not the next.
			p.lookback.Stop()
			harness.Await(t, p.up, "0", slots+" AND active")
			p.there("SELECT pg_drop_replication_slot(slot_name)" + ourSlots)
			p.lookback.Restart()
			p.down = p.lookback.Connect(t)
			p.awaitState("failed", "no longer has replication slot")
		})
	}
}

func TestDropRemovesWhatTheSourceMade(t *testing.T) {
	p := newPair(t)
	p.there(createTable)
	p.here(createStream)
	const made = "SELECT (" + slots + "), count(*) FROM pg_publication"
	p.follow("")
	p.here("BEGIN; DROP SOURCE src; ROLLBACK")
	harness.Expect(p, p.up, "1|1", made)
	p.here("DROP SOURCE src")
	harness.Expect(p, p.up, "0|0", made)
	for range 5 {
		p.here(createSource(""))
		p.here("DROP SOURCE src")
		harness.Expect(p, p.up, "0|0", made)
	}
	p.follow("")
	p.here("DROP STREAM s CASCADE; DROP SECRET u")
	harness.Expect(p, p.up, "0|0", made)
}

func TestUpstreamOutages(t *testing.T) {
	t.Parallel()
	upstream := ownUpstream(t, "logical")
	p := pairWith(t, upstream.URL(), server.Config{})
	restart := func(whileDown func()) {
		harness.Check(t, upstream.Restart(whileDown))
		p.up = upstream.Connect(t)
	}
	p.there(createTable + "INSERT INTO t VALUES (1, 'a')")
	p.here(createStream)
	p.follow("")
	p.there("INSERT INTO t VALUES (2, 'b')")
	restart(func() {
		p.awaitState("retrying", "connection refused")
		harness.Expect(p, p.down, "NULL|f", "SELECT lag, last_error LIKE '%127.0.0.1%' FROM lookback.sources")
	})
	p.there("INSERT INTO t VALUES (3, 'c')")
	p.await("snapshot|1|a\ninsert|2|b\ninsert|3|c", events)
	p.await("running|0", "SELECT state, lag FROM lookback.sources")

	p.there("SELECT pg_create_physical_replication_slot('spare' || n) FROM generate_series(2, current_setting('max_replication_slots')::int) n")
	p.refuses(strings.Replace(createSource(""), "src", "second", 1), "53000", "no free replication slot")

	p.pause()
	for _, sql := range []string{"ALTER SYSTEM SET max_slot_wal_keep_size = 0", "SELECT pg_reload_conf()"} {
		p.there(sql)
	}
	for harness.Text(t, p.up, "SELECT wal_status"+ourSlots) != "lost" {
		p.there("UPDATE t SET v = v; SELECT pg_switch_wal(); CHECKPOINT")
	}
	p.here("ALTER SOURCE src RESUME")
	p.awaitState("failed", "invalidated")

	var warning string
	config := p.down.Config()
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { warning = n.Severity + ": " + n.Message + " " + n.Hint }
	listening, err := pgx.ConnectConfig(t.Context(), config)
	harness.Check(t, err)
	defer listening.Close(t.Context())
	restart(func() { harness.Exec(t, listening, "DROP SOURCE src") })
	_, commands, found := strings.Cut(warning, "Run there: ")
	if !found || !strings.HasPrefix(warning, "WARNING: the replication slot and publication lookback_s_") {
		t.Fatalf("DROP SOURCE said %q", warning)
	}
	p.there(commands)
	harness.Expect(p, p.up, "0|0", "SELECT ("+slots+"), count(*) FROM pg_publication")
}
