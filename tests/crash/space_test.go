package crash_test

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

func noiseStream(name string) string {
	return fmt.Sprintf("CREATE STREAM %s (k integer KEY, ts timestamptz EVENT TIME DEFAULT '2020-01-01', noise bytea);", name)
}

// viewWithLargeTiles reads a noiseStream. Each tile of 64 rows takes as much as 32 of them.
const viewWithLargeTiles = "CREATE MATERIALIZED VIEW v AS SELECT k, last(repeat(encode(noise, 'hex'), 16)) FROM s GROUP BY k;"

// loadNoise copies in rows that cannot be compressed.
func loadNoise(t *testing.T, conn *pgx.Conn, stream string, mebibytes int) error {
	noise := make([]byte, 4096)
	_, err := conn.CopyFrom(harness.Context(t), pgx.Identifier{stream}, []string{"k", "noise"},
		pgx.CopyFromSlice(mebibytes<<20/len(noise), func(i int) ([]any, error) {
			rand.Read(noise)
			return []any{i % 10, noise}, nil
		}))
	return err
}

// kibibytesUsed counts blocks, since some files are sparse.
func kibibytesUsed(dir string) (used int64) {
	// Files come and go meanwhile.
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			used += info.Sys().(*syscall.Stat_t).Blocks / 2
		}
		return nil
	})
	return used
}

func TestSpaceComesBackUnprompted(t *testing.T) {
	t.Parallel()
	const kept, doomed = 4, 10
	endings := map[string]struct{ before, after string }{
		"DROP":     {noiseStream("doomed"), "DROP STREAM doomed"},
		"TRUNCATE": {"CREATE TABLE doomed (k integer, noise bytea)", "TRUNCATE doomed"},
		"retention": {
			"CREATE STREAM doomed (k integer KEY, ts timestamptz EVENT TIME DEFAULT '2020-01-01', noise bytea) WITH (retention = '1d')",
			"INSERT INTO doomed VALUES (1, '2020-02-01')",
		},
		"ROLLBACK":    {noiseStream("doomed") + "COMMIT; BEGIN", "ROLLBACK"},
		"savepoint":   {noiseStream("doomed") + "COMMIT; BEGIN; SAVEPOINT before", "ROLLBACK TO before"},
		"hanging up":  {noiseStream("doomed") + "COMMIT; BEGIN", ""},
		"a temporary": {"CREATE TEMP TABLE doomed (k integer, noise bytea)", ""},
	}
	// Some wait for a timer, so they wait together.
	dirs := map[string]string{}
	for name, ending := range endings {
		lookback := harness.Start(t, server.Config{Memory: 64 << 20})
		conn, idle := lookback.Connect(t), lookback.Connect(t)
		harness.Exec(t, conn, noiseStream("kept"))
		harness.Check(t, loadNoise(t, conn, "kept", kept))
		harness.Exec(t, conn, ending.before)
		harness.Check(t, loadNoise(t, conn, "doomed", doomed))
		// Neither a prepared statement nor an open transaction may hold on to the snapshot that it last read.
		harness.Text(t, conn, "SELECT count(*) FROM doomed WHERE k = $1", 1)
		harness.Exec(t, idle, "BEGIN")
		harness.Text(t, idle, "SELECT count(*) FROM kept WHERE k = $1", 1)
		if used := kibibytesUsed(lookback.Dir()); used < (kept+doomed)<<10 {
			t.Fatalf("%s: only %d KiB are used to begin with", name, used)
		}
		if ending.after != "" {
			harness.Exec(t, conn, ending.after)
		} else {
			harness.Check(t, conn.PgConn().Conn().Close())
		}
		dirs[name] = lookback.Dir()
	}
	for name, dir := range dirs {
		harness.Eventually(t, name+" gives its space back", func() bool { return kibibytesUsed(dir) < (kept+doomed/2)<<10 })
	}
}

func TestTheTilesOfAViewThatIsGoneGiveTheirSpaceBack(t *testing.T) {
	t.Parallel()
	const loaded, create = 6, viewWithLargeTiles
	for name, view := range map[string]struct{ before, after, ending string }{
		"made before the rows": {before: create, ending: "DROP MATERIALIZED VIEW v"},
		"made after them":      {after: create, ending: "DROP MATERIALIZED VIEW v"},
		"rolled back":          {after: "BEGIN;" + create, ending: "ROLLBACK"},
	} {
		lookback := harness.Start(t, server.Config{Memory: 64 << 20})
		conn, other := lookback.Connect(t), lookback.Connect(t)
		harness.Exec(t, conn, noiseStream("s")+view.before)
		harness.Check(t, loadNoise(t, conn, "s", loaded))
		harness.Exec(t, conn, "VACUUM")
		harness.Exec(t, conn, view.after)
		harness.Exec(t, other, "CHECKPOINT")
		const withoutTiles = loaded<<10 + 512
		if used := kibibytesUsed(lookback.Dir()); used < withoutTiles+512 {
			t.Fatalf("%s: only %d KiB are used to begin with", name, used)
		}
		harness.Exec(t, conn, view.ending)
		harness.Eventually(t, name+", its space is back", func() bool { return kibibytesUsed(lookback.Dir()) < withoutTiles })
		harness.Expect(t, conn, fmt.Sprint(loaded<<20), "SELECT sum(length(noise)) FROM s")
	}
}

func TestALoadCutOffByACrashGivesItsSpaceBack(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := serve(t, dir)
	conn := server.Connect(t)
	harness.Exec(t, conn, noiseStream("s")+"COMMIT; BEGIN")
	harness.Check(t, loadNoise(t, conn, "s", 14))
	harness.Eventually(t, "most of the load is on disk", func() bool { return kibibytesUsed(dir) > 8<<10 })
	server.Kill()
	serve(t, dir)
	harness.Eventually(t, "the space is back", func() bool { return kibibytesUsed(dir) < 5<<10 })
}
