package crash_test

import (
	"flag"
	"log/slog"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/storage/disk"
	"github.com/lookbackdb/lookback/tests/format"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/ledger"
)

var faultRounds = flag.Int("faults", 1, "how many times to fail each kind of write and sync")

const ioError = "58030"

// fault fails one operation on one kind of file.
type fault struct {
	op    disk.Op
	paths *regexp.Regexp
	err   error
	// countdown is how many matches are left before the one that fails. It is unarmed below 1.
	countdown atomic.Int64
	fired     atomic.Bool
}

func (f *fault) inject(op disk.Op, path string) error {
	if op == f.op && f.paths.MatchString(path) && f.countdown.Add(-1) == 0 {
		f.fired.Store(true)
		return f.err
	}
	return nil
}

// targets are the files that are changed, by what names them at the seam. One of the next few changes fails.
var targets = map[string]struct {
	paths string
	few   int64
}{
	"log segment": {`\.log$`, 8}, "log folder": {`/log$`, 1}, "manifest": {`/MANIFEST$`, 3}, "pack": {`\.pack$`, 6}, "pages folder": {`/pages$`, 1},
}

func startFaulty(t *testing.T, dir string, inject disk.Fault) *server.Server {
	t.Helper()
	running, err := server.Start(server.Config{Dir: dir, Listen: "127.0.0.1:0", Memory: 64 << 20, Logger: slog.New(slog.DiscardHandler), DiskFault: inject})
	harness.Check(t, err)
	return running
}

func TestFailedWritesAndSyncs(t *testing.T) {
	t.Parallel()
	for name, target := range targets {
		t.Run(name, func(t *testing.T) {
			// The seed is one whose janitor runs VACUUM, which reaches every kind of file.
			dir, books, random := t.TempDir(), ledger.New(3**seed+1), rand.New(rand.NewPCG(*seed, 0))
			first := startFaulty(t, dir, nil)
			harness.Exec(t, harness.Connect(t, first.URL()), ledger.Schema)
			harness.Check(t, first.Close())
			for range *faultRounds {
				for _, f := range []*fault{{op: disk.Sync, err: syscall.EIO}, {op: disk.Write, err: syscall.ENOSPC}, {op: disk.Write, err: syscall.EIO}} {
					f.paths = regexp.MustCompile(target.paths)
					f.strike(t, dir, books, 1+random.Int64N(target.few))
				}
			}
			last := startFaulty(t, dir, nil)
			audit(t, books, last.URL())
			harness.Check(t, last.Close())
		})
	}
}

func (f *fault) strike(t *testing.T, dir string, books *ledger.Ledger, nth int64) {
	running := startFaulty(t, dir, f.inject)
	// After a failed sync Close reports it again. The next audit shows what it left.
	defer running.Close()
	audit(t, books, running.URL())
	f.countdown.Store(nth)
	activity := books.Start(t.Context(), running.URL())
	harness.Eventually(t, "the fault strikes", func() bool { return f.fired.Load() || activity.Errors() != nil })
	expectOnly(t, activity.Stop(), ioError, ledger.DiskFull)

	conn := harness.Connect(t, running.URL())
	harness.Check(t, books.CheckSnapshot(t.Context(), conn))
	_, err := conn.Exec(t.Context(), "CREATE TABLE probe (i integer); DROP TABLE probe")
	switch {
	case f.op == disk.Sync && harness.SQLState(err) != ioError:
		t.Fatalf("after a failed sync, a write gave %v", err)
	case err == nil:
		// A failure that did not stop writes must have left no harm.
		harness.Exec(t, conn, "VACUUM")
		audit(t, books, running.URL())
	case harness.SQLState(err) != ioError:
		t.Fatal(err)
	}
}

func TestACommitWhoseSyncFailsIsNeitherAcknowledgedNorSeen(t *testing.T) {
	t.Parallel()
	for target, rows := range map[string]int{"log segment": 1, "pack": 100_000} {
		dir, f := t.TempDir(), &fault{op: disk.Sync, paths: regexp.MustCompile(targets[target].paths), err: syscall.ENOSPC}
		running := startFaulty(t, dir, f.inject)
		conn := harness.Connect(t, running.URL())
		harness.Exec(t, conn, "CREATE TABLE t (i integer); INSERT INTO t VALUES (0)")
		f.countdown.Store(1)
		// The disk works again after the first, which must make no difference.
		for _, statement := range []string{"INSERT INTO t SELECT generate_series(1, $1::integer)", "INSERT INTO t VALUES ($1)"} {
			if _, err := conn.Exec(t.Context(), statement, rows); harness.SQLState(err) != ioError {
				t.Errorf("%s: %s gave %v", target, statement, err)
			}
		}
		if got := harness.Text(t, conn, "SELECT count(*) FROM t"); got != "1" {
			t.Errorf("%s: %s rows are visible", target, got)
		}
		if running.Close() == nil {
			t.Errorf("%s: the server shut down as if all were well", target)
		}
		harness.Exec(t, harness.Start(t, server.Config{Dir: dir}).Connect(t), "INSERT INTO t VALUES (2)")
	}
}

func TestVacuumFailsUntilTheManifestLetsGoOfErasedRows(t *testing.T) {
	t.Parallel()
	var full atomic.Bool
	dir := t.TempDir()
	running := startFaulty(t, dir, func(op disk.Op, path string) error {
		if full.Load() && op == disk.Write && filepath.Base(path) == "MANIFEST" {
			return syscall.ENOSPC
		}
		return nil
	})
	defer running.Close()
	conn := harness.Connect(t, running.URL())
	for _, statement := range []string{
		"CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME); INSERT INTO s VALUES ('needle', now()), ('other', now())",
		"CHECKPOINT", "ERASE FROM s WHERE k = 'needle'", "CHECKPOINT",
	} {
		harness.Exec(t, conn, statement)
	}
	isStored := func() bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(format.Files(t, dir))), func(data string) bool { return strings.Contains(data, "needle") })
	}
	full.Store(true)
	for range 2 {
		if _, err := conn.Exec(t.Context(), "VACUUM"); harness.SQLState(err) != ledger.DiskFull || !isStored() {
			t.Fatalf("VACUUM gave %v, and the key is stored: %v", err, isStored())
		}
	}
	full.Store(false)
	harness.Eventually(t, "the key is in no file", func() bool { return !isStored() })
	harness.Exec(t, conn, "VACUUM")
}

func TestAFaultDuringStartUpLeavesAStoreThatOpens(t *testing.T) {
	t.Parallel()
	for _, op := range []disk.Op{disk.Write, disk.Sync} {
		for nth := int64(1); ; nth++ {
			dir, f := t.TempDir(), &fault{op: op, paths: regexp.MustCompile(""), err: syscall.EIO}
			f.countdown.Store(nth)
			running, err := server.Start(server.Config{Dir: dir, Listen: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler), DiskFault: f.inject})
			if err == nil {
				f.countdown.Store(0)
				if _ = running.Close(); nth == 1 {
					t.Error("a store was made without a change at the seam")
				}
				break
			}
			again := harness.Start(t, server.Config{Dir: dir})
			harness.Exec(t, again.Connect(t), "CREATE TABLE t (i integer); INSERT INTO t VALUES (1)")
			again.Stop()
		}
	}
}
