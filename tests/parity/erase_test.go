package parity_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// secret returns text with nothing in common with any other. It stays verbatim in a page that has too few strings to be compressed.
func secret(seed int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	random, text := seeded(seed), make([]byte, 24)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

// found returns the names of the secrets that some file holds, in whole or by half.
func found(t *testing.T, dir string, secrets map[string]string) (names []string) {
	eachFile(t, dir, func(path string, info fs.FileInfo) {
		file, err := os.Open(path)
		if err != nil {
			return
		}
		// A file that is still being filled ends in a hole.
		data, err := io.ReadAll(io.LimitReader(file, diskUsed(info)+1<<20))
		harness.Check(t, err)
		harness.Check(t, file.Close())
		for name, text := range secrets {
			if bytes.Contains(data, []byte(text[:12])) || bytes.Contains(data, []byte(text[12:])) {
				names = append(names, name)
			}
		}
	})
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func TestErasedBytesAreInNoFile(t *testing.T) {
	names := []string{"carried", "deleted", "joined", "key", "late", "racing", "regrouped", "updated"}
	secrets := map[string]string{}
	var pairs []string
	for i, name := range names {
		secrets[name] = secret(i)
		pairs = append(pairs, "<"+name+">", "'"+secrets[name]+"'")
	}
	spell := strings.NewReplacer(pairs...).Replace
	for _, before := range []string{"SELECT", "CHECKPOINT", "VACUUM"} {
		t.Run(before, func(t *testing.T) {
			t.Parallel()
			lookback := harness.Start(t, server.Config{Memory: smallMemory})
			conn, other := lookback.Connect(t), lookback.Connect(t)
			for _, statement := range []string{`
				CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, note text) WITH (retention = '10d', max_lateness = '50d');
				CREATE STREAM visits (page integer KEY, ts timestamptz EVENT TIME);
				CREATE MATERIALIZED VIEW firsts AS SELECT k, first(note) AS note FROM s GROUP BY k;
				CREATE MATERIALIZED VIEW notes AS SELECT note, max(k) OVER LAST '1d' AS who FROM s GROUP BY note;
				CREATE MATERIALIZED VIEW near AS SELECT v.page, s.k, s.note FROM visits v LEFT JOIN s ON s.ts BETWEEN v.ts - interval '1h' AND v.ts;
				CREATE MATERIALIZED VIEW nearby AS SELECT note, count(*) OVER LAST '1d' AS n FROM near GROUP BY note`,
				`INSERT INTO s VALUES (<key>, '2026-02-01', <carried>), (<key>, '2026-03-01', <regrouped>), (<key>, '2026-03-02', <joined>),
					(<key>, '2026-03-03', <deleted>), (<key>, '2026-03-04', <updated>)`,
				"INSERT INTO s SELECT (i % 9)::text, timestamptz '2026-03-04' - i * interval '1 min', (i % 7)::text FROM generate_series(1, 1000) i",
				"INSERT INTO visits VALUES (1, '2026-03-02'), (2, '2026-03-03')",
				"DELETE FROM s WHERE ts = '2026-03-03'; UPDATE s SET note = 'changed' WHERE ts = '2026-03-04'",
				"INSERT INTO s VALUES (<key>, '2025-01-01', <late>)",
				before,
			} {
				harness.Exec(t, conn, spell(statement))
			}
			harness.Exec(t, conn, spell("BEGIN; ERASE FROM s WHERE k = <key>"))
			harness.Exec(t, other, spell("INSERT INTO s VALUES (<key>, '2026-03-02', <racing>), (<key>, '2026-02-02', <racing>), (<key>, '2025-01-01', <racing>)"))
			harness.Exec(t, other, "INSERT INTO visits VALUES (3, '2026-03-02 00:30')")
			same(t, "before the erasure, the secrets on disk", found(t, lookback.Dir(), secrets), names)
			harness.Exec(t, conn, "COMMIT")
			harness.Exec(t, conn, "VACUUM")
			if left := found(t, lookback.Dir(), secrets); left != nil {
				t.Errorf("after VACUUM the files still hold %v", left)
			}
			lookback.Restart()
			same(t, "what is left", sorted(t, lookback.Connect(t), `
				SELECT (SELECT count(*) FROM s), (SELECT count(*) FROM firsts), (SELECT count(*) FROM near WHERE k IS NULL), (SELECT count(*) FROM lookback.rejected)`),
				[]string{fmt.Sprint(1000, "|", 9, "|", 3, "|", 0)})
		})
	}
}
