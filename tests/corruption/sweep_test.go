// Package corruption_test damages copies of the format fixture, and holds the server and the check to what docs/backup.md says.
package corruption_test

import (
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/tests/format"
	"github.com/lookbackdb/lookback/tests/harness"
)

var seeds = flag.Int("seeds", 1, "how many times to do each kind of harm to each file")

const corrupted = "XX001"

// harm changes a file's bytes, of which those from used on are zeros. It returns nil to remove the file.
type harm struct {
	name string
	do   func(rng *rand.Rand, data []byte, used int) []byte
}

func flipWithin(rng *rand.Rand, data []byte, lo, hi int) []byte {
	data[lo+rng.IntN(hi-lo)] ^= 1 << rng.IntN(8)
	return data
}

func someSector(rng *rand.Rand, data []byte, used int) []byte {
	start := rng.IntN(used) &^ 511
	return data[start:min(start+512, len(data))]
}

var harms = []harm{
	{"flip", func(rng *rand.Rand, data []byte, used int) []byte { return flipWithin(rng, data, 0, used) }},
	{"flip-near-start", func(rng *rand.Rand, data []byte, used int) []byte { return flipWithin(rng, data, 0, min(used, 32)) }},
	{"flip-near-end", func(rng *rand.Rand, data []byte, used int) []byte {
		return flipWithin(rng, data, max(used-(8<<rng.IntN(9)), 0), used)
	}},
	{"truncate", func(rng *rand.Rand, data []byte, used int) []byte { return data[:rng.IntN(used)] }},
	{"empty", func(_ *rand.Rand, data []byte, _ int) []byte { return data[:0] }},
	{"remove", func(*rand.Rand, []byte, int) []byte { return nil }},
	{"garble-sector", func(rng *rand.Rand, data []byte, used int) []byte {
		sector := someSector(rng, data, used)
		for i := range sector {
			sector[i] = byte(rng.Uint32())
		}
		return data
	}},
	{"zero-sector", func(rng *rand.Rand, data []byte, used int) []byte {
		clear(someSector(rng, data, used))
		return data
	}},
}

func TestSweep(t *testing.T) {
	store, _ := format.Unpack(t)
	files := format.Files(t, store)
	for i, path := range slices.Sorted(maps.Keys(files)) {
		name, _ := filepath.Rel(store, path)
		used := max(len(strings.TrimRight(files[path], "\x00")), min(len(files[path]), 20))
		for j, h := range harms {
			// The small packs are many and alike, so a short run gives each only one harm.
			rounds := *seeds
			if isPack := filepath.Ext(name) == ".pack"; isPack && used < 4096 {
				rounds = (rounds + (i+j)%len(harms)) / len(harms)
			} else if isPack {
				rounds *= 2
			}
			for seed := range rounds {
				t.Run(fmt.Sprint(strings.ReplaceAll(name, "/", "_"), "/", h.name, "/", seed), func(t *testing.T) {
					t.Parallel()
					before := []byte(files[path])
					after := h.do(rand.New(rand.NewPCG(uint64(seed), uint64(i<<8|j))), slices.Clone(before), used)
					if after != nil && slices.Equal(before, after) {
						return
					}
					store, _ := format.Unpack(t)
					path := filepath.Join(store, name)
					if harness.Check(t, os.Remove(path)); after != nil {
						harness.Check(t, os.WriteFile(path, after, 0o600))
					}
					// Tiles that were added later are made again if their pack is gone.
					judge(t, store, path, filepath.Ext(name) == ".pack" && (after != nil || !strings.Contains(name, "-")))
				})
			}
		}
	}
}

func start(store string) (*server.Server, error) {
	return server.Start(server.Config{Dir: store, Listen: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
}

// report returns what a check says is wrong, and makes sure that it changes nothing.
func report(t *testing.T, store string) string {
	t.Helper()
	before := format.Files(t, store)
	found, err := engine.Check(t.Context(), store)
	if !maps.Equal(before, format.Files(t, store)) {
		t.Error("the check changed the store")
	}
	if err != nil {
		return err.Error()
	} else if found.Damage != nil {
		return fmt.Sprint(found.Damage)
	}
	return ""
}

// judge requires each answer to be right or an error that names the harmed file, before and after a VACUUM and a restart.
func judge(t *testing.T, store, harmed string, mustBeFound bool) {
	reported := report(t, store)
	if (reported != "" || mustBeFound) && !strings.Contains(reported, harmed) {
		t.Errorf("the check does not name the file: %q", reported)
	}
	before := format.Files(t, filepath.Join(store, "pages"))
	s, err := start(store)
	if err != nil {
		if reported == "" || !strings.Contains(err.Error(), harmed) && !strings.Contains(err.Error(), "no MANIFEST") {
			t.Errorf("the start failed with %q, and the check said %q", err, reported)
		}
		if !maps.Equal(before, format.Files(t, filepath.Join(store, "pages"))) {
			t.Error("a refused start changed the pages")
		}
		t.Log("outcome: refused")
		return
	}
	conn := harness.Connect(t, s.URL())
	failures := askAll(t, conn, harmed)
	if failures > 0 && reported == "" {
		t.Error("the check found nothing, and a query did")
	}
	if reported == "" {
		t.Log("outcome: harmless")
		harness.Check(t, s.Close())
		return
	}
	t.Log("outcome: served")
	if _, err := conn.Exec(t.Context(), "VACUUM"); err != nil && harness.SQLState(err) != corrupted {
		t.Errorf("VACUUM: %v", err)
	}
	harness.Check(t, s.Close())
	s, err = start(store)
	harness.Check(t, err)
	askAll(t, harness.Connect(t, s.URL()), harmed)
	harness.Check(t, s.Close())
}

var namesRelation = regexp.MustCompile(`(stream|view|table|source|sink) "[\w.]+"`)

func askAll(t *testing.T, conn *pgx.Conn, harmed string) (failures int) {
	t.Helper()
	for _, answer := range format.Answers() {
		got, err := harness.TryText(t, conn, answer.Query)
		if err == nil && got != answer.Rows {
			t.Errorf("%s\n got: %s\nwant: %s", answer.Query, got, answer.Rows)
		} else if err != nil {
			if failures++; harness.SQLState(err) != corrupted || !namesRelation.MatchString(err.Error()) || !strings.Contains(err.Error(), harmed) {
				t.Errorf("%s: %v", answer.Query, err)
			}
		}
	}
	return failures
}
