package crash_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/tests/harness"
)

// Pages are compressed, so text that a search does not find may be there all the same. Random bytes cannot
// be compressed. So the entity's rows are random bytes, and far more of them than all else in the store:
// its files can hold them only by being larger than they turn out to be, whatever their encoding.
const (
	entityRows  = 300
	entityBytes = 4000
	// restKibibytes is more than the other rows, the schema and the log take, and about a third of one copy of the entity.
	restKibibytes = 400
)

const erasable = `
	CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, noise bytea) WITH (max_lateness = '1d');
	CREATE MATERIALIZED VIEW latest AS SELECT k, last(noise) AS noise FROM s GROUP BY k;
	CREATE MATERIALIZED VIEW regrouped AS SELECT noise, count(*) AS n FROM s GROUP BY noise;
	INSERT INTO s SELECT 'other' || i, '2020-06-01', 'plain' FROM generate_series(1, 100) i`

// writeEntity leaves rows in pages, in tiles, in a derived timeline, in history, in lookback.rejected and in the log. It returns samples.
func writeEntity(t *testing.T, conn *pgx.Conn) (samples [][]byte) {
	for _, part := range []struct {
		day  string
		rows int
	}{{"2020-06-01", entityRows}, {"2020-01-01", entityRows}, {"2020-06-02", 10}} {
		noise := make([][]byte, part.rows)
		for i := range noise {
			noise[i] = make([]byte, entityBytes)
			rand.Read(noise[i])
		}
		harness.Exec(t, conn, "INSERT INTO s SELECT 'doomed', $1, unnest($2::bytea[])", part.day, noise)
		if part.day != "2020-01-01" {
			samples = append(samples, noise[0][1000:1016])
		}
	}
	harness.Exec(t, conn, "UPDATE s SET ts = ts + interval '1h' WHERE k = 'doomed' AND ts = '2020-06-02'")
	if got := harness.Text(t, conn, "SELECT count(*) FROM lookback.rejected"); got != fmt.Sprint(entityRows) {
		t.Fatalf("%s rows were rejected", got)
	}
	return samples
}

// searchFiles counts the samples that some file holds, and the KiB in all files that are not zeros.
func searchFiles(t *testing.T, dir string, samples [][]byte) (found, kibibytes int) {
	var all []byte
	harness.Check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		// Folders fail, and so do files that are removed meanwhile.
		data, _ := os.ReadFile(path)
		all = append(all, bytes.TrimRight(data, "\x00")...)
		return nil
	}))
	for _, sample := range samples {
		if bytes.Contains(all, sample) {
			found++
		}
	}
	return found, (len(all) - bytes.Count(all, []byte{0})) >> 10
}

func TestAnErasedEntityIsInNoFile(t *testing.T) {
	t.Parallel()
	const erase = "ERASE FROM s WHERE k = 'doomed'"
	for _, history := range [][]string{
		{erase}, {"CHECKPOINT", erase}, {"kill", erase}, {erase, "kill"}, {"VACUUM", erase, "CHECKPOINT", "kill"},
		{"DELETE FROM s WHERE k = 'doomed'", "VACUUM", erase},
	} {
		t.Run(strings.Join(history, ", "), func(t *testing.T) {
			dir := t.TempDir()
			server := serve(t, dir)
			conn := server.Connect(t)
			harness.Exec(t, conn, erasable)
			samples := writeEntity(t, conn)
			// A pooled connection that has read the entity stays open and idle.
			harness.Text(t, server.Connect(t), "SELECT length(noise) FROM latest WHERE k = $1 UNION ALL SELECT count(*) FROM regrouped", "doomed")
			if found, size := searchFiles(t, dir, samples); found != len(samples) || size < 3*entityRows*entityBytes>>10*9/10 {
				t.Fatalf("before the erasure, the search finds %d samples in %d KiB", found, size)
			}
			for _, step := range history {
				if step != "kill" {
					harness.Exec(t, conn, step)
					continue
				}
				server.Kill()
				server = serve(t, dir)
				conn = server.Connect(t)
			}
			harness.Exec(t, conn, "VACUUM")
			server.Kill()
			if found, size := searchFiles(t, dir, samples); found > 0 || size > restKibibytes {
				t.Errorf("after VACUUM the search finds %d samples in %d KiB", found, size)
			}
			if strings.Contains(strings.ReplaceAll(server.Log(), dir, ""), "doomed") {
				t.Errorf("the server logged the key:\n%s", server.Log())
			}
			if got := harness.Text(t, serve(t, dir).Connect(t), "SELECT count(*), (SELECT sum(n) FROM regrouped) FROM s"); got != "100|100" {
				t.Errorf("the other rows count %s", got)
			}
		})
	}
}

func TestVacuumSaysWhenAReaderKeepsErasedRows(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := serve(t, dir)
	config, err := pgx.ParseConfig(server.URL())
	harness.Check(t, err)
	var warning string
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { warning = notice.Message }
	conn, err := pgx.ConnectConfig(t.Context(), config)
	harness.Check(t, err)
	harness.Exec(t, conn, erasable)
	samples, reader := writeEntity(t, conn), server.Connect(t)
	harness.Exec(t, reader, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM s")
	harness.Exec(t, conn, "ERASE FROM s WHERE k = 'doomed'")
	if harness.Exec(t, conn, "VACUUM"); !strings.Contains(warning, "old rows stay in the files") {
		t.Errorf("with a reader open, VACUUM said %q", warning)
	}
	if got := harness.Text(t, reader, "SELECT count(DISTINCT noise) FROM s WHERE k = 'doomed'"); got != fmt.Sprint(entityRows+10) {
		t.Errorf("the reader sees %s rows", got)
	}
	harness.Exec(t, reader, "COMMIT")
	warning = ""
	harness.Exec(t, conn, "VACUUM")
	if found, size := searchFiles(t, dir, samples); warning != "" || found > 0 || size > restKibibytes {
		t.Errorf("after the reader ended, VACUUM said %q and left %d samples in %d KiB", warning, found, size)
	}
}
