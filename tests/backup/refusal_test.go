package backup_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/tests/format"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestADamagedBackupIsRefusedAndLeavesNothing(t *testing.T) {
	_, path := format.Unpack(t)
	data, err := os.ReadFile(path)
	harness.Check(t, err)
	const endFrame = 13
	parent := t.TempDir()
	refuse := func(want string, changed []byte) {
		t.Helper()
		_, err := engine.Restore(t.Context(), filepath.Join(parent, "new"), "monday", bytes.NewReader(changed))
		if err == nil || !strings.Contains(err.Error(), "monday") || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
		expectFiles(t, parent)
	}
	refuse("is empty", nil)
	refuse("not a Lookback backup", []byte("id,name\n1,a\n"))
	refuse("saved as text", bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
	refuse("upgrade Lookback", bytes.Replace(data, []byte("format 1"), []byte("format 2"), 1))
	refuse("other bytes after", slices.Concat(data, data))
	refuse("cut short", data[:len(data)-endFrame])
	refuse("cut short", data[:10])
	rng := rand.New(rand.NewPCG(1, 1))
	for range 6 {
		at := 30 + rng.IntN(len(data)-30)
		refuse("cut short", data[:at])
		refuse("damaged", slices.Concat(data[:at], []byte{data[at] ^ 1<<rng.IntN(8)}, data[at+1:]))
	}

	format.Flip(t, path, len(data)/2, 3)
	fail(t, "damaged", "check", path)
	fail(t, "damaged", "restore", path, "--data", parent)
	expectFiles(t, parent)
}

func TestRestoreRefusesAFolderThatIsNotEmpty(t *testing.T) {
	store, path := format.Unpack(t)
	other := t.TempDir()
	harness.Check(t, os.WriteFile(filepath.Join(other, "notes.txt"), []byte("mine"), 0o600))
	for _, dir := range []string{store, other} {
		before := format.Files(t, dir)
		fail(t, "is not empty", "restore", path, "--data", dir)
		if !maps.Equal(before, format.Files(t, dir)) {
			t.Errorf("%s was changed", dir)
		}
	}
}

func TestCheckSaysWhatIsDamaged(t *testing.T) {
	store, path := format.Unpack(t)
	if output := succeed(t, "check", store) + succeed(t, "check", path); !strings.Contains(output, "is sound") || !strings.Contains(output, "is whole") {
		t.Error(output)
	}
	file := format.Spoil(t, store, ".pack", format.PageNeedle)
	fail(t, `page 2 of a run of stream "busy": wrong checksum in `+file, "check", "--data", store)

	empty := t.TempDir()
	fail(t, "not a store", "check", empty)
	fail(t, "no such file", "check", filepath.Join(empty, "absent"))
	expectFiles(t, empty)
}
