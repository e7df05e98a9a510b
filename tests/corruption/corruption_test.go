package corruption_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/format"
	"github.com/lookbackdb/lookback/tests/harness"
)

func serve(t *testing.T, store string) *harness.Server {
	return harness.Start(t, server.Config{Dir: store, Logger: slog.New(slog.DiscardHandler)})
}

func expectDamage(t *testing.T, conn *pgx.Conn, statement string, words ...string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), statement)
	for _, word := range words {
		if harness.SQLState(err) != corrupted || !strings.Contains(err.Error(), word) {
			t.Fatalf("%s gave %v, want damage to %s", statement, err, word)
		}
	}
}

const scanBusy = "SELECT max(mark) FROM busy"

func TestNothingThatCopiesPagesHidesDamageAndDropClearsIt(t *testing.T) {
	store, _ := format.Unpack(t)
	file := format.Spoil(t, store, ".pack", format.PageNeedle)
	s := serve(t, store)
	conn := s.Connect(t)
	for _, statement := range []string{
		scanBusy, "VACUUM", "BACKUP", "CREATE MATERIALIZED VIEW again AS SELECT tag, max(mark) FROM busy GROUP BY tag", "DELETE FROM busy WHERE i < 5",
	} {
		expectDamage(t, conn, statement, `stream "busy"`, "page 2 ", file)
	}
	// These make merges due. Writes and other streams go on.
	for range 5 {
		harness.Exec(t, conn, "INSERT INTO busy SELECT 1, now(), g, g FROM generate_series(1, 4000) g; INSERT INTO fed VALUES (3, now())")
		harness.Exec(t, conn, "CHECKPOINT")
	}
	s.Stop()
	if got := report(t, store); !strings.Contains(got, `stream "busy"`) || !strings.Contains(got, file) {
		t.Errorf("the check says %q", got)
	}
	s.Restart()
	conn = s.Connect(t)
	expectDamage(t, conn, scanBusy, `stream "busy"`, file)

	harness.Exec(t, conn, "DROP STREAM busy CASCADE")
	harness.Exec(t, conn, "VACUUM")
	s.Restart()
	harness.Exec(t, s.Connect(t), "VACUUM")
	if s.Stop(); report(t, store) != "" {
		t.Errorf("without the stream, the check says %q", report(t, store))
	}
}

func TestRetentionDeletesADamagedRun(t *testing.T) {
	s := serve(t, t.TempDir())
	harness.Exec(t, s.Connect(t), "CREATE STREAM s (k int KEY, ts timestamptz EVENT TIME, v text); INSERT INTO s VALUES (1, '2025-01-01Z', 'needle')")
	s.Stop()
	file := format.Spoil(t, s.Dir(), ".pack", "needle")
	s.Restart()
	conn := s.Connect(t)
	expectDamage(t, conn, "SELECT v FROM s", file)
	harness.Exec(t, conn, "INSERT INTO s VALUES (1, '2025-06-01Z', 'sound'); ALTER STREAM s SET (retention = '7d')")
	harness.Eventually(t, "the file is gone", func() bool {
		_, err := os.Stat(file)
		return err != nil
	})
	harness.Expect(t, conn, "sound", "SELECT v FROM s")
}

func TestDamageToSharedRowsNamesAViewThatStillExists(t *testing.T) {
	s := serve(t, t.TempDir())
	harness.Exec(t, s.Connect(t), `CREATE STREAM events (k int KEY, ts timestamptz EVENT TIME, kind text);
		CREATE MATERIALIZED VIEW older AS SELECT upper(kind), count(*) FROM events GROUP BY 1;
		CREATE MATERIALIZED VIEW newer AS SELECT upper(kind), count(*) OVER LAST '1h' FROM events GROUP BY 1;
		INSERT INTO events VALUES (1, '2025-01-01Z', 'needle')`)
	s.Stop()
	// The first copy is in the index of the views' run, and the last in its page.
	file := format.Holders(t, s.Dir(), ".pack", "NEEDLE")[0]
	format.Flip(t, file, strings.LastIndex(format.Files(t, s.Dir())[file], "NEEDLE"), 0)
	s.Restart()
	conn := s.Connect(t)
	expectDamage(t, conn, "SELECT * FROM older", `materialized view "older"`)
	harness.Exec(t, conn, "DROP MATERIALIZED VIEW older")
	expectDamage(t, conn, "SELECT * FROM newer", `materialized view "newer"`)
}

func TestDamageWhileTheServerRuns(t *testing.T) {
	for name, harm := range map[string]func(store, file string){
		"a flipped bit": func(store, _ string) { format.Spoil(t, store, ".pack", format.PageNeedle) },
		// The file is mapped, so reading past its new end is a memory fault.
		"a file cut short": func(_, file string) { harness.Check(t, os.Truncate(file, 0)) },
	} {
		store, _ := format.Unpack(t)
		file := format.Holders(t, store, ".pack", format.PageNeedle)[0]
		conn := serve(t, store).Connect(t)
		harm(store, file)
		expectDamage(t, conn, scanBusy, `stream "busy"`, file)
		if got := harness.Text(t, conn, "SELECT count(*) FROM labels"); got != "2" {
			t.Errorf("after %s, another table has %s rows", name, got)
		}
	}
}

func TestAMissingFolderIsRefused(t *testing.T) {
	for _, folder := range []string{"log", "pages"} {
		store, _ := format.Unpack(t)
		want := filepath.Join(store, folder)
		harness.Check(t, os.RemoveAll(want))
		if _, err := start(store); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(report(t, store), want) {
			t.Errorf("without %s, the start gave %v, and the check %q", folder, err, report(t, store))
		}
	}
}

func TestTheManualsWayToGiveUpTheEndOfTheLog(t *testing.T) {
	store, _ := format.Unpack(t)
	file := format.Spoil(t, store, ".log", format.LogNeedle)
	_, err := start(store)
	_, offset, found := strings.Cut(fmt.Sprint(err), file+" is damaged at byte ")
	if !found {
		t.Fatalf("the start gave %v", err)
	}
	var end int64
	_, err = fmt.Sscan(strings.TrimRight(strings.Fields(offset)[0], ":;."), &end)
	harness.Check(t, err)
	const unit = 256 << 10
	harness.Check(t, os.Truncate(file, end))
	harness.Check(t, os.Truncate(file, (end+unit-1)/unit*unit+12))
	harness.Check(t, os.Remove(filepath.Join(store, "log", "SYNCED")))
	const lastTwoCommits = "SELECT (SELECT count(*) FROM typed WHERE k = 'logged'), (SELECT count(*) FROM payments WHERE id = 42)"
	if got := harness.Text(t, serve(t, store).Connect(t), lastTwoCommits); got != "1|0" {
		t.Errorf("the last two commits have %s rows", got)
	}
}

func expectRefusal(t *testing.T, store, want string) {
	t.Helper()
	before := format.Files(t, store)
	if _, err := start(store); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(report(t, store), want) {
		t.Errorf("the start gave %v, and the check %q; want %q", err, report(t, store), want)
	}
	if !maps.Equal(before, format.Files(t, store)) {
		t.Error("the store was changed")
	}
}

func TestASecondServerIsRefusedAndChangesNothing(t *testing.T) {
	store, _ := format.Unpack(t)
	s := serve(t, store)
	harness.Exec(t, s.Connect(t), "VACUUM")
	// With the clock stopped, nothing is due after this checkpoint.
	s.Stop()
	first := harness.Start(t, server.Config{Dir: store, Clock: new(harness.Clock).Now})
	harness.Exec(t, first.Connect(t), "CHECKPOINT")
	expectRefusal(t, store, "another server")
}

func TestANewerFormatIsRefusedAndChangesNothing(t *testing.T) {
	store, _ := format.Unpack(t)
	manifest := filepath.Join(store, "MANIFEST")
	data, err := os.ReadFile(manifest)
	harness.Check(t, err)
	harness.Check(t, os.WriteFile(manifest, bytes.Replace(data, []byte("format 1"), []byte("format 2"), 1), 0o600))
	expectRefusal(t, store, "upgrade Lookback")
}
