//go:build linux

package crash_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

func TestDropMakesRoomOnADiskTooFullForACheckpoint(t *testing.T) {
	t.Parallel()
	disk := newTmpfs(t, 200)
	server := serve(t, disk.store())
	conn := server.Connect(t)
	harness.Exec(t, conn, noiseStream("kept")+noiseStream("dropped"))
	harness.Check(t, loadNoise(t, conn, "dropped", reserveMebibytes+16))
	harness.Exec(t, conn, "CHECKPOINT")
	harness.Exec(t, conn, "INSERT INTO kept (k) VALUES (1)")
	disk.fillAllBut(1)
	expectFull(t, "CHECKPOINT", execute(t, conn, "CHECKPOINT")())
	harness.Exec(t, conn, "DROP STREAM dropped")
	untilRoom(t, execute(t, conn, "INSERT INTO kept (k) VALUES (2)"))
	server.Kill()
	harness.Expect(t, serve(t, disk.store()).Connect(t), "{1,2}", "SELECT array_agg(k ORDER BY k) FROM kept")
}

func TestRetentionMakesRoomWhileAMergeWaitsForIt(t *testing.T) {
	t.Parallel()
	// The old run expires whole, or all but its last row, whose time may be far out.
	for _, lastRow := range []string{"2020-01-01", "2020-06-01", "2999-01-01"} {
		disk := newTmpfs(t, 200)
		conn := serve(t, disk.store()).Connect(t)
		harness.Exec(t, conn, noiseStream("s"))
		harness.Check(t, loadNoise(t, conn, "s", 40))
		harness.Exec(t, conn, "INSERT INTO s VALUES (1, '"+lastRow+"')")
		harness.Exec(t, conn, "VACUUM")
		harness.Exec(t, conn, "ALTER STREAM s ALTER COLUMN ts SET DEFAULT '2020-06-01'")
		// There is room for four runs, and none to merge them.
		disk.fillAllBut(reserveMebibytes + 4*2 + 5)
		for range 4 {
			harness.Check(t, loadNoise(t, conn, "s", 2))
			harness.Exec(t, conn, "CHECKPOINT")
		}
		expectFull(t, "a load", loadNoise(t, conn, "s", 10))
		harness.Exec(t, conn, "ALTER STREAM s SET (retention = '7d')")
		untilRoom(t, func() error { return loadNoise(t, conn, "s", 10) })
		harness.Expect(t, conn, fmt.Sprint(18<<20), "SELECT sum(length(noise)) FROM s")
	}
}

func TestDroppingAViewNeedsNoRoomIfItsTilesCameLater(t *testing.T) {
	t.Parallel()
	disk := newTmpfs(t, 200)
	conn := serve(t, disk.store()).Connect(t)
	harness.Exec(t, conn, noiseStream("s"))
	harness.Check(t, loadNoise(t, conn, "s", 24))
	harness.Exec(t, conn, "VACUUM")
	harness.Exec(t, conn, viewWithLargeTiles)
	disk.fillAllBut(reserveMebibytes - 2)
	expectFull(t, "a load", loadNoise(t, conn, "s", 2))
	harness.Exec(t, conn, "DROP MATERIALIZED VIEW v")
	untilRoom(t, func() error { return loadNoise(t, conn, "s", 2) })
}

func TestDropMakesRoomWhenInodesRunOut(t *testing.T) {
	t.Parallel()
	const tables = 50
	disk := newTmpfsWith(t, "size=200m,nr_inodes=48")
	server := serve(t, disk.store())
	conn := server.Connect(t)
	var create string
	for i := range tables {
		create += fmt.Sprintf("CREATE TABLE t%d AS SELECT 1 AS i;", i)
	}
	harness.Exec(t, conn, create)
	// Each table needs a file. However often that fails, the log must not take those that are left.
	for range 20 {
		expectFull(t, "CHECKPOINT", execute(t, conn, "CHECKPOINT")())
	}
	if segments, _ := filepath.Glob(filepath.Join(disk.store(), "log", "*.log")); len(segments) > 3 {
		t.Errorf("the log has %d segments", len(segments))
	}
	server.Kill()
	conn = serve(t, disk.store()).Connect(t)
	for i := 1; i < tables; i++ {
		harness.Exec(t, conn, fmt.Sprint("DROP TABLE t", i))
	}
	untilRoom(t, execute(t, conn, "CHECKPOINT"))
	untilRoom(t, execute(t, conn, "INSERT INTO t0 VALUES (2)"))
	harness.Expect(t, conn, "3", "SELECT sum(i) FROM t0")
}
